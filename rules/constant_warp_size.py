"""`warpSize` is used where a compile-time constant is needed, which ROCm 7 refuses.

## What it finds
HIP's `warpSize`, or a macro or constant that stands for it, as an array bound, a template argument, a launch
bound or a `case` label, or in a `constexpr`, a `static_assert` or a global's initializer.

The same holds for rocPRIM's `wavefront::size()`, and for PyTorch's `C10_WARP_SIZE` outside device code.
Reading these at run time is right, and so is a project's own constant of the same name.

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

from collections.abc import Iterator

from migrator.data.builtins import WIDTHS, Kind
from migrator.data.rocm_releases import RemovedKind, rocm_removals
from migrator.files.project import Project
from migrator.findings import Finding, Level
from migrator.source import Source
lazy from migrator.gpu.evaluator.tracing import trace_outside
lazy from migrator.gpu.events import Call, Read, Trace
lazy from migrator.gpu.gpu_file import GpuFile, gpu_file
lazy from migrator.gpu.heads import is_device_only, is_host_only
lazy from migrator.syntax.cpp.expansion import Location
lazy from migrator.syntax.cpp.functions import Function
lazy from migrator.syntax.cpp.symbols import text_of

from ._triggers import in_or_near_gpu_code
lazy from ._faults import Fault, find
lazy from ._gate import gated, is_ruled_out, widths_to_check
lazy from ._rewrite.offering import with_rewrite
lazy from ._rewrite.widths import rewrite_width

TRIGGERS = in_or_near_gpu_code(WIDTHS)

_REMEDY = "Use `gfx_wave::size()` in a device function, and `gfx_wave::max_size` as a bound elsewhere."


def check(source: Source, project: Project) -> Iterator[Finding]:
    file = gpu_file(project, source)
    seen = set()
    for found in find(file, WIDTHS, _faults, _widths, GpuFile.on_newest_rocm):
        seen.add(found.fault.blamed)
        yield with_rewrite(file, "constant-warp-size", found.finding, rewrite_width, found.fault.blamed)
    for fault in _outside_bodies(file) if file.may_use(WIDTHS) and not is_ruled_out(file) else ():
        if fault.blamed not in seen:
            seen.add(fault.blamed)
            _, start, end = fault.blamed if fault.blamed.source is file.code else fault.event.outermost.site
            yield gated(file, Finding(fault.level, start, end, fault.message), since=fault.since)


def _widths(file: GpuFile, function: Function) -> tuple[int, ...]:
    """A second pass reads more only under an `if constexpr`, or in the other width's `#if` branches."""
    kinds, widths = file.unit().kinds_of(function), widths_to_check(file)
    if is_host_only(file.device(64), function) and file.unit().kinds_read_by(function).isdisjoint(WIDTHS):
        return ()
    return widths if Kind.PASS_MACRO in kinds or b"if constexpr" in text_of(function) else widths[:1]


def _faults(trace: Trace) -> Iterator[Fault]:
    yield from _builtins_as_constants(trace)
    for call in trace.of(Call) if trace.is_on_host else ():
        if (
            call.context.needs_constant
            and not call.context.is_in_lambda
            and _is_constant_only_on_device(trace, call)
        ):
            message = f"`{call.name}()` is used in {call.context.needs_constant}, but is no constant there."
            yield Fault(call, f"{message} {_REMEDY}", level=Level.ERROR, at_event=True, on_any_width=True)


def _is_constant_only_on_device(trace: Trace, call: Call) -> bool:
    """A function for the wave size may have one overload that asks the runtime, and one for device code."""
    overloads = trace.compilation.readable(trace.compilation.unit.definitions(call.name))
    constants = [each for each in overloads if isinstance(each, Function) and b"constexpr" in text_of(each)]
    return len(overloads) == 2 and len(constants) == 1 and is_device_only(trace.compilation, constants[0])


def _builtins_as_constants(trace: Trace) -> Iterator[Fault]:
    for read in trace.of(Read):
        origin = next((each for each in read.value.origins if each.builtin), None)
        if not read.context.needs_constant or origin is None or origin.builtin is None:
            continue
        removal = rocm_removals().get(origin.name)
        if removal and removal.kind is not RemovedKind.CONSTANT:
            continue  # it is gone altogether, which `removed-wave-macro` reports
        if origin.builtin.kind is Kind.DEVICE_WIDTH and not trace.is_on_host:
            continue
        since = removal.removed_in if removal else None
        reason = f"is no constant since ROCm {since.series}" if since else "is no constant there"
        message = (
            f"`{origin.name}` is used in {read.context.needs_constant} at {read.outermost.site.cite}, "
            f"but it {reason}, so that does not compile. {_REMEDY}"
        )
        yield Fault(read, message, origin, Level.ERROR, on_any_width=True, since=since)


def _outside_bodies(file: GpuFile) -> Iterator[Fault]:
    """In globals, in the members of classes, and in the heads of functions."""
    source, compilation = file.code, file.on_newest_rocm(64)
    for function in file.functions_using(WIDTHS):
        head = Location(source, function.start, function.name_start)
        if file.unit().kinds_read_by(function._replace(end=head.end)) & WIDTHS and compilation.readable(
            [function]
        ):
            yield from _faults(trace_outside(compilation, head, "a function's head"))
    for span in file.declarations_using(WIDTHS):
        if compilation.reads(source, span.start) is not False:
            yield from _faults(trace_outside(compilation, span))
