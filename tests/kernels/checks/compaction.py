import numpy as np
from numpy.testing import assert_array_equal

from .registry import check
from .threads import groups, integers


@check(twin_width=32)
def keep_positive(program):
    values = np.arange(1, 431, dtype=np.int32) * integers(430, -1, 2)
    values[64:128] = 0
    kept, length = np.zeros(900, np.int32), np.zeros(1, np.uint32)
    trace = program.launch("keep_positive", 3, 150, values, len(values), kept, length)
    assert_array_equal(np.sort(kept[: length[0]]), values[values > 0])
    assert not kept[length[0] :].any()
    return trace, sum((values[wave] > 0).any() for wave in groups(3, 150, program.width))


@check(twin_width=64)
def slots_in_a_branch(program):
    first = 2**32 - 50
    wanted, slots, counter = integers(300, 0, 2), np.zeros(300, np.uint64), np.array([first], np.uint64)
    program.launch("slots_in_a_branch", 2, 150, wanted, slots, counter)
    assert sorted(slots[wanted == 1].tolist()) == list(range(first, first + int(wanted.sum())))
    assert counter[0] == first + int(wanted.sum())
    for wave in groups(2, 150, program.width):
        assert_array_equal(np.diff(slots[wave][wanted[wave] == 1]), 1)
