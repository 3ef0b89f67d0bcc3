"""Takes a function that counts lanes by a fixed number over to the wave's own width."""

import re
from collections.abc import Iterator

from migrator.syntax.conditions import integer

from .calls import wave_call
from .counting import lane_splits
from .expressions import Expr
from .lanes import Split, is_thread, splits, traced_split
from .lookup import meanings, readers
from .names import role_of
from .plan import SIZE, WAVE_WIDTH, Plan, Unsound
from .rewrite_checks import shared_array
from .rewrite_ladders import rewrite_ladders
from .values import value

_WAVES = "unsigned(gfx_wave::waves_in_block())"  # as `blockDim.x / 32` was
_BLOCK = re.compile(r"\(?blockDim\.x(?: \+ \(?(?:31|63|\w+ - 1)\)?\))?")


def local_widths(plan: Plan) -> set[int]:
    """64, if the function has a constant of its own that sets the wave size to that for 32-lane GPUs too."""
    is_wrong = 32 in plan.unit.widths() and any(use.scope.variable(use) for use in _named_widths(plan, 64))
    return {64} if is_wrong else set()


def _named_widths(plan: Plan, width: int) -> Iterator[Expr]:
    names = (name for name in plan.scope.words if role_of(name) == "size")
    uses = (use.whole for name in names for use in plan.scope.uses(name))
    return (use for use in uses if plan.unit.width(use) == width)


def widen(plan: Plan, width: int) -> None:
    unit, scope = plan.unit, plan.scope
    numbers = lane_splits(unit, scope, width)
    # Beside a lane number, the quotient is the wave's number, whatever it is called.
    threads = {number.thread.text for number in numbers if number.thread}
    others = [each for each in splits(unit, scope) if each.width == width and each not in numbers]
    numbers += [each for each in others if not each.is_lane and each.thread and each.thread.text in threads]
    for number in numbers:
        _check_uses(number, width)
    rewrite_ladders(plan, width)
    for number in numbers:
        if number.is_lane or number.thread is None:
            plan.replace(number.expr.enclosed, "gfx_wave::lane_id()", WAVE_WIDTH)
        else:
            plan.wrap(number.expr, number.expr.parts[0], "", f" / {SIZE}", WAVE_WIDTH)
    for use in _fixed_numbers(plan, width):
        _number(plan, use, width)


def _check_uses(number: Split, width: int) -> None:
    """A wave's number may pick a shared slot. If it picks the work, the launch rests on the width."""
    for use in readers(number.expr):
        outer = use.outer
        is_slot = outer.kind == "subscript_expression"
        if number.is_lane and is_slot and not shared_array(outer):
            raise Unsound(f"`{outer.written}` is laid out for {width} lanes")
        is_start = outer.op == "*" and any(value(part) == width for part in outer.parts)
        is_compared = outer.op in ("==", "!=", "<", ">=") and not re.search(
            r"blockIdx", _expanded(number.expr)
        )
        if not number.is_lane and not (is_start or is_compared or (is_slot and shared_array(outer))):
            raise Unsound(
                f"`{outer.written}` divides the work by {width}, so the launch would have to change too"
            )


def _expanded(number: Expr) -> str:
    return " ".join(
        each.text for part in number.walk() for each in (part, *(meant for _, meant in meanings(part)))
    )


def _fixed_numbers(plan: Plan, width: int) -> list[Expr]:
    """The literals and constants that may stand for the width, its last lane or its logarithm."""
    scope, shift = plan.scope, width.bit_length() - 1
    found = list(_named_widths(plan, width))
    for word in scope.words:
        number = integer(word) if word[0].isdigit() else None
        if number in (width, width - 1, shift):
            found += [use for use in scope.uses(word) if number != shift or use.outer.op in ("<<", ">>")]
    return sorted((use for use in found if not plan.covers(use.start)), key=lambda use: use.start)


def _number(plan: Plan, use: Expr, width: int) -> None:
    scope, outer = plan.scope, use.outer
    left, op, right = outer.binary or (use, "", use)
    other = right if left == use else left
    wave = traced_split(plan.unit, other)
    variable = scope.variable(use)
    call = wave_call(outer)
    if op in ("/", ">>") and _BLOCK.fullmatch(outer.parts[0].written):
        plan.replace(outer, _WAVES, WAVE_WIDTH)
    elif variable and variable.initial:
        plan.replace(variable.initial.bare, SIZE, WAVE_WIDTH)
    elif variable:
        raise Unsound(f"`{use.written}` is set outside the function")
    elif _BLOCK.fullmatch(outer.written.join("()")) and outer.outer.op in ("/", ">>"):
        plan.replace(outer.outer, _WAVES, WAVE_WIDTH)
    elif use.kind != "number_literal":
        plan.replace(use, SIZE, WAVE_WIDTH)
    elif value(use) == width - 1 and ((wave and op in ("==", "!=")) or (call and call.operand == use)):
        plan.replace(use, f"{SIZE} - 1", WAVE_WIDTH)
    elif value(use) == width and _counts_lanes(plan, use, other, wave):
        plan.replace(use, SIZE, WAVE_WIDTH)


def _counts_lanes(plan: Plan, use: Expr, other: Expr, number: Split | None) -> bool:
    outer = use.outer
    if outer.kind == "array_declarator":
        return _is_written_by_lane(plan, outer)
    if outer.op == "+=":
        counter = plan.scope.variable(other)
        start = traced_split(plan.unit, counter.initial) if counter and counter.initial else None
        return bool(start and start.is_lane)
    call = wave_call(outer)
    is_first_wave = outer.op in ("<", ">=") and is_thread(other) and "blockIdx" not in _expanded(other)
    return bool(
        is_first_wave
        or (outer.op == "*" and number and not number.is_lane)
        or (call and call.width == use and value(use) == 64)
    )


def _is_written_by_lane(plan: Plan, declarator: Expr) -> bool:
    variable = plan.scope.variable(declarator.parts[0])
    accesses = [use.outer for use in plan.scope.references(variable)] if variable else []
    indices = (
        access.parts[-1].parts[0]
        for access in accesses
        if access.kind == "subscript_expression"
        and access.outer.op.endswith("=")
        and access.outer.parts[0] == access
    )
    return any((number := traced_split(plan.unit, index)) and number.is_lane for index in indices)


def refuse_leftovers(plan: Plan, width: int, is_recounted: bool) -> None:
    """Half a change of width is worse than none, so every fixed number must be accounted for."""
    for use in _fixed_numbers(plan, width):
        outer, variable = use.outer, plan.scope.variable(use)
        call = wave_call(outer)
        is_bound = any(each.kind == "array_declarator" for each in use.ancestors())
        counts_bits = outer.op == "-" and outer.parts[-1].bare.callee.startswith("__clz")
        is_mended = variable and variable.initial and plan.covers(variable.initial.bare.start)
        is_tile = call and call.width == use and not is_recounted
        if not (is_mended or counts_bits or is_tile or (is_bound and (width == 32 or outer.op != "/"))):
            raise Unsound(f"it is not clear whether `{outer.written}` is about the wave")
