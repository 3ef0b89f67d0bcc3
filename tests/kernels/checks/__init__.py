"""What each test program must compute, in plain Python and NumPy.

A check takes a program, on any target, and raises AssertionError at a wrong answer. Its module is named after
the program's file, and it after the kernel.
"""

from . import aggregation, compaction, lanes, pair_list, reductions, scans, shuffles  # noqa: F401
from .registry import CHECKS

__all__ = ["CHECKS"]
