"""Uses, in host functions, of constants that the host pass gets differently from the device pass."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.data.gpus import Gpu
from migrator.findings import Finding, Level
from migrator.gpu.cpp_functions import Function, closing, function_at, statements
from migrator.gpu.cpp_words import vocabulary
from migrator.gpu.gpu_macros import Pass
from migrator.source import Source, decode
from migrator.syntax.preprocessor import code, directive_at

from .constant_uses import builtin_uses, constant_uses
from .expressions import Expr
from .pass_differences import Difference, differences, launches, macro_users, may_be_host
from .scope import Scope, scope_of
from .unit import Unit

_ONLY_IN_KERNELS = r"\A(?:threadIdx|hipThreadIdx_|__(?:shfl|ballot|lane_id|syncthreads))"
_DEVICE_MACRO = re.compile(rb"(?i)(?:on_device|if_device|if_target_(?!host)\w+)\s*\(")
_REMEDY = "Ask the device at run time, with `gfx_wave::query_size()`"


class HostUse(NamedTuple):
    name: str
    start: int
    function: Function
    gpu: Gpu | None = None  # this and the next are None for the builtin `warpSize`
    difference: Difference | None = None


def host_findings(unit: Unit) -> Iterator[Finding]:
    for use in _host_uses(unit):
        if use.gpu is None or use.difference is None:
            fault = "is the device's wave size, which host code gets wrong, or since ROCm 7.0 cannot read"
        else:
            on_device, on_host, needs_old_macro = use.difference
            fault = (
                f"is {on_device} in device code for {use.gpu.target} but {on_host} here on the host"
                f"{' (before ROCm 7.2)' * needs_old_macro}, so what the host computes from it does "
                "not fit the kernel"
            )
        level = Level.WARNING if _is_surely_host(unit.source, use.function) else Level.NOTE
        yield Finding(level, use.start, use.start + len(use.name), f"`{use.name}` {fault}. {_REMEDY}.")


def _host_uses(unit: Unit) -> Iterator[HostUse]:
    for lanes in unit.widths():
        gpu = unit.device(lanes).run.gpu
        for name, difference in differences(unit, gpu).items():
            for at in vocabulary(unit.source).places(name):
                if not unit.source.data.endswith(b".", 0, at) and (
                    function := _host_function(unit, gpu, at, name)
                ):
                    yield HostUse(name, at, function, gpu, difference)
    if unit.widths():
        yield from _device_only_uses(unit, unit.device(unit.widths()[0]).run.gpu)


def _device_only_uses(unit: Unit, gpu: Gpu | None) -> Iterator[HostUse]:
    source, reported = unit.source, {use.start for use in constant_uses(unit)}
    for use in (each for each in builtin_uses(unit) if each.start not in reported):
        function = _host_function(unit, gpu, use.start, use.name)
        if function and _is_surely_host(source, function):
            yield HostUse(use.name, use.start, function)


def _is_surely_host(source: Source, function: Function) -> bool:
    """A word in capitals may be a macro that marks the function for the device, unless it launches."""
    marks = re.sub(rb"<[^<>]*>", b"", statements(source)[function.start : function.name_start])
    return launches(source, function) or not re.search(rb"\b[A-Z_]{2,}\b(?<!_HOST)|__(?!host__)[a-z]", marks)


def _host_function(unit: Unit, gpu: Gpu | None, at: int, name: str) -> Function | None:
    host, function = unit.compilation(Pass(gpu, device=False)), function_at(unit.source, at)
    if function is None or at < function.body:
        return None
    if not may_be_host(unit.source, function):
        return None
    scope = scope_of(host, unit.source, function)
    is_tested = not function.is_macro and directive_at(unit.source, at)
    if _is_in_device_macro(scope, at) or _may_name_a_field(scope, at, name):
        return None
    if is_tested or host.reaches(unit.source, at) is False or _is_fragment(scope, function):
        return None
    expr = scope.at(at, len(name))
    in_lambda = any(each.kind == "lambda_expression" and _may_be_device(each) for each in expr.ancestors())
    is_qualified = unit.source.data.endswith(b"::", 0, at)
    declared = not is_qualified and _declares(scope, name, at)
    users = filter(None, macro_users(unit.source, function)) if function.is_macro else ()
    declared |= any(_declares(scope_of(host, unit.source, user), name, user.end) for user in users)
    is_asserted = expr.statement.text.startswith("static_assert")  # the device pass checks its own value
    return None if in_lambda or declared or is_asserted else function


def _declares(scope: Scope, name: str, before: int) -> bool:
    return any(scope.variable(use) for use in scope.uses(name) if use.start <= before)


def _is_in_device_macro(scope: Scope, offset: int) -> bool:
    """As in `IF_ON_DEVICE(...)`, whose argument the host pass drops."""
    calls = _DEVICE_MACRO.finditer(code(scope.source), scope.span[0], offset)
    return any(closing(call.string, call.end() - 1) > offset for call in calls)


def _may_name_a_field(scope: Scope, offset: int, name: str) -> bool:
    """As in `SHOW(warpSize)`, where the project's macro may put `properties.` before it."""
    text = code(scope.source)
    call = re.search(rb"(\w+)\(\Z", text[max(0, offset - 80) : offset])
    if name != "warpSize" or call is None or not text.startswith(b")", offset + len(name)):
        return False
    return any(each.kind == "macro" for each in scope.compilation.definitions(decode(call[1])))


def _is_fragment(scope: Scope, function: Function) -> bool:
    """In a template for a generator, stray braces can make part of a kernel look like a function."""
    is_statement = function.name in ("", "if", "for", "while", "switch", "constexpr")
    runs_as_thread = bool(scope.vocabulary.matching(_ONLY_IN_KERNELS))
    return is_statement or (runs_as_thread and not launches(scope.source, function))


def _may_be_device(lambda_: Expr) -> bool:
    return not lambda_.text.startswith("[&")
