"""Reads one operand of an instruction."""

import re
import struct
from dataclasses import dataclass, replace

from .errors import Unsupported

# The special registers have these numbers in the scalar file, as in the hardware.
VCC, NULL, EXEC = 106, 125, 126
# The upper half of a flat address that points into shared memory.
SHARED_APERTURE = 0x7000_0000


@dataclass(frozen=True)
class Operand:
    kind: str  # "s" or "v" for a register, "integer", "hex" or "real" for a constant, "label" or "off"
    value: object = 0  # the first register's number, the constant or the label
    words: int = 1
    half: int | None = None  # 0 for v1.l, 1 for v1.h
    negate: bool = False
    absolute: bool = False
    sign_extend: bool = False

    def constant_bits(self, dtype):
        bits = 8 * dtype.itemsize
        if self.kind == "real":
            code = {16: "e", 32: "f", 64: "d"}[bits]
            return int.from_bytes(struct.pack("<" + code, self.value), "little")
        if self.kind == "hex" and dtype == "f8" and self.value < 1 << 32:
            return self.value << 32  # A literal holds the upper half of a double.
        return self.value % (1 << bits)


_NAMED = {
    "vcc": Operand("s", VCC, 2),
    "vcc_lo": Operand("s", VCC),
    "vcc_hi": Operand("s", VCC + 1),
    "exec": Operand("s", EXEC, 2),
    "exec_lo": Operand("s", EXEC),
    "exec_hi": Operand("s", EXEC + 1),
    "m0": Operand("s", 124),
    "null": Operand("s", NULL),
    "off": Operand("off"),
    "src_shared_base": Operand("integer", SHARED_APERTURE << 32),
    "src_private_base": Operand("integer", (SHARED_APERTURE + 1) << 32),
}


def parse_operand(text):
    if text in _NAMED:
        return _NAMED[text]
    if match := re.fullmatch(r"([sv])(\d+)(?:\.([lh]))?", text):
        return Operand(match[1], int(match[2]), half=match[3] and "lh".index(match[3]))
    if match := re.fullmatch(r"([sv])\[(\d+):(\d+)\]", text):
        return Operand(match[1], int(match[2]), int(match[3]) - int(match[2]) + 1)
    if re.fullmatch(r"-?\d+", text):
        return Operand("integer", int(text))
    if re.fullmatch(r"-?0x[0-9a-f]+", text):
        return Operand("hex", int(text, 16))
    if re.fullmatch(r"-?\d+\.\d+", text):
        return Operand("real", float(text))
    if text.startswith(".LBB"):
        return Operand("label", text)
    for pattern, flag in (
        (r"-(.+)|neg\((.+)\)", "negate"),
        (r"\|(.+)\|", "absolute"),
        (r"sext\((.+)\)", "sign_extend"),
    ):
        if match := re.fullmatch(pattern, text):
            return replace(parse_operand(match[match.lastindex]), **{flag: True})
    raise Unsupported(f"unknown operand {text}")
