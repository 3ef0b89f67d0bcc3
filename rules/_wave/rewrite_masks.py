"""Gives a function's lane masks the wave's width, from where they are made to where they are counted."""

import re
from collections.abc import Iterator

from .calls import wave_call
from .expressions import Expr
from .lookup import callees, meanings, returned, spelled_out
from .masks import (
    ALL_32,
    NARROW_COUNTS,
    Sink,
    is_mask,
    is_narrow,
    mask_sinks,
    narrow_shifts,
    shifts_of_32_bits,
    sinks_from,
    truncations,
)
from .plan import FULL_MASK, MASK, MASK_WIDTH, SIZE, Plan, Unsound
from .rewrite_calls import pass_new_masks
from .rewrite_signatures import widen_parameter, widen_result
from .scope import Variable
from .sync_masks import is_meant_full, narrow_masks
from .unit import HARDWARE
from .values import mask_type_bits, value

_WIDE_COUNT = re.compile(r"__(?:popc|ffs|clz|builtin_(?:popcount|ffs|ctz))ll")


def widen_masks(plan: Plan) -> bool:
    """Returns whether any mask was too narrow."""
    unit, scope = plan.unit, plan.scope
    shifts = narrow_shifts(unit, scope)
    given = {each for found in narrow_masks(unit, scope) if (each := scope.variable(found.mask))}
    if not shifts and not given and not any(truncations(unit, scope)):
        return False
    shifts = [*shifts, *(each for each in _shifts_by_a_found_lane(plan) if each not in shifts)]
    for variable in given:
        for mask in scope.values(variable):
            if not (
                is_meant_full(plan.unit, mask) or is_mask(mask) or any(mask.holds(shift) for shift in shifts)
            ):
                raise Unsound(f"`{mask.written}` names some lanes of 32")
        _retype(plan, variable)
    uses = [use for variable in given for use in scope.references(variable)]
    for sink in dict.fromkeys((*mask_sinks(scope), *sinks_from([*shifts, *uses]))):
        _widen(plan, sink)
    for shift in shifts:
        _shift(plan, shift)
    pass_new_masks(plan)
    return True


def _shifts_by_a_found_lane(plan: Plan) -> Iterator[Expr]:
    """As in `1u << (__ffs(mask) - 1)`: once the mask is wider, so is the lane's range."""
    counts = [sink.expr for sink in mask_sinks(plan.scope) if sink.kind == "count"]
    for shift in shifts_of_32_bits(plan.scope):
        distance = shift.parts[-1].bare
        origins = [distance, *(each for _, each in meanings(distance))]
        if any(origin.holds(count) for origin in origins for count in counts):
            yield shift


def _widen(plan: Plan, sink: Sink) -> None:
    expr = sink.expr
    if sink.kind == "variable" and sink.variable and sink.bits not in (1, 64):
        _retype(plan, sink.variable)
    elif sink.kind in ("variable", "store") and sink.bits not in (1, 64):
        raise Unsound(f"`{expr.parts[0].written}` keeps the mask in memory, which must change to `mask64_t`")
    elif sink.kind == "cast" and expr.cast and is_narrow(sink.bits):
        plan.wrap(expr, expr.cast[1].bare, f"{MASK}(", ")", MASK_WIDTH)
    elif sink.kind == "return" and is_narrow(sink.bits):
        widen_result(plan)
    elif sink.kind == "count":
        _count(plan, expr, spelled_out(expr))
    elif sink.kind == "argument":
        _argument(plan, expr)
    elif sink.kind == "shift" and value(expr.parts[-1]) == 32:
        raise Unsound("it takes the halves of a mask apart")
    for part in expr.parts if sink.kind == "comparison" else ():
        if value(part) == ALL_32:
            plan.replace(part, FULL_MASK, MASK_WIDTH)


def _retype(plan: Plan, variable: Variable) -> None:
    scope, declaration = plan.scope, variable.declaration
    if declaration is None:
        widen_parameter(plan, variable)
        return
    kind = declaration.field("type")
    declarators = declaration.node.children_by_field_name("declarator")
    for each in scope.values(variable):
        if is_meant_full(plan.unit, each) and not scope.variable(each):
            plan.replace(each, FULL_MASK, MASK_WIDTH)
        elif value(each) not in (None, 0, 1):
            raise Unsound(f"`{each.written}` names some lanes of 32")
    if variable.type == "auto":
        return
    if (
        kind is None
        or len(declarators) != 1
        or not is_narrow(mask_type_bits(variable.type, scope.compilation))
    ):
        raise Unsound(f"the declaration of `{variable.name}` cannot be changed by itself")
    if "__shared__" in scope.source.text(scope.source.line_start(declaration.start), variable.start):
        raise Unsound(f"`{variable.name}` keeps the mask in memory, which must change to `mask64_t`")
    plan.replace(kind, MASK, MASK_WIDTH)


def _argument(plan: Plan, call: Expr) -> None:
    if wave_call(call) or _WIDE_COUNT.fullmatch(call.callee) or call.text.startswith("gfx_wave::"):
        return
    own = callees(call)
    inner = {spelled_out(each) if each.callee else "" for callee in own for each in returned(callee)}
    if len(call.arguments) == 1 and len(inner) == 1 and (count := inner.pop()) in NARROW_COUNTS:
        _count(plan, call, count)
    elif not own or any(
        is_narrow(mask_type_bits(each.type, callee.compilation))
        for callee in own
        for each in callee.parameters()
        if (argument := callee.argument(each)) and _takes_mask(argument)
    ):
        raise Unsound(f"the mask is passed to `{call.callee or call.parts[0].written}`")


def _takes_mask(argument: Expr) -> bool:
    return any(argument.holds(sink.mask) for sink in mask_sinks(argument.scope))


def _count(plan: Plan, call: Expr, builtin: str) -> None:
    mask, outer, name = call.arguments[0], call.outer, NARROW_COUNTS[builtin]
    left, op, right = outer.binary or (call, "", call)
    if builtin.endswith("clz") and op == "-" and right == call and value(left) in (31, 32):
        before, after = ("(", " + 1)") if value(left) == 32 else ("", "")
        plan.wrap(outer, mask, f"{before}gfx_wave::last_lane(", f"){after}", MASK_WIDTH)
    elif builtin.endswith("ffs") and op == "-" and left == call and value(right) == 1:
        plan.wrap(outer, mask, "gfx_wave::first_lane(", ")", MASK_WIDTH)
    elif builtin.endswith("ffs"):
        plan.wrap(call, mask, "(gfx_wave::first_lane(", ") + 1)", MASK_WIDTH)
    elif name in ("count", "first_lane"):
        plan.wrap(call, mask, f"gfx_wave::{name}(", ")", MASK_WIDTH)
    else:
        raise Unsound(f"what `{builtin}` means here depends on the mask's width")


def _shift(plan: Plan, shift: Expr) -> None:
    left, op, lane = shift.binary or (shift, "", shift)
    outer = shift.outer
    reaches_width = plan.unit.width(lane) is not None or lane.op == "+"
    if value(left) == 1 and op == "<<" and outer.op == "-" and value(outer.parts[-1]) == 1:
        if plan.unit.width(lane) == HARDWARE:
            plan.replace(outer, FULL_MASK, MASK_WIDTH)
        elif reaches_width:
            raise Unsound(f"`{shift.written}` may shift by the whole width")
        else:
            plan.wrap(outer.enclosed, lane, "gfx_wave::lanes_below(", ")", MASK_WIDTH)
    elif value(left) == 1 and op == "<<":
        plan.wrap(shift.enclosed, lane, "gfx_wave::lane_bit(", ")", MASK_WIDTH)
    elif op == ">>" and value(left) == ALL_32 and lane.op == "-" and value(lane.parts[0]) in (31, 32):
        plan.replace(left, FULL_MASK, MASK_WIDTH)
        plan.replace(lane.parts[0], SIZE + " - 1" * (value(lane.parts[0]) == 31), MASK_WIDTH)
    else:
        plan.replace(left, FULL_MASK if value(left) == ALL_32 else f"{MASK}({value(left)})", MASK_WIDTH)
