"""Code takes a wave to have 32 lanes, or 64, and is built for GPUs that have the other number.

## What it finds
- **32 assumed:** a reduction or scan that stops at 32 lanes, or `& 31` and `>> 5`, in code that also acts on
  the whole wave: by `warpSize`, a ballot, a broadcast from its first or last lane, or CUB's `WarpReduce`
  with no width. A loop that starts at the real lane and
  steps by 32, or `wave * 32 + lane`.
- **64 assumed:** a HIP or ROCm branch that sets the width, mask or shift for 64 lanes on every target; a
  shuffle that reads lane 32 or above; a SYCL `reqd_sub_group_size` that one of the targets does not have;
  `-DWARP_SIZE=64` in CMake or Make; an instruction that only gfx9 has, such as DPP's `row_bcast`; a
  reduction in shared memory with no barrier for its last 64 threads; 64 as the template argument that sets
  the span of a kernel's shuffles.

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

from collections.abc import Iterable

from migrator.files.project import Project
from migrator.findings import Finding
from migrator.languages import Language
from migrator.source import Source

from ._triggers import (
    LAUNCH_WORDS,
    OTHER_WIDTH_NAMES,
    SPLITS_BY_64,
    STEPS_OF_64,
    WAVE_CALLS,
    WIDTH_WORDS,
    in_cmake_and_make,
    in_cpp,
    in_python,
)
lazy from ._wave.assumptions import assumptions
lazy from ._wave.build_widths import build_widths
lazy from ._wave.examining import examine
lazy from ._wave.hints import may_mix, may_need_gfx9, may_pass_64, may_set_64, may_trust_lockstep

TRIGGERS = {
    **in_cpp(*WAVE_CALLS, *SPLITS_BY_64, *STEPS_OF_64, *WIDTH_WORDS, *OTHER_WIDTH_NAMES, *LAUNCH_WORDS),
    **in_python(*WAVE_CALLS, b"warp", b"WARP", b"WAVE", b"wave_s", b"wavef"),
    **in_cmake_and_make(b"SIZE=64"),
}


def check(source: Source, project: Project) -> Iterable[Finding]:
    if source.language in (Language.CMAKE, Language.MAKE):
        return build_widths(source, project)
    if not any(
        hint(source) for hint in (may_mix, may_set_64, may_pass_64, may_need_gfx9, may_trust_lockstep)
    ):
        return ()
    # Most files with a trigger end above, and the analysis takes long to import.
    return examine(source, project, assumptions, rewrites=True)
