"""A `_sync` function is given a mask that does not cover a 64-lane wave.

## What it finds
- A 32-bit literal, macro, constant or parameter as the mask of `__shfl_sync`, `__ballot_sync` and their kin.
- A mask whose type follows the target, and so has 32 bits for 32 lanes or in the host pass.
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

from collections.abc import Iterable

from migrator.files.project import Project
from migrator.findings import Finding
from migrator.source import Source

from ._triggers import MASK_NAMES, SHUFFLES_AND_VOTES, SYNC_CALLS, in_gpu_code
lazy from ._wave.examining import examine
lazy from ._wave.hints import may_pass_sync_mask
lazy from ._wave.sync_masks import mask_findings

TRIGGERS = in_gpu_code(*SHUFFLES_AND_VOTES, *SYNC_CALLS, b"WARP", b"Warp", *MASK_NAMES)


def check(source: Source, project: Project) -> Iterable[Finding]:
    if not may_pass_sync_mask(source):
        return ()
    # Most files with a trigger end above, and the analysis takes long to import.
    return examine(source, project, mask_findings, rewrites=True)
