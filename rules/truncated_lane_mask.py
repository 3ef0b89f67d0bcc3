"""A lane mask is cut to 32 bits, which drops half of a 64-lane wave.

## What it finds
- A ballot, active mask or match that is stored in, cast to, passed as or returned as a 32-bit type.
- One that is given to `__popc`, `__ffs`, `__clz` or `__brev`, or compared with `0xffffffff`.
- A 32-bit constant shifted by a lane number, as in `1u << lane`.

Masks are followed through local variables, and through the project's aliases, macros and short wrappers.
Code that counts both halves of a mask, or that only 32 lanes run, is left alone.

## Why it matters
On gfx9 (MI50 to MI350) a mask has 64 bits. Lanes 32 to 63 silently vanish from counts, ranks and leader
elections, and `-Wall -Wextra` says nothing.

## Example
```cpp
unsigned voters = __ballot(flag);                  // before
int n = __popc(voters);

gfx_wave::mask_t voters = gfx_wave::ballot(flag);  // after
int n = gfx_wave::count(voters);
```

## Fix safety
Unsafe. The whole function is rewritten onto the kernel set, or not at all. A mask that is kept in memory or
in a kernel's parameter is not rewritten: change it to `gfx_wave::mask64_t` on both sides.
"""

import re
from collections.abc import Iterable, Iterator

from migrator.files.project import Project
from migrator.findings import Finding, Level
from migrator.search import holds
from migrator.source import Source

from ._triggers import MASK_WORDS, in_gpu_code
lazy from ._wave.calls import MASK_BUILTINS, wave_names
lazy from ._wave.examining import examine
lazy from ._wave.hints import may_shuffle_or_vote, may_use_masks
lazy from ._wave.masks import NARROW_COUNTS, Sink, narrow_shifts, truncations
lazy from ._wave.unit import Unit

TRIGGERS = in_gpu_code(*MASK_WORDS, b"allot", b"BALLOT", b"warpSize", b"lane_id")

_LANE_BIT = rb"(?:1|[fF]|~0)[uU]?\)?\s*(?:<<|>>)\s*\(?\s*(?:[a-zA-Z_]|32)"
_LOST = "so lanes 32 to 63 are lost on a 64-lane GPU (MI50 to MI350)"


def check(source: Source, project: Project) -> Iterable[Finding]:
    data = source.data
    votes = holds(data, b"allot", b"BALLOT") and may_shuffle_or_vote(source)
    numbers_lanes = holds(data, b"warpSize", b"lane_id")
    if not (votes or may_use_masks(source) or (numbers_lanes and re.search(_LANE_BIT, data))):
        return ()
    return examine(source, project, _find, rewrites=True)


def _find(unit: Unit) -> Iterator[Finding]:
    if 64 not in unit.widths():
        return
    names = [*wave_names(unit.symbols, MASK_BUILTINS), *unit.names("(?i)(?:warp|wave)_?mask")]
    for scope in unit.scopes(names, 64):
        for sink in truncations(unit, scope):
            yield Finding(Level.WARNING, sink.mask.start, sink.mask.end, _message(sink))
    for scope in unit.scopes([*names, *unit.names("(?i)(?:warp|wave|wavefront)_?size|lane_?id")], 64):
        for shift in narrow_shifts(unit, scope):
            message = (
                f"`{shift.written}` shifts 32 bits by a lane number that reaches 63, {_LOST}. "
                "Write `gfx_wave::lane_bit(lane)` or `gfx_wave::lanes_below(lane)`."
            )
            yield Finding(Level.WARNING, shift.start, shift.end, message)


def _message(sink: Sink) -> str:
    callee = sink.expr.callee
    fault, remedy = {
        "variable": (f"is kept in {sink.bits} bits", "Declare the variable `gfx_wave::mask_t`"),
        "store": (f"is stored in {sink.bits} bits", "Keep masks in memory as `gfx_wave::mask64_t`"),
        "cast": (f"is cast to {sink.bits} bits", "Cast to `gfx_wave::mask_t`, or not at all"),
        "return": (f"is returned in {sink.bits} bits", "Return `gfx_wave::mask64_t`"),
        "comparison": ("is compared with 32 ones", "Compare with `gfx_wave::full_mask()`"),
    }.get(sink.kind, (f"is given to `{callee}`, which takes 32 bits", ""))
    remedy = remedy or f"Use `gfx_wave::{NARROW_COUNTS.get(callee) or 'count'}` or a 64-bit function"
    return f"The lane mask `{sink.mask.written}` {fault}, {_LOST}. {remedy}."
