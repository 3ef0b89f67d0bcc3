"""Data with a fixed layout is indexed by the hardware's wave size.

## What it finds
- An array of 32 slots that is indexed by a lane number of the whole wave.
- An array with a slot for each 64 threads that is indexed by the wave's number.
- A 32-bit word, picked by the wave's number, of which each lane reads its own bit.
- As a note: a record of masks or exclusions that is picked by `thread / wave size`.

A shared array with 32 slots, one for each wave, is an upper bound and stays quiet.

## Why it matters
A layout that the host builds for groups of 32 stays that way when the wave has 64 lanes. Indexing it by the
wave reads the wrong record, or past the end.

## Example
```cpp
unsigned excluded = record.pair[threadIdx.x & (warpSize - 1)];  // before: `unsigned pair[32]`
unsigned excluded = record.pair[threadIdx.x & 31];              // after
```

## Fix safety
There is no fix: only the author knows whether the layout or the index should change.
`gfx_wave::pair_list` shows a layout that is kept apart from the width.
"""

import re
from collections.abc import Iterable, Iterator

from migrator.files.project import Project
from migrator.findings import Finding, Level
from migrator.search import holds
from migrator.source import Source

from ._triggers import in_gpu_code
lazy from ._wave.examining import examine
lazy from ._wave.layouts import misfits
lazy from ._wave.unit import Unit, gpus_with

TRIGGERS = in_gpu_code(b"warpSize", b"__lane_id", b"sub_group", b"WAVEFRONT_SIZE", b"WARP_SIZE", b"WAVE_SIZE")

_SPLITS = rb"[%/&][ (]*(?:\w+::)?\w*(?i:warp_?size|wave(?:front)?_?size|group_?size|sg_?size)"
_OTHER_SPLITS = (b"__lane_id", b"reqd_sub_group", b"get_sub_group", b"sub_group(", b"sub_group ")
_WIDTHS = r"warpSize|(?i:wave(?:front)?_?size|sub_?group|sg_?size|local_range)|lane_id|WARP_SIZE"


def check(source: Source, project: Project) -> Iterable[Finding]:
    if not holds(source.data, *_OTHER_SPLITS) and not re.search(_SPLITS, source.data):
        return ()
    return examine(source, project, _find)


def _find(unit: Unit) -> Iterator[Finding]:
    for lanes in unit.widths():
        for scope in unit.scopes(unit.names(_WIDTHS), lanes):
            for access, layout, is_certain in misfits(unit, scope):
                message = (
                    f"`{access.written}` is indexed by the wave size, but {layout}, so on {gpus_with(lanes)} "
                    f"it {'uses' if is_certain else 'may use'} the wrong element. Index by the layout's own "
                    "constant, as `gfx_wave::pair_list` does, or size it by `gfx_wave::max_size` or "
                    "`gfx_wave::min_size`."
                )
                yield Finding(Level.WARNING if is_certain else Level.NOTE, access.start, access.end, message)
