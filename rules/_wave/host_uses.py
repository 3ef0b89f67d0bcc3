"""Uses, in host functions, of constants that the host pass gets differently from the device pass."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.data.gpus import Gpu
from migrator.findings import Finding, Level
from migrator.memo import remembered
from migrator.project.compilation import Compilation
from migrator.project.gpu_macros import Pass
from migrator.search import holds
from migrator.source import Source, decode, encode
from migrator.syntax.cpp_definitions import defined_names, wave_functions
from migrator.syntax.cpp_functions import Function, closing, function_at, is_host_only, statements
from migrator.syntax.cpp_words import vocabulary, words_of
from migrator.syntax.preprocessor import branch_at, code, directive_at

from .constant_uses import builtin_uses, constant_uses
from .expressions import Expr
from .lookup import returned
from .scope import Scope, expression_at, scope_of
from .unit import Unit
from .values import value
from .width_settings import width_settings

_DEVICE_ONLY = (b"__GFX", b"__gfx", b"__HIP_DEVICE_COMPILE__", b"__HIP_ARCH_HAS")
_LAUNCH = re.compile(rb"<<<|Launch(?:Cooperative)?Kernel|LAUNCH_\w*KERNEL|dim3\b|Malloc")
_ONLY_IN_KERNELS = r"\A(?:threadIdx|hipThreadIdx_|__(?:shfl|ballot|lane_id|syncthreads))"
_DEVICE_MACRO = re.compile(rb"(?i)(?:on_device|if_device|if_target_(?!host)\w+)\s*\(")
_REMEDY = "Ask the device at run time, with `gfx_wave::query_size()`"


class HostUse(NamedTuple):
    name: str
    start: int
    function: Function
    gpu: Gpu | None = None  # None for the builtin `warpSize`
    on_device: int = 0
    on_host: int = 0


def host_findings(unit: Unit) -> Iterator[Finding]:
    for use in _host_uses(unit):
        if use.gpu is None:
            fault = "is the device's wave size, which host code gets wrong, or since ROCm 7.0 cannot read"
        else:
            fault = (
                f"is {use.on_device} in device code for {use.gpu.target} but {use.on_host} here on the host, "
                f"so what the host computes from it does not fit the kernel"
            )
        level = Level.WARNING if _is_surely_host(unit.source, use.function) else Level.NOTE
        yield Finding(level, use.start, use.start + len(use.name), f"`{use.name}` {fault}. {_REMEDY}.")


def _host_uses(unit: Unit) -> Iterator[HostUse]:
    for lanes in unit.widths():
        gpu = unit.device(lanes).run.gpu
        for name, (on_device, on_host) in _differing(unit, lanes).items():
            for at in vocabulary(unit.source).places(name):
                if not unit.source.data.endswith(b".", 0, at) and (
                    function := _host_function(unit, gpu, at, name)
                ):
                    yield HostUse(name, at, function, gpu, on_device, on_host)
    if unit.widths():
        yield from _device_only_uses(unit, unit.device(unit.widths()[0]).run.gpu)


def _device_only_uses(unit: Unit, gpu: Gpu | None) -> Iterator[HostUse]:
    source, reported = unit.source, {use.start for use in constant_uses(unit)}
    uses = [(use.name, use.start) for use in builtin_uses(unit) if use.start not in reported]
    for name in ("warp_size", "device_warp_size") if "rocprim" in vocabulary(source).words else ():
        places = [at for at in vocabulary(source).places(name) if source.data.endswith(b"rocprim::", 0, at)]
        is_own = places and any(each.kind == "function" for each in unit.device(64).definitions(name, True))
        uses += [(name, at) for at in places if not is_own]
    for name, at in uses:
        function = _host_function(unit, gpu, at, name)
        if function and _is_surely_host(source, function):
            yield HostUse(name, at, function)


def _is_surely_host(source: Source, function: Function) -> bool:
    """A word in capitals may be a macro that marks the function for the device, unless it launches."""
    marks = re.sub(rb"<[^<>]*>", b"", statements(source)[function.start : function.name_start])
    return _launches(source, function) or not re.search(rb"\b[A-Z_]{2,}\b(?<!_HOST)|__(?!host__)[a-z]", marks)


def _launches(source: Source, function: Function) -> bool:
    return bool(_LAUNCH.search(code(source), function.body, function.end))


@remembered
def _seeds(source: Source) -> frozenset[str]:
    """The widths that a file may pick by a device-only macro."""
    if not holds(source.data, *_DEVICE_ONLY, b"__AMDGCN_WAVEFRONT", b"= warpSize", b"return warpSize"):
        return frozenset()
    return frozenset(
        setting.name
        for setting in width_settings(source)
        if setting.role != "limit"
        and (setting.name in defined_names(source) or setting.name in wave_functions(source))
    )


@remembered
def _made_from(source: Source, seed: str) -> set[str]:
    """The constants and macros that are defined on a line with this name, or with one of those."""
    found: set[str] = set()
    pending = [seed] if encode(seed) in source.data else []
    for name in pending:
        for at in vocabulary(source).places(name):
            function = function_at(source, at)
            line = words_of(code(source)[source.line_start(at) : at])
            new = (
                set()
                if function and not function.is_macro
                else defined_names(source).intersection(line) - found
            )
            found |= new
            pending += new
    return found


def _in_target_branches(source: Source) -> set[str]:
    """The constants that are 32 or 64 under a condition, whatever their names."""
    pattern = re.compile(rb"(\w+)[ \t=]+\Z")
    places = (
        at for number in ("32", "64") for at in vocabulary(source).places(number) if branch_at(source, at)
    )
    names = (pattern.search(code(source)[source.line_start(at) : at]) for at in places)
    return {decode(name[1]) for name in names if name} & defined_names(source)


def _differing(unit: Unit, lanes: int) -> dict[str, tuple[int, int]]:
    """The names in the file whose value differs between the passes, because a width does."""
    return {name: values for name in _suspects(unit) if (values := _in_both_passes(unit, lanes, name))}


@remembered
def _suspects(unit: Unit) -> list[str]:
    """By the text alone: the widths, and what is made from them, that host code here may read."""
    source, files = unit.source, (unit.source, *unit.symbols.headers())
    seeds = {name for each in files for name in _seeds(each)}
    if holds(source.data, *_DEVICE_ONLY):
        seeds |= _in_target_branches(source)
    names = seeds | {name for each in files for seed in seeds for name in _made_from(each, seed)}
    holders = ((name, function_at(source, at)) for name in names for at in vocabulary(source).places(name))
    return sorted({name for name, function in holders if function and _may_be_host(source, function)})


def _may_be_host(source: Source, function: Function) -> bool:
    return _launches(source, function) if function.is_macro else is_host_only(source, function)


def _in_both_passes(unit: Unit, lanes: int, name: str) -> tuple[int, int] | None:
    """The device's value and the host's, if they differ under today's compiler or the one before."""
    gpu = unit.device(lanes).run.gpu
    for is_older in (False, True):
        device, host = (_value(unit.compilation(Pass(gpu, side, is_older)), name) for side in (True, False))
        if device is not None and host is not None and device != host and max(device, host) > 1:
            return device, host
    return None


def _value(compilation: Compilation, name: str) -> int | None:
    values: set[int | None] = set()
    for each in compilation.definitions(name, True):
        if each.kind == "function" and each.function:
            values |= {
                value(result) for result in returned(scope_of(compilation, each.source, each.function))
            }
        else:
            expr = expression_at(compilation, each.source, each.value)
            values.add(value(expr) if expr else None)
    return values.pop() if len(values) == 1 else None


def _host_function(unit: Unit, gpu: Gpu | None, at: int, name: str) -> Function | None:
    host, function = unit.compilation(Pass(gpu, device=False)), function_at(unit.source, at)
    if function is None or at < function.body:
        return None
    if not _may_be_host(unit.source, function):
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
    declared = not is_qualified and any(scope.variable(use) for use in scope.uses(name) if use.start <= at)
    is_asserted = expr.statement.text.startswith("static_assert")  # the device pass checks its own value
    return None if in_lambda or declared or is_asserted else function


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
    return is_statement or (runs_as_thread and not _launches(scope.source, function))


def _may_be_device(lambda_: Expr) -> bool:
    return not lambda_.text.startswith("[&")
