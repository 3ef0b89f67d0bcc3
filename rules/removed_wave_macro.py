"""Code reads `__AMDGCN_WAVEFRONT_SIZE`, which ROCm 7.2 no longer defines.

## What it finds
Tests and uses of `__AMDGCN_WAVEFRONT_SIZE` and `__AMDGCN_WAVEFRONT_SIZE__`, and a fixed number that a project
defines in their place. It is a note where the code that runs without the macro gets the right width on every
target, and quiet under a test for an older ROCm. Also calls of rocPRIM's `warp_size()` and
`device_warp_size()`, which rested on the macro and went in ROCm 7.0.

## Why it matters
`#if __AMDGCN_WAVEFRONT_SIZE == 64` now quietly takes its `#else` on an MI300, and a use in code does not
compile. Older compilers had the macro, but gave the host 64 even for a 32-lane GPU.

## Example
```cpp
__device__ int lane() { return threadIdx.x % __AMDGCN_WAVEFRONT_SIZE; }  // before
__device__ int lane() { return threadIdx.x % gfx_wave::size(); }         // after
```

## Fix safety
Unsafe, and only for a use inside a device function. Rewrite an `#if` as `if constexpr (gfx_wave::size() ==
64)`, and a mask type as `gfx_wave::mask_t`.
"""

import re
from collections.abc import Iterable, Iterator

from migrator.files.project import Project
from migrator.findings import Finding, Level
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, decode
lazy from migrator.syntax.preprocessor import CONDITIONALS, code, directive_at

from ._triggers import in_gpu_code
lazy from ._wave.examining import examine
lazy from ._wave.fallbacks import (
    is_chain_right,
    is_idle_check,
    is_irrelevant,
    stand_in_is_right,
    wrong_fallbacks,
)
lazy from ._wave.unit import Unit

TRIGGERS = in_gpu_code(b"__AMDGCN_WAVEFRONT_SIZE", b"rocprim::warp_size", b"rocprim::device_warp_size")

_REMEDY = (
    "Use `gfx_wave::size()` or `gfx_wave::mask_t` in device code, and `gfx_wave::query_size()` on the host"
)


def check(source: Source, project: Project) -> Iterable[Finding]:
    return examine(source, project, _find, rewrites=True) + examine(source, project, _removed_functions)


def _removed_functions(unit: Unit) -> Iterator[Finding]:
    calls = re.finditer(rb"rocprim::((?:device_)?warp_size)(?=\s*\()", code(unit.source))
    for call in (each for each in calls if unit.is_read(each.start())):
        is_own = _is_defined_as_rocprims(unit, decode(call[1])) or _has_own_rocprim(unit.project)
        if not is_own:
            message = f"`{decode(call[0])}()` is gone in ROCm 7.0, so this does not compile. {_REMEDY}."
            yield Finding(Level.ERROR, *call.span(), message)


def _is_defined_as_rocprims(unit: Unit, name: str) -> bool:
    return any(b"namespace rocprim" in each.source.data for each in unit.device(64).definitions(name, True))


@remembered
def _has_own_rocprim(project: Project) -> bool:
    return any(project.search((b"int device_warp_size()",), (Language.CPP,)))


def _find(unit: Unit) -> Iterator[Finding]:
    for word in re.finditer(rb"\b__AMDGCN_WAVEFRONT_SIZE(?:__)?\b", code(unit.source)):
        name, directive = decode(word[0]), directive_at(unit.source, word.start())
        if not unit.is_read(word.start()):
            continue
        stand_in = stand_in_is_right(unit, name)
        if directive and directive.keyword == "define" and directive.body_start == word.start():
            level = Level.NOTE if stand_in else Level.WARNING
            effect = "so this number stands in for it" + (
                "" if stand_in else ", and is wrong on some targets"
            )
        elif stand_in is not None or (directive and directive.keyword == "undef"):
            continue
        elif directive and directive.keyword in CONDITIONALS:
            if is_irrelevant(unit, directive):
                continue
            level = (
                Level.NOTE
                if is_chain_right(unit, directive) or is_idle_check(unit, directive)
                else Level.WARNING
            )
            for setting, lanes in wrong_fallbacks(unit, directive):
                message = (
                    f"`{name}` is gone in ROCm 7.2, so this fallback now sets `{setting.name}` on every GPU, "
                    f"and is wrong on those with {lanes} lanes. {_REMEDY}."
                )
                yield Finding(Level.WARNING, setting.start, setting.value[1], message)
            effect = "so this test takes the same branch on every GPU"
        else:
            level, effect = Level.ERROR, "so this does not compile"
        yield Finding(level, *word.span(), f"`{name}` is gone in ROCm 7.2, {effect}. {_REMEDY}.")
