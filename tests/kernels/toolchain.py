"""Compiles HIP and OpenCL C to AMD assembly, with the clang inside the pinned `ziglang` wheel."""

import os
import shlex
import subprocess
from pathlib import Path

from tests.kernels.interpreter import Program

# Stated here, not read from the product, since the product is what is being checked.
WIDTHS = {
    **dict.fromkeys(["gfx906", "gfx908", "gfx90a", "gfx942", "gfx950"], 64),
    **dict.fromkeys(["gfx1030", "gfx1100", "gfx1201"], 32),
}
RUN_TARGETS = ("gfx90a", "gfx942", "gfx1030", "gfx1100")

# Found by path, since these tests also run on GPU machines whose Python is too old for the package.
LIBRARY = Path(__file__).parents[2] / "migrator" / "kernels"
STAND_IN = Path(__file__).parent / "stand_in"


class CompileError(Exception):
    """The compiler refused the source. The message is its output."""


def build(source, target, include_dirs=(), flags=()):
    """Compile the device pass of HIP source (text or a Path), with the stand-in for HIP's headers."""
    return Program(compile_device(source, target, [*include_dirs, STAND_IN], flags))


def compile_device(source, target, include_dirs=(), flags=()):
    return _clang(source, include_dirs, [*_hip(target), "--cuda-device-only", "-O2", "-S", "-o", "-", *flags])


def check_host(source, target, include_dirs=(), flags=(), generate_code=False):
    """Compile the host pass, which raises CompileError or does nothing."""
    stage = ["-S", "-o", "-"] if generate_code else ["-fsyntax-only"]
    _clang(source, include_dirs, [*_hip(target), "--cuda-host-only", *stage, *flags])


def compile_opencl(source, target, include_dirs=(), flags=()):
    language = ["-x", "cl", "-cl-std=CL1.2", "-cl-no-stdinc", "-include", STAND_IN / "opencl.h"]
    machine = ["--target=amdgcn-amd-amdhsa", f"-mcpu={target}", "-nogpulib"]
    return _clang(source, include_dirs, [*language, *machine, "-O2", "-S", "-o", "-", *flags])


def _hip(target):
    return ["-x", "hip", "-std=c++17", f"--offload-arch={target}", "-nogpulib", "-nogpuinc"]


def _compiler():
    if other := os.environ.get("KERNEL_TESTS_CLANG"):
        return shlex.split(other)
    import ziglang  # Here, since a machine that runs only the CUDA path need not have it.

    return [Path(ziglang.__file__).parent / "zig", "clang"]


def _clang(source, include_dirs, arguments):
    # -nostdinc keeps the result the same whether or not this machine has ROCm.
    command = [*_compiler(), "-nostdinc", *arguments, *(f"-I{folder}" for folder in include_dirs)]
    path, text = (source, None) if isinstance(source, Path) else ("-", source)
    done = subprocess.run([*command, path], input=text, capture_output=True, text=True, check=False)
    if done.returncode:
        raise CompileError(done.stderr)
    return done.stdout
