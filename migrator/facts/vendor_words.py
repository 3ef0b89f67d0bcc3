"""Which GPU vendor a name stands for, such as `USE_ROCM` or `__CUDACC__`."""

import re
from enum import Enum, auto
from functools import cache


class Vendor(Enum):
    AMD = auto()
    NVIDIA = auto()


_WORDS = frozendict(
    {
        Vendor.AMD: re.compile(
            r"HIP|HIPCC|HIPRTC|HIPIFY|HCC|ROCM|AMD|AMDGCN|AMDGPU|GFX\d\w*|(?:VEGA|NAVI)(?:\d\w*)?"
        ),
        Vendor.NVIDIA: re.compile(r"CUDA|CUDACC|CUDART|CUDATOOLKIT|NVCC|NVRTC|NVIDIA|NVPTX|NVHPC"),
    }
)
_NEGATIONS = frozenset(("NO", "NOT", "DISABLE", "WITHOUT"))


@cache
def vendor_of(name: str) -> Vendor | None:
    """None for a name that speaks of neither, of both, or of doing without one."""
    words = re.findall(r"[A-Z\d]+", name.upper())
    vendors = [vendor for word in words for vendor, pattern in _WORDS.items() if pattern.fullmatch(word)]
    if not vendors or not _NEGATIONS.isdisjoint(words):
        return None
    # HIP also runs on NVIDIA's GPUs, as `__HIP_PLATFORM_NVIDIA__`.
    return vendors[-1] if "PLATFORM" in words or len(set(vendors)) == 1 else None
