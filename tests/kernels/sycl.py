"""Compiles a SYCL test program and runs it on the CPU device, behind the interpreter's interface."""

import ctypes
import math
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from tests.kernels.interpreter.program import three_axes
from tests.kernels.toolchain import LIBRARY


class _Argument(ctypes.Structure):
    _fields_ = (("bytes", ctypes.c_void_p), ("size", ctypes.c_size_t))


class SyclProgram:
    def __init__(self, path, width, flags=()):
        self.width = width
        compiler = os.environ.get("KERNEL_TESTS_SYCL", "icpx")
        options = ["-fsycl", "-std=c++17", "-O2", "-shared", "-fPIC", f"-I{LIBRARY}", *flags]
        macros = [f"-DLANES={width}", f"-DPROGRAM={path.stem}_{width}"]
        with tempfile.TemporaryDirectory() as folder:
            library = Path(folder) / "program.so"
            subprocess.run([compiler, *options, *macros, path, "-o", library], check=True)
            self._library = ctypes.CDLL(str(library))

    def launch(self, name, grid, block, *arguments):
        """A block becomes a work-group of one dimension. A Python float is passed as a double."""
        arrays = [_as_array(value) for value in arguments]
        table = (_Argument * len(arrays))(*((array.ctypes.data, array.nbytes) for array in arrays))
        extents = (ctypes.c_size_t(math.prod(three_axes(extent))) for extent in (grid, block))
        if getattr(self._library, f"launch_{name}")(*extents, table):
            raise RuntimeError(f"{name} could not be launched")


def _as_array(value):
    return np.array(value, np.int32) if isinstance(value, int) else np.asarray(value)
