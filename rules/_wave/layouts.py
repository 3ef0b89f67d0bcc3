"""Subscripts that are a lane or wave number, of arrays whose shape does not follow the wave."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.gpu.cpp_functions import function_at, statements
from migrator.memo import remembered
from migrator.source import Source, encode

from .expressions import Expr
from .lanes import Split, is_required_size, splits
from .lookup import readers
from .scope import Scope, expression_at
from .unit import HARDWARE, Unit
from .values import conditions, type_bits, value

_LIKE_A_RECORD = re.compile(r"(?i)mask|excl|imei|bits|flags")


class Misfit(NamedTuple):
    access: Expr
    layout: str
    is_certain: bool


def misfits(unit: Unit, scope: Scope) -> Iterator[Misfit]:
    """The faults on the width of the scope's own pass."""
    numbers = [split for split in splits(unit, scope) if _follows_hardware(unit, split)]
    lanes = {use for split in numbers if split.is_lane for use in readers(split.expr)}
    for split in numbers:
        for index in readers(split.expr):
            access = index.outer
            if access.kind == "subscript_expression" and not access.parts[0].holds(index):
                found = _by_lane(unit, access, index) if split.is_lane else _by_wave(unit, access, lanes)
                if found:
                    # A required size that this width lacks is another rule's finding.
                    is_real = split.width in (HARDWARE, scope.compilation.lanes)
                    yield found._replace(is_certain=found.is_certain and is_real)


def _follows_hardware(unit: Unit, split: Split) -> bool:
    return split.width == HARDWARE or bool(split.divisor and is_required_size(unit, split.divisor))


def _by_lane(unit: Unit, access: Expr, index: Expr) -> Misfit | None:
    if access.scope.compilation.lanes != 64:
        return None
    bound = _bound(unit, access)
    is_tested = any(index.text in test.text or test.op in ("<", "<=") for test, _ in conditions(access))
    slots = value(bound) if bound and unit.value_at(bound, 32) == 32 else None
    if bound is None or slots not in (16, 32) or is_tested:
        return None
    # The waves' totals, read back by one wave: 32 is an upper bound there, and what lies beyond goes unused.
    is_read = access.outer.kind != "assignment_expression" or not access.outer.parts[0].holds(access)
    is_upper_bound = slots == 32 and is_read and "__shared__" in bound.statement.written
    return Misfit(access, f"it has {slots} slots", not is_upper_bound)


def _by_wave(unit: Unit, access: Expr, lanes: set[Expr]) -> Misfit | None:
    scope, bound = access.scope, _bound(unit, access)
    divisor = bound.bare.binary if bound else None
    if divisor and divisor[1] == "/" and value(divisor[2]) == 64 and scope.compilation.lanes == 32:
        return Misfit(access, "it has a slot for each 64 threads", True)
    if scope.compilation.lanes == 32:
        return None
    array = access.parts[0].bare
    variable = scope.variable(array)
    if variable and type_bits(variable.type, scope.compilation) == 32 and _picks_a_bit(access, lanes):
        return Misfit(access, "each of its words has a bit for only 32 threads", True)
    is_own = variable and variable.declaration
    whole = access.outer if access.outer.kind == "field_expression" else access
    if (
        not is_own
        and _LIKE_A_RECORD.search(whole.text)
        and (not variable or type_bits(variable.type, scope.compilation) != 64)
    ):
        return Misfit(access, "such records are usually laid out for each 32 threads", False)
    return None


def _picks_a_bit(word: Expr, lanes: set[Expr]) -> bool:
    for use in readers(word):
        shifts = (
            [use.outer]
            if use.outer.op == ">>"
            else [each.bare for each in use.outer.parts if each.bare.op == "<<"]
        )
        if any(shift.parts[-1].bare in lanes for shift in shifts):
            return True
    return False


def _bound(unit: Unit, access: Expr) -> Expr | None:
    """The declared size of the dimension that a subscript indexes."""
    array, dimension = access.parts[0].bare, 0
    while array.kind == "subscript_expression":
        array, dimension = array.parts[0].bare, dimension + 1
    if variable := access.scope.variable(array):
        return variable.bounds[dimension] if dimension < len(variable.bounds) else None
    member = array.field("field") or array
    declared = _declared_bounds(unit, member.text) if member.text.isidentifier() else []
    if len(declared) != 1 or dimension >= len(declared[0][1]):
        return None
    return expression_at(access.scope.compilation, declared[0][0], declared[0][1][dimension])


@remembered
def _declared_bounds(unit: Unit, name: str) -> list[tuple[Source, list[tuple[int, int]]]]:
    """For each declaration of a field or global array of this name, the spans of its bounds."""
    pattern = re.compile(rb"(?<=[\w>])\s+%s((?:\s*\[[^\[\];]+\])+)\s*[;=]" % encode(name))
    return [
        (
            source,
            [bound.span(1) for bound in re.compile(rb"\[([^\]]+)\]").finditer(found.string, *found.span(1))],
        )
        for source in (unit.source, *unit.symbols.headers())
        if encode(f"{name}[") in source.data
        for found in pattern.finditer(statements(source))
        if not function_at(source, found.end())
    ]
