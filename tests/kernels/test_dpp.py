"""The interpreter's DPP, judged by code that is not the kernel set's.

LLVM's atomic optimizer turns an atomic on one address into a scan or a reduction by DPP. If the interpreter
and the kernel set shared a wrong idea of DPP, these would still fail.
"""

import re
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.kernels.checks.threads import integers
from tests.kernels.interpreter import Program
from tests.kernels.toolchain import RUN_TARGETS, WIDTHS, build

SOURCE = """#include <hip/hip_runtime.h>
__global__ void reduction(const int* takes_part, const VALUE* values, VALUE* total, VALUE*) {
  if (takes_part[threadIdx.x]) ATOMIC(total, values[threadIdx.x]);
}
__global__ void scan(const int* takes_part, const VALUE* values, VALUE* total, VALUE* before) {
  if (takes_part[threadIdx.x]) before[threadIdx.x] = ATOMIC(total, values[threadIdx.x]);
}"""
# The type, the atomic, and the same two for NumPy.
ATOMICS = [
    ("int", "atomicAdd", "i4", np.add),
    ("int", "atomicMax", "i4", np.maximum),
    ("long", "atomicAdd", "i8", np.add),
    ("float", "atomicAdd", "f4", np.add),
]
START = -500

each_target = pytest.mark.parametrize("target", RUN_TARGETS)


@cache
def optimized(type_name, atomic, target):
    flags = [f"-DVALUE={type_name}", f"-DATOMIC={atomic}", "-mllvm", "-amdgpu-atomic-optimizer-strategy=DPP"]
    return build(SOURCE, target, flags=flags)


def check_one_wave(program, dtype, combine):
    width = program.width
    for seed, takes_part in enumerate([np.ones(width), np.arange(width) < 21, integers(width, 0, 2)]):
        values = integers(width, dtype=dtype, seed=seed)
        running = combine.accumulate([START, *values[takes_part == 1]])
        for kernel in ("reduction", "scan"):
            total, before = np.array([START], dtype), np.zeros(width, dtype)
            trace = program.launch(kernel, 1, width, takes_part.astype(np.int32), values, total, before)
            assert total[0] == running[-1]
            assert trace.atomics == 1
            assert any(opcode.endswith("_dpp") for opcode in trace.opcodes)
        assert_array_equal(before[takes_part == 1], running[:-1])


@each_target
@pytest.mark.parametrize(("type_name", "atomic", "dtype", "combine"), ATOMICS)
def test_llvms_reductions_and_scans_are_right(type_name, atomic, dtype, combine, target):
    check_one_wave(optimized(type_name, atomic, target), dtype, combine)


@pytest.mark.parametrize(
    ("width", "right", "wrong"),
    [
        (64, "row_shr:4", "row_ror:4"),
        (64, "row_bcast:31", "row_bcast:15"),
        (64, "wave_shr:1", "row_shr:1"),
        (64, "row_mask:0xa", "row_mask:0xe"),
        (32, "row_xmask:4", "row_xmask:8"),
        (32, "row_mask:0xa", "row_mask:0xf"),
        (32, "-1, -1", "0, 0"),
    ],
)
def test_a_wrong_control_would_be_seen(width, right, wrong):
    target = next(target for target in RUN_TARGETS if WIDTHS[target] == width)
    changed, count = re.subn(right, wrong, optimized("int", "atomicAdd", target).assembly)
    assert count
    with pytest.raises(AssertionError):
        check_one_wave(Program(changed), "i4", np.add)
