"""C++'s arithmetic types and integer literals, as a 64-bit Linux compiler has them."""

import re
from functools import lru_cache
from typing import NamedTuple

from migrator.syntax.conditions import integer

_FIXED_WIDTH = re.compile(r"_*(u?)int(8|16|32|64)(?:_t)?")


class Type(NamedTuple):
    bits: int = 0  # 0 where the type is not known, or is no number
    is_signed: bool = False
    is_float: bool = False
    is_pointer: bool = False  # to such a type, or an array of it

    @property
    def is_integer(self) -> bool:
        return self.bits > 1 and not self.is_float and not self.is_pointer

    def wrapped(self, number: int) -> int:
        """The number as this type holds it."""
        if self.bits == 1:
            return int(number != 0)
        if not self.is_integer:
            return number
        half = 1 << (self.bits - 1) if self.is_signed else 0
        return (number + half) % (1 << self.bits) - half


OPAQUE = Type()
BOOL = Type(1)
INT, UNSIGNED = Type(32, is_signed=True), Type(32)
INT64, UNSIGNED64 = Type(64, is_signed=True), Type(64)
FLOAT, DOUBLE = Type(32, is_float=True), Type(64, is_float=True)

_BY_ONE_WORD = frozendict(
    bool=BOOL, float=FLOAT, double=DOUBLE, uint=UNSIGNED, ulong=UNSIGNED64, size_t=UNSIGNED64
)
_INTEGER_BITS = frozendict(char=8, short=16, long=64, int=32, unsigned=32, signed=32)


@lru_cache(maxsize=1 << 12)
def standard_type(text: str) -> Type | None:
    """The type that keywords or a standard name give, among other words such as `const`."""
    words = re.findall(r"\w+", text)
    for word in words:
        if word in _BY_ONE_WORD:
            return _BY_ONE_WORD[word]
        if fixed := _FIXED_WIDTH.fullmatch(word):
            return Type(int(fixed[2]), is_signed=not fixed[1])
    bits = next((bits for keyword, bits in _INTEGER_BITS.items() if keyword in words), 0)
    return Type(bits, is_signed="unsigned" not in words) if bits else None


@lru_cache(maxsize=1 << 12)
def integer_literal(text: str) -> tuple[int, Type] | None:
    number = integer(text.lstrip("+-").strip())
    if number is None:
        return None
    suffix = text[len(text.rstrip("uUlL")) :].lower()
    # Only a decimal literal is never unsigned by itself.
    may_be_unsigned = "u" in suffix or text.lstrip("+-").startswith("0")
    for type in (INT, UNSIGNED, INT64, UNSIGNED64):
        is_allowed = "u" not in suffix if type.is_signed else may_be_unsigned
        if is_allowed and (type.bits == 64 or "l" not in suffix) and type.wrapped(number) == number:
            return type.wrapped(-number if text.startswith("-") else number), type
    return None


def literal_pattern(*numbers: int) -> bytes:
    """A regular expression for these numbers in any base, and with any suffix."""
    spellings = (f"{each}|0[xX]0*(?i:{each:x})|0+{each:o}|0[bB]0*{each:b}" for each in numbers)
    return rf"(?=\d)(?<![\w.])(?:{'|'.join(spellings)})[uUlL]*(?![\w.])".encode()


def common_type(left: Type, right: Type) -> Type:
    """The type of `left + right`."""
    if left.is_pointer or left.is_float:
        return left
    if right.is_pointer or right.is_float:
        return right
    if not left.bits or not right.bits:
        return OPAQUE
    widest = max(left.bits, right.bits, INT.bits)
    return Type(widest, all(each.is_signed or each.bits < widest for each in (left, right)))
