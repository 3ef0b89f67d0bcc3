"""Evaluates expressions, other than calls."""

from copy import replace

lazy from tree_sitter import Node

from migrator.gpu.evaluator import arithmetic
from migrator.gpu.evaluator.arithmetic import COMPARISONS, either, joined_origins, truth_of
from migrator.gpu.evaluator.frame import Frame, Handler, evaluate_last
from migrator.gpu.evaluator.lookup import QualifiedName, declared_by, read_name, read_type, variable_named
from migrator.gpu.events import Index, InlineAssembly, Operation, Read
from migrator.gpu.values import (
    THREADS,
    UNKNOWN,
    Binding,
    Combined,
    Const,
    Mask,
    Origin,
    PerThread,
    Series,
    Tag,
    Truth,
    Unknown,
    Value,
    tag_of,
)
from migrator.syntax.cpp.snippets import text_at
from migrator.syntax.cpp.types import BOOL, DOUBLE, INT, OPAQUE, UNSIGNED, UNSIGNED64, Type, integer_literal

THREAD_INDEX = PerThread(UNSIGNED, (), tuple(THREADS))
_ONE = Const(INT, (), 1)
_PARTS_OF_A_VARIABLE = ("subscript_expression", "field_expression", "pointer_expression")


def _literal(frame: Frame, node: Node) -> Value:
    literal = integer_literal(text_at(node))
    if literal is None:
        return Unknown(DOUBLE, ())
    number, type = literal
    code = frame.code(node)
    macros = code.macros
    value = Const(type, (Origin(code, number, macros[-1] if macros else ""),), number)
    if macros:
        frame.trace.events.append(Read(code, frame.context, value))
    return value


def _binary(frame: Frame, node: Node) -> Value:
    left, operator, right = node.children[0], node.children[1], node.children[-1]
    if operator.type in ("&&", "||", "and", "or"):
        return _logical(frame, left, operator.type in ("&&", "and"), right)
    return operate(frame, node, operator.type, frame.evaluate(left), frame.evaluate(right))


def operate(frame: Frame, node: Node, op: str, left: Value, right: Value) -> Value:
    if op in COMPARISONS:
        left, right = _as_the_width(frame, op, left, right), _as_the_width(frame, op, right, left)
    result = arithmetic.binary(op, left, right)
    is_a_lane = isinstance(right, Series) and right.builtin is not None
    if is_a_lane or any(
        isinstance(each, PerThread | Mask) or tag_of(each) is Tag.SWAPPED for each in (left, right)
    ):
        frame.trace.events.append(Operation(frame.code(node), frame.context, op, left, right, result))
    return result


def _as_the_width(frame: Frame, op: str, value: Value, other: Value) -> Value:
    """What is tested for 32 or 64 may be the wave size, so only the branch for this width is sure to run."""
    if isinstance(value, Unknown) and isinstance(other, Const) and other.number in (32, 64):
        is_exact_test = op in ("==", "!=") and not other.builtin
        if is_exact_test or value.tag is Tag.TEMPLATE_PARAMETER:
            return Const(INT, (), frame.lanes)
    return value


def _logical(frame: Frame, left: Node, is_and: bool, right: Node) -> Value:
    first = truth_of(frame.evaluate(left))
    undecided = first.may_hold if is_and else first.may_fail
    second = truth_of(frame.branch(right, undecided, first.origins)[0])
    origins = joined_origins(first, second)
    if is_and:
        return Truth(BOOL, origins, undecided & second.may_hold, first.may_fail | undecided & second.may_fail)
    return Truth(BOOL, origins, first.may_hold | undecided & second.may_hold, undecided & second.may_fail)


def _unary(frame: Frame, node: Node) -> Value:
    return arithmetic.unary(node.children[0].type, frame.field(node, "argument"))


def _conditional(frame: Frame, node: Node) -> Value:
    test = truth_of(frame.field(node, "condition"))
    first, _ = frame.branch(node.child_by_field_name("consequence"), test.may_hold, test.origins)
    second, _ = frame.branch(node.child_by_field_name("alternative"), test.may_fail, test.origins)
    return second if not test.may_hold else first if not test.may_fail else either(first, second)


def _cast(frame: Frame, node: Node) -> Value:
    type = frame.field(node, "type").type
    return frame.cast(frame.field(node, "value"), type, node)


def _listed(frame: Frame, node: Node) -> Value:
    value = evaluate_last(frame, node)
    return value if node.named_child_count == 1 else UNKNOWN


def _size_of(frame: Frame, node: Node) -> Value:
    type = evaluate_last(frame, node).type
    return Const(UNSIGNED64, (), type.bits // 8) if type.bits > 1 and not type.is_pointer else UNKNOWN


def _part_of(whole: Value, type: Type) -> Value:
    """An element or a field has what is known of the whole."""
    is_inherited = isinstance(whole, Mask | Combined) or tag_of(whole) not in (None, Tag.TEMPLATE_PARAMETER)
    return replace(whole, type=type) if is_inherited else Unknown(type, ())


def _pointer(frame: Frame, node: Node) -> Value:
    argument = node.named_children[-1]
    value, takes_address = frame.evaluate(argument), node.children[0].type == "&"
    if takes_address and (variable := frame.variables.get(text_at(argument))) and not variable.is_constant:
        frame.assign(variable, _part_of(variable.value, variable.type))  # whoever gets it may write to it
    return _part_of(value, value.type._replace(is_pointer=takes_address))


def _field(frame: Frame, node: Node) -> Value:
    whole, name = node.named_children[0], text_at(node.child_by_field_name("field"))
    if whole.text == b"threadIdx":
        return _thread_index(frame, name)
    value = frame.evaluate(whole)
    if name == "warpSize":  # of the device's properties
        return Const(INT, (), frame.lanes)
    member = frame.variables.get(f".{name}")
    return _part_of(value, member.type if member else OPAQUE)


def _thread_index(frame: Frame, axis: str) -> Value:
    block = frame.block
    if block is None or not block.sides[0] or len(block.sides) == 1:
        return THREAD_INDEX if axis == "x" else Unknown(UNSIGNED, ())
    row = Const(UNSIGNED, block.origins, block.sides[0])
    return arithmetic.binary("%" if axis == "x" else "/", THREAD_INDEX, row) if axis != "z" else UNKNOWN


def _subscript(frame: Frame, node: Node) -> Value:
    whole = node.named_children[0]
    value, index = frame.evaluate(whole), evaluate_last(frame, node.named_children[-1])
    if isinstance(index, PerThread):
        dimension = 0
        while whole.type == "subscript_expression":
            whole, dimension = whole.named_children[0], dimension + 1
        array = _declared_variable(frame, whole) if index.lane_group or index.wave_group else None
        length = array.lengths[dimension] if array and dimension < len(array.lengths) else None
        frame.trace.events.append(Index(frame.code(node), frame.context, array, index, length))
    return _part_of(value, value.type._replace(is_pointer=False))


def _declared_variable(frame: Frame, node: Node) -> Binding | None:
    """For a plain name or a field."""
    if node.type == "field_expression":
        name = text_at(node.child_by_field_name("field"))
        return frame.variables.get(f".{name}") or declared_by(frame, frame.compilation.unit.fields(name))
    return variable_named(frame, QualifiedName(text_at(node))) if node.type == "identifier" else None


def root_variable(frame: Frame, node: Node) -> Binding | None:
    """The local variable that `a[i].b` or `*a` is a part of."""
    while node.type in (*_PARTS_OF_A_VARIABLE, "parenthesized_expression"):
        node = node.named_children[0]
    return frame.variables.get(text_at(node))


def _assignment(frame: Frame, node: Node) -> Value:
    target, operator, source = node.children[0], node.children[1], node.children[-1]
    value = frame.evaluate(source)
    variable = frame.variables.get(text_at(target))
    if variable is None:
        return _store(frame, node, value)
    if operator.type != "=":
        value = operate(frame, node, operator.type[:-1], variable.value, value)
    value = frame.convert(value, variable.type, node, "kept in", variable)
    frame.assign(variable, value)
    return value


def _store(frame: Frame, assignment: Node, value: Value) -> Value:
    """Assigns to an element, a field or memory."""
    target, accumulates = assignment.children[0], assignment.children[1].type != "="
    old, events = frame.evaluate(target), frame.trace.events
    if events and isinstance(events[-1], Index) and events[-1].code.node == target:
        events[-1].stored = value
    type = old.type
    if isinstance(value, Mask) and (member := _declared_variable(frame, target)):
        type = member.type
    value = frame.convert(value, type, assignment, "stored in")
    whole = root_variable(frame, target)
    if whole and whole.is_shared and isinstance(value, Combined):
        frame.assign(whole, Unknown(whole.type, (), Tag.WAVE_RESULTS))
    elif whole and not whole.is_shared and (whole.lengths or not whole.type.is_pointer):
        frame.assign(whole, _part_of(either(value, old) if accumulates else value, whole.type))
    return value


def _update(frame: Frame, node: Node) -> Value:
    argument = node.named_children[0]
    variable = frame.variables.get(text_at(argument))
    if variable is None:
        return frame.evaluate(argument)
    op = "+" if b"++" in (node.text or b"") else "-"
    frame.assign(variable, arithmetic.binary(op, variable.value, _ONE))
    return Unknown(variable.type, ())


def _assembly(frame: Frame, node: Node) -> Value:
    code = frame.code(node)
    source, start, end = code.written
    frame.trace.events.append(InlineAssembly(code, frame.context, source.data[start:end]))
    outputs = node.child_by_field_name("output_operands")
    for output in outputs.named_children if outputs else ():
        if variable := root_variable(frame, output.named_children[-1]):
            frame.assign(variable, Unknown(variable.type, ()))
    return UNKNOWN


EXPRESSIONS: frozendict[str, Handler] = frozendict(
    identifier=read_name,
    template_function=read_name,
    qualified_identifier=read_type,
    type_identifier=read_type,
    template_type=read_type,
    dependent_type=read_type,
    primitive_type=read_type,
    sized_type_specifier=read_type,
    number_literal=_literal,
    true=lambda frame, node: Const(BOOL, (), 1),
    false=lambda frame, node: Const(BOOL, (), 0),
    parenthesized_expression=evaluate_last,
    comma_expression=evaluate_last,
    condition_clause=evaluate_last,
    binary_expression=_binary,
    unary_expression=_unary,
    conditional_expression=_conditional,
    cast_expression=_cast,
    compound_literal_expression=_cast,
    initializer_list=_listed,
    sizeof_expression=_size_of,
    pointer_expression=_pointer,
    field_expression=_field,
    subscript_expression=_subscript,
    assignment_expression=_assignment,
    update_expression=_update,
    gnu_asm_expression=_assembly,
)
