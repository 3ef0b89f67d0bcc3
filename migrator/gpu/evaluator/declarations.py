"""Evaluates declarations: of variables, parameters, aliases and enumerators."""

from copy import replace
from functools import partial

lazy from tree_sitter import Node

from migrator.gpu.evaluator.frame import Frame, Handler
from migrator.gpu.evaluator.relevance import is_per_thread, matters
from migrator.gpu.values import UNKNOWN, Binding, Const, Shape, Tag, Unknown, Value, tag_of
from migrator.syntax.cpp.snippets import text_at
from migrator.syntax.cpp.types import INT, OPAQUE

_NAMES = ("identifier", "field_identifier", "type_identifier", "primitive_type")


def _declaration(frame: Frame, node: Node) -> Value:
    of_type = frame.field(node, "type")
    specifiers = {
        part.text for part in node.children if part.type.endswith(("_qualifier", "class_specifier"))
    }
    is_const = not specifiers.isdisjoint((b"const", b"constexpr"))
    purpose = "a `constexpr`" if b"constexpr" in specifiers else ""
    if frame.function is None and is_const:
        purpose = purpose or "a global constant"
    for declarator in node.children_by_field_name("declarator"):
        variable = declare(frame, declarator, of_type)
        variable.declaration = frame.code(node)
        variable.is_type = node.type == "type_definition"
        variable.is_constant = is_const
        variable.is_shared = b"static" in specifiers and not is_const
        initializer = declarator.child_by_field_name("value") or node.child_by_field_name("value")
        if initializer and tag_of(of_type) is not Tag.COLLECTIVE and (frame.function or is_const):
            initialize = partial(_initialize, frame, variable, node, initializer, purpose)
            if matters(frame, initializer):
                initialize()
            elif _may_be_a_number(variable, initializer):
                if is_const and not is_per_thread(frame, initializer):
                    variable.deferred = initialize
                else:
                    initialize()
        frame.variables[variable.name] = variable
    return UNKNOWN


def _may_be_a_number(variable: Binding, initializer: Node) -> bool:
    """False for a float, a pointer and what is read from memory."""
    return not (variable.type.is_float or variable.type.is_pointer or b"[" in (initializer.text or b""))


def _initialize(frame: Frame, variable: Binding, declaration: Node, initializer: Node, purpose: str) -> None:
    declarator = initializer.parent or initializer
    is_listed = initializer.type in ("argument_list", "initializer_list")
    parts = initializer.named_children if is_listed else [initializer]
    values = [frame.constant(part, purpose) if purpose else frame.evaluate(part) for part in parts]
    value = values[0] if len(values) == 1 else UNKNOWN
    type_name = text_at(declaration.child_by_field_name("type"))
    if type_name == "dim3":
        value = shape_of(values)
    elif not variable.type.bits and type_name != "auto":
        value = replace(value, type=variable.type)
    variable.value = _named(frame.convert(value, variable.type, declarator, "kept in", variable), variable)


def declare(frame: Frame, declarator: Node | None, of_type: Value) -> Binding:
    """The variable that a declarator names, with an unknown value."""
    variable = Binding("", of_type.type, UNKNOWN)
    while declarator and declarator.type not in _NAMES:
        if declarator.type.endswith("array_declarator"):
            variable.lengths.insert(
                0, frame.constant(declarator.child_by_field_name("size"), "an array bound")
            )
        elif declarator.type == "function_declarator":
            # `dim3 block(warpSize, n)` is parsed as a function, and its arguments as types.
            parameters = declarator.child_by_field_name("parameters")
            for parameter in parameters.named_children if parameters and frame.function else ():
                frame.field(parameter, "type")
            variable.type = OPAQUE
        if declarator.type.endswith(("array_declarator", "pointer_declarator")):
            variable.type = variable.type._replace(is_pointer=True)
        variable.is_reference |= declarator.type == "reference_declarator"
        declarator = declarator.child_by_field_name("declarator") or next(
            iter(declarator.named_children), None
        )
    variable.name = text_at(declarator)
    variable.value = Unknown(variable.type, (), Tag.COLLECTIVE if tag_of(of_type) is Tag.COLLECTIVE else None)
    return variable


def shape_of(sides: list[Value]) -> Shape:
    if len(sides) == 1 and isinstance(sides[0], Shape):
        return sides[0]
    numbers = tuple(max(0, side.number) if isinstance(side, Const) else 0 for side in sides)
    return Shape(OPAQUE, sides[0].origins if sides else (), numbers or (0,))


def _named(value: Value, variable: Binding) -> Value:
    """A constant that is defined as one literal gives it a name, for messages."""
    if variable.lengths and isinstance(value, Const):
        return Unknown(variable.type, ())  # only the first element has this value
    if (
        isinstance(value, Const)
        and variable.is_constant
        and len(value.origins) == 1
        and not value.origins[0].name
    ):
        return replace(value, origins=(value.origins[0]._replace(name=variable.name),))
    return value


def _alias(frame: Frame, node: Node) -> Value:
    name, of_type = text_at(node.child_by_field_name("name")), frame.field(node, "type")
    frame.variables[name] = Binding(name, of_type.type, of_type, frame.code(node), is_type=True)
    return UNKNOWN


def _enumerator(frame: Frame, node: Node) -> Value:
    variable = Binding(text_at(node.child_by_field_name("name")), INT, UNKNOWN, is_constant=True)
    variable.value = _named(frame.constant(node.child_by_field_name("value"), "an enumerator"), variable)
    frame.variables[variable.name] = variable
    return UNKNOWN


def _field(frame: Frame, node: Node) -> Value:
    """A member of a local struct or union is kept under its name with a dot before it."""
    of_type = frame.field(node, "type")
    for declarator in node.children_by_field_name("declarator"):
        variable = declare(frame, declarator, of_type)
        frame.variables[f".{variable.name}"] = variable
    return UNKNOWN


DECLARATIONS: frozendict[str, Handler] = frozendict(
    declaration=_declaration,
    type_definition=_declaration,
    alias_declaration=_alias,
    enumerator=_enumerator,
    field_declaration=_field,
)
