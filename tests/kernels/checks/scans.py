import itertools

import numpy as np
from numpy.testing import assert_array_equal

from .registry import check
from .threads import groups, integers

BLOCK = 150


def _scans_of(values):
    inclusive = values.cumsum()
    return np.transpose([inclusive, inclusive - values, inclusive / 2, (inclusive - values) / 4])


@check(twin_width=32)
def wave_scans(program):
    values, out = integers(2 * BLOCK), np.zeros((2 * BLOCK, 4))
    program.launch("wave_scans", 2, BLOCK, values, out)
    for wave in groups(2, BLOCK, program.width):
        assert_array_equal(out[wave], _scans_of(values[wave]))


@check(twin_width=32)
def group_scans(program):
    values, out = integers(BLOCK), np.zeros((BLOCK, 4))
    program.launch("group_scans", 1, BLOCK, values, out)
    for number, group in enumerate(groups(1, BLOCK, 16)):
        assert_array_equal(out[group], _scans_of(values[group]) if number % 3 else 0)


def _compose(first, second):
    (a, b), (c, d) = divmod(first, 2**32), divmod(second, 2**32)
    return c * a % 2**32 * 2**32 + (c * b + d) % 2**32


def random_maps(count):
    # Odd scales, or a long product would be 0 and forget the early lanes.
    return integers(count, 0, 1 << 62, dtype=np.uint64) | np.uint64(2**32)


def composed(maps):
    """The identity, and then the composition up to each map."""
    return list(itertools.accumulate(maps.tolist(), _compose, initial=2**32))


@check(twin_width=64)
def ordered_scans(program):
    maps = random_maps(BLOCK)
    out = np.zeros((BLOCK, 2), np.uint64)
    program.launch("ordered_scans", 1, BLOCK, maps, out)
    for wave in groups(1, BLOCK, program.width):
        running = composed(maps[wave])
        assert out[wave].T.tolist() == [running[1:], running[:-1]]
