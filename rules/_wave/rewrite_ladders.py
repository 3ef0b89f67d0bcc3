"""Turns shuffle ladders of a fixed span into the kernel set's reductions and scans."""

import re
from itertools import pairwise

from .calls import as_passed
from .expressions import Expr
from .ladders import Rung, rungs, spans_wave
from .lanes import traced_split
from .plan import SIZE, WAVE_WIDTH, Plan, Unsound
from .sync_masks import is_meant_full
from .unit import HARDWARE
from .values import value

# Over a statement's text without blanks, in which the shuffle is `@`.
_COMBINATIONS = (
    (r"{v}\+=@;|{v}={v}\+@;|{v}=@\+{v};", ""),
    (r"{v}=(?:std)?(?:::)?max\((?:{v},@|@,{v})\);", ", gfx_wave::maximum{}"),
    (r"{v}=(?:std)?(?:::)?min\((?:{v},@|@,{v})\);", ", gfx_wave::minimum{}"),
)
_SCAN = r"[\w:]+?(?P<t>\w+)=@;if\((?P<lane>.+?)>={step}\)\{{?{v}(?:\+=(?P=t)|={v}\+(?P=t));\}}?"


def rewrite_ladders(plan: Plan, width: int) -> None:
    unit = plan.unit
    whole = [
        rung
        for rung in rungs(plan.scope)
        if rung.call.width is None or spans_wave(unit, rung.call) or _has_wave_width(rung, width)
    ]
    for rung in whole:
        if (
            rung.span == width
            and unit.width(rung.limit, int if rung.is_rising else lambda step: 2 * step) != HARDWARE
        ):
            if rung.loop:
                _loop(plan, rung, rung.loop, [each for each in whole if each.loop == rung.loop])
            else:
                _unrolled(plan, rung, whole)


def _has_wave_width(rung: Rung, width: int) -> bool:
    """An explicit 32 is a tile, but a 64, or a constant that is named for the wave, is not."""
    given = rung.call.width
    return bool(given and value(given) == width and (width == 64 or given.kind != "number_literal"))


def _shape(rung: Rung, statement: Expr) -> str:
    text = statement.text.replace(rung.call.expr.text, "@")
    return re.sub(r"\s", "", text).removeprefix("{").removesuffix("}" if text.startswith("{") else "")


def _shuffled(plan: Plan, rung: Rung) -> Expr | None:
    """The variable that is shuffled, if the call is plain enough to be replaced."""
    call = rung.call
    passed = [
        each
        for each in call.expr.arguments
        if each not in (as_passed(role) for role in (call.mask, call.operand, call.width) if role)
    ]
    takes_all = call.mask is None or is_meant_full(plan.unit, call.mask)
    return (
        passed[0] if len(passed) == 1 and takes_all and not re.search(r"\(|\+\+|--", passed[0].text) else None
    )


def _reduction(plan: Plan, rung: Rung, statement: Expr) -> str | None:
    shuffled = _shuffled(plan, rung)
    if shuffled is None or rung.call.kind == "shfl_up" or (rung.is_rising and rung.call.kind == "shfl_down"):
        return None
    name = re.escape(re.sub(r"\s", "", shuffled.text))
    for pattern, operator in _COMBINATIONS:
        if re.fullmatch(pattern.format(v=name), _shape(rung, statement)):
            return f"{shuffled.written} = gfx_wave::reduce({shuffled.written}{operator});"
    return None


def _scan(plan: Plan, rung: Rung, body: Expr) -> str | None:
    shuffled, step = _shuffled(plan, rung), rung.call.operand
    if shuffled is None or step is None or rung.call.kind != "shfl_up" or not rung.is_rising:
        return None
    pattern = _SCAN.format(v=re.escape(shuffled.text), step=re.escape(as_passed(step).text))
    test = body.parts[-1].field("condition") if re.fullmatch(pattern, _shape(rung, body)) else None
    lane = traced_split(plan.unit, test.bare.parts[0]) if test else None
    return (
        f"{shuffled.written} = gfx_wave::inclusive_scan({shuffled.written});"
        if lane and lane.is_lane
        else None
    )


def _loop(plan: Plan, rung: Rung, loop: Expr, siblings: list[Rung]) -> None:
    body = loop.field("body")
    if plan.covers(loop.start) or body is None:
        return
    initializer = loop.field("initializer")
    if initializer and initializer.kind == "declaration" and _takes_every_step(rung, loop):
        statements = body.parts if body.kind == "compound_statement" else [body]
        pairs = zip(siblings, statements, strict=False)
        calls = (
            [_reduction(plan, each, statement) for each, statement in pairs]
            if len(siblings) == len(statements)
            else [_scan(plan, rung, body)]
        )
        if all(calls) and (len(calls) == 1 or loop.outer.kind == "compound_statement"):
            separator = "\n" + plan.scope.source.indent(loop.start)
            plan.replace_statements(loop, loop, separator.join(filter(None, calls)), WAVE_WIDTH)
            return
    test = loop.field("condition")
    is_bound = rung.is_rising and value(rung.limit) == rung.span and test and test.op == "<"
    if rung.limit.scope is not plan.scope or not (is_bound or value(rung.limit) == (rung.span or 0) // 2):
        raise Unsound(f"the steps of `{rung.call.expr.written}` are not a plain doubling")
    plan.replace(rung.limit, SIZE if is_bound else f"{SIZE} / 2", WAVE_WIDTH)


def _takes_every_step(rung: Rung, loop: Expr) -> bool:
    """Whether the distances run all the way between 1 and half the span."""
    head = re.sub(r"\s", "", loop.text.partition(")")[0] if loop.kind == "for_statement" else "")
    rising = r"for\(\w+=1[uU]?;[^;]+;\w+(?:\*=2|<<=1)"
    falling = r"for\([^;]+;\w+(?:>0|>=1|!=0|);\w+(?:/=2|>>=1)"
    return bool(re.fullmatch(rising if rung.is_rising else falling, head))


def _unrolled(plan: Plan, top: Rung, whole: list[Rung]) -> None:
    statement = top.call.expr.statement
    if plan.covers(statement.start):
        return
    call = _reduction(plan, top, statement)
    steps = [
        each
        for each in whole
        if not each.loop and call and _reduction(plan, each, each.call.expr.statement) == call
    ]
    count = (top.span or 1).bit_length() - 1
    for first in (steps.index(top), steps.index(top) - count + 1) if call else ():
        run = steps[max(0, first) : first + count]
        statements = [each.call.expr.statement for each in run]
        is_adjacent = all(one.node.next_named_sibling == other.node for one, other in pairwise(statements))
        if call and is_adjacent and {each.span for each in run} == {2 << step for step in range(count)}:
            plan.replace_statements(statements[0], statements[-1], call, WAVE_WIDTH)
            return
    raise Unsound(f"`{top.call.expr.written}` is not part of a plain reduction")
