"""Gives a device function's mask parameter or result 64 bits, which is one size for host and device."""

import re

from migrator.gpu.cpp_functions import Function, function_at, head, is_kernel, statement_start, statements
from migrator.gpu.cpp_words import vocabulary
from migrator.source import Source, decode, encode

from .calls import wave_call
from .lookup import returned
from .plan import FULL_MASK, MASK64, MASK_WIDTH, Plan, Unsound
from .scope import Variable, expression_at
from .sync_masks import is_meant_full

_LAST_TYPE = re.compile(rb"\b(?:(?:un)?signed\s+|(?:\w+::)+)?(?!const\b)\w+(?=(?:\s+const)?\Z)")
_DEFAULT = re.compile(rb"\s*=\s*((?:[^,()]|\([^()]*\))*)")


def widen_result(plan: Plan) -> None:
    function = _changeable(plan)
    _retype(plan, function.start, function.name_start)


def widen_parameter(plan: Plan, parameter: Variable) -> None:
    _changeable(plan)
    results = returned(plan.scope)
    # Only a wrapper's callers are then reported for passing 32 ones.
    if not results or not all(map(wave_call, results)):
        raise Unsound(
            f"its callers may pass `{parameter.name}`, which must change to `mask64_t` on both sides"
        )
    places = vocabulary(plan.scope.source).places(parameter.name)
    name = next(at for at in places if at >= parameter.start)
    _retype(plan, parameter.start, name)
    if default := _DEFAULT.match(statements(plan.scope.source), name + len(parameter.name)):
        given = expression_at(plan.scope.compilation, plan.scope.source, default.span(1))
        if given is None or not is_meant_full(plan.unit, given):
            raise Unsound(f"the default of `{parameter.name}` names some lanes of 32")
        plan.splice(*default.span(1), FULL_MASK)


def _changeable(plan: Plan) -> Function:
    """The function, if its signature is written once and only device code calls it."""
    source, function = plan.scope.source, plan.scope.function
    if function is None or is_kernel(source, function):
        raise Unsound("a kernel's mask parameter must change to `mask64_t` together with its launch")
    files = (source, *plan.unit.symbols.headers())
    if re.search(rb"virtual|override|->", head(source, function)):
        raise Unsound("it is virtual, or has a trailing return type")
    if any(_declares(each, function.name) for each in files):
        raise Unsound("its signature is also written elsewhere")
    users = (each.file for each in plan.unit.with_includers() if each is not plan.unit)
    plan.callers = [each.path for each in users if encode(function.name) in each.data]
    return function


def _declares(source: Source, name: str) -> bool:
    """Whether the file has a prototype of this name."""
    places = vocabulary(source).places(name) if encode(name) in source.data else []
    return any(not function_at(source, at) and statement_start(source, at) < at for at in places)


def _retype(plan: Plan, start: int, end: int) -> None:
    written = _LAST_TYPE.search(statements(plan.scope.source)[start:end].rstrip())
    if written is None or written[0].startswith(b"__"):
        raise Unsound("its signature's type cannot be changed by itself")
    plan.explain(start + written.start(), decode(written[0]), MASK_WIDTH)
    plan.splice(start + written.start(), start + written.end(), MASK64)
