"""Host code reads a wave size that only the device pass of the compiler knows.

## What it finds
In a host function: a constant or macro that depends on `__GFX9__`, `__gfx90a__`, `__HIP_DEVICE_COMPILE__` or
the old wavefront macro; HIP's own `warpSize`; and rocPRIM's constant. It is a note in a function that an
unknown macro may mark for the device.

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

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from migrator.findings import Finding, Level
from migrator.languages import Language
from migrator.project.tree import Project
from migrator.search import holds
from migrator.source import Source

from ._gpu_triggers import TARGET_WORDS, WIDTH_WORDS

if TYPE_CHECKING:
    from ._wave.unit import Unit

TRIGGERS = {Language.CPP: (*WIDTH_WORDS, *TARGET_WORDS)}

_WIDTH_NAMES = (b"arpSize", b"arp_size", b"WARP", b"WAVE_", b"aveSize", b"ave_size", b"avefront")
_REMEDY = "Ask the device at run time, with `gfx_wave::query_size()`"


def check(source: Source, project: Project) -> Iterable[Finding]:
    if not holds(source.data, *_WIDTH_NAMES, b"<<<", b"dim3", *TARGET_WORDS):
        return ()
    from ._wave.examining import examine

    return examine(source, project, _find)


def _find(unit: "Unit") -> Iterator[Finding]:
    from ._wave.host_uses import host_uses, is_surely_host

    for use in host_uses(unit):
        if use.gpu is None:
            fault = "is the device's wave size, which host code gets wrong, or since ROCm 7.0 cannot read"
        else:
            fault = (
                f"is {use.on_device} in device code for {use.gpu.target} but {use.on_host} here on the host, "
                f"so what the host computes from it does not fit the kernel"
            )
        level = Level.WARNING if is_surely_host(unit.source, use.function) else Level.NOTE
        yield Finding(level, use.start, use.start + len(use.name), f"`{use.name}` {fault}. {_REMEDY}.")
