"""What the evaluator knows of an expression's value, in one compiler pass."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from enum import Enum, auto
from math import prod
from typing import NamedTuple

from migrator.data.builtins import Builtin
from migrator.syntax.cpp.snippets import Code
from migrator.syntax.cpp.types import BOOL, OPAQUE, Type

# The evaluator follows the first threads of a block: enough for two waves of either width.
THREADS = range(128)
type Threads = frozenset[int]
EVERY_THREAD: Threads = frozenset(THREADS)
NO_THREAD: Threads = frozenset()

# How a width is written, most telling first: as itself, as a mask, as a first distance and as a shift.
_SPELLINGS_OF_A_WIDTH = (64, 32, 63, 31, 16, 6, 5)


class Origin(NamedTuple):
    """A literal, or a builtin that gives the wave size, from which a value was computed."""

    code: Code
    number: int
    name: str = ""  # of the constant or macro that is defined as this
    builtin: Builtin | None = None


@dataclass(slots=True)
class Value:
    type: Type
    origins: tuple[Origin, ...]

    @property
    def builtin(self) -> Builtin | None:
        """The builtin by which this value follows the hardware's width."""
        return next((origin.builtin for origin in self.origins if origin.builtin), None)

    @property
    def cause(self) -> Origin | None:
        """The literal to blame, if this value takes the wave for another size."""
        literals = {origin.number: origin for origin in reversed(self.origins) if not origin.builtin}
        telling = (literals[number] for number in _SPELLINGS_OF_A_WIDTH if number in literals)
        return next(telling, None) or max(literals.values(), key=lambda each: abs(each.number), default=None)


class Tag(Enum):
    """What is known of a value whose number is not."""

    TEMPLATE_PARAMETER = auto()
    SHIFTED_BIT = auto()  # `1 << n`
    WAVE_RESULTS = auto()  # read from the shared memory in which each wave has left its result
    COLLECTIVE = auto()  # an object of CUB's that works on the whole wave
    FLOAT_SUM = auto()
    SWAPPED = auto()  # the old value that a compare-and-swap returns
    FINE_GRAINED = auto()  # a pointer to such memory


@dataclass(slots=True)
class Unknown(Value):
    tag: Tag | None = None


@dataclass(slots=True)
class Const(Value):
    number: int


@dataclass(slots=True)
class Series(Value):
    """The same in every thread, and each of these in turn, as a loop's counter is."""

    numbers: tuple[int, ...]


@dataclass(slots=True)
class PerThread(Value):
    """Computed from the thread's index: one number for each of THREADS."""

    numbers: tuple[int, ...]
    has_offset: bool = False  # something unknown was added to all of them

    @property
    def lane_group(self) -> int:
        """32 if this is `thread % 32`, and so on. 0 if it is no lane number."""
        return _LANE_NUMBERS.get(self.numbers, 0)

    @property
    def wave_group(self) -> int:
        """32 if this is a multiple of `thread / 32`, and so on. 0 if it is no wave number."""
        group = 32 if self.numbers[32] else 64
        step = self.numbers[group]
        return group if step and self.numbers == tuple(thread // group * step for thread in THREADS) else 0


_LANE_NUMBERS = {tuple(thread % group for thread in THREADS): group for group in (32, 64)}


@dataclass(slots=True)
class Truth(Value):
    """A condition: the threads in which it may hold, and those in which it may fail."""

    may_hold: Threads
    may_fail: Threads


@dataclass(slots=True)
class Mask(Value):
    """A ballot or the like, with a bit for each lane."""

    possible: int  # the bits that may be set


@dataclass(slots=True)
class Combined(Value):
    """Gathered from other lanes, as in a reduction."""

    distances: frozenset[int]  # over which it was shuffled
    is_scan: bool = False

    @property
    def span(self) -> int:
        """The lanes that it is the result of: 32 after steps of 16, 8, 4, 2 and 1. 0 if a step is missing."""
        span = 2 * max(self.distances)
        return span if self.distances == distances_within(span) else 0


@dataclass(slots=True)
class Shape(Value):
    """A `dim3`."""

    sides: tuple[int, ...]  # x first; 0 for a side that is not known

    @property
    def threads(self) -> Threads:
        """Those that a block of this shape has."""
        return frozenset(THREADS[: prod(self.sides) or None])


def distances_within(lanes: int) -> frozenset[int]:
    return frozenset(1 << step for step in range(lanes.bit_length() - 1))


UNKNOWN = Unknown(OPAQUE, ())
MAY_BE_EITHER = Truth(BOOL, (), EVERY_THREAD, EVERY_THREAD)


def tag_of(value: Value) -> Tag | None:
    return value.tag if isinstance(value, Unknown) else None


def fingerprint(value: Value) -> tuple[object, ...]:
    """Equal for values that differ at most in their origins."""
    return type(value), *(getattr(value, each.name) for each in fields(value) if each.name != "origins")


def numbers_of(value: Value, threads: Threads = EVERY_THREAD) -> tuple[int, ...]:
    """All the numbers that a value takes in these threads. Empty if they are not known."""
    match value:
        case Const():
            return (value.number,)
        case Series():
            return value.numbers
        case PerThread(has_offset=False):
            return tuple(value.numbers[thread] for thread in threads)
    return ()


@dataclass(slots=True, eq=False)
class Binding:
    """What a name stands for. An array or a struct has one value for all its parts."""

    name: str
    type: Type
    value: Value
    declaration: Code | None = None
    lengths: list[Value] = field(default_factory=list)  # of an array
    is_type: bool = False
    is_constant: bool = False
    is_shared: bool = False
    is_reference: bool = False
    is_read: bool = False
    deferred: Callable[[], None] | None = None  # gives a constant its value, if that is ever needed
