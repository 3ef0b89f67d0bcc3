"""Hardware float atomics are switched on in a program that has fine-grained memory.

## What it finds
`-munsafe-fp-atomics` in a build file, or a call of `unsafeAtomicAdd`, where the code that is built adds
atomically to managed or pinned host memory. It is a note where there is such memory and no add to it can be
seen. It is quiet where all memory comes from `hipMalloc`, or is made coarse-grained, and for targets such as
gfx942, whose add is safe.

## Why it matters
On gfx908, gfx90a and gfx11 the hardware add is undefined on fine-grained memory. Updates are lost with no
error.

## Example
```cpp
hipMallocManaged(&total, sizeof(float));
unsafeAtomicAdd(total, v);       // before
gfx_wave::atomic_add(total, v);  // after
```

## Fix safety
Unsafe, and only for a call. The flag is left to the author: drop it, or keep it and call
`gfx_wave::atomic_add` for the fine-grained memory, which is right under the flag too.
"""

from collections.abc import Iterable, Iterator

from migrator.files.project import Project
from migrator.findings import Finding, Level
from migrator.languages import Language
from migrator.source import Source
lazy from migrator.gpu.gpu_build import uncommented

from ._triggers import UNSAFE_ATOMICS_FLAG, in_compiler_flags, in_cpp
lazy from ._wave.examining import examine
lazy from ._wave.fine_grained import Hazard, hazard_of_call, hazard_under_flag
lazy from ._wave.rewrite_swaps import rewrite_unsafe_add
lazy from ._wave.rewriting import with_outcome
lazy from ._wave.unit import Unit

TRIGGERS = in_cpp(b"unsafeAtomicAdd") | in_compiler_flags(UNSAFE_ATOMICS_FLAG)


def check(source: Source, project: Project) -> Iterable[Finding]:
    if source.language is not Language.CPP:
        return _flags(source, project)
    return examine(source, project, _calls)


def _flags(source: Source, project: Project) -> Iterator[Finding]:
    start = uncommented(source).find(UNSAFE_ATOMICS_FLAG)
    if start >= 0 and (hazard := hazard_under_flag(project, source)):
        remedy = "Drop the flag, or add to that memory with `gfx_wave::atomic_add`"
        yield _finding(start, start + len(UNSAFE_ATOMICS_FLAG), UNSAFE_ATOMICS_FLAG.decode(), hazard, remedy)


def _calls(unit: Unit) -> Iterator[Finding]:
    for scope in unit.scopes(["unsafeAtomicAdd"], 64):
        for call in scope.calls("unsafeAtomicAdd"):
            if hazard := hazard_of_call(unit, call):
                finding = _finding(call.start, call.end, call.callee, hazard, "Use `gfx_wave::atomic_add`")
                yield with_outcome(finding, rewrite_unsafe_add(unit, call) if hazard.is_certain else None)


def _finding(start: int, end: int, name: str, hazard: Hazard, remedy: str) -> Finding:
    message = (
        f"`{name}` picks the hardware's float add, which on {hazard.gpus} loses updates to fine-grained "
        f"memory, and {hazard.evidence}. {remedy}."
    )
    return Finding(Level.WARNING if hazard.is_certain else Level.NOTE, start, end, message)
