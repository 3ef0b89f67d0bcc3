"""Code takes a wave to have 32 lanes, or 64, and is built for GPUs that have the other number.

## What it finds
- **32 assumed:** a reduction or scan that stops at 32 lanes, or `& 31` and `>> 5`, in code that also acts on
  the whole wave: by `warpSize`, a ballot, or a broadcast from lane 0.
- **64 assumed:** a HIP or ROCm branch that sets the width, mask or shift for 64 lanes on every target; a
  shuffle that reads lane 32 or above; a SYCL `reqd_sub_group_size` that one of the targets does not have;
  `-DWARP_SIZE=64` in CMake or Make.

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
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from migrator.findings import Finding, Level
from migrator.languages import Language
from migrator.project.tree import Project
from migrator.search import holds
from migrator.source import Source

from ._gpu_triggers import SHUFFLE_WORDS, WIDTH_WORDS

if TYPE_CHECKING:
    from ._wave.mixing import Mix
    from ._wave.unit import Unit

_CALLS = (*SHUFFLE_WORDS, b"allot", b"BALLOT", b"warpSize", b"lane_id", b"reqd_sub_group")
_BY_64 = (b"x & 63", b"x % 64", b"x & 0x3", b"x >> 6")

TRIGGERS = {
    Language.CPP: (
        *_CALLS,
        *_BY_64,
        *WIDTH_WORDS,
        b"max_vector_",
        b"WF_SIZE",
        b"SIMD_SIZE",
        b"ub_group_size",
        b"ubGroupSize",
    ),
    Language.PYTHON: (*_CALLS, b"warp", b"WARP", b"WAVE", b"wave_s", b"wavef"),
    Language.CMAKE: (b"SIZE=64",),
    Language.MAKE: (b"SIZE=64",),
}

_SIXTY_FOUR = rb"(?:6[34]?|0[xX]0*(?:3[fF]|40))[uUlL]*[ \t]*(?:[;,:)}>/\r\n]|if\b)"
_NAMED_FOR_GFX9 = r"(?i)(?<![a-z])(?:gfx9\d|mi[1-3]\d0|cdna|wave_?64)"
_WIDTH_NAME = rb"warp|wave|lanes|wf_|simd|group|vector_"


def _may_hold_a_fault(source: Source) -> bool:
    data = source.data
    if holds(data, *_CALLS, *_BY_64):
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
    from ._wave.examining import examine

    return examine(source, project, _find, rewrites=True)


def _find(unit: "Unit") -> Iterator[Finding]:
    from ._wave.fixed_widths import fixed_widths

    is_for_gfx9 = not unit.declared() and re.search(_NAMED_FOR_GFX9, unit.file.path)
    for finding in (*fixed_widths(unit), *_mixes(unit, 32)):
        yield finding._replace(level=Level.NOTE) if is_for_gfx9 else finding
    yield from _mixes(unit, 64)


def _mixes(unit: "Unit", lanes: int) -> Iterator[Finding]:
    from ._wave.fixed_widths import is_reported_where_set
    from ._wave.mixing import mixes, mixing_scopes

    for scope in mixing_scopes(unit, lanes) if lanes in unit.widths() else ():
        for mix in mixes(unit, scope):
            if not is_reported_where_set(mix):
                level = Level.NOTE if mix.kind == "unread ladder" else Level.WARNING
                yield Finding(level, mix.expr.start, mix.expr.end, _message(mix))


def _message(mix: "Mix") -> str:
    from ._wave.unit import gpus_with

    code, other_gpus = f"`{mix.expr.written}`", gpus_with(96 - mix.assumed)
    return {
        "short ladder": f"These shuffles span 32 lanes, but {mix.other} counts whole waves, so on "
        f"{other_gpus} half of each wave is left out. Use `gfx_wave::reduce` or `gfx_wave::inclusive_scan`.",
        "unread ladder": f"These shuffles span 32 lanes, which is half a wave on {other_gpus}. If the whole "
        "wave is meant, use `gfx_wave::reduce`, and otherwise give them a width of 32.",
        "broadcast": f"{code} counts its source from the start of the wave, in code that works in groups of "
        f"{mix.assumed}, so on {other_gpus} a group reads the wrong lane. Give it the group's width, as in "
        "`gfx_wave::broadcast(value, lane, 32)`.",
        "lane number": f"{code} takes a wave to have {mix.assumed} lanes, but {mix.other} spans the real "
        f"one, so the two disagree on {other_gpus}. Use `gfx_wave::lane_id()` and `gfx_wave::size()`.",
        "last lane": f"{code} takes lane {mix.assumed - 1} for the last, but {mix.other} scans the whole "
        f"wave, so the total is elsewhere on {other_gpus}. Use `gfx_wave::size() - 1`.",
        "branch": f"{code} gives every AMD GPU 64 lanes, so it is wrong on {other_gpus}. Use "
        "`gfx_wave::lane_id()` and `gfx_wave::size()`.",
        "far shuffle": f"{code} makes a shuffle read lane 32 or above, which does not exist on {other_gpus}, "
        "so the result is wrong there. Use `gfx_wave::reduce` or `gfx_wave::size()`.",
    }[mix.kind]
