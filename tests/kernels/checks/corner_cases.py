"""Inputs that break a careless reduction or shuffle at every width, so these kernels have no twins."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from .registry import check
from .shuffles import sources_of
from .threads import groups, integers

THREADS = 256
INT_MAX = 2**31 - 1


def _reals(seed):
    return np.random.default_rng(seed).uniform(1, 2, THREADS).astype(np.float32)


def _assert_lanes_agree(results, width, expected):
    by_group = results.reshape(-1, width)
    assert_array_equal(by_group, by_group[:, :1].repeat(width, axis=1))
    assert_allclose(by_group[:, 0], expected, rtol=1e-5)


@check()
def sums_of_products(program):
    for seed in range(5):
        a, b, out = _reals(seed), _reals(seed + 100), np.zeros((THREADS, 5))
        program.launch("sums_of_products", 1, THREADS, a, b, out)
        terms = [a * b, a * a, b * b, a / 3 * b, a + a[0] / 8]
        widths = [program.width, 8, 32, program.width, 8]
        for results, term, width in zip(out.T, terms, widths, strict=True):
            _assert_lanes_agree(results, width, term.reshape(-1, width).sum(axis=1))


@check()
def norms(program):
    for seed in range(3):
        values, out = _reals(seed), np.zeros((THREADS, 6), np.float32)
        program.launch("norms", 1, THREADS, values, out)
        for results, width in zip(out.T, (2, 4, 8, 16, 32, program.width), strict=True):
            _assert_lanes_agree(results, width, np.linalg.norm(values.reshape(-1, width), axis=1))


@check()
def extremes_with_nan(program):
    values = integers(THREADS, dtype=np.float32)
    values[[0, 2, 31, 63, 70]] = np.nan
    values[128:192] = np.nan
    out = np.zeros((THREADS, 7))
    program.launch("extremes_with_nan", 1, THREADS, values, out)
    for wave in groups(1, THREADS, program.width):
        smallest, largest = np.fmin.accumulate(values[wave]), np.fmax.accumulate(values[wave])
        assert_array_equal(out[wave, :4], [[largest[-1], smallest[-1]] * 2] * program.width)
        assert_array_equal(out[wave, 4:6].T, [smallest, largest])
    assert out[0, 6] == np.nanmax(values)


@check()
def broadcasts_in_disjoint_sets(program):
    values, out = integers(THREADS), np.zeros((THREADS, 2), np.int32)
    program.launch("broadcasts_in_disjoint_sets", 1, THREADS, values, out)
    for wave in groups(1, THREADS, program.width):
        for start in (0, 1):
            own = values[wave][start::2]
            assert_array_equal(out[wave][start::2], [[own[0], own[-1]]] * len(own))


@check()
def shuffles_past_the_wave(program):
    values = np.arange(64, dtype=np.int32)
    for width in (8, 32, 64):
        for step in (8, 32, 33, 63, 64, 65, INT_MAX, -1, -33):
            out = np.zeros((64, 10), np.int32)
            program.launch("shuffles_past_the_wave", 1, 64, values, out, step, width)
            lanes = range(program.width)
            sources = np.array([sources_of(lane, step, step, min(width, program.width)) for lane in lanes])
            for wave in groups(1, 64, program.width):
                assert_array_equal(out[wave], np.tile(values[wave][sources], 2), f"{step=}, {width=}")


@check()
def scan_that_overflows(program):
    values, out = np.array([5, INT_MAX] * 16, np.int32), np.zeros((32, 2), np.int32)
    program.launch("scan_that_overflows", 1, 32, values, out)
    assert out.tolist() == [[0, False], [5, True]] * 16


def reductions_after_an_early_return(program):
    """For AMD only, where a lane that has returned reads as 0."""
    values = integers(64, 1, 1000)
    for length in range(1, program.width):
        out = np.zeros((64, 2), np.int32)
        program.launch("reductions_after_an_early_return", 1, 64, values, out, length)
        assert out[0].tolist() == [values[:length].sum(), values[:length].max()]
