"""Code reads `__AMDGCN_WAVEFRONT_SIZE`, which ROCm 7.2 no longer defines.

## What it finds
Tests and uses of `__AMDGCN_WAVEFRONT_SIZE` and `__AMDGCN_WAVEFRONT_SIZE__`, and a fixed number that a project
defines in their place. A test is a note if the code that runs without the macro is right on every GPU.

Also rocPRIM's `warp_size()` and `device_warp_size()` and hipCUB's `HIPCUB_WARP_THREADS`, which do not
compile since ROCm 7.0. Code under a test for an older ROCm is left alone.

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
from collections.abc import Iterator

from migrator.data.builtins import WIDTHS, Kind, builtins
from migrator.data.rocm_releases import RemovedKind, rocm_removals
from migrator.files.project import Project
from migrator.findings import Finding, Level
from migrator.search import holds
from migrator.source import Source, encode
lazy from migrator.gpu.compilation import Compilation
lazy from migrator.gpu.compiler_passes import WAVEFRONT_MACROS
lazy from migrator.gpu.evaluator.tracing import value_of_name
lazy from migrator.gpu.gpu_file import GpuFile, gpu_file
lazy from migrator.gpu.units import kinds_in
lazy from migrator.gpu.values import numbers_of
lazy from migrator.syntax.cpp.expansion import Location
lazy from migrator.syntax.cpp.functions import words_of
lazy from migrator.syntax.cpp.symbols import likely_names
lazy from migrator.syntax.preprocessor import (
    CONDITIONALS,
    Directive,
    branch_at,
    code,
    directive_at,
    directives,
)

from ._triggers import in_cpp, in_python
lazy from ._gate import ON_WIDTH, gated, is_ruled_out, widths_to_check
lazy from ._rewrite.offering import with_rewrite
lazy from ._rewrite.widths import rewrite_width

_REMOVED = [
    removal
    for removal in rocm_removals().values()
    if removal.name in builtins() and removal.kind is not RemovedKind.CONSTANT
]
_WORDS = tuple(encode(each.name.partition("::")[0]) for each in _REMOVED)
TRIGGERS = in_cpp(*_WORDS) | in_python(*_WORDS)

_REMEDY = (
    "Use `gfx_wave::size()` or `gfx_wave::mask_t` in device code, and `gfx_wave::query_size()` on the host."
)


def check(source: Source, project: Project) -> Iterator[Finding]:
    file = gpu_file(project, source)
    for removal in _REMOVED:
        gone = f"`{removal.name}` is gone in ROCm {removal.removed_in.series}"
        for word in re.finditer(_pattern(removal.name), code(file.code)):
            if not is_ruled_out(file) and (verdict := _verdict(file, removal.name, word.start())):
                level, lanes, effect = verdict
                finding = Finding(level, *word.span(), f"{gone}, {effect}. {_REMEDY}")
                finding = gated(file, finding, lanes, removal.removed_in)
                yield with_rewrite(
                    file, "removed-wave-macro", finding, rewrite_width, Location(file.code, *word.span())
                )


def _pattern(name: str) -> bytes:
    return rb"\b%b\b" % encode(name).replace(b"::", rb"\s*::\s*")


def _verdict(file: GpuFile, name: str, offset: int) -> tuple[Level, int, str] | None:
    """The level, the width on which the use goes wrong (0 for any), and how."""
    source, directive = file.code, directive_at(file.code, offset)
    passes = [file.on_newest_rocm(lanes, has_wavefront_macro=False) for lanes in widths_to_check(file)]
    passes = [each for each in passes if each.reads(source, offset) is not False]
    if not passes or (directive and directive.keyword == "undef"):
        return None
    if directive and directive.keyword == "define" and directive.body_start == offset:
        wrong = (each for each in passes if numbers_of(value_of_name(each, name, source)) in ((32,), (64,)))
        lanes = next((each.run.lanes for each in wrong if not _gives_width(each, name, source)), 0)
        return (Level.WARNING, lanes, f"and this stand-in is wrong {ON_WIDTH[lanes]}") if lanes else None
    own_name = name.rpartition("::")[2]
    if passes[0].readable(file.unit().definitions(own_name)) and (
        "::" not in name or _is_rocprim(file, own_name)
    ):
        return None  # the project has its own
    if not directive or directive.keyword not in CONDITIONALS:
        return Level.ERROR, 0, "so this does not compile"
    for compilation in passes:
        if _changes_for_the_worse(file, compilation, directive):
            lanes = compilation.run.lanes
            return Level.WARNING, lanes, f"so this test now takes the wrong branch {ON_WIDTH[lanes]}"
    is_decided_by_it = any(
        each.holds(source, directive) != file.on_newest_rocm(each.run.lanes).holds(source, directive)
        for each in passes
    )
    return (Level.NOTE, 0, "so this test takes the same branch on every GPU") if is_decided_by_it else None


def _is_rocprim(file: GpuFile, name: str) -> bool:
    return any(
        holds(each.source.data, b"namespace rocprim", b"ROCPRIM_NAMESPACE")
        for each in file.unit().definitions(name)
    )


def _gives_width(compilation: Compilation, name: str, source: Source) -> bool:
    return numbers_of(value_of_name(compilation, name, source)) == (compilation.run.lanes,)


def _changes_for_the_worse(file: GpuFile, without: Compilation, test: Directive) -> bool:
    """Whether the macro's loss switches branches, and the new one does not make up for it."""
    source, with_macro = file.code, file.on_newest_rocm(without.run.lanes)
    branch = branch_at(source, test.start)
    chain = list(branch.chain()) if branch else []
    before, after = (
        next((each for each in chain if compilation.reads(source, each.opener.end) is not False), None)
        for compilation in (with_macro, without)
    )
    if before is after:
        return False
    lost, gained = (code(source)[each.opener.end : each.end] if each else b"" for each in (before, after))
    if after and b"error" in gained:
        errors = (each for each in directives(source) if each.keyword == "error")
        if any(
            after.opener.end <= each.start < after.end and without.reads(source, each.start)
            for each in errors
        ):
            return True
    names = likely_names(lost) - set(WAVEFRONT_MACROS)
    if not names:
        is_only_a_check = not lost.strip() or words_of(lost)[:1] in (["static_assert"], ["error"])
        return not is_only_a_check and kinds_in(gained).isdisjoint(WIDTHS | {Kind.PASS_MACRO})
    for name in names:
        old, new = (value_of_name(compilation, name, source) for compilation in (with_macro, without))
        is_lost = not without.readable(file.unit().definitions(name))
        if (
            is_lost
            or (numbers_of(new) and numbers_of(old) != numbers_of(new))
            or (old.type.bits > new.type.bits > 0 and not numbers_of(old))
        ):
            return True
    return False
