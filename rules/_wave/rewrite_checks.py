"""What must not rest on the old width once a function takes the whole wave: helpers, callers and slots."""

from collections.abc import Iterator

from migrator.gpu.cpp_functions import is_kernel

from .callers import callers
from .calls import wave_call, wave_calls
from .expressions import LOOPS, Expr
from .ladders import own_span
from .lanes import Split, is_thread, splits, traced_split
from .lookup import callees, meanings, readers
from .masks import mask_sinks, shifts_of_32_bits, sinks_from
from .plan import Plan, Unsound
from .scope import Scope, Variable
from .unit import HARDWARE
from .values import conditions, value

_MAY_MEAN_THE_WAVE = r"(?i)wa(?:rp|ve|vefront)_?size|__builtin_amdgcn_\w*(?:lane|mbcnt|ds_|dpp|exec)"
_MOST_WAVES = 32  # in a block


def refuse_fixed_surroundings(plan: Plan, assumed: set[int]) -> None:
    for call, helper in _helpers(plan):
        has_fixed_ladder = assumed and wave_calls(helper) and own_span(plan.unit, helper) != HARDWARE
        if has_fixed_ladder or any(split.width != HARDWARE for split in splits(plan.unit, helper)):
            raise Unsound(f"`{call.callee}` would have to change with it")
    _check_masks(plan)
    for width in assumed:
        _check_readers(plan, width)
        check_slots(plan, width)


def callers_plans(plan: Plan) -> Iterator[Plan]:
    """An empty plan for each device function that calls this one."""
    function = plan.scope.function
    if function and not is_kernel(plan.scope.source, function):
        yield from (Plan(user, caller) for user, caller in callers(plan.unit, function, 64))


def refuse_whole_wave(plan: Plan) -> None:
    """Groups of 32 are kept only where nothing else is counted by the real width."""
    for each in (plan, *callers_plans(plan)):
        scope = each.scope
        uses = (use for name in scope.vocabulary.matching(_MAY_MEAN_THE_WAVE) for use in scope.uses(name))
        for use in (use.whole for use in uses if not each.covers(use.start)):
            if use.callee.startswith("__builtin") or each.unit.width(use) == HARDWARE:
                raise Unsound(f"`{use.written}` at {scope.source.cite(use.start)} means the whole wave")


def helpers_splits(plan: Plan) -> list[Split]:
    return [split for _, helper in _helpers(plan) for split in splits(plan.unit, helper)]


def _helpers(plan: Plan) -> Iterator[tuple[Expr, Scope]]:
    calls = (call for name in plan.scope.words for call in plan.scope.calls(name) if not wave_call(call))
    return ((call, helper) for call in calls for helper in callees(call))


def _check_masks(plan: Plan) -> None:
    """A wider mask must not meet a lane number that may still stop at 32."""
    for shift in shifts_of_32_bits(plan.scope):
        if not plan.changes(shift) and not set(sinks_from([shift])).isdisjoint(mask_sinks(plan.scope)):
            raise Unsound(f"it is not clear whether `{shift.written}` is about the wave")
    for test in (test for sink in mask_sinks(plan.scope) for test, _ in conditions(sink.expr)):
        left, op, right = test.binary or (test, "", test)
        if op == "==" and value(right) == 0 and left.kind == "field_expression" and not is_thread(left):
            raise Unsound(f"`{test.written}` may pick a leader for each 32 lanes")


def _check_readers(plan: Plan, width: int) -> None:
    """Whoever reads a wave's result must know where waves begin."""
    unit, scope, function = plan.unit, plan.scope, plan.scope.function
    own = splits(unit, scope)
    if function and is_kernel(scope.source, function):
        joins_waves = any(not split.is_lane for split in own) or scope.vocabulary.matching("atomic")
        if width == 64 and not joins_waves and any(_picks_a_leader(plan, zero) for zero in scope.uses("0")):
            raise Unsound("it takes a block to be one wave, so the launch would have to change too")
    elif function and not own:
        for user, caller in callers(unit, function, 64):
            if caller.function and not splits(user, caller):
                raise Unsound(f"its caller `{caller.function.name}` does not count by the wave")


def _picks_a_leader(plan: Plan, zero: Expr) -> bool:
    other = zero.outer.parts[0]
    return zero.outer.op == "==" and bool(is_thread(other) or traced_split(plan.unit, other))


def check_slots(plan: Plan, width: int) -> None:
    """An array with a slot a wave must fit the new number of waves, and be read up to that number."""
    unit, scope = plan.unit, plan.scope
    numbers = (each for each in splits(unit, scope) if not each.is_lane)
    by_wave = {use.outer for number in numbers for use in readers(number.expr)}
    for array in filter(None, {shared_array(each) for each in by_wave}):
        has_room = any(
            _follows_wave(plan, each) or (value(each) or 0) >= _MOST_WAVES for each in array.bounds
        )
        if width == 64 and not has_room:
            raise Unsound(f"`{array.name}` has a slot for each 64 threads")
        for access in (_whole_access(use) for use in scope.references(array)):
            if by_wave.isdisjoint(access.walk()) and not _is_bounded(plan, access):
                raise Unsound(f"`{access.written}` may count on waves of {width}")


def _whole_access(array: Expr) -> Expr:
    while array.outer.kind == "subscript_expression" and array.outer.parts[0].holds(array):
        array = array.outer
    return array


def _is_bounded(plan: Plan, access: Expr) -> bool:
    if access.kind != "subscript_expression":
        return False
    index = access.parts[-1].parts[0]
    is_written = access.outer.op == "=" and access.outer.parts[0] == access
    if is_written or value(index) is not None:
        return is_written or value(index) == 0
    tests = [test for test, _ in conditions(access)]
    tests += filter(None, (loop.field("condition") for loop in access.ancestors() if loop.kind in LOOPS))
    names = {each.text for each in index.walk() if each.name or each.kind == "field_expression"}
    comparisons = (each.binary for test in tests for each in test.walk() if each.op in ("<", "<="))
    return any(
        each and (each[0].text in names or is_thread(each[0])) and _follows_wave(plan, each[2])
        for each in comparisons
    )


def _follows_wave(plan: Plan, expr: Expr, depth: int = 4) -> bool:
    """Whether, after the rewrite, it is computed from the wave's real width."""
    if expr.scope is plan.scope and plan.changes(expr):
        return True
    return depth > 0 and any(
        plan.unit.width(part) == HARDWARE
        or any(_follows_wave(plan, meant, depth - 1) for _, meant in meanings(part))
        for part in expr.walk()
    )


def shared_array(access: Expr) -> Variable | None:
    """The array in shared memory that a subscript indexes."""
    array = access
    while array.kind == "subscript_expression":
        array = array.parts[0].bare
    variable, source = array.scope.variable(array) if array != access else None, access.scope.source
    is_shared = variable and "__shared__" in source.text(source.line_start(variable.start), variable.start)
    return variable if is_shared else None
