"""The registers of one wave, and how operands are read from and written to them."""

import numpy as np

from .errors import Unsupported
from .operands import EXEC, NULL, VCC, Operand

_WORD = 0xFFFF_FFFF
# Not zero, which would hide a read of a register that nobody wrote.
JUNK = 0x5A5A_5A5A
# One register past the hardware's last, for an operand on its way from another lane.
SPARE_REGISTER = 256


class Wave:
    def __init__(self, kernel, memory, shared, trace):
        self.kernel, self.memory, self.shared, self.trace = kernel, memory, shared, trace
        self.width = kernel.width
        self.lanes = np.arange(self.width, dtype=np.uint64)
        self.sgpr = [JUNK] * 128
        self.sgpr[NULL] = 0
        self.vgpr = np.full((SPARE_REGISTER + 1, self.width), JUNK, np.uint32)
        self.exec = Operand("s", EXEC, self.width // 32)
        self.vcc = Operand("s", VCC, self.width // 32)
        self.active = np.zeros(self.width, bool)
        self.scc = False
        self.pc = 0
        self.state = "running"  # or "barrier", or "ended"

    def scalar(self, operand, dtype):
        """The bits of a scalar register or a constant, as an unsigned Python integer."""
        if operand.kind == "s":
            if operand.value == NULL:
                return 0
            high = self.sgpr[operand.value + 1] if dtype.itemsize == 8 else 0
            return high << 32 | self.sgpr[operand.value]
        if operand.kind in ("integer", "hex", "real"):
            return operand.constant_bits(dtype)
        raise Unsupported(f"{operand} is not a scalar")

    def set_scalar(self, operand, bits):
        if operand.value == NULL:
            return
        for word in range(operand.words):
            self.sgpr[operand.value + word] = bits >> 32 * word & _WORD
        if operand.value >= EXEC:
            self.active = self.mask(self.exec)

    def mask_bits(self, operand):
        return self.scalar(operand, np.dtype(f"u{self.width // 8}"))

    def mask(self, operand):
        """A lane mask, as one boolean a lane."""
        return (np.uint64(self.mask_bits(operand)) >> self.lanes & np.uint64(1)).astype(bool)

    def set_mask(self, operand, flags):
        """Write a lane mask, in which inactive lanes are 0."""
        packed = np.packbits(flags & self.active, bitorder="little")
        self.set_scalar(operand, int.from_bytes(packed.tobytes(), "little"))

    def vector(self, operand, dtype):
        """One value a lane. A scalar or a constant is the same in all."""
        if operand.kind != "v":
            bits = np.full(self.width, self.scalar(operand, dtype), np.uint64)
        elif dtype.itemsize == 8:
            low, high = self.vgpr[operand.value : operand.value + 2].astype(np.uint64)
            bits = high << np.uint64(32) | low
        else:
            bits = self.vgpr[operand.value] >> np.uint32(16 if operand.half else 0)
        bits = bits.astype(f"u{dtype.itemsize}")
        if operand.absolute or operand.negate:
            sign = bits.dtype.type(1 << 8 * dtype.itemsize - 1)
            bits = bits & ~sign if operand.absolute else bits
            bits = bits ^ sign if operand.negate else bits
        return bits.view(dtype)

    def set_vector(self, operand, values):
        """Write the active lanes."""
        values = np.ascontiguousarray(values)
        if values.itemsize == 2:
            words = self._merge_half(operand, values.view(np.uint16))[None]
        else:
            words = values.view(np.uint32).reshape(self.width, operand.words).T
        np.copyto(self.vgpr[operand.value : operand.value + operand.words], words, where=self.active)

    def _merge_half(self, operand, halves):
        # gfx9 clears the upper half of the register; later targets keep the other half.
        word = self.vgpr[operand.value].copy() if self.width == 32 else np.zeros(self.width, np.uint32)
        word.view(np.uint16)[operand.half or 0 :: 2] = halves
        return word
