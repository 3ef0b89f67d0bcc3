"""Plain atomic adds. No width can break them, so they are not in CHECKS; their twins fail in other ways."""

import numpy as np
from numpy.testing import assert_array_equal

TICKET_KERNELS = ("float_tickets", "double_tickets", "coarse_float_tickets", "coarse_double_tickets")


def _take_tickets(program, kernel, bins, step, **launch):
    dtype = np.float64 if "double" in kernel else np.float32
    totals, tickets = np.zeros(bins.max() + 1, dtype), np.zeros(len(bins), dtype)
    trace = program.launch(kernel, 2, len(bins) // 2, bins.astype(np.int32), totals, tickets, step, **launch)
    return totals, tickets, trace


def no_update_is_lost(program, kernel, bins, **launch):
    """Each old value is returned to exactly one thread."""
    totals, tickets, trace = _take_tickets(program, kernel, bins, 0.5, **launch)
    assert_array_equal(totals, np.bincount(bins) / 2)
    for number, count in enumerate(np.bincount(bins)):
        assert_array_equal(np.sort(tickets[bins == number]), np.arange(count) / 2)
    return trace


def ends_on_nan(program, kernel, **launch):
    totals, tickets, _ = _take_tickets(program, kernel, np.arange(8) % 2, float("nan"), **launch)
    assert np.isnan(totals).all()
    assert np.isnan(tickets).sum() == 6


def shared_or_global(program):
    totals = np.zeros(3, np.float32)
    program.launch("shared_or_global", 1, 100, totals)
    assert totals.tolist() == [50 + 75 * 6, 50, 25 * 6]
