"""What each test program must compute, in plain Python and NumPy.

A check takes a program, on any target, and raises AssertionError at a wrong answer. Its module is named after
the program's file, and it after the kernel.
"""

from . import (  # noqa: F401
    active_lanes,
    aggregation,
    compaction,
    corner_cases,
    lanes,
    operators,
    pair_list,
    reductions,
    scans,
    shuffles,
    wave_barrier,
)
from .registry import CHECKS

__all__ = ["CHECKS"]
