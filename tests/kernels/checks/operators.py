"""Reductions and scans with a user's own types and operators. These kernels have no twins."""

import numpy as np
from numpy.testing import assert_array_equal

from .registry import check
from .scans import composed, random_maps
from .threads import groups


def _distinct_values(count):
    return np.random.default_rng(count).permutation(count).astype(np.int32) + 1


def _expected(values, maps, group):
    own, threads = values[group], range(group.start, group.stop)
    totals = [
        group.start + own.argmin(),
        group.start + own.argmax(),
        sum(1 << thread % 64 for thread in threads),
        own.sum() % 256,
    ]
    running = composed(maps[group])
    rows = []
    for lane in range(len(own)):
        so_far = own[: lane + 1]
        extremes = [group.start + so_far.argmax(), -int(so_far.min()) % 2**64, so_far.min()]
        rows.append([int(cell) for cell in (*totals, *extremes, running[lane + 1], running[lane])])
    return rows


@check()
def operators_in_groups(program):
    values, maps = _distinct_values(160), random_maps(160)
    tables = np.zeros((6, 160, 9), np.uint64)
    program.launch("operators_in_groups", 1, 160, values, maps, tables)
    for width, out in zip((1, 2, 4, 8, 16, 32), tables, strict=True):
        for number, group in enumerate(groups(1, 160, width)):
            if number % 3 == 1:
                assert not out[group].any()
            else:
                assert out[group].tolist() == _expected(values, maps, group)


@check()
def operators_in_waves(program):
    values, maps, out = _distinct_values(160), random_maps(160), np.zeros((160, 9), np.uint64)
    program.launch("operators_in_waves", 1, 160, values, maps, out)
    for wave in groups(1, 160, program.width):
        assert out[wave].tolist() == _expected(values, maps, wave)


@check()
def operator_in_blocks(program):
    for threads in (1, 20, 65, 256, 300, 1000):
        values, out = _distinct_values(threads), np.full(2, -1, np.int32)
        program.launch("operator_in_blocks", 1, threads, values, out)
        assert_array_equal(out, [values.argmax(), values.argmax() if threads in (20, 256) else -1])
