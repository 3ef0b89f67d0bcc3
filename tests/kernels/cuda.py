"""Compiles a test program with nvcc and runs it on an NVIDIA GPU, behind the interpreter's interface."""

import ctypes
import re
import subprocess
import tempfile
from ctypes import byref, c_size_t, c_uint64, c_void_p
from functools import cache
from pathlib import Path

import numpy as np

from tests.kernels.interpreter.dispatch import argument_bytes
from tests.kernels.interpreter.program import find_symbol, three_axes
from tests.kernels.toolchain import LIBRARY

NVCC = ["nvcc", "-x", "cu", "-std=c++17", "-arch=native", "-Werror", "all-warnings", f"-I{LIBRARY}"]


@cache
def _driver():
    driver = ctypes.CDLL("libcuda.so.1")
    context = c_void_p()
    if (
        driver.cuInit(0)
        or driver.cuDevicePrimaryCtxRetain(byref(context), 0)
        or driver.cuCtxSetCurrent(context)
    ):
        raise RuntimeError("no NVIDIA GPU can be used")
    return driver


def _call(function, *arguments):
    if status := getattr(_driver(), function)(*arguments):
        raise RuntimeError(f"{function} failed with CUDA error {status}")


class CudaProgram:
    width = 32

    def __init__(self, path):
        with tempfile.TemporaryDirectory() as folder:
            cubin = Path(folder) / "program.cubin"
            subprocess.run([*NVCC, "-cubin", path, "-o", cubin], check=True)
            image = cubin.read_bytes()
        self._symbols = {name.decode() for name in re.findall(rb"\.text\.(\w+)", image)}
        self._module = c_void_p()
        _call("cuModuleLoadData", byref(self._module), image)

    def launch(self, name, grid, block, *arguments):
        kernel = c_void_p()
        _call("cuModuleGetFunction", byref(kernel), self._module, find_symbol(name, self._symbols).encode())
        copies, parameters = [], []
        for position, value in enumerate(arguments):
            if isinstance(value, np.ndarray):
                address = _upload(value)
                copies.append((value, address))
                value = address.value
            parameters.append(argument_bytes(value, _parameter_size(kernel, position)))
        pointers = (ctypes.c_char_p * len(parameters))(*parameters)
        _call("cuLaunchKernel", kernel, *three_axes(grid), *three_axes(block), 0, None, pointers, None)
        _call("cuCtxSynchronize")
        for array, address in copies:
            _call("cuMemcpyDtoH_v2", c_void_p(array.ctypes.data), address, c_size_t(array.nbytes))
            _call("cuMemFree_v2", address)


def _upload(array):
    address = c_uint64()
    _call("cuMemAlloc_v2", byref(address), c_size_t(array.nbytes))
    _call("cuMemcpyHtoD_v2", address, c_void_p(array.ctypes.data), c_size_t(array.nbytes))
    return address


def _parameter_size(kernel, position):
    offset, size = c_size_t(), c_size_t()
    _call("cuFuncGetParamInfo", kernel, c_size_t(position), byref(offset), byref(size))
    return size.value
