"""What a call of each kind of builtin gives."""

from copy import replace

lazy from tree_sitter import Node

from migrator.data.builtins import MASKS, SHUFFLES, WIDTHS, Builtin, Kind
from migrator.gpu.evaluator.arithmetic import binary, joined_origins, truth_of
from migrator.gpu.evaluator.expressions import THREAD_INDEX, root_variable
from migrator.gpu.evaluator.frame import Frame
from migrator.gpu.evaluator.lookup import width
from migrator.gpu.events import BuiltinCall, Shuffle
from migrator.gpu.values import (
    UNKNOWN,
    Combined,
    Const,
    Mask,
    Origin,
    Series,
    Tag,
    Unknown,
    Value,
    distances_within,
    numbers_of,
    tag_of,
)
from migrator.syntax.cpp.types import INT, OPAQUE, UNSIGNED64, Type


def call_builtin(
    frame: Frame, node: Node, builtin: Builtin, parts: list[Node], arguments: list[Value]
) -> Value:
    kind, code = builtin.kind, frame.code(node)
    mask = None
    if builtin.takes_mask and arguments:
        mask, arguments, parts = arguments[0], arguments[1:], parts[1:]
    first = arguments[0] if arguments else UNKNOWN
    if kind in SHUFFLES and len(arguments) > 1:
        group = arguments[2] if len(arguments) > 2 else None
        shuffle = Shuffle(code, frame.context, builtin, mask, arguments, arguments[1], group)
        frame.trace.events.append(shuffle)
        return _shuffled(frame, shuffle)
    frame.trace.events.append(BuiltinCall(code, frame.context, builtin, mask, arguments))
    if kind in WIDTHS:
        return width(frame, node, builtin)
    if kind in MASKS:
        voters = frame.context.threads & truth_of(first if kind is Kind.BALLOT else UNKNOWN).may_hold
        possible = sum(1 << lane for lane in {thread % frame.lanes for thread in voters})
        return Mask(UNSIGNED64 if builtin.bits else OPAQUE, (), possible)
    match kind:
        case Kind.LANE:
            return binary("%", THREAD_INDEX, width(frame, node, builtin))
        case Kind.THREAD:
            return THREAD_INDEX
        case Kind.REDUCTION:
            return whole_wave(frame)
        case Kind.COUNT | Kind.FIND_BIT | Kind.REVERSE_BITS if parts:
            return _of_bits(frame, node, builtin, frame.convert(first, Type(builtin.bits), node, "passed as"))
        case Kind.AS_INTEGER | Kind.AS_FLOAT:
            return Unknown(Type(builtin.bits, is_float=kind is Kind.AS_FLOAT), (), tag_of(first))
        case Kind.SWAP:
            return Unknown(arguments[-1].type if arguments else OPAQUE, (), Tag.SWAPPED)
        case Kind.FINE_GRAINED if parts:
            _mark_fine_grained(frame, parts[0], Origin(code, 0, builtin.name))
    return UNKNOWN


def whole_wave(frame: Frame) -> Combined:
    return Combined(OPAQUE, (), distances_within(frame.lanes))


def _shuffled(frame: Frame, shuffle: Shuffle) -> Value:
    value, kind = shuffle.arguments[0], shuffle.builtin.kind
    if kind is Kind.SHUFFLE or tag_of(value) is Tag.WAVE_RESULTS:
        return value if isinstance(value, Mask | Unknown) else Unknown(value.type, ())
    operand = shuffle.operand
    distances = frozenset(numbers_of(operand)) if isinstance(operand, Const | Series) else frozenset()
    if not distances:
        return Unknown(value.type, (), Tag.WAVE_RESULTS)
    if any(distance.bit_count() != 1 for distance in distances):
        return Unknown(value.type, ())
    result = Combined(value.type, operand.origins, distances, kind is Kind.SHUFFLE_UP)
    # A step that the value has already taken starts another reduction.
    if isinstance(value, Combined) and value.distances.isdisjoint(distances):
        return replace(result, origins=joined_origins(value, result), distances=distances | value.distances)
    return result


def _of_bits(frame: Frame, node: Node, builtin: Builtin, mask: Value) -> Value:
    kind = builtin.kind
    if not isinstance(mask, Mask) or kind is Kind.REVERSE_BITS:
        return UNKNOWN
    if kind is Kind.FIND_BIT:
        return Series(
            INT, width(frame, node, builtin).origins, tuple(range(1, mask.possible.bit_length() + 1))
        )
    return whole_wave(frame) if mask.possible.bit_count() == frame.lanes else Unknown(INT, ())


def _mark_fine_grained(frame: Frame, address: Node, origin: Origin) -> None:
    while address.type in ("cast_expression", "call_expression", "argument_list") and address.named_children:
        address = address.named_children[-1]
    if pointer := root_variable(frame, address):
        frame.assign(pointer, Unknown(pointer.type, (origin,), Tag.FINE_GRAINED))
