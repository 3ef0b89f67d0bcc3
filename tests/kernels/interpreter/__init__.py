"""Runs the AMD GPU assembly that clang prints.

It models registers, the execution mask, DPP, global and shared memory, barriers, and waves that interleave
at each memory access. It does not model timing, caches, memory grain, scratch memory or calls, and it
raises `Unsupported` at whatever it does not know.
"""

from .errors import Hang, MemoryFault, Unsupported
from .program import Program

__all__ = ["Hang", "MemoryFault", "Program", "Unsupported"]
