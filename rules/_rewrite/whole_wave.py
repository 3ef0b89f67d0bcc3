"""Makes the masks, reductions and strides of a function follow the wave's real size."""

lazy from tree_sitter import Node

from migrator.data.builtins import MASKS, Kind, builtins
from migrator.gpu.events import BuiltinCall, Event, Index, Loop, Operation, Read, Shuffle, Trace
from migrator.gpu.values import Combined, Const, Mask, PerThread, Series, Value, distances_within, numbers_of
from migrator.syntax.conditions import integer
from migrator.syntax.cpp.snippets import descendants, text_at
from migrator.syntax.cpp.types import OPAQUE, integer_literal

from .editor import Editor

_SIZE = "gfx_wave::size()"
# In code that follows the wave, each of these numbers may still stand for a width.
_WIDTH_NUMBERS = frozenset((5, 6, 16, 31, 32, 63, 64, 0xFFFFFFFF))
_KEEP_A_MASK = ("&", "|", "^", "~", "-")
_TEST_A_MASK = ("==", "!=", "&&", "||", "!")


def follow_the_wave(editor: Editor, trace: Trace) -> None:
    own = [event for event in trace.events if not event.context.calls]
    _widen_masks(editor, own)
    for event in own:
        if isinstance(event, Loop) and isinstance(event.start, PerThread) and event.start.builtin:
            if event.start.lane_group and not event.step.builtin:
                _replace_literal(editor, event.step, {32: _SIZE})
        elif isinstance(event, Shuffle) and isinstance(event.operand, Series) and event.width is None:
            _widen_loop(editor, trace, event)


def _replace_literal(editor: Editor, value: Value, replacements: dict[int, str]) -> None:
    cause = value.cause
    if cause and not cause.name and cause.number in replacements and cause.code.snippet is editor.snippet:
        editor.replace(cause.code.node, replacements[cause.number])


def _widen_loop(editor: Editor, trace: Trace, shuffle: Shuffle) -> None:
    """A reduction is widened only if whatever takes its result does so once per wave."""
    loop, distances = shuffle.context.loop, numbers_of(shuffle.operand)
    lanes, cause = 2 * max(distances, default=0), shuffle.operand.cause
    if shuffle.operand.builtin or lanes not in (32, 64) or set(distances) != distances_within(lanes):
        return
    for read in trace.of(Read):
        is_result = (
            isinstance(read.value, Combined) and not read.value.is_scan and cause in read.value.origins
        )
        if is_result and read.context.loop != loop and not _is_taken_per_wave(trace, read):
            raise editor.refusal(read.outermost.node)
    _replace_literal(editor, shuffle.operand, {lanes: _SIZE, lanes // 2: f"{_SIZE} / 2"})


def _is_taken_per_wave(trace: Trace, read: Read) -> bool:
    if read.context.leaders == (64, 0):
        return any(origin.builtin for origin in read.context.guards)
    stores = (each for each in trace.of(Index) if each.stored is read.value)
    return any(
        isinstance(each.index, PerThread) and each.index.wave_group and each.index.builtin for each in stores
    )


def _widen_masks(editor: Editor, events: list[Event]) -> None:
    masks: list[Node] = []  # every expression that gives a mask
    for event in events:
        node = event.code.node
        if isinstance(event, BuiltinCall) and event.builtin.kind in MASKS:
            masks.append(node)
        elif (
            isinstance(event, BuiltinCall)
            and event.builtin.bits == 32
            and isinstance(next(iter(event.arguments), None), Mask)
        ):
            _rewrite_bit_function(editor, event)
        elif isinstance(event, Operation) and _is_a_lane_bit(event):
            masks.append(_rewrite_lane_bit(editor, node))
        elif isinstance(event, Operation) and _compares_with_32_ones(event):
            editor.replace(node.children[-1], "gfx_wave::full_mask()")
    declarations = _declarations(editor.snippet.root)
    for mask in masks:  # which grows by each use of a variable that gets a mask
        name = _receiver(editor, mask)
        if name and (declaration := declarations.pop(name, None)):
            _retype(editor, declaration)
            masks += (
                each
                for each in _leaves(editor.snippet.root)
                if text_at(each) == name and not _is_target(each)
            )
        elif name and not any(text_at(each) == name for each in masks):
            raise editor.refusal(mask)


def _compares_with_32_ones(test: Operation) -> bool:
    return test.op in ("==", "!=") and isinstance(test.left, Mask) and numbers_of(test.right) == (0xFFFFFFFF,)


def _is_a_lane_bit(operation: Operation) -> bool:
    is_lane = operation.right.builtin is not None and max(numbers_of(operation.right), default=0) == 63
    return (
        operation.op == "<<"
        and numbers_of(operation.left) == (1,)
        and operation.left.type.bits == 32
        and is_lane
    )


def _rewrite_lane_bit(editor: Editor, shift: Node) -> Node:
    """`1 << lane`, or `(1 << lane) - 1`. Gives the node that is replaced."""
    whole, name = shift, "lane_bit"
    parenthesized = shift.parent if shift.parent and shift.parent.type == "parenthesized_expression" else None
    if parenthesized:
        whole, name = (
            (outer, "lanes_below") if (outer := _minus_one(parenthesized)) else (parenthesized, name)
        )
    if name == "lanes_below" and whole.parent and whole.parent.type == "parenthesized_expression":
        whole = whole.parent
    editor.accept(shift.children[0])
    lane_start, lane_end = editor.span(shift.children[-1])
    editor.splice(editor.span(whole)[0], lane_start, f"gfx_wave::{name}(")
    editor.splice(lane_end, editor.span(whole)[1], ")")
    return whole


def _minus_one(node: Node) -> Node | None:
    """The subtraction of 1 from this node, if that is its parent."""
    outer = node.parent
    if (
        outer
        and outer.type == "binary_expression"
        and outer.children[0] == node
        and outer.children[1].type == "-"
    ):
        return outer if integer(text_at(outer.children[-1])) == 1 else None
    return None


def _rewrite_bit_function(editor: Editor, call: BuiltinCall) -> None:
    node = call.code.node
    if not call.builtin.replacement:
        raise editor.refusal(node)
    if call.builtin.kind is Kind.FIND_BIT:  # `__ffs` counts from 1
        less_one = _minus_one(node)
        if less_one is None:
            raise editor.refusal(node)
        editor.splice(editor.span(node)[1], editor.span(less_one)[1], "")
    editor.replace(node.named_children[0], f"gfx_wave::{call.builtin.replacement}")


def _receiver(editor: Editor, mask: Node) -> str:
    """The variable that a mask goes to. Empty if it is only tested, or given to a builtin.

    Anywhere else its size may matter, as in memory or in another function.
    """
    node = mask
    while outer := node.parent:
        operator = outer.child_by_field_name("operator")
        if outer.type == "parenthesized_expression" or (
            outer.type != "assignment_expression" and operator and operator.type in _KEEP_A_MASK
        ):
            node = outer
        elif (
            outer.type in ("init_declarator", "assignment_expression")
            and outer.children[0].type == "identifier"
        ):
            return text_at(outer.children[0])
        elif (
            (
                outer.type == "argument_list"
                and outer.parent
                and text_at(outer.parent.children[0]) in builtins()
            )
            or outer.type in ("condition_clause", "do_statement")
            or outer.child_by_field_name("condition") == node
            or (operator and operator.type in _TEST_A_MASK)
        ):
            return ""
        else:
            break
    raise editor.refusal(node.parent or node)


def _declarations(root: Node) -> dict[str, Node]:
    """The local variables that have a declaration to themselves, and a name of their own."""
    found: dict[str, list[Node]] = {}
    for leaf in _leaves(root):
        declarator = leaf.parent if leaf.parent and leaf.parent.type == "init_declarator" else leaf
        outer = declarator.parent
        if (
            outer
            and outer.type == "declaration"
            and outer.children_by_field_name("declarator") == [declarator]
            and _is_target(leaf)
        ):
            found.setdefault(text_at(leaf), []).append(outer)
    return {name: nodes[0] for name, nodes in found.items() if len(nodes) == 1}


def _is_target(name: Node) -> bool:
    """Whether a name is declared or assigned here, and not read."""
    outer = name.parent
    if outer is None:
        return False
    return outer.type == "declaration" or (
        outer.type in ("init_declarator", "assignment_expression") and outer.children[0] == name
    )


def _retype(editor: Editor, declaration: Node) -> None:
    type = declaration.child_by_field_name("type")
    if b"static" in (declaration.text or b"").partition(b"=")[0] or type is None:
        raise editor.refusal(declaration)
    if text_at(type) != "auto" and "64" not in text_at(type) and "long" not in text_at(type):
        editor.replace(type, "gfx_wave::mask_t")


def _leaves(root: Node) -> list[Node]:
    """The names and numbers in a piece of code."""
    return [each for each in descendants(root) if each.type in ("identifier", "number_literal")]


def require_no_fixed_width(editor: Editor, trace: Trace) -> None:
    """No number that could stand for a width may be left over, nor a 32-bit one that is shifted up."""
    constants = [
        read.code.node for read in trace.of(Read) if not read.context.calls and _is_fixed(read.value)
    ]
    for node in constants + [leaf for leaf in _leaves(editor.snippet.root) if _may_assume_a_width(leaf)]:
        if not editor.is_accepted(node):
            raise editor.refusal(node.parent or node)


def _is_fixed(value: Value) -> bool:
    return isinstance(value, Const) and value.number in _WIDTH_NUMBERS and not value.builtin


def _may_assume_a_width(leaf: Node) -> bool:
    number, type = integer_literal(text_at(leaf)) or (0, OPAQUE)
    is_shifted = leaf.next_sibling is not None and leaf.next_sibling.type == "<<"
    return number in _WIDTH_NUMBERS or (is_shifted and type.bits == 32)
