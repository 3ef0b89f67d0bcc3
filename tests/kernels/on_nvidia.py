"""The same programs and checks on a real NVIDIA GPU: `pytest tests/kernels/on_nvidia.py`.

It needs CUDA 12.4 or later. The file's name keeps it out of a plain `pytest`.
"""

import subprocess
from functools import cache

import numpy as np
import pytest

from tests.kernels.checks import CHECKS, atomic_add, lanes
from tests.kernels.cuda import NVCC, CudaProgram
from tests.kernels.fixtures import FIXTURES


@cache
def load(name):
    return CudaProgram(FIXTURES / f"{name}.hip")


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.kernel)
def test_kernel_is_right(check):
    check.run(load(check.file))


def test_stored_masks_keep_64_bits():
    lanes.stored_masks(load("lanes"), bits=64)


@pytest.mark.parametrize("kernel", atomic_add.TICKET_KERNELS)
def test_atomic_add(kernel):
    atomic_add.no_update_is_lost(load("atomic_add"), kernel, np.arange(2048) % 3)
    atomic_add.ends_on_nan(load("atomic_add"), kernel)


def test_address_may_be_shared_or_global():
    atomic_add.shared_or_global(load("atomic_add"))


def test_host_query_and_host_device_lambda(tmp_path):
    (tmp_path / "main.cu").write_text("""#include <cstdio>
    #include "gfx_wave/wave.hpp"
    template <class Body> __global__ void for_each(Body body) { body(); }
    int main() {
      float total = 0, *cell;
      cudaMalloc(&cell, sizeof total);
      cudaMemset(cell, 0, sizeof total);
      for_each<<<1, gfx_wave::query_size()>>>([=] __host__ __device__() {
        [[maybe_unused]] float* const target = cell;
        [[maybe_unused]] const float share = float(gfx_wave::full_mask() & 1) / gfx_wave::size();
    #ifdef __CUDA_ARCH__
        gfx_wave::atomic_add(target, share * gfx_wave::reduce(gfx_wave::lane_id()));
    #endif
      });
      cudaMemcpy(&total, cell, sizeof total, cudaMemcpyDeviceToHost);
      std::printf("%d %d %g", gfx_wave::query_size(), gfx_wave::query_size(-1), total);
    }""")
    subprocess.run([*NVCC, "--extended-lambda", "main.cu", "-o", "main"], cwd=tmp_path, check=True)
    assert subprocess.check_output([tmp_path / "main"], text=True) == "32 0 496"
