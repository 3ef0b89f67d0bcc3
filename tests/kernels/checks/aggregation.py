import numpy as np
from numpy.testing import assert_array_equal

from .registry import check
from .threads import integers

GRID, BLOCK = 2, 150
THREADS = GRID * BLOCK

# A negative bin stays out of the add.
BIN_PATTERNS = [
    np.zeros(THREADS, np.int32),
    integers(THREADS, -1, 1),
    integers(THREADS, -1, 5),
    np.arange(THREADS, dtype=np.int32) // 7,
    np.arange(THREADS, dtype=np.int32),
]


def fill_bins(program, kernel, dtype, bins):
    values, totals = integers(THREADS, dtype=dtype, seed=1), np.zeros(THREADS, dtype)
    trace = program.launch(kernel, GRID, BLOCK, bins, values, totals)
    assert_array_equal(totals, np.bincount(bins[bins >= 0], values[bins >= 0], THREADS))
    return trace


@check(twin_width=32)
def float_histogram(program):
    for bins in BIN_PATTERNS:
        fill_bins(program, "float_histogram", np.float32, bins)


@check(twin_width=32)
def double_histogram(program):
    for bins in BIN_PATTERNS:
        fill_bins(program, "double_histogram", np.float64, bins)
