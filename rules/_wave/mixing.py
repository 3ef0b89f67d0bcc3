"""Functions that count lanes in groups of a fixed size, and also act on the hardware's whole wave."""

import re
from collections.abc import Iterator

from migrator.gpu.cpp_definitions import wave_functions
from migrator.gpu.gpu_macros import Pass

from .callers import is_spared
from .calls import WaveCall, as_passed, wave_call, wave_calls, wave_names
from .counting import callers_widths, hardware_use, lane_splits, whole_vote
from .ladders import Rung, helper_spans, own_span, rungs, spans_wave, wave_rungs
from .lanes import Split, in_first_32, traced_split
from .lookup import meanings
from .masks import ALL_32
from .mix import Mix
from .scope import Scope
from .strides import fixed_shares, fixed_strides, has_fixed_stride, scaled_by_hardware
from .unit import HARDWARE, Unit
from .values import conditions, is_tested_for_width, value


def mixing_scopes(unit: Unit, lanes: int) -> Iterator[Scope]:
    """The functions that shuffle or vote, and those that count lanes beside a reduction or the real width."""
    calls = set(wave_names(unit.symbols, "shfl|ballot"))
    others = unit.names(
        r"[wW]arpSize|WA(?:RP|VE)_SIZE|lane_id|(?i:(?:warp|wave)_?(?:reduce|sum|scan|max|min)|reduce_?(?:sum|max))"
    )
    others += unit.names(r"\A(?:63|0x3[fF]|6)\Z") if lanes == 32 and b"threadIdx" in unit.source.data else ()
    helpers = (name for name in wave_functions(unit.source) if name)
    for scope in unit.scopes((*calls, *others, *helpers), lanes):
        has_stride = has_fixed_stride(scope, 96 - lanes)
        if not calls.isdisjoint(scope.words) or has_stride or lane_splits(unit, scope, 96 - lanes):
            yield scope


def mixes(unit: Unit, scope: Scope) -> Iterator[Mix]:
    """The faults on the width of the scope's own pass."""
    assumed = 96 - scope.compilation.lanes
    found = list(_short_ladders(unit, scope) if assumed == 32 else _far_shuffles(unit, scope))
    numbers = lane_splits(unit, scope, assumed)
    if numbers or own_span(unit, scope) == assumed:
        cause = numbers[0].divisor if numbers else None
        leads = (call for call in wave_calls(scope) if _ignores_group(unit, call, assumed))
        found += [
            Mix("broadcast", call.expr, assumed, cause=cause)
            for call in leads
            if not hardware_use(unit, scope)
        ]
    found += [
        Mix("branch", each.expr, 64, cause=each.divisor) for each in numbers if _is_amd_half(unit, each)
    ]
    if numbers and (other := hardware_use(unit, scope) or whole_vote(unit, scope)):
        found += [
            Mix("lane number", each.expr, assumed, f"`{other.written}`", each.divisor) for each in numbers
        ]
    found += scaled_by_hardware(unit, scope, numbers)
    found += fixed_shares(unit, scope, assumed)
    found += _last_lanes(unit, scope, assumed)
    found += fixed_strides(unit, scope, assumed)
    return (mix for mix in found if not is_tested_for_width(mix.expr) and not is_spared(unit, scope))


def _short_ladders(unit: Unit, scope: Scope) -> Iterator[Mix]:
    if own_span(unit, scope) != 32 or any(span == HARDWARE for _, span in helper_spans(unit, scope)):
        return
    widest = [
        rung for rung in wave_rungs(unit, scope) if rung.span == 32 and not _is_second_stage(unit, rung)
    ]
    used = hardware_use(unit, scope) or next((each.expr for each in lane_splits(unit, scope, 64)), None)
    widths = {} if used or not widest or lane_splits(unit, scope, 32) else callers_widths(unit, scope)
    other = f"`{used.written}`" if used else widths.get(HARDWARE)
    for rung in widest:
        place = rung.limit if rung.limit.scope is scope else rung.call.expr
        if other:
            yield Mix("short ladder", place, 32, other, rung.limit)
        elif not widths and not lane_splits(unit, scope, 32):
            yield Mix("unread ladder", place, 32, cause=rung.limit)


def _is_second_stage(unit: Unit, rung: Rung) -> bool:
    """One wave that adds up the others' totals never has more than 32 of them."""
    tests = (test.binary for test, wanted in conditions(rung.call.expr) if wanted)
    numbers = (traced_split(unit, test[0]) for test in tests if test and test[1] == "==")
    return in_first_32(unit, rung.call.expr) or any(number and not number.is_lane for number in numbers)


def _ignores_group(unit: Unit, call: WaveCall, assumed: int) -> bool:
    """Whether a shuffle reads a lane that is counted from the start of the wave, and not of the group."""
    if (
        call.kind != "shfl"
        or call.operand is None
        or not spans_wave(unit, call)
        or in_first_32(unit, call.expr)
    ):
        return False
    source = as_passed(call.operand).uncast
    if (lane := value(source)) is not None:
        return lane in (0, 31) or (assumed == 32 and lane in (-1, 63, ALL_32))
    if source.op == "|" and assumed == 32 and value(source.parts[-1]) in (-1, 63, ALL_32):
        return True  # the wave's last lane, whatever the group
    variable = source.scope.variable(source)
    loop = variable.declaration.outer.field("condition") if variable and variable.declaration else None
    if loop and loop.op == "<" and variable and variable.initial and value(variable.initial) == 0:
        return value(loop.parts[-1]) == assumed
    inner = next((each.uncast for _, each in meanings(source)), source)
    if inner.op in ("%", "&") and value(inner.parts[-1]) == assumed - (inner.op == "&"):
        return True
    parts = inner.parts if inner.op in ("+", "-", "^") else [source]
    numbers = [traced_split(unit, part) for part in parts if value(part) is None]
    return bool(numbers) and all(each and each.is_lane and each.width == assumed for each in numbers)


def _far_shuffles(unit: Unit, scope: Scope) -> Iterator[Mix]:
    """On 32 lanes: shuffles that read lane 32 or above."""
    for rung in rungs(scope):
        if rung.span and 64 <= rung.span < 128 and _may_span_64(unit, rung.call):
            yield Mix(
                "far shuffle",
                rung.limit if rung.limit.scope is scope else rung.call.expr,
                64,
                cause=rung.limit,
            )
    for call in wave_calls(scope):
        if (
            call.kind == "shfl"
            and call.operand
            and 32 <= (value(call.operand) or 0) < 64
            and _may_span_64(unit, call)
        ):
            yield Mix("far shuffle", call.expr, 64, cause=as_passed(call.operand))


def _may_span_64(unit: Unit, call: WaveCall) -> bool:
    return spans_wave(unit, call) or bool(call.width and value(call.width) == 64)


def _last_lanes(unit: Unit, scope: Scope, assumed: int) -> Iterator[Mix]:
    """After a scan of the whole wave, its total is sought in lane 31, or 63."""
    scans = [rung for rung in rungs(scope) if rung.call.kind == "shfl_up"]
    if str(assumed - 1) not in scope.words or not scans or own_span(unit, scope) != HARDWARE:
        return
    for last in scope.uses(str(assumed - 1)):
        outer, call = last.outer, wave_call(last.outer)
        lane = traced_split(unit, outer.parts[0]) if outer.op == "==" else None
        is_source = call and call.kind == "shfl" and call.operand == last and spans_wave(unit, call)
        if is_source or (lane and lane.is_lane and lane.width == HARDWARE):
            yield Mix("last lane", outer, assumed, f"`{scans[0].call.expr.written}`")


def _is_amd_half(unit: Unit, number: Split) -> bool:
    """Whether it counts by 64 in the HIP branch of a function whose CUDA branch counts by 32."""
    nvidia, scope = unit.compilation(Pass(None)), number.expr.scope
    if number.width != 64 or nvidia.reaches(scope.source, number.expr.start) is not False:
        return False
    return (
        bool(re.search(rb"& ?(?:31|0x1[fF])\b|[%/] ?32\b|>> ?5\b", scope.under(nvidia).text))
        and nvidia.reaches(scope.source, scope.span[0]) is not False
    )
