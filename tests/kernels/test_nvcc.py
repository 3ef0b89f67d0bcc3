"""What can be checked of the NVIDIA path with nvcc and no GPU. on_nvidia.py runs it."""

import re
import shutil
import subprocess

import pytest

from tests.kernels.checks import CHECKS
from tests.kernels.fixtures import FIXTURES
from tests.kernels.toolchain import LIBRARY

pytestmark = pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")


def compile_to_ptx(source, architecture, folder):
    (folder / "main.cu").write_text(source)
    options = [
        "-std=c++17",
        f"-arch={architecture}",
        "-Werror",
        "all-warnings",
        f"-I{LIBRARY}",
        f"-I{FIXTURES}",
    ]
    subprocess.run(["nvcc", *options, "-ptx", "main.cu"], cwd=folder, check=True)
    return (folder / "main.ptx").read_text()


@pytest.mark.parametrize(("architecture", "has_reduce_instruction"), [("sm_75", False), ("sm_80", True)])
def test_programs_compile(architecture, has_reduce_instruction, tmp_path):
    source = "".join(f'#include "{file}.hip"\n' for file in sorted({check.file for check in CHECKS}))
    assert ("redux.sync" in compile_to_ptx(source, architecture, tmp_path)) == has_reduce_instruction


def test_distance_past_the_wave_does_not_reach_the_hardware(tmp_path):
    """The hardware would take 33 for 1."""
    source = """#include "gfx_wave/wave.hpp"
    __global__ void shuffles(int* p) {
      *p = gfx_wave::shuffle_down(*p, 33) + gfx_wave::shuffle_up(*p, 33) + gfx_wave::shuffle_xor(*p, 33);
      *p = gfx_wave::shuffle_down(*p, 13);
    }"""
    ptx = compile_to_ptx(source, "sm_80", tmp_path)
    assert re.search(r" 13[;,]", ptx)
    assert not re.search(r" 33[;,]", ptx)
