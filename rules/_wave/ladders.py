"""Reductions and scans made of shuffles at doubling or halving distances, and how many lanes they span."""

import re
from typing import NamedTuple

from migrator.gpu.cpp_definitions import wave_functions
from migrator.memo import remembered

from .calls import WaveCall, as_passed, wave_calls
from .expressions import LOOPS, Expr
from .lookup import callees, meanings
from .scope import Scope
from .unit import HARDWARE, Unit
from .values import is_tested_for_width, value

_LIKE_A_HELPER = re.compile(r"(?i)reduce|sum|scan|max|min|warp|wave")


class Rung(NamedTuple):
    """A shuffle by a distance, in a loop or on its own."""

    call: WaveCall
    limit: Expr  # what sets the largest distance
    span: int | None  # twice that distance, in this pass
    loop: Expr | None = None
    is_rising: bool = False


def spans_wave(unit: Unit, call: WaveCall) -> bool:
    """Whether a shuffle's group is the hardware's wave."""
    return call.width is None or unit.width(call.width) == HARDWARE


@remembered
def rungs(scope: Scope) -> list[Rung]:
    calls = (call for call in wave_calls(scope) if call.kind.startswith("shfl_"))
    return [_rung(call, as_passed(call.operand).uncast) for call in calls if call.operand]


def _rung(call: WaveCall, distance: Expr) -> Rung:
    fixed = value(distance)
    if fixed is not None:
        return Rung(call, distance, 2 * fixed)
    distance = next((each.uncast for _, each in meanings(distance)), distance)
    counter = distance.binary[2] if distance.binary and distance.op in ("<<", ">>") else distance
    scope = counter.scope
    variable = scope.variable(counter)
    for loop in (each for each in call.expr.ancestors() if each.kind in LOOPS):
        changes = scope.changes(variable) if variable else []
        steps = [each for each in changes if loop.holds(each) and not _starts(loop, each)]
        if variable and len(steps) == 1:
            earlier = [each.parts[-1] for each in changes if each.op == "=" and each.start < steps[0].start]
            first = earlier[-1] if earlier else variable.initial
            return _looped(call, distance, counter, loop, first, steps[0])
    return Rung(call, distance, None)


def _starts(loop: Expr, change: Expr) -> bool:
    initializer = loop.field("initializer")
    return bool(initializer and initializer.holds(change))


def _looped(
    call: WaveCall, distance: Expr, counter: Expr, loop: Expr, first: Expr | None, step: Expr
) -> Rung:
    test = loop.field("condition")
    _, op, bound = (test.bare.binary if test else None) or (None, "", None)
    last = value(bound) if bound and op in ("<", "<=") else None
    if distance.op == ">>":
        start = value(distance.parts[0])
        return Rung(call, distance.parts[0].bare, start and 2 * start, loop)
    if distance == counter and re.search(r"/|>>", step.text) and first:
        start = value(first)
        return Rung(call, first.bare, start and 2 * start, loop)
    if bound and last and 0 < last <= 64:
        highest = last - (op == "<")
        if distance.op == "<<":
            return Rung(call, bound, 2 << highest, loop, True)
        if re.search(r"\*|<<", step.text):
            return Rung(call, bound, 1 << highest.bit_length(), loop, True)
    return Rung(call, distance, None, loop)


def wave_rungs(unit: Unit, scope: Scope) -> list[Rung]:
    """The rungs that take the whole wave for their group, if there are enough to make a ladder."""
    found = [rung for rung in rungs(scope) if spans_wave(unit, rung.call)]
    is_ladder = any(rung.loop for rung in found) or len({rung.span for rung in found}) >= 3
    return found if is_ladder else []


@remembered
def own_span(unit: Unit, scope: Scope) -> int | None:
    """The lanes that the function's widest ladder spans: 32, 64 or HARDWARE. None if that is not known."""
    widest = []
    for lanes in (64, 32):
        found = wave_rungs(unit, scope.under(unit.device(lanes)))
        if not found or any(rung.span is None or is_tested_for_width(rung.call.expr) for rung in found):
            return None
        widest.append(max(rung.span or 0 for rung in found))
    return HARDWARE if widest == [64, 32] else widest[0] if widest in ([64, 64], [32, 32]) else None


@remembered
def helper_spans(unit: Unit, scope: Scope) -> list[tuple[Expr, int]]:
    """Calls of functions that reduce or scan, each with its span."""
    if "gfx_wave" in scope.words:
        names = ("reduce", "inclusive_scan", "exclusive_scan")
        calls = (call for name in names for call in scope.calls(name))
        found = [(call, HARDWARE) for call in calls if call.text.startswith(f"gfx_wave::{call.callee}(")]
    else:
        found = []
    for name in scope.words:
        for call in (
            scope.calls(name) if _LIKE_A_HELPER.search(name) or name in wave_functions(unit.source) else ()
        ):
            spans = {own_span(unit, callee) for callee in callees(call) if callee.function != scope.function}
            found += [(call, span) for span in spans if span is not None and len(spans) == 1]
    return found
