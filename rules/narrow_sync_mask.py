"""A `_sync` function is given a mask that does not cover a 64-lane wave.

## What it finds
- A 32-bit literal, macro, constant or parameter as the mask of `__shfl_sync`, `__ballot_sync` and their kin.
- A 64-bit mask that is meant to be full and is not: `0xffffffffULL`, or one with 15 digits.

It is quiet where the project's own macro drops the mask under HIP, and under a test for 32 lanes.

## Why it matters
HIP's `_sync` functions need a mask of 8 bytes at either width, so a 32-bit one does not compile. The mask
must also equal the active lanes, so a wide type with too few bits compiles, and is wrong on gfx9.

## Example
```cpp
v = __shfl_down_sync(0xffffffff, v, 1);  // before
v = gfx_wave::shuffle_down(v, 1);        // after
```

## Fix safety
Unsafe. The whole function is rewritten onto the kernel set, or not at all. Code that counts in groups of 32
keeps them, by an explicit width.
"""

import re
from collections.abc import Iterable, Iterator

from migrator.findings import Finding, Level
from migrator.project.tree import Project
from migrator.search import holds
from migrator.source import Source

from ._triggers import SYNC_CALLS, in_gpu_code
from ._wave.examining import examine
from ._wave.sync_masks import names_that_take_masks, narrow_masks, own_constants, short_full_masks
from ._wave.unit import Unit

TRIGGERS = in_gpu_code(*SYNC_CALLS, b"WARP", b"Warp", b"FULL_MASK", b"full_mask", b"FullMask")

_REMEDY = "Call the `gfx_wave::` function that takes no mask, or pass `gfx_wave::full_mask()` as a `mask64_t`"


def check(source: Source, project: Project) -> Iterable[Finding]:
    if not holds(source.data, *SYNC_CALLS) and not re.search(rb"0[xX][fF']{9}", source.data):
        return ()
    return examine(source, project, _find, rewrites=True)


def _find(unit: Unit) -> Iterator[Finding]:
    for setting, covered in short_full_masks(unit):
        yield Finding(Level.WARNING, *setting.value, _too_short(setting.name, covered))
    for scope in unit.scopes(names_that_take_masks(unit), 64):
        for call, mask, lanes in narrow_masks(unit, scope):
            if lanes:
                yield Finding(Level.WARNING, mask.start, mask.end, _too_short(mask.written, lanes))
                continue
            message = (
                f"`{mask.written}` is a 32-bit mask, and HIP's `{call.builtin.callee}` needs 64 bits at "
                f"either width, so this does not compile for AMD. {_REMEDY}."
            )
            yield Finding(Level.ERROR, mask.start, mask.end, message)
            for each in own_constants(mask):
                message = (
                    f"`{mask.name}` has 32 bits, so its use as a `_sync` mask at "
                    f"{unit.source.cite(mask.start)} does not compile for AMD. Make it 64 ones under HIP, or "
                    "call the `gfx_wave::` function that takes no mask."
                )
                yield Finding(Level.WARNING, each.start, each.value[1], message)


def _too_short(mask: str, lanes: int) -> str:
    return (
        f"`{mask}` names only {lanes} lanes, and a `_sync` mask must equal the active lanes, so it is wrong "
        f"on a 64-lane GPU (MI50 to MI350). {_REMEDY}."
    )
