"""Code takes a wave to have 32 lanes, or 64, and is built for GPUs that have the other number.

## What it finds
- A reduction over 32 lanes whose result is taken once per wave of 64, or the reverse.
- A lane number that wraps at 32, used with a ballot or a shuffle of the whole wave.
- The real lane number beside a stride of 32, a scan that stops at 32, or `wave * 32`.
- A shuffle that reads lane 32 or above, a SYCL sub-group size, or an instruction that a GPU lacks.
- A reduction in shared memory with no barrier for its last 64 threads.
- A choice of 64 for AMD and 32 for NVIDIA, also in CMake and Make, unless it only shapes a launch.

Code that keeps to groups of 32 throughout is right. A 64 that is only named like a wave size is a note.

## Why it matters
gfx9 (MI50 to MI350) has 64 lanes, and gfx10 and later (Radeon) have 32. Such code compiles for both, and
gives wrong sums on one.

## Example
```cpp
for (int step = 16; step > 0; step /= 2) v += __shfl_down(v, step);                    // before
for (int step = gfx_wave::size() / 2; step > 0; step /= 2) v += __shfl_down(v, step);  // after
if (threadIdx.x % warpSize == 0) atomicAdd(out, v);
```

## Fix safety
Unsafe. A function is rewritten whole or not at all. A named constant is never rewritten, since no constant
is right for both the host and the device.
"""

from collections.abc import Iterator

from migrator.data.builtins import CROSS_LANE, SHUFFLES, WIDTHS, Kind, builtin_words
from migrator.files.project import Project
from migrator.findings import Finding, Level
from migrator.languages import Language
from migrator.search import holds, usual_cases
from migrator.source import Source, decode
lazy from migrator.facts.fact import Standing
lazy from migrator.facts.gpu_targets import gpus_for
lazy from migrator.facts.vendor_words import Vendor, vendor_of
lazy from migrator.gpu.compiler_passes import NVIDIA
lazy from migrator.gpu.events import (
    BuiltinCall,
    Call,
    Event,
    FailedAssertion,
    Index,
    InlineAssembly,
    Loop,
    Operation,
    Read,
    Shuffle,
    Trace,
)
lazy from migrator.gpu.gpu_file import GpuFile, gpu_file
lazy from migrator.gpu.guesses import is_named_like_a_width, named_widths
lazy from migrator.gpu.values import Combined, Const, Mask, PerThread, Series, Tag, Value, numbers_of, tag_of
lazy from migrator.gpu.width_choices import (
    WidthSetting,
    chosen_by,
    is_chosen_by_gpu,
    is_harmless,
    preprocessor_choices,
    run_time_choices,
    settings_in,
)
lazy from migrator.syntax.cpp.functions import Function, words_of
lazy from migrator.syntax.cpp.symbols import text_of

from ._triggers import TARGET_WORDS, in_cmake_and_make, in_or_near_gpu_code, in_python
lazy from ._faults import Fault, find
lazy from ._gate import ON_WIDTH, gated, is_ruled_out, widths_to_check
lazy from ._rewrite.device_functions import rewrite_functions
lazy from ._rewrite.offering import with_rewrite

_KINDS = (
    CROSS_LANE
    | WIDTHS
    | {Kind.LANE, Kind.REQUIRED_WIDTH, Kind.WIDE_ASSEMBLY, Kind.WAVE_PRODUCT, Kind.LOCKSTEP}
)
TRIGGERS = (
    in_or_near_gpu_code(_KINDS)
    | in_python(*builtin_words(*_KINDS), b"version.hip", b"is_hip", b"is_rocm")
    | in_cmake_and_make(b"=64", b" 64)")
)

_RELATIVE_SHUFFLES = SHUFFLES - {Kind.SHUFFLE}
_NAMES_AMD = usual_cases(b"hip", b"rocm")
# DPP's controls that move data across a whole wave of 64 lanes.
_WIDE_DPP_CONTROLS = frozenset((0x130, 0x134, 0x138, 0x13C, 0x142, 0x143))
_REMEDY = "Use `gfx_wave::size()` in device code, and `gfx_wave::query_size()` on the host."


def check(source: Source, project: Project) -> Iterator[Finding]:
    file = gpu_file(project, source)
    reported = set()
    if source.language in (Language.CPP, Language.PYTHON):
        for found in find(file, _KINDS, _faults, _widths):
            reported.add(found.finding.start)
            yield with_rewrite(file, "assumed-wave-size", found.finding, rewrite_functions, found.functions)
    yield from (each for each in _vendor_choices(file) if each.start not in reported)


def _widths(file: GpuFile, function: Function) -> Iterator[int]:
    """A function is traced only for a width on which its builtins and numbers could disagree."""
    kinds = file.unit().kinds_of(function)
    has_32, has_64 = Kind.NARROW_NUMBER in kinds, Kind.WIDE_NUMBER in kinds
    asserts = not kinds.isdisjoint(WIDTHS) and b"assert" in text_of(function)
    # Shuffles by a distance stay inside their group of 32, so by themselves they are right on 64 lanes.
    is_suspect = {
        64: has_32 and (has_64 or not kinds.isdisjoint(_KINDS - _RELATIVE_SHUFFLES)),
        32: has_64 or (has_32 and kinds & SHUFFLES) or kinds & {Kind.DPP, Kind.WIDE_ASSEMBLY},
    }
    return (lanes for lanes in widths_to_check(file) if asserts or is_suspect[lanes])


def _faults(trace: Trace) -> Iterator[Fault]:
    queries = [_results_of_other_groups, _broadcasts, _required_widths, _products, _assertions]
    if trace.lanes == 64:
        queries += [_bits_of_other_groups, _short_scans, _strides, _shares]
    else:
        queries += [_far_shuffles, wide_instructions, _lockstep]
    for query in queries:
        for fault in query(trace):
            source, start, _ = fault.blamed
            if not (fault.cause and fault.cause.builtin) and not is_chosen_by_gpu(source, start):
                yield fault


def _fault(trace: Trace, event: Event, value: Value, what: str, at_event: bool = False) -> Fault:
    """`value` is the one that takes the wave for the other size."""
    other = 32 if trace.lanes == 64 else 64
    cause = value.cause
    name = f"`{cause.name}`" if cause and cause.name else "This code"
    message = f"{name} takes a wave to have {other} lanes, so {ON_WIDTH[trace.lanes]} {what}. {_REMEDY}"
    return Fault(event, message, cause, at_event=at_event)


def _results_of_other_groups(trace: Trace) -> Iterator[Fault]:
    """A reduction spans one number of lanes, and its result is taken once for another number."""
    for event, result, group, taker in _results_taken(trace):
        if {result.span, group} != {32, 64}:
            continue
        fixed = taker if result.span == trace.lanes else result
        if fixed.cause and not fixed.builtin:
            where = event.code.site.cite
            yield _fault(
                trace, event, fixed, f"a result of {result.span} lanes is taken once per {group} at {where}"
            )


def _results_taken(trace: Trace) -> Iterator[tuple[Event, Combined, int, Value]]:
    """Each result, the threads per taker, and the value that picks the taker."""
    for event in trace.events:
        if (
            isinstance(event, Read)
            and isinstance(event.value, Combined)
            and (leaders := event.context.leaders)
        ):
            group, lane = leaders
            # A scan's total is in its last lane.
            group = 32 if event.value.is_scan and lane == 31 else group
            if not event.value.is_scan or lane == group - 1:
                yield event, event.value, group, Value(event.value.type, event.context.guards)
        elif (
            isinstance(event, Index)
            and isinstance(event.stored, Combined)
            and isinstance(event.index, PerThread)
        ):
            yield event, event.stored, event.index.wave_group, event.index
        elif isinstance(event, Shuffle) and event.builtin.kind is Kind.SHUFFLE:
            value = event.arguments[0]
            if isinstance(value, Combined) and value.is_scan and numbers_of(event.operand) == (31,):
                yield event, value, 32, event.operand


def _broadcasts(trace: Trace) -> Iterator[Fault]:
    """A shuffle counts its source lane from the start of the wave, in code that counts in other groups."""
    splits = [
        each for each in trace.of(Operation) if isinstance(each.result, PerThread) and each.result.lane_group
    ]
    for shuffle in trace.of(Shuffle):
        spans_the_wave = shuffle.width is None or max(numbers_of(shuffle.width), default=0) >= trace.lanes
        if shuffle.builtin.kind is Kind.SHUFFLE and spans_the_wave and shuffle.context.has_upper_lanes:
            group = _group_of_source(trace, shuffle, splits)
            if group and not group.builtin:
                what = f"{shuffle.outermost.quoted} reads a lane of the wrong group"
                yield _fault(trace, shuffle, group, what, at_event=not isinstance(shuffle.operand, Series))


def _group_of_source(trace: Trace, shuffle: Shuffle, splits: list[Operation]) -> Value | None:
    """The value that shows that the author counts the source lane in groups of the other size."""
    value, source = shuffle.arguments[0], shuffle.operand
    lanes = {number % 64 for number in numbers_of(source, shuffle.context.threads)}
    if isinstance(source, PerThread) and len(lanes) > 1:
        wraps_at_32 = (
            trace.lanes == 64 and max(lanes) < 32 and source.cause and source.cause.number in (31, 32)
        )
        return source if wraps_at_32 else None
    if lanes not in ({0}, {31}, {63}, set(range(32)), set(range(1, 33))):
        return None
    if isinstance(value, Combined) and value.span == 32 and trace.lanes == 64:
        return value
    # The lane numbers of other helpers say nothing of this one.
    calls = shuffle.context.calls
    numbers = [each.result for each in splits if each.context.calls == calls[: len(each.context.calls)]]
    groups = {each.lane_group for each in numbers if isinstance(each, PerThread)}
    return numbers[0] if groups and trace.lanes not in groups else None


def _bits_of_other_groups(trace: Trace) -> Iterator[Fault]:
    """A lane's bit in a mask of 64 lanes is picked by a lane number that wraps at 32."""
    for operation in trace.of(Operation):
        for mask, bits in ((operation.left, operation.right), (operation.right, operation.left)):
            if not (isinstance(mask, Mask) and mask.possible >> 32 and isinstance(bits, PerThread)):
                continue
            wraps = bits.numbers[:32] == bits.numbers[32:64] and bits.numbers[:16] != bits.numbers[16:32]
            if (
                operation.op in ("&", ">>")
                and wraps
                and operation.context.has_upper_lanes
                and not bits.builtin
            ):
                yield _fault(trace, operation, bits, f"{operation.code.quoted} reads the bits of other lanes")


def _short_scans(trace: Trace) -> Iterator[Fault]:
    """A scan's distances stop at 16, and it compares them with the lane's number in the whole wave."""
    for test in trace.of(Operation):
        is_lane_test = test.op == ">=" and isinstance(test.left, PerThread) and test.left.lane_group == 64
        if is_lane_test and numbers_of(test.right) == (1, 2, 4, 8, 16) and test.context.has_upper_lanes:
            steps = [each for each in trace.of(Shuffle) if each.context.loop == test.context.loop]
            if any(
                each.width is None and tag_of(each.arguments[0]) is not Tag.WAVE_RESULTS for each in steps
            ):
                yield _fault(trace, test, test.right, f"the scan at {test.code.site.cite} misses lanes")


def _strides(trace: Trace) -> Iterator[Fault]:
    """A loop starts at the lane's number, and steps by 32."""
    for loop in trace.of(Loop):
        starts_at_lane = isinstance(loop.start, PerThread) and loop.start.lane_group == 64
        if (
            starts_at_lane
            and numbers_of(loop.step) == (32,)
            and not loop.step.builtin
            and loop.context.has_upper_lanes
        ):
            yield _fault(
                trace, loop, loop.step, f"two lanes run each round of the loop at {loop.code.site.cite}"
            )


def _shares(trace: Trace) -> Iterator[Fault]:
    """`wave * 32 + lane`, or `thread / 32 * warpSize`."""
    for operation in trace.of(Operation):
        for wave, other in ((operation.left, operation.right), (operation.right, operation.left)):
            if not isinstance(wave, PerThread) or not operation.context.has_upper_lanes:
                continue
            if operation.op == "*" and other.builtin and numbers_of(other) == (64,):
                is_wrong = wave.wave_group == 32 and not wave.builtin
            else:
                is_lane = operation.op == "+" and isinstance(other, PerThread) and other.lane_group == 64
                is_wrong = is_lane and wave.wave_group == 64 and wave.numbers[64] == 32
            if is_wrong:
                literals = tuple(each for each in wave.origins if each.number in (32, 5))
                what = f"{operation.code.quoted} gives the waves the wrong elements"
                yield _fault(trace, operation, Value(wave.type, literals), what)


def _far_shuffles(trace: Trace) -> Iterator[Fault]:
    for shuffle in trace.of(Shuffle):
        operand, width = shuffle.operand, shuffle.width
        has_width_64 = width is not None and numbers_of(width) == (64,)
        if width is not None and not width.builtin and not has_width_64:
            continue
        # Lane 63 wraps round to the last lane of a narrow wave.
        far = range(32, 63 if shuffle.builtin.kind is Kind.SHUFFLE else 64)
        fixed: Value | None
        if isinstance(operand, Const | Series):
            fixed = operand if any(number in far for number in numbers_of(operand)) else None
        else:
            fixed = width if has_width_64 else None
        if fixed and not fixed.builtin:
            yield _fault(trace, shuffle, fixed, f"{shuffle.code.quoted} reads a lane that does not exist")


def wide_instructions(trace: Trace) -> Iterator[Fault]:
    for event in trace.events:
        if isinstance(event, InlineAssembly):
            is_wide = holds(event.text, *builtin_words(Kind.WIDE_ASSEMBLY))
        elif isinstance(event, BuiltinCall) and event.builtin.kind is Kind.DPP:
            is_wide = any(
                not _WIDE_DPP_CONTROLS.isdisjoint(numbers_of(each)) for each in event.arguments[1:3]
            )
        else:
            continue
        if is_wide:
            message = f"This instruction needs a wave of 64 lanes, so it does not compile {ON_WIDTH[32]}."
            yield Fault(event, f"{message} Keep it under `#ifdef __GFX9__`, or use `gfx_wave::reduce`.")


def _required_widths(trace: Trace) -> Iterator[Fault]:
    for call in trace.of(BuiltinCall):
        is_required = call.builtin.kind is Kind.REQUIRED_WIDTH or (
            call.builtin.kind is Kind.TILE and trace.lanes == 32
        )
        size = call.arguments[0] if is_required and call.arguments else None
        if isinstance(size, Const) and size.number in (32, 64) and size.number != trace.lanes:
            yield _fault(trace, call, size, f"the group at {call.code.site.cite} cannot have that size")


def _assertions(trace: Trace) -> Iterator[Fault]:
    """Code that asserts a wave size is meant for it. That is a fault only if other GPUs are named."""
    unit = trace.compilation.unit
    for assertion in trace.of(FailedAssertion):
        widths = (each for each in assertion.value.origins if each.number == trace.lanes)
        is_about_the_wave = any(each.builtin or is_chosen_by_gpu(*each.code.written[:2]) for each in widths)
        if is_about_the_wave and gpus_for(unit.project, unit.source).standing is not Standing.ASSUMED:
            message = f"{assertion.code.quoted} at {assertion.code.site.cite} fails {ON_WIDTH[trace.lanes]}."
            yield Fault(assertion, f"{message} Make the code fit both wave sizes.", at_event=True)


def _products(trace: Trace) -> Iterator[Fault]:
    """Each wave multiplies one tile, and the tiles are handed out to groups of another size."""
    product = next((each for each in trace.of(BuiltinCall) if each.builtin.kind is Kind.WAVE_PRODUCT), None)
    results = [
        each.result for each in trace.of(Operation) if product and each.context.calls == product.context.calls
    ]
    numbers = {
        each.wave_group: each for each in reversed(results) if isinstance(each, PerThread) and each.wave_group
    }
    if product and numbers and trace.lanes not in numbers:
        (number,) = numbers.values()
        yield _fault(
            trace, product, number, f"the waves at {product.code.site.cite} multiply the wrong tiles"
        )


def _lockstep(trace: Trace) -> Iterator[Fault]:
    """A reduction in shared memory takes its steps of 64, 32 and 16 with no barrier between them."""
    steps: list[Index] = []
    for event in trace.events:
        if isinstance(event, Call) and not event.is_followed and event.code.is_a_statement:
            steps = []  # it may be a barrier
        elif isinstance(event, Index) and isinstance(event.index, PerThread) and not event.index.has_offset:
            distance = event.index.numbers[0]
            if distance == 64 and event.context.has_upper_lanes and event.index.numbers[1] == 65:
                steps = [event]
            elif steps and (distance == 32 or (distance == 0 and event.stored)):
                steps.append(event)
            elif distance == 16 and len(steps) >= 4 and any(each.stored for each in steps):
                yield _fault(trace, steps[0], steps[0].index, "a barrier is missing after this step")
                steps = []


def _vendor_choices(file: GpuFile) -> Iterator[Finding]:
    """64 for AMD and 32 for NVIDIA."""
    source = file.source
    choices = dict((*_by_name(file), *_by_preprocessor(file), *_at_run_time(file)))
    if not choices or 32 not in widths_to_check(file) or is_ruled_out(file):
        return
    for setting, is_a_width in choices.items():
        name = f"`{setting.subject}`" if setting.subject not in ("", "return") else "This number"
        message = f"{name} is 64 for every AMD GPU, which is wrong {ON_WIDTH[32]}. {_REMEDY}"
        if is_a_width or is_named_like_a_width(decode(source.line(setting.start))):
            level = Level.WARNING if is_a_width else Level.NOTE
            yield gated(file, Finding(level, setting.start, setting.end, message), lanes=32)


def _by_preprocessor(file: GpuFile) -> Iterator[tuple[WidthSetting, bool]]:
    source = file.source
    for settings in preprocessor_choices(source) if source.language is Language.CPP else ():
        amd, nvidia = file.device(32), file.compilation(NVIDIA)
        on_amd = [each for each in settings if amd.reads(source, each.start) is not False]
        on_nvidia = [each for each in settings if nvidia.reads(source, each.start) is not False]
        is_by_vendor = {each.lanes for each in on_amd} == {64} and {each.lanes for each in on_nvidia} == {32}
        if is_by_vendor and not is_chosen_by_gpu(source, on_amd[0].start):
            yield on_amd[0], not is_harmless(file, on_amd[0])


def _by_name(file: GpuFile) -> Iterator[tuple[WidthSetting, bool]]:
    """The first 64 that is named like a wave size. A name makes only a note."""
    source = file.source
    for start, end in named_widths(source.data) if source.language is Language.CPP else ():
        for setting in settings_in(source, (start, end)):
            is_fixed = is_named_like_a_width(setting.subject) and not is_chosen_by_gpu(source, start)
            if is_fixed and file.device(32).reads(source, start):
                yield setting, False
                return


def _at_run_time(file: GpuFile) -> Iterator[tuple[WidthSetting, bool]]:
    """A build file hands the number to the compiler. In a program, its uses cannot be followed."""
    source = file.source
    for arms in run_time_choices(source, _NAMES_AMD):
        whole = source.data[min(arm.test or arm.body for arm in arms)[0] : max(arm.body for arm in arms)[1]]
        tested = (word for arm in arms if arm.test for word in words_of(source.data[slice(*arm.test)]))
        if Vendor.AMD in map(vendor_of, tested) and not holds(whole, *TARGET_WORDS):
            is_a_width = source.language in (Language.CMAKE, Language.MAKE) or file.may_use(CROSS_LANE)
            chosen = (each for settings in chosen_by(source, arms) for each in settings if each.lanes == 64)
            yield from ((setting, is_a_width) for setting in chosen)
