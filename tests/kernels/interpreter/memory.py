"""Global and shared memory. Every access is checked against the bounds of its buffer."""

from .errors import MemoryFault

_SPACING = 1 << 40
# A buffer starts just below a multiple of 2**32, so a lost carry in an address is a fault.
_LEAD = 256


class GlobalMemory:
    def __init__(self):
        self._buffers = {}

    def attach(self, buffer):
        """Return the address of a writable, contiguous buffer, which stores then change in place."""
        slot = len(self._buffers) + 1
        self._buffers[slot] = memoryview(buffer).cast("B")
        return slot * _SPACING - _LEAD

    def cell(self, address, size):
        slot, offset = divmod(address + _LEAD, _SPACING)
        buffer = self._buffers.get(slot, b"")
        if offset + size > len(buffer):
            raise MemoryFault(f"{size} bytes at {address:#x} are outside every buffer")
        return buffer[offset : offset + size]


class SharedMemory:
    def __init__(self, size):
        # Not zeros, which would hide a read of a slot that nobody wrote.
        self._bytes = memoryview(bytearray(b"\x5a" * size))

    def cell(self, address, size):
        if address + size > len(self._bytes):
            raise MemoryFault(f"{size} bytes at {address:#x} are outside shared memory")
        return self._bytes[address : address + size]
