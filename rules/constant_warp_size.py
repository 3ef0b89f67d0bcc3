"""`warpSize` is used where a compile-time constant is needed, which ROCm 7 refuses.

## What it finds
HIP's `warpSize`, or a macro or local constant that stands for it, as an array bound, a template argument, a
launch bound, a `case` label, or in a `constexpr`, a `static_assert` or a global's initializer. Such a
macro is reported too, where it is defined: as a note, if it is only read at run time.

The same holds for hipCUB's `HIPCUB_WARP_THREADS` and rocPRIM's `wavefront::size()`. PyTorch's
`C10_WARP_SIZE`, and a project's macro that asks the device, are reported where the host pass needs a
constant.

Reading it at run time is right, and so is a project's own constant of that name.

## Why it matters
`warpSize` was `constexpr` up to ROCm 6. Since 7.0 it is not, and this code no longer compiles.

## Example
```cpp
__shared__ float scratch[warpSize];          // before
__shared__ float scratch[gfx_wave::size()];  // after
```

## Fix safety
Unsafe, and only inside a device function. A struct's field or a global must be the same for the host and the
device: size it by `gfx_wave::max_size`.
"""

import re
from collections.abc import Iterable, Iterator

from migrator.files.project import Project
from migrator.findings import Finding, Level
from migrator.search import holds
from migrator.source import Source

from ._triggers import in_gpu_code
lazy from ._wave.constant_uses import constant_uses, misused_macros
lazy from ._wave.examining import examine
lazy from ._wave.queried_widths import queried_widths
lazy from ._wave.unit import Unit

TRIGGERS = in_gpu_code(
    b"warpSize",
    b"WARP_SIZE",
    b"WARPSIZE",
    b"WAVE_SIZE",
    b"WAVEFRONT_SIZE",
    b"WARP_THREADS",
    b"wavefront::size",
)


def check(source: Source, project: Project) -> Iterable[Finding]:
    is_named = holds(source.data, b"WARP_SIZE", b"WARPSIZE", b"WAVE_SIZE", b"WAVEFRONT_SIZE")
    if is_named or re.search(rb"warpSize(?<![.\w]warpSize)", source.data):
        yield from examine(source, project, _find, rewrites=True)
    if is_named or holds(source.data, b"WARP_THREADS", b"wavefront::size"):
        yield from examine(source, project, queried_widths)


def _find(unit: Unit) -> Iterator[Finding]:
    for use in constant_uses(unit):
        subject = "`warpSize`" if use.name == "warpSize" else f"`{use.name}`, which stands for `warpSize`,"
        message = (
            f"{subject} is used in {use.context}, but it is no constant since ROCm 7.0, so this does not "
            "compile. Use `gfx_wave::size()` in a device function, and `gfx_wave::max_size` as a bound "
            "elsewhere."
        )
        yield Finding(Level.ERROR, use.start, use.start + len(use.name), message)
    for macro, place in misused_macros(unit):
        effect = f"its use at {place} does not compile" if place else "it cannot size an array or a template"
        message = (
            f"This macro stands for `warpSize`, which is no constant since ROCm 7.0, so {effect}. Use "
            "`gfx_wave::size()` in device code and `gfx_wave::query_size()` on the host."
        )
        yield Finding(Level.WARNING if place else Level.NOTE, macro.start, macro.value[1], message)
