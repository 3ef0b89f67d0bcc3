import numpy as np
from numpy.testing import assert_array_equal

from .registry import check
from .threads import groups, integers

THREADS = 128


def sources_of(lane, index, step, width):
    """The lane that each of the five shuffles reads."""
    group = range(lane // width * width, (lane // width + 1) * width)
    distance = step % 2**32  # A negative one counts as too large.
    up, down, flipped = lane - distance, lane + distance, lane ^ distance
    return [
        group[index % width],
        up if up in group else lane,
        down if down in group else lane,
        flipped if flipped < group.stop else lane,
        group[step % width],
    ]


def _shuffle_each_way(program, kernel, dtype, step, *width):
    values = integers(THREADS, 0, 1 << 62, dtype=dtype)
    indexes = integers(THREADS, 0, 100, seed=1)
    out = np.zeros((THREADS, 5), dtype)
    program.launch(kernel, 1, THREADS, values, indexes, out, step, *width)
    for wave in groups(1, THREADS, program.width):
        sources = [sources_of(*pair, step, *(width or [program.width])) for pair in enumerate(indexes[wave])]
        assert_array_equal(out[wave], values[wave][np.array(sources)])


def _over_the_wave(program, kernel, dtype):
    for step in (0, 1, 5, program.width // 2, program.width - 1):
        _shuffle_each_way(program, kernel, dtype, step)


def _over_groups(program, kernel, dtype):
    for power in range(program.width.bit_length()):
        for step in (1, 6):
            _shuffle_each_way(program, kernel, dtype, step, 2**power)


@check(twin_width=32)
def wave_shuffles_32(program):
    _over_the_wave(program, "wave_shuffles_32", np.float32)


@check(twin_width=32)
def wave_shuffles_64(program):
    _over_the_wave(program, "wave_shuffles_64", np.uint64)


@check(twin_width=32)
def group_shuffles_32(program):
    _over_groups(program, "group_shuffles_32", np.int32)


@check(twin_width=32)
def group_shuffles_64(program):
    _over_groups(program, "group_shuffles_64", np.float64)


@check(twin_width=32)
def shuffles_in_a_branch(program):
    width = program.width
    values, out = integers(THREADS), np.zeros((THREADS, 5), np.int32)
    program.launch("shuffles_in_a_branch", 1, THREADS, values, out)
    sources = [
        [(lane + 6) % width, max(lane - 2, 1), lane + 4 if lane + 4 < width else lane, lane ^ 6, 3]
        for lane in range(1, width, 2)
    ]
    for wave in groups(1, THREADS, width):
        assert_array_equal(out[wave][1::2], values[wave][np.array(sources)])
    assert not out[::2].any()


@check(twin_width=32)
def shuffles_of_other_sizes(program):
    halves, records = integers(THREADS, dtype=np.int16), integers((THREADS, 3))
    mirrored = np.arange(THREADS) ^ program.width - 1
    expected_halves, expected_records = halves[mirrored], records[mirrored]
    program.launch("shuffles_of_other_sizes", 1, THREADS, halves, records)
    assert_array_equal(halves, expected_halves)
    assert_array_equal(records, expected_records)
