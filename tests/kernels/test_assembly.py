"""What the kernels cost on AMD targets, read from their assembly."""

import re

import pytest

from tests.kernels.fixtures import FIXTURES, load
from tests.kernels.toolchain import WIDTHS, build

# Any 64-bit arithmetic, and the upper half of a mask. Loads and moves of 64 bits carry pointers.
WIDE = re.compile(r"^[sv]_(?!load|mov)\w+_[biu]64|mbcnt_hi|\b(exec|vcc)(_hi)?\b")
GENERIC_TARGETS = [f"gfx{family}-generic" for family in ("9", "9-4", "10-1", "10-3", "11", "12")]


def wide_instructions(target, kernel):
    instructions = load("mask_instructions", target).kernel(kernel).instructions
    return [instruction.text for instruction in instructions if WIDE.search(instruction.text)]


def uses_lds(program, kernel):
    return any(instruction.opcode.startswith("ds_") for instruction in program.kernel(kernel).instructions)


def kernels_with_scratch(program):
    return [name for name, kernel in program.kernels.items() if kernel.settings["private_segment_fixed_size"]]


@pytest.mark.parametrize("target", WIDTHS)
@pytest.mark.parametrize("file", sorted(path.stem for path in FIXTURES.glob("*.hip")))
def test_compiles_at_the_right_width_with_no_scratch_memory_and_no_calls(file, target):
    program = load(file, target)
    assert program.width == WIDTHS[target]
    assert kernels_with_scratch(program) == []
    assert "s_swappc" not in program.assembly


@pytest.mark.parametrize("target", WIDTHS)
@pytest.mark.parametrize(
    ("file", "kernel"),
    [
        ("reductions", "wave_reductions"),
        ("reductions", "group_reductions"),
        ("reductions", "partial_reductions"),
        ("scans", "wave_scans"),
        ("scans", "ordered_scans"),
        ("operators", "operators_in_groups"),
        ("operators", "operators_in_waves"),
    ],
)
def test_reductions_and_scans_make_no_trip_through_lds(file, kernel, target):
    assert not uses_lds(load(file, target), kernel)


@pytest.mark.parametrize(("target", "width"), [("gfx803", 64), ("gfx1250", 32)])
def test_target_with_no_tuned_path_takes_the_portable_one(target, width):
    program = load("reductions", target)
    assert program.width == width
    assert uses_lds(program, "wave_reductions")
    assert "_dpp" not in program.assembly


@pytest.mark.parametrize("target", GENERIC_TARGETS)
def test_generic_target_takes_the_tuned_path(target):
    assert not uses_lds(load("scans", target), "wave_scans")


def test_scratch_memory_would_be_seen():
    source = "__attribute__((global)) void spill(int* p) { volatile int a[99]; a[*p] = 1; *p = a[p[1]]; }"
    assert kernels_with_scratch(build(source, "gfx942")) == ["_Z5spillPi"]


@pytest.mark.parametrize("target", WIDTHS)
def test_masks_use_instructions_of_the_waves_width(target):
    assert bool(wide_instructions(target, "every_mask_function")) == (WIDTHS[target] == 64)


def test_wide_masks_on_32_lanes_would_be_seen():
    assert wide_instructions("gfx1100", "with_wide_masks")
