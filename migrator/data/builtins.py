"""The names of HIP, of its libraries and of the kernel set that the wave rules know."""

from enum import StrEnum, auto
from functools import cache
from typing import NamedTuple

from migrator.data import rows


class Kind(StrEnum):
    WIDTH = auto()  # the wave size
    DEVICE_WIDTH = auto()  # the same, as a constant that only device code has
    LANE = auto()
    THREAD = auto()
    SHUFFLE = auto()  # reads the lane with a given number
    SHUFFLE_UP = auto()
    SHUFFLE_DOWN = auto()
    SHUFFLE_XOR = auto()
    BALLOT = auto()
    MASK = auto()  # any other source of a lane mask
    VOTE = auto()
    WAVE_BARRIER = auto()
    REDUCTION = auto()
    COLLECTIVE = auto()  # a class whose methods combine a wave's values
    TILE = auto()  # a cooperative group of as many lanes as its template argument says
    WAVE_PRODUCT = auto()  # multiplies matrices that the whole wave holds together
    COUNT = auto()
    FIND_BIT = auto()
    REVERSE_BITS = auto()
    DPP = auto()
    REQUIRED_WIDTH = auto()
    AS_INTEGER = auto()
    AS_FLOAT = auto()
    SWAP = auto()
    ATOMIC_ADD = auto()
    UNSAFE_ADD = auto()
    FINE_GRAINED = auto()  # allocates such memory
    # The rows of these three kinds are parts of words.
    WIDE_ASSEMBLY = auto()  # assembly that needs 64 lanes
    MATRIX = auto()  # an instruction that only GPUs with `bits` lanes have
    PASS_MACRO = auto()  # a macro that only a device pass defines
    # These have no rows. They mark code that holds:
    SYNC = auto()  # a builtin that takes a mask
    LOCKSTEP = auto()  # the steps `+ 64]`, `+ 32]` and `+ 16]`
    NARROW_NUMBER = auto()  # 32, or 31, 16 or 5
    WIDE_NUMBER = auto()  # 64, or 63 or 6


WIDTHS = frozenset((Kind.WIDTH, Kind.DEVICE_WIDTH))
SHUFFLES = frozenset((Kind.SHUFFLE, Kind.SHUFFLE_UP, Kind.SHUFFLE_DOWN, Kind.SHUFFLE_XOR))
MASKS = frozenset((Kind.BALLOT, Kind.MASK))
NUMBERS = frozenset((Kind.NARROW_NUMBER, Kind.WIDE_NUMBER))
# All that passes data between lanes.
CROSS_LANE = SHUFFLES | MASKS | {Kind.VOTE, Kind.REDUCTION, Kind.COLLECTIVE, Kind.TILE, Kind.DPP}


class Builtin(NamedTuple):
    name: str  # with the innermost namespace, where the bare name is a common word
    kind: Kind
    takes_mask: bool  # as its first argument
    bits: int  # of the mask or number that it takes or gives; 0 if that varies
    replacement: str  # its counterpart in the kernel set; empty if it is never rewritten


@cache
def builtins() -> frozendict[str, Builtin]:
    return frozendict((row["name"], _builtin(**row)) for row in rows("builtins"))


def _builtin(name: str, kind: str, takes_mask: str, bits: str, replacement: str) -> Builtin:
    return Builtin(name, Kind(kind), bool(takes_mask), int(bits or 0), replacement)


def builtin_words(*kinds: Kind) -> tuple[bytes, ...]:
    """Byte strings, of which a text that uses a builtin of these kinds holds one."""
    names = {row.name for row in builtins().values() if row.kind in kinds}
    return tuple(
        name.encode() for name in sorted(names) if not any(other in name for other in names - {name})
    )
