"""The interpreter itself: it stops loudly, and it agrees with NumPy on ordinary code."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.kernels.interpreter import MemoryFault, Program, Unsupported
from tests.kernels.toolchain import RUN_TARGETS, build

each_target = pytest.mark.parametrize("target", RUN_TARGETS)

INTEGER_EXPRESSIONS = {
    "a + b": lambda a, b: a + b,
    "a - 7 * b": lambda a, b: a - 7 * b,
    "a * b + 123": lambda a, b: a * b + 123,
    "a / b": lambda a, b: (a - np.fmod(a, b)) // b,
    "a % b": np.fmod,
    "a / 7": lambda a, b: (a - np.fmod(a, 7)) // 7,
    "a << (b & 7)": lambda a, b: a << (b & 7),
    "a >> (b & 7)": lambda a, b: a >> (b & 7),
    "(a & ~b) ^ (a | 85)": lambda a, b: a & ~b ^ (a | 85),
    "a >> 3 & 15": lambda a, b: a >> 3 & 15,
    "min(a, b)": np.minimum,
    "a > b ? a - b : 3": lambda a, b: np.where(a > b, a - b, 3),
}
REAL_EXPRESSIONS = {
    "a * b - a": lambda a, b: a * b - a,
    "a / b": lambda a, b: a / b,
    "-fabs(a) + 4": lambda a, b: 4 - abs(a),
    "a * T(0.1)": lambda a, b: a * 0.1,
    "a < b ? a : T(2.5)": lambda a, b: np.where(a < b, a, 2.5),
    "T(int(a))": lambda a, b: np.trunc(a),
    "__builtin_elementwise_sqrt(a * a)": lambda a, b: abs(a),
}
TYPES = {
    "unsigned char": "u1",
    "short": "i2",
    "int": "i4",
    "unsigned": "u4",
    "long": "i8",
    "unsigned long": "u8",
    "float": "f4",
    "double": "f8",
}


def hip(source, target):
    return build(f"#include <hip/hip_runtime.h>\n{source}", target, flags=["-fwrapv"])


@each_target
@pytest.mark.parametrize("type_name", TYPES)
def test_arithmetic_agrees_with_numpy_in_the_vector_and_the_scalar_unit(type_name, target):
    dtype, random = np.dtype(TYPES[type_name]), np.random.default_rng(0)
    if dtype.kind == "f":
        expressions, (a, b) = REAL_EXPRESSIONS, random.uniform(-99, 99, (2, 70)).astype(dtype)
    else:
        a, b = random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, (2, 70), dtype)
        expressions, b = INTEGER_EXPRESSIONS, b >> np.arange(70, dtype=dtype) % (8 * dtype.itemsize) | 1
    stores = "".join(f"out[70 * {row} + i] = {text};" for row, text in enumerate(expressions))
    # What depends only on the block goes to the scalar unit.
    source = "".join(
        f"""__global__ void by_{index}(const T* as, const T* bs, T* out) {{
          const int i = {index}Idx.x; const T a = as[i], b = bs[i]; {stores} }}"""
        for index in ("thread", "block")
    )
    program = hip(f"using T = {type_name}; {source}", target)
    expected = np.array([compute(a, b) for compute in expressions.values()], dtype)
    for kernel, grid, block in (("by_thread", 1, 70), ("by_block", 12, 1)):
        out = np.zeros_like(expected)
        program.launch(kernel, grid, block, a, b, out)
        if dtype.kind == "f":
            assert_allclose(
                out[:, : grid * block], expected[:, : grid * block], rtol=100 * np.finfo(dtype).eps
            )
        else:
            assert_array_equal(out[:, : grid * block], expected[:, : grid * block])


@each_target
def test_threads_know_where_they_are(target):
    source = """__global__ void place(int* out) {
      const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
      const int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
      out[block * 90 + thread] += 1000 * block + thread;
    }"""
    out = np.zeros((12, 90), np.int32)
    hip(source, target).launch("place", (2, 3, 2), (6, 5, 3), out)
    assert_array_equal(out, 1000 * np.arange(12)[:, None] + np.arange(90))


@each_target
def test_a_missing_barrier_gives_a_wrong_answer(target):
    source = """__global__ void mirror(int* values, bool wait) {
      extern __shared__ int slots[];
      slots[threadIdx.x] = values[threadIdx.x];
      if (wait) __syncthreads();
      values[threadIdx.x] = slots[255 - threadIdx.x];
    }"""
    for wait in (True, False):
        values = np.arange(256, dtype=np.int32)
        hip(source, target).launch("mirror", 1, 256, values, wait, shared_bytes=1024)
        assert (values.tolist() == list(range(255, -1, -1))) == wait


@pytest.fixture(scope="module")
def increment():
    return hip("__global__ void increment(int* values) { values[threadIdx.x] += 1; }", "gfx942")


@pytest.mark.parametrize(
    ("instruction", "complaint"),
    [
        ("v_sin_f32 v1, v0", "unknown opcode v_sin_f32"),
        ("v_mov_b32 v1, v0 row_shr:1", "unknown modifier row_shr"),
        ("v_mov_b32 v1, ttmp7", "unknown operand ttmp7"),
    ],
)
def test_stops_at_what_it_does_not_know(increment, instruction, complaint):
    program = Program(increment.assembly.replace("s_endpgm", f"{instruction}\ns_endpgm"))
    with pytest.raises(Unsupported, match=complaint):
        program.launch("increment", 1, 4, np.zeros(4, np.int32))


def test_stops_at_an_access_past_a_buffer(increment):
    with pytest.raises(MemoryFault, match="global_load"):
        increment.launch("increment", 1, 5, np.zeros(4, np.int32))
