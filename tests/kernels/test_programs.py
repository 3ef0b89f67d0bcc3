"""Runs each kernel and its naive twin at both widths."""

import re

import pytest

from tests.kernels.checks import (
    CHECKS,
    aggregation,
    compaction,
    corner_cases,
    lanes,
    reductions,
    wave_barrier,
)
from tests.kernels.checks.threads import groups
from tests.kernels.fixtures import FIXTURES, load
from tests.kernels.toolchain import RUN_TARGETS, WIDTHS

each_target = pytest.mark.parametrize("target", RUN_TARGETS)
each_check = pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.kernel)


@each_target
@each_check
def test_kernel_is_right(check, target):
    program = load(check.file, target)
    assert program.width == WIDTHS[target]
    check.run(program)


@pytest.mark.parametrize("target", ["gfx942", "gfx1100"])
@each_check
def test_portable_path_is_right(check, target):
    """This is the code that a target with no tuned path gets."""
    program = load(check.file, target, "-DGFX_WAVE_NO_DPP")
    assert "_dpp" not in program.assembly
    check.run(program)


@each_target
@pytest.mark.parametrize(
    "check", [check for check in CHECKS if check.twin_width], ids=lambda check: check.kernel
)
def test_naive_twin_is_right_at_its_own_width_only(check, target):
    twin = load(f"naive/{check.file}", target)
    if WIDTHS[target] == check.twin_width:
        check.run(twin)
    else:
        with pytest.raises(AssertionError):
            check.run(twin)


@pytest.mark.parametrize("file", sorted({check.file for check in CHECKS}))
def test_every_kernel_has_a_check(file):
    kernels = re.findall(r"__global__ void (\w+)", (FIXTURES / f"{file}.hip").read_text())
    portable = [kernel for kernel in kernels if kernel != "reductions_after_an_early_return"]
    assert portable == [check.kernel for check in CHECKS if check.file == file]


@each_target
def test_lanes_agree_on_a_total_under_fast_math(target):
    program = load("corner_cases", target, "-ffast-math", "-Wno-nan-infinity-disabled")
    corner_cases.sums_of_products(program)
    corner_cases.norms(program)


@each_target
def test_lane_0_gets_what_a_loop_of_shuffles_gave_it_after_an_early_return(target):
    corner_cases.reductions_after_an_early_return(load("corner_cases", target))


@each_target
def test_sums_in_shared_memory_need_the_wave_barrier(target):
    with pytest.raises(AssertionError):
        wave_barrier.sums_in_shared_memory(load("wave_barrier", target, "-DBARRIER(...)="))


@each_target
def test_stored_masks_keep_64_bits_at_either_width(target):
    lanes.stored_masks(load("lanes", target), bits=64)


@each_target
def test_block_reduction_is_right_in_any_order_of_waves(target):
    for seed in range(10):
        reductions.reduce_blocks(load("reductions", target), "block_reductions", 200, seed=seed)


@each_target
def test_compaction_makes_one_atomic_a_wave(target):
    trace, waves_that_keep = compaction.keep_positive(load("compaction", target))
    assert trace.atomics == waves_that_keep


@each_target
def test_aggregation_makes_one_add_for_each_address_in_a_wave(target):
    waves = groups(aggregation.GRID, aggregation.BLOCK, WIDTHS[target])
    for bins in aggregation.BIN_PATTERNS:
        trace = aggregation.fill_bins(load("aggregation", target), "float_histogram", "f4", bins)
        assert trace.atomics - trace.lost_swaps == sum(len(set(bins[wave]) - {-1}) for wave in waves)
