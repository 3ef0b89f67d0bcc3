import numpy as np

from .registry import check
from .scans import composed, random_maps
from .threads import groups, integers

THREADS = 150
POSITIONS = np.arange(THREADS)

# Each thread's set: whole waves, the tails of loops, scattered lanes, and a few lanes far apart.
PATTERNS = [
    np.ones(THREADS),
    *(length > POSITIONS for length in (1, 21, 32, 47, 85)),
    POSITIONS >= 5,
    integers(THREADS, 0, 3),
    POSITIONS % 31 == 0,
]


def _launch(program, kernel, sets):
    # Negative, so that the 0 read from an absent lane would win a maximum.
    values, maps, out = integers(THREADS, high=0), random_maps(THREADS), np.zeros((THREADS, 6), np.int64)
    program.launch(kernel, 1, THREADS, sets.astype(np.int32), values, maps, out)
    return values, maps, out


def _assert_totals(members, values, maps, out):
    own, running = values[members], composed(maps[members])
    if not len(own):
        return
    assert out[members, :2].tolist() == [[own.sum(), own.max()]] * len(own)
    assert out[members, 2:4].T.tolist() == [own.cumsum().tolist(), (own.cumsum() - own).tolist()]
    assert out[members, 4:].T.astype(np.uint64).tolist() == [running[1:], running[:-1]]


@check(twin_width=32)
def totals_in_a_branch(program):
    for takes_part in PATTERNS:
        values, maps, out = _launch(program, "totals_in_a_branch", takes_part)
        for wave in groups(1, THREADS, program.width):
            _assert_totals(POSITIONS[wave][takes_part[wave] != 0], values, maps, out)
        assert not out[takes_part == 0].any()


@check(twin_width=32)
def totals_in_disjoint_sets(program):
    for sets in PATTERNS:
        values, maps, out = _launch(program, "totals_in_disjoint_sets", sets)
        for wave in groups(1, THREADS, program.width):
            for number in range(3):
                _assert_totals(POSITIONS[wave][sets[wave] == number], values, maps, out)
