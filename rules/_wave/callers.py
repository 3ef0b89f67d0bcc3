"""The places that call or launch a function, and what they tell of the waves that run it."""

import re

from migrator.gpu.cpp_functions import Function, head, is_kernel
from migrator.gpu.cpp_launches import launches
from migrator.memo import remembered
from migrator.source import encode

from .expressions import Expr
from .lookup import MAX_WRAPPERS
from .names import role_of
from .scope import Scope
from .unit import Unit
from .values import conditions, may_run, value

_MATRIX_INSTRUCTION = r"(?i)mfma"  # only gfx9 has these


@remembered
def callers(unit: Unit, function: Function, lanes: int) -> list[tuple[Unit, Scope]]:
    """The functions that name this one, in its file and in those that include it."""
    name = encode(function.name)
    users = (each for each in unit.with_includers() if name in each.source.data) if name else ()
    return [
        (each, caller)
        for each in users
        for caller in each.scopes([function.name], lanes)
        if caller.vocabulary.places(function.name) and caller.function != function
    ]


@remembered
def is_spared(unit: Unit, scope: Scope, depth: int = MAX_WRAPPERS) -> bool:
    """Whether no full wave of this pass runs it, by its instructions, its launches or its callers."""
    function = scope.function
    if function is None or not depth:
        return False
    if scope.compilation.lanes == 64 and _has_blocks_of_32(scope, function):
        return True
    is_own = depth == MAX_WRAPPERS  # a matrix kernel's helpers may well serve others too
    if is_own and scope.compilation.lanes == 32 and scope.vocabulary.matching(_MATRIX_INSTRUCTION):
        return True
    found = callers(unit, function, scope.compilation.lanes)
    return bool(found) and all(
        all(map(_is_for_another_width, caller.uses(function.name)))
        or (not is_kernel(unit.source, function) and is_spared(user, caller, depth - 1))
        for user, caller in found
    )


def _is_for_another_width(call: Expr) -> bool:
    """A variable that is named for the wave size is taken to hold it."""
    for test, wanted in conditions(call):
        left, op, right = test.binary or (test, "", test)
        number = value(right) if op in ("==", "!=") and role_of(left.name) == "size" else None
        if number in (32, 64) and (number == call.scope.compilation.lanes) != (wanted == (op == "==")):
            return True
    return not may_run(call)


def _has_blocks_of_32(scope: Scope, function: Function) -> bool:
    if re.search(rb"__launch_bounds__\s*\(\s*32\s*[,)]", head(scope.source, function)):
        return True
    return {launch.block for launch in launches(scope.source).get(function.name, ())} == {"32"}
