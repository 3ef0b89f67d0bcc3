"""Host code reads a wave size that only the device pass of the compiler knows.

## What it finds
A host function reads HIP's own `warpSize`, or a 32 or 64 that is chosen by `__GFX9__`, `__gfx90a__`,
`__HIP_DEVICE_COMPILE__` or the old wavefront macro. A function with an unknown macro in its head may be
device code, and is left alone.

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

from collections.abc import Iterator

from migrator.data.builtins import WIDTHS, Kind
from migrator.data.rocm_releases import rocm_removals
from migrator.files.project import Project
from migrator.findings import Finding, Level
from migrator.languages import Language
from migrator.source import Source
lazy from migrator.gpu.events import Read, Trace
lazy from migrator.gpu.gpu_file import GpuFile, gpu_file
lazy from migrator.gpu.heads import is_host_only
lazy from migrator.gpu.units import kinds_in
lazy from migrator.gpu.values import Value
lazy from migrator.gpu.width_choices import preprocessor_choices, target_tests
lazy from migrator.syntax.cpp.functions import Function, words_of
lazy from migrator.syntax.preprocessor import guards_at

from ._triggers import in_cpp, in_or_near_gpu_code
lazy from ._faults import Fault, find
lazy from ._gate import ON_WIDTH, widths_to_check

_KINDS = WIDTHS | {Kind.PASS_MACRO}
TRIGGERS = in_cpp(*in_or_near_gpu_code(_KINDS)[Language.CPP])

_REMEDY = "Ask the device, with `gfx_wave::query_size()`."


def check(source: Source, project: Project) -> Iterator[Finding]:
    for found in find(gpu_file(project, source), _KINDS, _faults, _widths, GpuFile.host):
        # In a header, what is wrong is the test that the host pass cannot answer.
        test = None if found.functions else next(target_tests(source, found.finding.start), None)
        yield found.finding._replace(start=test.start, end=test.end) if test else found.finding


def _widths(file: GpuFile, function: Function) -> tuple[int, ...]:
    is_suspect = is_host_only(file.device(64), function) and file.unit().kinds_read_by(function) & _KINDS
    return widths_to_check(file) if is_suspect else ()


def _faults(trace: Trace) -> Iterator[Fault]:
    if not trace.is_on_host or trace.function is None:
        return
    for read in _host_reads(trace):
        value = read.value
        if origin := next((each for each in value.origins if each.builtin and each.name == "warpSize"), None):
            message = f"Host code reads `warpSize`, which only device code has. {_REMEDY}"
            # Before it was taken away, the host got 64 for every GPU.
            since = rocm_removals()[origin.name].removed_in if trace.lanes == 64 else None
            yield Fault(read, message, origin, Level.ERROR, on_any_width=bool(since), since=since)
        elif _width_in(value) not in (0, trace.lanes) and _is_left_to_the_device(trace, value):
            message = (
                f"{read.code.quoted} rests on a wave size that only device code knows. The host code at "
                f"{read.code.site.cite} gets {_width_in(value)}, also {ON_WIDTH[trace.lanes]}. {_REMEDY}"
            )
            yield Fault(read, message, value.cause, at_event=True)


def _host_reads(trace: Trace) -> Iterator[Read]:
    """An assertion holds in each pass by itself, and a lambda may be device code."""
    for read in trace.of(Read):
        context = read.context
        may_be_device_code = context.calls or context.is_in_lambda
        if not may_be_device_code and "static_assert" not in context.needs_constant:
            yield read


def _width_in(value: Value) -> int:
    return value.cause.number if value.cause and value.cause.number in (32, 64) else 0


def _is_left_to_the_device(trace: Trace, value: Value) -> bool:
    """Whether the number is one side of a choice between 32 and 64 that the compiler's own macros make."""
    if value.cause is None:
        return False
    source, start, _ = value.cause.code.written
    if not any(each.start == start for settings in preprocessor_choices(source) for each in settings):
        return False
    tests = (source.data[test.body_start : test.end] for test, _ in guards_at(source, start))
    unit = trace.compilation.unit
    return any(
        (kinds_in(test) | unit.kinds_behind(word)) & _KINDS for test in tests for word in words_of(test)
    )
