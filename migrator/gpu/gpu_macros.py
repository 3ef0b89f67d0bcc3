"""The macros that tell which vendor, GPU and pass a compiler is working for."""

import re
from functools import cache
from typing import NamedTuple

from migrator.data.gpus import Gpu, gpus

WAVEFRONT_MACROS = ("__AMDGCN_WAVEFRONT_SIZE", "__AMDGCN_WAVEFRONT_SIZE__")
TARGET_MACRO = re.compile(
    r"__gfx\w+__|__GFX\d+__|(?i:\w*_(?:AMD_GFX\d\w+|VEGA(?:\d\w+)?|NAVI\d*))|\w+_ARCH_GFX\d\w+"
)

# Code is judged as ROCm 7.2 compiles it.
_VERSIONS = {
    "HIP_VERSION": 70200000,
    "HIP_VERSION_MAJOR": 7,
    "HIP_VERSION_MINOR": 2,
    "ROCM_VERSION": 70200,
    "ROCM_VERSION_MAJOR": 7,
    "ROCM_VERSION_MINOR": 2,
    "ROCPRIM_VERSION": 400200,
    "HIPCUB_VERSION": 400200,
    "__clang_major__": 22,
}
_AMD = frozenset(("HIP", "HIPCC", "ROCM", "AMD", "AMDGCN", "AMDGPU", "HCC", "HIPBLAS", "HIPRTC"))
_NVIDIA = frozenset(
    ("CUDA", "CUDACC", "CUDART", "NVCC", "NVIDIA", "NVPTX", "NVHPC", "NVCOMPILER", "PTX", "NVRTC", "NV")
)
_NVIDIA_GPU = re.compile(r"_ARCH_(?:KEPLER|MAXWELL|PASCAL|VOLTA|TURING|AMPERE|ADA|HOPPER|BLACKWELL)")
# Words that may follow the vendor's name in a macro that says no more than "this vendor".
_TRAILING = re.compile(
    r"(?:_(?:ENABLED?|ACTIVE|ARCH|VERSION|VER|MAJOR|MINOR|BACKEND|SUPPORT|AVAILABLE|BUILD|GPU|PLATFORM|TARGET"
    r"|DEVICE|COMPILE|COMPILER|PASS|CODE|RTC|ATOMICS|FOUND|MODE|SDK))+\Z"
)
_WIDTH_SWITCH = re.compile(
    r"(?:\A|_)([RC]DNA|GCN|NAVI|WA(?:VE|VEFRONT|RP)_?(?:SIZE_?)?(?:32|64))(\d\w*)?_*\Z"
)
_NEGATIVE = frozenset(("NO", "NOT", "DISABLE", "WITHOUT", "MIN", "MAX"))


class Pass(NamedTuple):
    """One run of a compiler over a file. `gpu` is None for NVIDIA's."""

    gpu: Gpu | None
    device: bool = True
    has_wavefront_macro: bool = False  # as compilers had before ROCm 7.2


def gpu_named(target: str) -> Gpu | None:
    """The table's row, or one made up for a target that is newer than the table."""
    name = target.lower().partition(":")[0]
    family = re.fullmatch(r"gfx(\d{1,2})(?:[0-9a-f]{2}|(?:[-_]\d)?[-_]generic)", name)
    if not family:
        return None
    made_up = Gpu(name, 32 if int(family[1]) >= 10 else 64, "", "", "")
    return next((gpu for gpu in gpus() if gpu.target == name), made_up)


def generation(gpu: Gpu) -> str:
    """9 for gfx90a, 11 for gfx1100."""
    return re.sub(r"[-_].*", "", gpu.target[3:]) if "generic" in gpu.target else gpu.target[3:-2]


def names_gpu(macro: str, gpu: Gpu) -> bool:
    """Whether a name that matches TARGET_MACRO is defined for this GPU."""
    if macro.startswith("__"):
        return macro in (f"__{gpu.target}__", f"__GFX{generation(gpu)}__")
    words = (gpu.keyword, gpu.legacy_keyword, gpu.family, gpu.target.upper())
    return macro.upper().endswith(tuple(f"_{word}" for word in words if word))


@cache
def builtin_value(name: str, run: Pass) -> int | None:
    """The macro's value, with 0 for undefined. None where its name does not tell."""
    gpu = run.gpu
    if name in WAVEFRONT_MACROS and gpu and run.has_wavefront_macro:
        return gpu.lanes if run.device else 64
    if name in WAVEFRONT_MACROS or (name in _VERSIONS and not gpu and "clang" not in name):
        return 0
    if name in _VERSIONS:
        return _VERSIONS[name]
    if TARGET_MACRO.fullmatch(name):
        return int(bool(gpu and (run.device or not name.startswith("__")) and names_gpu(name, gpu)))
    if name == "__HIP_DEVICE_COMPILE__" or name.startswith("__HIP_ARCH_HAS_"):
        return int(bool(gpu and run.device))
    if name == "__CUDA_ARCH__":
        return 800 if run.device and not gpu else 0
    words = _TRAILING.sub("", name.strip("_")).split("_")
    if not _NEGATIVE.isdisjoint(words) or name.endswith("USE_AMDGCN"):  # that asks for assembly
        return None
    if words[-1] in _NVIDIA or _NVIDIA_GPU.search(name):
        either = "HIP" in words and "PLATFORM" not in words
        return 1 if either else int(not gpu)
    return int(bool(gpu)) if words[-1] in _AMD else None


def switch_value(name: str, run: Pass) -> int | None:
    """What the build must make a switch such as `AMD_RDNA` or `USE_WAVE64`, if its name tells."""
    named = _WIDTH_SWITCH.search(name)
    if named is None or run.gpu is None or not _NEGATIVE.isdisjoint(name.split("_")):
        return None
    lanes = 32 if named[1] in ("RDNA", "NAVI") or named[1].endswith("32") else 64
    return 0 if lanes != run.gpu.lanes else None if named[2] else 1


def width_value(name: str, run: Pass) -> int | None:
    """The same for a number such as `-DAPP_WAVE_SIZE=32`."""
    return run.gpu.lanes if run.gpu and re.search(r"WA(?:RP|VE|VEFRONT)_?SIZE\Z", name) else None
