"""What the kernels cost on AMD targets, read from their assembly."""

import re

import pytest

from tests.kernels.fixtures import FIXTURES, load
from tests.kernels.toolchain import WIDTHS, build

# Any 64-bit arithmetic, and the upper half of a mask. Loads and moves of 64 bits carry pointers.
WIDE = re.compile(r"^[sv]_(?!load|mov)\w+_[biu]64|mbcnt_hi|\b(exec|vcc)(_hi)?\b")


def wide_instructions(target, kernel):
    instructions = load("mask_instructions", target).kernel(kernel).instructions
    return [instruction.text for instruction in instructions if WIDE.search(instruction.text)]


def kernels_with_scratch(program):
    return [name for name, kernel in program.kernels.items() if kernel.settings["private_segment_fixed_size"]]


@pytest.mark.parametrize("target", WIDTHS)
@pytest.mark.parametrize("file", sorted(path.stem for path in FIXTURES.glob("*.hip")))
def test_compiles_at_the_right_width_with_no_scratch_memory_and_no_calls(file, target):
    program = load(file, target)
    assert program.width == WIDTHS[target]
    assert kernels_with_scratch(program) == []
    assert "s_swappc" not in program.assembly


def test_scratch_memory_would_be_seen():
    source = "__attribute__((global)) void spill(int* p) { volatile int a[99]; a[*p] = 1; *p = a[p[1]]; }"
    assert kernels_with_scratch(build(source, "gfx942")) == ["_Z5spillPi"]


@pytest.mark.parametrize("target", WIDTHS)
def test_masks_use_instructions_of_the_waves_width(target):
    assert bool(wide_instructions(target, "every_mask_function")) == (WIDTHS[target] == 64)


def test_wide_masks_on_32_lanes_would_be_seen():
    assert wide_instructions("gfx1100", "with_wide_masks")
