"""Work that is shared out by a fixed width, among the lanes or waves of the real one."""

import re
from collections.abc import Iterator

from .counting import collectives, lane_splits
from .expressions import Expr
from .lanes import Split, has_rows, is_thread, traced_split
from .lookup import meanings, readers
from .mix import Mix
from .scope import Scope
from .unit import HARDWARE, WIDTHS, Unit
from .values import may_run

_STRIDE = {lanes: re.compile(rb"(\+=) ?%d[uU]? ?\)" % lanes) for lanes in WIDTHS}
_SHARE = {lanes: re.compile(rb"\* ?%d\b|\b%d ?\*" % (lanes, lanes)) for lanes in WIDTHS}


def has_fixed_stride(scope: Scope, assumed: int) -> bool:
    """By its text alone."""
    return bool(_STRIDE[assumed].search(scope.text) or _SHARE[assumed].search(scope.text))


def scaled_by_hardware(unit: Unit, scope: Scope, numbers: list[Split]) -> Iterator[Mix]:
    """`(thread / 32) * warpSize` is meant to give the wave's first thread."""
    for number in (each for each in numbers if not each.is_lane):
        for product in (use.outer for use in readers(number.expr) if use.outer.op == "*"):
            if any(unit.width(part) == HARDWARE for part in product.parts):
                yield Mix("first thread", product, number.width, f"`{number.expr.written}`", number.divisor)


def fixed_shares(unit: Unit, scope: Scope, assumed: int) -> Iterator[Mix]:
    """`wave * 32 + lane`, where both numbers count the real wave."""
    for number in lane_splits(unit, scope, HARDWARE) if _SHARE[assumed].search(scope.text) else ():
        for product in (use.outer for use in readers(number.expr) if not number.is_lane):
            is_fixed = product.op == "*" and any(part.text == str(assumed) for part in product.parts)
            lane = _lane_added_to(unit, product) if is_fixed and may_run(product) else None
            if lane and not _is_lane_tested(unit, product):
                yield Mix("share", product, assumed, f"`{lane.expr.written}`")


def _lane_added_to(unit: Unit, start: Expr, depth: int = 1) -> Split | None:
    """The real lane number, if it is added to this at once or by way of a variable."""
    while start.outer.op == "+":
        start = start.outer
        if lane := next(_real_lanes(unit, start.parts), None):
            return lane
    later = (_lane_added_to(unit, use, depth - 1) for use in readers(start) if use != start and depth)
    return next(filter(None, later), None)


def fixed_strides(unit: Unit, scope: Scope, assumed: int) -> Iterator[Mix]:
    """`for (i = lane; ...; i += 32)`, where the lane is one of the whole wave."""
    for mark in _STRIDE[assumed].finditer(scope.text):
        step = scope.at(scope.span[0] + mark.start(), len(mark[1])).outer
        counter = scope.variable(step.parts[0]) if step.outer.field("update") == step else None
        if counter is None or counter.initial is None or not may_run(step):
            continue
        start = counter.initial.uncast
        if has_rows(scope) and _is_column(start) and (other := next(iter(collectives(scope)), None)):
            yield Mix("lane number", step, assumed, f"`{other.written}`")
        for lane in _real_lanes(unit, start.parts if start.op == "+" else [start]):
            if not _is_lane_tested(unit, step):
                yield Mix("stride", step, assumed, f"`{lane.expr.written}`")


def _real_lanes(unit: Unit, terms: list[Expr]) -> Iterator[Split]:
    found = (traced_split(unit, term) for term in terms)
    return (split for split in found if split and split.is_lane and split.width == HARDWARE)


def _is_column(expr: Expr) -> bool:
    """Whether it is `threadIdx.x` and no more."""
    return bool(is_thread(expr)) and all(
        each.uncast.op != "+" for each in (expr, *(m for _, m in meanings(expr)))
    )


def _is_lane_tested(unit: Unit, step: Expr) -> bool:
    """Whether some test in the function keeps to the first 32 lanes."""
    limits = (use.outer for number in ("31", "32") for use in step.scope.uses(number))
    return any(test.op in ("<", "<=", ">", ">=") and traced_split(unit, test.parts[0]) for test in limits)
