"""Runs a wave rule's query over the traces of a file, and makes one finding of each cause."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from migrator.data.builtins import Kind, builtins
from migrator.data.releases import Version
from migrator.findings import Finding, Level
from migrator.gpu.compilation import Compilation
from migrator.gpu.evaluator.tracing import trace_function, trace_launch
from migrator.gpu.events import Call, Event, Launch, Trace
from migrator.gpu.gpu_file import GpuFile
from migrator.gpu.heads import body, is_host_only, is_kernel
from migrator.gpu.units import kinds_in
from migrator.gpu.values import Const, Origin, Tag, tag_of
from migrator.memo import remembered
from migrator.search import search_for
from migrator.source import encode
from migrator.syntax.cpp.expansion import Location
from migrator.syntax.cpp.functions import Function, text_outside_functions, words_of
from migrator.syntax.cpp.symbols import declarations, likely_names, macros, text_of
from migrator.syntax.cpp.types import integer_literal, literal_pattern
from migrator.syntax.preprocessor import code

from ._gate import gated, is_named_by_the_user, is_ruled_out

_MOST_CALLERS_DEEP = 4
# A 32 or 64 among the arguments of a template or a macro, or a block with rows.
_TELLING_LAUNCH = re.compile(rb"[<(,]\s*%b\s*[,>)]|dim3\s*\w*\s*\([^;,]*," % literal_pattern(32, 64))


class Fault(NamedTuple):
    event: Event
    message: str
    cause: Origin | None = None  # the constant to change, if it is not the event's own code
    level: Level = Level.WARNING
    at_event: bool = False  # reported at the event, though it has a cause
    on_any_width: bool = False
    since: Version | None = None  # the first ROCm on which it shows

    @property
    def blamed(self) -> Location:
        return (self.cause.code if self.cause else self.event.code).written


type Query = Callable[[Trace], Iterable[Fault]]


class Found(NamedTuple):
    finding: Finding
    fault: Fault
    functions: tuple[Function, ...]  # of this file, in whose traces it shows


def find(
    file: GpuFile,
    kinds: Collection[Kind],
    query: Query,
    widths: Callable[[GpuFile, Function], Iterable[int]],
    compile: Callable[[GpuFile, int], Compilation] = GpuFile.device,
) -> list[Found]:
    """The faults in the functions that may reach a builtin of these kinds.

    Also those that this file's macros and constants cause in the files that include it.
    """
    found: dict[Location, Found] = {}
    for user, function in _functions_to_trace(file, kinds):
        for lanes in widths(user, function):
            compilation = compile(user, lanes)
            for fault in _faults_in(compilation, function, query):
                is_ours = user is file or fault.blamed.source is file.code
                if not is_ours or not _shows(user, function, fault, lanes):
                    continue
                known = found.get(fault.blamed)
                if known is None or known.finding.level is Level.NOTE:
                    finding = _finding(file, user, compilation, function, fault)
                    if known is None or finding.level is not Level.NOTE:
                        known = Found(finding, fault, known.functions if known else ())
                if user is file and function not in known.functions:
                    known = known._replace(functions=(*known.functions, function))
                found[fault.blamed] = known
    return list(found.values())


def _shows(file: GpuFile, function: Function, fault: Fault, lanes: int) -> bool:
    return fault.on_any_width or (not fault.event.context.is_dependent and _runs(file, function, lanes))


def _finding(
    file: GpuFile, user: GpuFile, compilation: Compilation, function: Function, fault: Fault
) -> Finding:
    """The finding stands at its cause, if that is in this file."""
    is_at_cause = fault.blamed.source is file.code and not (fault.at_event and user is file)
    _, start, end = fault.blamed if is_at_cause else fault.event.outermost.nearest
    lanes = 0 if fault.on_any_width else compilation.run.lanes
    finding = gated(file, Finding(fault.level, start, end, fault.message), lanes, fault.since, user)
    if finding.level is Level.NOTE:
        return finding
    return finding.in_doubt(_doubt(user, compilation, function, fault))


def _doubt(file: GpuFile, compilation: Compilation, function: Function, fault: Fault) -> str:
    """What is not known of the code that has the fault."""
    is_a_helper = not is_kernel(compilation, function) and not is_host_only(compilation, function)
    is_a_template = is_a_helper and text_of(function).startswith(b"template")
    if is_a_template and not is_named_by_the_user(file) and not any(file.users([function.name])):
        return "No code is seen to use this template: if some does, add its file to --amd-sources."
    if fault.on_any_width:
        return ""
    plain = file.compilation(compilation.run._replace(has_only_named_switches=True))
    for source, start, _ in (fault.event.code.written, fault.event.outermost.site, fault.blamed):
        branch = compilation.open_test(source, start)
        # An `#if` without an `else` mostly switches a feature on, and says nothing of the GPU.
        if branch and (branch.first.next or not fault.cause) and not plain.reads(source, start):
            return "It depends on a macro that the build sets: pass --compile-commands."
    return ""


def _functions_to_trace(file: GpuFile, kinds: Collection[Kind]) -> Iterator[tuple[GpuFile, Function]]:
    if (file.kinds_of_includers().isdisjoint(kinds) and not file.may_use(kinds)) or is_ruled_out(file):
        return
    yield from ((file, each) for each in file.functions_using(kinds) if _may_show(file, each, kinds))
    if file.is_header and (names := _telling_names(file)):
        for user, function in file.users(names, kinds):
            if user is not file and _may_show(user, function, kinds):
                yield user, function


def _may_show(file: GpuFile, function: Function, kinds: Collection[Kind]) -> bool:
    """A host function is traced only if it reads a builtin, or may tell a kernel something at its launch."""
    unit = file.unit()
    if unit.kinds_of(function).isdisjoint(kinds):
        return False
    if not is_host_only(file.device(64), function) or not unit.kinds_read_by(function).isdisjoint(kinds):
        return True
    return _TELLING_LAUNCH.search(text_of(function)) is not None


@remembered
def _telling_names(file: GpuFile) -> frozenset[str]:
    """A header's macros and constants that hold a builtin, a width or a full mask."""
    # Such a helper gets the thread's index from its caller.
    names = {each.name for each in file.functions_using([Kind.LOCKSTEP])}
    for name in likely_names(text_outside_functions(file.code)).union(macros(file.code)):
        for definition in macros(file.code).get(name) or declarations(file.code, name):
            text = text_of(definition)
            literals = filter(None, map(integer_literal, words_of(text)))
            if kinds_in(text) or any(
                number in (32, 64) or number.bit_count() >= 32 for number, _ in literals
            ):
                names.add(name)
    return frozenset(names)


def _faults_in(compilation: Compilation, function: Function, query: Query) -> Iterator[Fault]:
    """Without those that a function which it calls has by itself: they are reported there."""
    if compilation.reads(function.source, function.name_start) is False:
        return
    trace = trace_function(compilation, function)
    launches: dict[tuple[object, ...], Launch] = {}
    for launch in trace.of(Launch):
        if told := _tells(compilation, launch):
            launches.setdefault((launch.name, *told), launch)
    for each in (trace, *(trace_launch(compilation, launch) for launch in launches.values())):
        for fault in query(each):
            callees = (entered.function for entered in fault.event.context.calls)
            if not any(fault.blamed in _blamed_in(compilation, callee, query) for callee in callees):
                yield fault


@remembered
def _blamed_in(compilation: Compilation, function: Function, query: Query) -> frozenset[Location]:
    return frozenset(fault.blamed for fault in query(trace_function(compilation, function)))


def _tells(compilation: Compilation, launch: Launch) -> list[object]:
    """What a launch tells its kernel that may show a fault: the other width, or fine-grained memory."""
    rows = launch.block.sides[:1] if len(launch.block.sides) > 1 else ()
    numbers = [*rows, *(each.number if isinstance(each, Const) else 0 for each in launch.template_arguments)]
    widths = [
        (index, each) for index, each in enumerate(numbers) if {each, compilation.run.lanes} == {32, 64}
    ]
    return [
        *widths,
        *(index for index, each in enumerate(launch.arguments) if tag_of(each) is Tag.FINE_GRAINED),
    ]


@remembered
def _runs(file: GpuFile, function: Function, lanes: int, depth: int = 0) -> bool:
    """False if the function never runs with a full wave of this size.

    That is so if its callers pick it only for the other size, or launch it with 32 threads, or if it needs
    an instruction that these GPUs lack.
    """
    if _needs_another_width(file, lanes):
        return False
    callers = list(file.users([function.name])) if function.name and depth < _MOST_CALLERS_DEEP else []
    return not callers or any(
        _may_call(user, caller, function.name, lanes) and _runs(user, caller, lanes, depth + 1)
        for user, caller in callers
    )


def _may_call(file: GpuFile, caller: Function, name: str, lanes: int) -> bool:
    """False only if the caller is seen not to call this function with a full wave."""

    def calls_on(width: int) -> list[Call | Launch]:
        events = trace_function(file.device(width), caller).events
        return [each for each in events if isinstance(each, Call | Launch) and each.name == name]

    compilation = file.device(lanes)
    if compilation.reads(caller.source, caller.name_start) is False:
        return False
    if name not in words_of(body(compilation, caller).text):
        return False
    if not calls_on(lanes):
        return not calls_on(32 if lanes == 64 else 64)
    return lanes == 32 or any(
        len(call.block.threads) > 32 if isinstance(call, Launch) else call.context.has_upper_lanes
        for call in calls_on(lanes)
    )


@remembered
def _needs_another_width(file: GpuFile, lanes: int) -> bool:
    """True if the file has a matrix instruction that these GPUs lack: it cannot be built for them."""
    others = [
        encode(row.name) for row in builtins().values() if row.kind is Kind.MATRIX and row.bits != lanes
    ]
    offsets = search_for(*others).starts_in(code(file.code))
    return any(file.device(lanes).reads(file.code, offset) for offset in offsets)
