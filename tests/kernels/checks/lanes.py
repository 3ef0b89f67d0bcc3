import math

import numpy as np
from numpy.testing import assert_array_equal

from .registry import check
from .threads import groups, integers, mask_of


@check(twin_width=64)
def lane_numbers(program):
    width = program.width
    for block in (100, (10, 5, 3)):
        threads = int(np.prod(block))
        out = np.zeros((threads, 8), np.uint64)
        program.launch("lane_numbers", 1, block, out)
        for thread, row in enumerate(out.tolist()):
            wave, lane = divmod(thread, width)
            masks = [2**width - 1, 2**lane, 2**lane - 1, 255 << lane // 8 * 8]
            assert row == [width, lane, wave, math.ceil(threads / width), *masks]


def _votes(threads):
    """Random, but with a wave of noes and a wave of ayes at either width."""
    votes = integers(threads, 0, 2, seed=1)
    votes[64:128], votes[128:192] = 0, 1
    return votes


@check(twin_width=32)
def votes_in_a_branch(program):
    takes_part, votes = integers(300, 0, 3), _votes(300)
    out = np.zeros((300, 7), np.uint64)
    program.launch("votes_in_a_branch", 1, 300, takes_part, votes, out)
    for wave in groups(1, 300, program.width):
        active, ayes = mask_of(takes_part[wave]), mask_of(takes_part[wave] * votes[wave])
        ends = [(ayes & -ayes).bit_length(), ayes.bit_length()]
        expected = [active, ayes, ayes != 0, ayes == active, ayes.bit_count(), *ends]
        assert out[wave].tolist() == [expected if present else [0] * 7 for present in takes_part[wave]]


@check(twin_width=32)
def votes_of_named_lanes(program):
    votes = _votes(300)
    out = np.zeros((300, 4), np.uint64)
    program.launch("votes_of_named_lanes", 1, 300, votes, out)
    for wave in groups(1, 300, program.width):
        ayes = mask_of(votes[wave])
        for lane, row in enumerate(out[wave].tolist()):
            start = lane // 8 * 8
            group = votes[wave][start : start + 8]
            assert row == [ayes, mask_of(group) << start, any(group), all(group)]


@check(twin_width=32)
def votes_in_groups_of_32(program):
    votes = _votes(300)
    out = np.zeros((300, 2), np.uint64)
    program.launch("votes_in_groups_of_32", 1, 300, votes, out)
    for thread, row in enumerate(out.tolist()):
        start = thread // 32 * 32
        ayes = mask_of(votes[start : start + 32])
        assert row == [ayes, ayes << start % program.width]


@check(twin_width=32)
def stored_masks(program, bits=None):
    masks = [0, *(0b1011 << shift for shift in range((bits or program.width) - 3))]
    out = np.zeros((len(masks), 3), np.int32)
    program.launch("stored_masks", 1, len(masks), np.array(masks, np.uint64), out)
    assert_array_equal(out, [[m.bit_count(), (m & -m).bit_length() - 1, m.bit_length() - 1] for m in masks])
