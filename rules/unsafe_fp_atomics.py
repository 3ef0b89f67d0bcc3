"""Hardware float atomics are switched on in a program that has fine-grained memory.

## What it finds
`-munsafe-fp-atomics` in a build file, or a call of `unsafeAtomicAdd`, where a kernel adds atomically to
managed or pinned host memory. The flag is a note if there is managed memory and no add to it is seen. Targets
whose add is safe, such as gfx942, get no finding.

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

import posixpath
from collections.abc import Iterator
from itertools import islice

from migrator.data.builtins import Kind, builtin_words
from migrator.files.project import Project
from migrator.findings import Finding, Level
from migrator.languages import Language
from migrator.search import holds
from migrator.source import Source
lazy from migrator.data import rows
lazy from migrator.facts.build_folders import folder_served, is_in_a_copy, uncommented
lazy from migrator.facts.gpu_targets import gpus_for
lazy from migrator.gpu.evaluator.tracing import trace_function, trace_launch
lazy from migrator.gpu.events import BuiltinCall, Launch, Trace
lazy from migrator.gpu.gpu_file import GpuFile, gpu_file
lazy from migrator.gpu.values import Origin, Tag, tag_of
lazy from migrator.syntax.preprocessor import code

from ._triggers import UNSAFE_ATOMICS_FLAG, in_compiler_flags, in_cpp
lazy from ._faults import Fault, find
lazy from ._gate import gated, widths_to_check
lazy from ._rewrite.atomics import rewrite_unsafe_add
lazy from ._rewrite.offering import with_rewrite

TRIGGERS = in_cpp(*builtin_words(Kind.UNSAFE_ADD, Kind.FINE_GRAINED)) | in_compiler_flags(UNSAFE_ATOMICS_FLAG)

_MOST_FILES = 20  # that allocate such memory, and are followed to their kernels


def check(source: Source, project: Project) -> Iterator[Finding]:
    file = gpu_file(project, source)
    if source.language is not Language.CPP:
        yield from _flags(file)
    elif file.may_use([Kind.UNSAFE_ADD]) and _gpus_at_risk(file) and _is_left_fine_grained(source):
        for found in find(
            file, [Kind.FINE_GRAINED], _unsafe_calls, lambda user, _: widths_to_check(user)[:1]
        ):
            yield with_rewrite(
                file, "unsafe-fp-atomics", found.finding, rewrite_unsafe_add, found.fault.blamed
            )


def _gpus_at_risk(file: GpuFile) -> str:
    prefixes = tuple(row["target_prefix"] for row in rows("unsafe_adds"))
    return ", ".join(
        each.name for each in gpus_for(file.project, file.source).value if each.name.startswith(prefixes)
    )


def _is_left_fine_grained(source: Source) -> bool:
    return not holds(source.data, b"hipMemAdviseSetCoarseGrain", b"hipHostMallocNonCoherent")


def _adds(trace: Trace, *kinds: Kind) -> Iterator[tuple[BuiltinCall, Origin]]:
    """Each float add to fine-grained memory, and the allocation."""
    for call in trace.of(BuiltinCall):
        address = call.arguments[0] if call.builtin.kind in kinds and call.arguments else None
        if address and tag_of(address) is Tag.FINE_GRAINED and address.type.is_float and address.origins:
            yield call, address.origins[0]


def _unsafe_calls(trace: Trace) -> Iterator[Fault]:
    for call, allocation in _adds(trace, Kind.UNSAFE_ADD):
        message = (
            f"`{call.builtin.name}` loses updates to fine-grained memory on some GPUs, such as gfx90a, and "
            f"it adds to the memory from `{allocation.name}` at {allocation.code.site.cite}. "
            "Use `gfx_wave::atomic_add`."
        )
        yield Fault(call, message, on_any_width=True)


def _flags(file: GpuFile) -> Iterator[Finding]:
    start = uncommented(file.source).find(UNSAFE_ATOMICS_FLAG)
    if start < 0 or not (at_risk := _gpus_at_risk(file)):
        return
    is_main_file = file.source.name in ("CMakeLists.txt", "Makefile")
    folder = (
        posixpath.dirname(file.source.path) if is_main_file else folder_served(file.project, file.source.path)
    )
    is_copied = is_in_a_copy(file.project, file.source.path)
    paths = file.project.paths_by_language().get(Language.CPP, [])
    own = (
        path
        for path in paths
        if path.startswith(f"{folder}/".lstrip("/")) and is_in_a_copy(file.project, path) == is_copied
    )
    allocating = filter(_is_left_fine_grained, file.project.search_in(builtin_words(Kind.FINE_GRAINED), own))
    level, evidence = Level.NOTE, ""
    for source in islice(allocating, _MOST_FILES):
        if add := next(_adds_in(gpu_file(file.project, source)), None):
            level, evidence = (
                Level.WARNING,
                f"{add[0].code.site.cite} adds to the memory from `{add[1].name}`",
            )
            break
        if not evidence and (managed := code(source).find(b"hipMallocManaged")) >= 0:
            evidence = f"{source.cite(managed)} allocates some with `hipMallocManaged`"
    if evidence:
        message = (
            f"This flag picks the hardware's float add, which on {at_risk} loses updates to fine-grained "
            f"memory, and {evidence}. Drop the flag, or add to that memory with `gfx_wave::atomic_add`."
        )
        yield gated(file, Finding(level, start, start + len(UNSAFE_ATOMICS_FLAG), message))


def _adds_in(file: GpuFile) -> Iterator[tuple[BuiltinCall, Origin]]:
    if not file.may_use([Kind.ATOMIC_ADD, Kind.UNSAFE_ADD]):
        return
    compilation = file.device(widths_to_check(file)[0])
    for function in compilation.readable(file.functions_using([Kind.FINE_GRAINED])):
        for launch in trace_function(compilation, function).of(Launch):
            if Tag.FINE_GRAINED in map(tag_of, launch.arguments):
                yield from _adds(trace_launch(compilation, launch), Kind.ATOMIC_ADD, Kind.UNSAFE_ADD)
