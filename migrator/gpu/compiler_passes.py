"""The passes of a GPU compiler, and the macros that each one defines by itself."""

import re
from functools import cache
from typing import NamedTuple

from migrator.data.amd_targets import GpuTarget
from migrator.data.gpus import gpus
from migrator.data.releases import Version

WAVEFRONT_MACROS = ("__AMDGCN_WAVEFRONT_SIZE", "__AMDGCN_WAVEFRONT_SIZE__")
# Later than any release, so that code under a test for a future ROCm is read too.
NEWEST_ROCM = Version(99)

# The compiler's own macros, and those that a build defines in Kokkos's manner.
_TARGET_MACRO = re.compile(r"__gfx\w+__|__GFX\d+__|\w+_(AMD_GFX\d\w+|GFX\d\w+|VEGA(?:\d\w+)?|NAVI\d*)")
_ON_AMD = frozenset(("__HIP__", "__HIPCC__", "__AMDGCN__", "__AMDGPU__", "__HIP_PLATFORM_AMD__", "__clang__"))
_ON_EITHER = frozendict(__cplusplus=202002, __GNUC__=4, __linux__=1, _WIN32=0, _MSC_VER=0, __APPLE__=0)


class CompilerPass(NamedTuple):
    """One run of a compiler over a file: for one GPU's code, or for the host's."""

    target: GpuTarget | None  # None for NVIDIA's compiler
    lanes: int
    is_device: bool = True
    rocm: Version = NEWEST_ROCM
    # With the old macro, code that rests on it is read as its author meant it.
    has_wavefront_macro: bool = True
    has_only_named_switches: bool = False  # so that a macro which no build file names is undefined


NVIDIA = CompilerPass(None, 32, has_wavefront_macro=False)


@cache
def is_target_macro(name: str) -> bool:
    found = _TARGET_MACRO.fullmatch(name)
    return found is not None and (not found[1] or "_ARCH_" in name)


def defines_target_macro(target: GpuTarget, name: str) -> bool:
    if name.startswith("__"):
        return name in (target.family_macro, target.target_macro)
    keywords = {target.name.upper()}
    for gpu in gpus():
        if gpu.target == target.name:
            keywords.update(filter(None, (gpu.keyword, gpu.legacy_keyword, gpu.family)))
    return name.endswith(tuple(f"_{keyword}" for keyword in keywords))


@cache
def predefined(run: CompilerPass, name: str) -> int | None:
    """The macro's value, with 0 for undefined. None for a macro that is not the compiler's."""
    target = run.target
    if name in WAVEFRONT_MACROS:
        return (run.lanes if run.is_device else 64) if run.has_wavefront_macro else 0
    if is_target_macro(name):
        is_visible = run.is_device or not name.startswith("__")
        return int(target is not None and is_visible and defines_target_macro(target, name))
    if name in ("__HIP_DEVICE_COMPILE__", "__SYCL_DEVICE_ONLY__") or name.startswith("__HIP_ARCH_HAS_"):
        return int(target is not None and run.is_device)
    if name == "__CUDA_ARCH__":
        return 0 if target else 800
    if name in _ON_AMD:
        return int(target is not None)
    version = _version_macros(run.rocm).get(name)
    return _ON_EITHER.get(name) if version is None else version if target else 0


def _version_macros(rocm: Version) -> dict[str, int]:
    major, minor = rocm.major, min(rocm.minor, 99)
    # The libraries' numbers have run three behind ROCm's since ROCm 6.
    library = (major - 3) * 100_000 + minor * 100
    return {
        "HIP_VERSION": major * 10_000_000 + minor * 100_000,
        "HIP_VERSION_MAJOR": major,
        "HIP_VERSION_MINOR": minor,
        "ROCM_VERSION": major * 10_000 + minor * 100,
        "ROCM_VERSION_MAJOR": major,
        "ROCM_VERSION_MINOR": minor,
        "ROCPRIM_VERSION": library,
        "HIPCUB_VERSION": library,
    }
