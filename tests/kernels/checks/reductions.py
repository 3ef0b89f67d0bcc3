"""Inputs are small integers, so float sums are exact in any order. They are negative, so that the 0 read
from an absent lane would win a maximum."""

import numpy as np
from numpy.testing import assert_array_equal

from .registry import check
from .threads import groups, integers


@check(twin_width=32)
def wave_reductions(program):
    for block in (128, 96, 32):
        values, out = integers(2 * block, high=0), np.zeros((2 * block, 5))
        program.launch("wave_reductions", 2, block, values, out)
        for wave in groups(2, block, program.width):
            own = values[wave]
            expected = [own.sum(), own.max(), own.view(np.uint32).min(), own.sum() / 2, own.max() / 4]
            assert_array_equal(out[wave], [expected] * len(own))


@check(twin_width=32)
def group_reductions(program):
    values, out = integers(160), np.zeros((160, 6), np.int32)
    program.launch("group_reductions", 1, 160, values, out)
    sums = [values.reshape(-1, width).sum(axis=1).repeat(width) for width in (1, 2, 4, 16, 32, 8)]
    sums[-1] *= np.arange(160) // 8 % 3 == 0
    assert_array_equal(out.T, sums)


@check(twin_width=64)
def partial_reductions(program):
    for lanes in (1, 2, 7, 31, 32, 33, 63, 64):
        values, out = integers(128, high=0), np.zeros((128, 2), np.int32)
        program.launch("partial_reductions", 1, 128, values, out, lanes)
        for wave in groups(1, 128, program.width):
            own = values[wave][:lanes]
            assert_array_equal(out[wave][:lanes], [[own.sum(), own.max()]] * len(own))


def reduce_blocks(program, kernel, block, **launch):
    threads = int(np.prod(block))
    values, out = integers((2, threads), high=0), np.zeros((2, threads, 5))
    program.launch(kernel, 2, block, values, out, **launch)
    sums, largest = values.sum(axis=1), values.max(axis=1)
    assert_array_equal(out[:, 0].T, [sums, (values**2).sum(axis=1), -largest / 2, sums / 2, largest / 2])


@check(twin_width=64)
def block_reductions(program):
    for block in (1, 31, 32, 33, 64, 100, 160, 256, (7, 5, 3), (8, 6, 6), 1024):
        reduce_blocks(program, "block_reductions", block)


@check()
def block_of_256(program):
    reduce_blocks(program, "block_of_256", (16, 4, 4))


@check()
def block_of_1024(program):
    reduce_blocks(program, "block_of_1024", 1024)


@check(twin_width=64)
def block_of_96(program):
    reduce_blocks(program, "block_of_96", 96)
