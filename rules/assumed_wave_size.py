"""Code takes a wave to have 32 lanes, or 64, and is built for GPUs that have the other number.

## What it finds
- **32 assumed:** a reduction or scan that stops at 32 lanes, or `& 31` and `>> 5`, in code that also acts on
  the whole wave: by `warpSize`, a ballot, or a broadcast from lane 0. A loop that starts at the real lane and
  steps by 32.
- **64 assumed:** a HIP or ROCm branch that sets the width, mask or shift for 64 lanes on every target; a
  shuffle that reads lane 32 or above; a SYCL `reqd_sub_group_size` that one of the targets does not have;
  `-DWARP_SIZE=64` in CMake or Make; an instruction that only gfx9 has, such as DPP's `row_bcast`; a
  reduction in shared memory with no barrier for its last 64 threads.

Shuffles with an explicit width, and code that keeps to groups of 32 throughout, are right and stay quiet. So
does 64 in a project that declares only gfx9 targets. A tuning limit of 64 is a note, as is 64 in a
file or folder that is named for a gfx9 GPU.

## Why it matters
gfx9 (MI50 to MI350) has 64 lanes, and gfx10 and later (Radeon) have 32. Such code compiles for both, and
gives wrong sums on one.

## Example
```cpp
for (int step = 16; step > 0; step /= 2) v += __shfl_down(v, step);  // before
v = gfx_wave::reduce(v);                                             // after
if (threadIdx.x % warpSize == 0) atomicAdd(out, v);
```

## Fix safety
Unsafe. The whole function is rewritten onto the kernel set, or not at all. A constant outside a function is
never rewritten, since no constant is right for both the host and the device: use `gfx_wave::size()` in device
code and `gfx_wave::query_size()` on the host.
"""

import re
from collections.abc import Iterable

from migrator.findings import Finding
from migrator.languages import Language
from migrator.project.tree import Project
from migrator.search import holds
from migrator.source import Source

from ._triggers import (
    OTHER_WIDTH_NAMES,
    SPLITS_BY_64,
    STEPS_OF_64,
    WAVE_CALLS,
    WIDTH_WORDS,
    in_cmake_and_make,
    in_cpp,
    in_python,
)

TRIGGERS = {
    **in_cpp(*WAVE_CALLS, *SPLITS_BY_64, *STEPS_OF_64, *WIDTH_WORDS, *OTHER_WIDTH_NAMES),
    **in_python(*WAVE_CALLS, b"warp", b"WARP", b"WAVE", b"wave_s", b"wavef"),
    **in_cmake_and_make(b"SIZE=64"),
}

_SIXTY_FOUR = rb"(?:6[34]?|0[xX]0*(?:3[fF]|40))[uUlL]*[ \t]*(?:[;,:)}>/\r\n]|if\b)"
_WIDTH_NAME = rb"warp|wave|lanes|wf_|simd|group|vector_"


def _may_hold_a_fault(source: Source) -> bool:
    data = source.data
    if holds(data, *WAVE_CALLS, *SPLITS_BY_64):
        return True
    if holds(data, *STEPS_OF_64) and holds(data, b"+ 32]", b"+32]"):
        return True
    if source.language is Language.PYTHON:
        return holds(data, b"64 if", b"else 64", b"= 64", b"return 64") and bool(
            re.search(rb"hip|HIP|rocm|ROCM", data)
        )
    if b"threadIdx" in data and re.search(rb"& ?(?:31|0x1[fF])|% ?32", data):
        return True
    numbers = (number.start() for number in re.finditer(_SIXTY_FOUR, data))
    starts = (at for at in numbers if data[at - 1 : at] in b" \t=({?,")
    return any(re.search(_WIDTH_NAME, data[max(0, at - 400) : at].lower()) for at in starts)


def check(source: Source, project: Project) -> Iterable[Finding]:
    if source.language in (Language.CMAKE, Language.MAKE):
        from ._wave.build_widths import build_widths

        return build_widths(source, project)
    if not _may_hold_a_fault(source):
        return ()
    # Most files with a trigger end above, and the analysis takes long to import.
    from ._wave.assumptions import assumptions
    from ._wave.examining import examine

    return examine(source, project, assumptions, rewrites=True)
