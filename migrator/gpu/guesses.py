"""All that is guessed from a name.

A switch that only the build defines has nothing but its name to go by. The name of a variable or a
constant is weaker still, and may only add a note.
"""

import re
from collections.abc import Iterator
from functools import cache

from migrator.facts.vendor_words import Vendor, vendor_of
from migrator.gpu.compiler_passes import WAVEFRONT_MACROS, CompilerPass, is_target_macro
from migrator.syntax.cpp.functions import words_of

# After the vendor, such words say no more than "this vendor": APP_HIP_ENABLED, but not APP_HIP_GRAPHS.
_ENDS_WITH_VENDOR = re.compile(
    r"(?:HIP|HIPCC|HIPRTC|HIPBLAS|HCC|ROCM|AMD|AMDGPU)"
    r"(?:_(?:ENABLED?|ACTIVE|BACKEND|SUPPORT|AVAILABLE|BUILD|GPU|PLATFORM|TARGET|COMPILER|FOUND|MODE))*_*\Z"
)
_NVIDIA_GPU = re.compile(r"_ARCH_(?:KEPLER|MAXWELL|PASCAL|VOLTA|TURING|AMPERE|ADA|HOPPER|BLACKWELL)")
_WIDTH_SWITCH = re.compile(r"(?:\A|_)(?:[RC]DNA|GCN|MI\d)|WA(?:VE|VEFRONT|RP)_?(?:SIZE_?)?(?:32|64)")
_GPU_IN_PATH = re.compile(r"(?<![a-z])(?:gfx9|gfx1\d|[cr]dna|mi[1-3]\d[\dx])")
_LAST_64 = re.compile(rb"64[uU]?(?=;|\s*$|\s*/[/*])", re.MULTILINE)
_WIDTH_NAME = re.compile(r"(?i)(?:warp|wave|wavefront|wf|sub_?group)_?(?:size|width)|per_?(?:warp|wave)\b")


@cache
def switch_value(run: CompilerPass, name: str) -> int | None:
    """What a build makes a switch such as `APP_USE_HIP` or `APP_RDNA`. None if the name does not tell."""
    is_for_amd = run.target is not None
    if width := _WIDTH_SWITCH.search(name):
        lanes = 32 if width[0].endswith(("RDNA", "32")) else 64
        if "NO" in name.split("_"):
            return None
        # APP_WAVE32 is on for all GPUs of that width, and APP_RDNA3 only for some.
        return 0 if not is_for_amd or lanes != run.lanes else 1 if width[0].endswith(("32", "64")) else None
    vendor = vendor_of(name)
    if vendor is Vendor.NVIDIA or _NVIDIA_GPU.search(name):
        return int(not is_for_amd)
    if vendor is Vendor.AMD and not is_for_amd:
        return 0
    return 1 if vendor is Vendor.AMD and _ENDS_WITH_VENDOR.search(name) else None


@cache
def depends_on_the_gpu(name: str) -> bool:
    return name in WAVEFRONT_MACROS or is_target_macro(name) or _WIDTH_SWITCH.search(name) is not None


def width_in_path(path: str) -> int:
    """The wave size of the GPU that a file or one of its folders is named for, or 0."""
    named = _GPU_IN_PATH.findall(path.lower())
    return 0 if not named else 64 if named[-1].startswith(("gfx9", "cdna", "mi")) else 32


def named_widths(text: bytes) -> Iterator[tuple[int, int]]:
    """The lines that end by setting such a name to 64, as `#define WARP_SIZE 64` and `kWaveSize = 64;` do."""
    for number in _LAST_64.finditer(text):
        start = text.rfind(b"\n", 0, number.start()) + 1
        words = words_of(text[start : number.start()])
        is_constant = not {"define", "const", "constexpr"}.isdisjoint(words)
        if is_constant and is_named_like_a_width(words[-1]) and "64" not in words[-1]:
            yield start, number.end()


def is_named_like_a_width(name: str) -> bool:
    return _WIDTH_NAME.search(name) is not None
