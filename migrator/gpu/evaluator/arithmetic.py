"""C++'s operators and conversions, on the evaluator's values."""

import operator
from collections.abc import Callable
from copy import replace
from itertools import compress, repeat

from migrator.gpu.values import (
    EVERY_THREAD,
    MAY_BE_EITHER,
    NO_THREAD,
    THREADS,
    Combined,
    Const,
    Mask,
    Origin,
    PerThread,
    Series,
    Tag,
    Threads,
    Truth,
    Unknown,
    Value,
    numbers_of,
    tag_of,
)
from migrator.syntax.cpp.types import BOOL, INT, Type, common_type

COMPARISONS: frozendict[str, Callable[[int, int], int]] = frozendict(
    {"==": operator.eq, "!=": operator.ne, "<": operator.lt}
    | {"<=": operator.le, ">": operator.gt, ">=": operator.ge}
)
_OPERATORS: dict[str, Callable[[int, int], int]] = {
    **COMPARISONS,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    ">>": operator.rshift,
    "<<": lambda number, count: number << min(count, 128),
    "min": min,
    "max": max,
}
_MOST_ORIGINS = 8
_KEPT_BY_ADDITION = (Tag.SHIFTED_BIT, Tag.FINE_GRAINED, Tag.WAVE_RESULTS)


def binary(op: str, left: Value, right: Value) -> Value:
    left, right = _as_number(left), _as_number(right)
    type = common_type(left.type, INT if op in ("<<", ">>") else right.type)
    if isinstance(left, Const | Series | PerThread) and isinstance(right, Const | Series | PerThread):
        try:
            return _computed(op, left, right, type) if op in _OPERATORS else Unknown(type, ())
        except ZeroDivisionError, ValueError:
            return Unknown(type, ())
    if op in COMPARISONS:
        return MAY_BE_EITHER
    if isinstance(left, Mask) or isinstance(right, Mask):
        return _of_masks(op, left, right, type)
    if op == "<<" and isinstance(left, Const) and left.number == 1:
        return Unknown(type, left.origins, Tag.SHIFTED_BIT)
    if op == "/" and isinstance(left, Combined):
        return left  # a mean stands for the same lanes as its sum
    if op in ("+", "-", "min", "max", "|", "&", "^"):
        return _accumulated(op, left, right, type)
    is_constant = Tag.TEMPLATE_PARAMETER in (tag_of(left), tag_of(right))
    return Unknown(type, (), Tag.TEMPLATE_PARAMETER if is_constant else None)


def _computed(
    op: str, left: Const | Series | PerThread, right: Const | Series | PerThread, type: Type
) -> Value:
    compute, origins = _OPERATORS[op], joined_origins(left, right)
    if isinstance(left, Const) and isinstance(right, Const):
        if op in COMPARISONS:
            return Const(BOOL, origins, int(compute(type.wrapped(left.number), type.wrapped(right.number))))
        return Const(type, origins, type.wrapped(compute(left.number, right.number)))
    if not isinstance(left, PerThread) and not isinstance(right, PerThread):
        if isinstance(left, Const) and isinstance(right, Series):
            return Series(type, origins, tuple(map(compute, repeat(left.number), right.numbers)))
        if isinstance(left, Series) and isinstance(right, Const):
            return Series(type, origins, tuple(map(compute, left.numbers, repeat(right.number))))
        return Unknown(type, ())
    has_offset = any(not isinstance(each, Const) and _has_offset(each) for each in (left, right))
    numbers = tuple(map(compute, _by_thread(left), _by_thread(right), strict=True))
    if op not in COMPARISONS:
        # Whatever was added to a thread's index, its remainder still runs through the lanes of a group.
        return PerThread(type, origins, numbers, has_offset and op not in ("%", "&"))
    if isinstance(left, Series) or isinstance(right, Series):
        return MAY_BE_EITHER
    holding = frozenset(compress(THREADS, numbers))
    if has_offset:
        # An offset can only make `index < 32` hold in fewer threads. Nothing is known of the other tests.
        is_bound = op in ("<", "<=", "==") and isinstance(right, Const)
        undecided = EVERY_THREAD - holding if not (is_bound and holding) else NO_THREAD
        return Truth(BOOL, origins, holding | undecided | _later_waves(op, left, right), EVERY_THREAD)
    undecided = _later_waves(op, left, right)
    return Truth(BOOL, origins, holding | undecided, (EVERY_THREAD - holding) | undecided)


def _later_waves(op: str, left: Value, right: Value) -> Threads:
    """Threads 64 to 127 also stand for all later ones, so `thread < 192` may hold or fail in them."""
    index, bound = (left, right) if isinstance(left, PerThread) else (right, left)
    if (
        not isinstance(index, PerThread)
        or not isinstance(bound, Const)
        or index.numbers[0] == index.numbers[64]
    ):
        return NO_THREAD
    is_exclusive = op in (("<", ">=") if index is left else (">", "<="))
    return NO_THREAD if bound.number - is_exclusive < index.numbers[64] else frozenset(THREADS[64:])


def _has_offset(value: Series | PerThread) -> bool:
    return isinstance(value, Series) or value.has_offset


def _by_thread(value: Const | Series | PerThread) -> tuple[int, ...]:
    if isinstance(value, PerThread):
        return value.numbers
    return (next(iter(numbers_of(value)), 0),) * len(THREADS)


def _of_masks(op: str, left: Value, right: Value, type: Type) -> Value:
    mask, other = (left, right) if isinstance(left, Mask) else (right, left)
    assert isinstance(mask, Mask)
    if op == "&" and isinstance(other, Const | Mask):
        allowed = other.number if isinstance(other, Const) else other.possible
        return Mask(type, mask.origins, mask.possible & allowed)
    if op in ("&", "|", "^") or (op in ("-", "<<") and mask is left):
        return Mask(type, mask.origins, mask.possible)
    if op == ">>" and isinstance(right, Const) and right.number >= 0:
        return Mask(type, mask.origins, mask.possible >> right.number)
    return Unknown(type, ())


def _accumulated(op: str, left: Value, right: Value, type: Type) -> Value:
    """For an operator that a reduction may use, with an operand that is not a known number."""
    if isinstance(left, Combined) or isinstance(right, Combined):
        return either(left, right)
    if op in ("+", "-"):
        for operand in (left, right):
            if tag_of(operand) in _KEPT_BY_ADDITION:
                return operand
        if type.is_float and not type.is_pointer:
            return Unknown(type, (), Tag.FLOAT_SUM if op == "+" else None)
        index = left if isinstance(left, PerThread) or op == "-" else right
        if isinstance(index, PerThread) and not type.is_pointer:
            return PerThread(type, index.origins, index.numbers, has_offset=True)
    return Unknown(type, ())


def unary(op: str, operand: Value) -> Value:
    if op in ("!", "not"):
        truth = truth_of(operand)
        return Truth(BOOL, truth.origins, truth.may_fail, truth.may_hold)
    if op == "+" or (op == "~" and (isinstance(operand, Mask) or tag_of(operand) is Tag.SHIFTED_BIT)):
        return operand
    return binary("-", Const(INT, (), -1 if op == "~" else 0), operand)


def truth_of(value: Value) -> Truth:
    match value:
        case Truth():
            return value
        case Const(number=0):
            return Truth(BOOL, (), NO_THREAD, EVERY_THREAD)
        case Const():
            return Truth(BOOL, (), EVERY_THREAD, NO_THREAD)
        case PerThread():
            return truth_of(binary("!=", value, Const(INT, (), 0)))
    return MAY_BE_EITHER


def _as_number(value: Value) -> Value:
    """A condition that is the same in all threads is 0 or 1."""
    if isinstance(value, Truth) and not (value.may_hold and value.may_fail):
        return Const(BOOL, value.origins, int(bool(value.may_hold)))
    return value


def converted(value: Value, type: Type) -> Value:
    if not type.bits or type == value.type:
        return value
    if type == BOOL:
        return truth_of(value)
    value = _as_number(value)
    if isinstance(value, Const) and type.is_integer:
        return Const(type, value.origins, type.wrapped(value.number))
    if isinstance(value, Mask) and type.is_integer:
        return Mask(type, value.origins, value.possible & ((1 << type.bits) - 1))
    if type.is_integer or isinstance(value, Unknown | Combined):
        return replace(value, type=type)
    return Unknown(type, ())


def either(first: Value, second: Value) -> Value:
    """What is known of a value that may be one or the other."""
    if first is second or (
        isinstance(first, Const) and isinstance(second, Const) and first.number == second.number
    ):
        return first
    if isinstance(first, Combined) and isinstance(second, Combined):
        distances = first.distances | second.distances
        return Combined(first.type, joined_origins(first, second), distances, first.is_scan or second.is_scan)
    for value in (first, second):
        if isinstance(value, Mask | Combined) or tag_of(value) not in (None, Tag.TEMPLATE_PARAMETER):
            return value
    return Unknown(common_type(first.type, second.type), ())


def joined_origins(first: Value, second: Value) -> tuple[Origin, ...]:
    if not first.origins or not second.origins:
        return first.origins or second.origins
    return tuple(dict.fromkeys(first.origins + second.origins))[:_MOST_ORIGINS]
