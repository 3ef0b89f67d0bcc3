"""Float atomic adds: which instruction each target gets, and that the swap loops survive races and NaN."""

import re
from functools import cache

import numpy as np
import pytest

from tests.kernels.checks import atomic_add
from tests.kernels.fixtures import FIXTURES, STRICT, load
from tests.kernels.interpreter import Hang, Program
from tests.kernels.toolchain import LIBRARY, RUN_TARGETS, WIDTHS, compile_opencl

CONTENDED = np.arange(200) % 3
# No two lanes of a wave share an address, so every lost swap was lost to another wave.
ACROSS_WAVES = np.arange(256) % 64

# H is a hardware add and L a swap loop: float with its result unused, float, double.
ANY_MEMORY = dict.fromkeys(WIDTHS, "LLL") | {"gfx942": "HHH", "gfx950": "HHH", "gfx1201": "HHL"}
COARSE = ANY_MEMORY | {"gfx908": "HLL", "gfx90a": "HHH", "gfx1100": "HHL"}

each_target = pytest.mark.parametrize("target", RUN_TARGETS)
each_kernel = pytest.mark.parametrize("kernel", atomic_add.TICKET_KERNELS)


@cache
def load_opencl(target, *flags):
    return Program(compile_opencl(FIXTURES / "atomic_add.cl", target, [LIBRARY], [*STRICT, *flags]))


def atomic_kind(program, kernel):
    opcodes = [instruction.opcode for instruction in program.kernel(kernel).instructions]
    (atomic,) = {opcode for opcode in opcodes if "_atomic_" in opcode}
    return "HL"[re.fullmatch(r"global_atomic_(?:(add_f\d\d)|(cmpswap\w*))", atomic).lastindex - 1]


@pytest.mark.parametrize("flags", [(), ("-munsafe-fp-atomics", "-ffast-math")], ids=["default", "unsafe"])
@pytest.mark.parametrize("target", WIDTHS)
def test_each_target_gets_its_instruction(target, flags):
    program = load("atomic_add", target, *flags)
    kernels = ("float_unused", "float_tickets", "double_tickets")
    assert "".join(atomic_kind(program, kernel) for kernel in kernels) == ANY_MEMORY[target]
    assert "".join(atomic_kind(program, f"coarse_{kernel}") for kernel in kernels) == COARSE[target]
    assert atomic_kind(load_opencl(target, *flags), "float_tickets") == ANY_MEMORY[target][1]


@each_target
@each_kernel
def test_no_update_is_lost(kernel, target):
    atomic_add.no_update_is_lost(load("atomic_add", target), kernel, CONTENDED)


@pytest.mark.parametrize("target", ["gfx90a", "gfx1030", "gfx1100"])
@pytest.mark.parametrize("kernel", ["float_tickets", "double_tickets"])
def test_a_swap_lost_to_another_wave_is_retried(kernel, target):
    program = load("atomic_add", target)
    traces = [atomic_add.no_update_is_lost(program, kernel, ACROSS_WAVES, seed=seed) for seed in range(5)]
    assert any(trace.lost_swaps for trace in traces)


@each_target
@each_kernel
def test_add_ends_on_nan(kernel, target):
    atomic_add.ends_on_nan(load("atomic_add", target), kernel)


@each_target
def test_address_may_be_shared_or_global(target):
    atomic_add.shared_or_global(load("atomic_add", target))


@each_target
def test_opencl_add(target):
    atomic_add.no_update_is_lost(load_opencl(target), "float_tickets", CONTENDED)
    atomic_add.ends_on_nan(load_opencl(target), "float_tickets")


@each_target
def test_twin_that_compares_floats_hangs_on_nan(target):
    twin = load("naive/atomic_add", target)
    atomic_add.no_update_is_lost(twin, "float_tickets", CONTENDED)
    with pytest.raises(Hang):
        atomic_add.ends_on_nan(twin, "float_tickets", max_steps=2000)


@each_target
def test_twin_that_does_not_retry_loses_updates(target):
    twin = load("naive/atomic_add", target)
    atomic_add.no_update_is_lost(twin, "double_tickets", np.arange(200))
    with pytest.raises(AssertionError):
        atomic_add.no_update_is_lost(twin, "double_tickets", CONTENDED)
