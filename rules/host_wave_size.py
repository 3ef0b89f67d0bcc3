"""Host code reads a wave size that only the device pass of the compiler knows.

## What it finds
In a host function: a constant or macro that depends on `__GFX9__`, `__gfx90a__`, `__HIP_DEVICE_COMPILE__` or
the old wavefront macro, and HIP's own `warpSize`. It is a note in a function that an unknown macro
may mark for the device.

## Why it matters
Those macros are not defined in the host pass, which serves every target at once. With `__GFX9__ ? 64 : 32`
the host launches blocks for 32 lanes, and the kernel on an MI300 indexes them by 64.

## Example
```cpp
k<<<1, 4 * kWave>>>(out);                   // before
k<<<1, 4 * gfx_wave::query_size()>>>(out);  // after
```

## Fix safety
There is no fix: the answer is known only at run time, so what is computed from it cannot stay constant.
"""

import re
from collections.abc import Iterable

from migrator.files.project import Project
from migrator.findings import Finding
from migrator.search import holds
from migrator.source import Source

from ._triggers import TARGET_WORDS, WIDTH_WORDS, in_cpp
lazy from ._wave.examining import examine
lazy from ._wave.host_uses import host_findings

TRIGGERS = in_cpp(*WIDTH_WORDS, *TARGET_WORDS)

_WIDTH_NAMES = (
    *(b"arpSize", b"arp_size", b"WAVEFRONT_"),
    *(b"WAVE_SIZE", b"WAVE_SZ", b"WAVE_SHIFT", b"WAVE_WIDTH", b"WAVE_LANES", b"WAVE_LEN", b"WAVE_MASK"),
    *(b"aveSize", b"ave_size", b"avefrontS", b"avefront_s", b"avefront::", b"avefront_w", b"avefrontW"),
)
_OTHERS = (rb"WARP(?![A-RT-Z])", rb"<<<[^<;]*,[^;]*>>>\s*\(")


def check(source: Source, project: Project) -> Iterable[Finding]:
    data = source.data
    if not holds(data, *_WIDTH_NAMES, b"dim3", *TARGET_WORDS) and not any(
        re.search(each, data) for each in _OTHERS
    ):
        return ()
    # Most files with a trigger end above, and the analysis takes long to import.
    return examine(source, project, host_findings)
