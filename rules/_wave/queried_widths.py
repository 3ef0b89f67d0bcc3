"""Widths that a library or the project asks for at run time, in places that need a constant."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.findings import Finding, Level
from migrator.gpu.compilation import Compilation
from migrator.gpu.cpp_definitions import Definition
from migrator.gpu.cpp_functions import function_at, is_host_only
from migrator.gpu.cpp_words import vocabulary, words_of
from migrator.gpu.gpu_macros import Pass
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax.preprocessor import code

from .constant_uses import RUN_TIME_ON_HOST, constant_context
from .lookup import MAX_WRAPPERS
from .names import role_of
from .pass_differences import may_be_host
from .unit import Unit


class _Query(NamedTuple):
    effect: str
    is_constant_on_device: bool = False
    macro: Definition | None = None  # the project's, through which it is reached


_ROCPRIM = _Query("is no constant since ROCm 7.0")
_ON_HOST = _Query("asks the device at run time, in the host pass", True)
_LIBRARY_MACROS = {"HIPCUB_WARP_THREADS": _ROCPRIM, "C10_WARP_SIZE": _ON_HOST}
_ROCPRIM_CALL = re.compile(rb"rocprim::arch::wavefront::size\s*\(")


def queried_widths(unit: Unit) -> Iterator[Finding]:
    if not unit.widths():
        return
    source, host = unit.source, unit.compilation(Pass(unit.device(unit.widths()[0]).run.gpu, device=False))
    for name, at, query in _uses(host, source):
        context = constant_context(source, name, at)
        if not context or not _is_evaluated(unit, host, at, query, context):
            continue
        message = (
            f"`{name}` is used in {context}, but it {query.effect}, so this does not compile. Use "
            "`gfx_wave::size()` in a device function, and `gfx_wave::max_size` as a bound elsewhere."
        )
        yield Finding(
            Level.WARNING if query.is_constant_on_device else Level.ERROR, at, at + len(name), message
        )
        if query.macro and query.macro.source is source and not query.is_constant_on_device:
            message = f"This macro {query.effect}, so its use at {source.cite(at)} does not compile."
            yield Finding(Level.WARNING, query.macro.start, query.macro.value[1], message)


def _uses(host: Compilation, source: Source) -> Iterator[tuple[str, int, _Query]]:
    words = vocabulary(source)
    for name in filter(_names_a_size, words.matching("WARP|WAVE")):
        if query := _behind_macro(host, name, MAX_WRAPPERS):
            yield from ((name, at, query) for at in words.places(name))
    for call in _ROCPRIM_CALL.finditer(code(source)):
        yield f"{call[0].decode()})", call.start(), _ROCPRIM


def _names_a_size(name: str) -> bool:
    return name in _LIBRARY_MACROS or role_of(name) == "size"


@remembered
def _behind_macro(host: Compilation, name: str, depth: int) -> _Query | None:
    found = host.definitions(name)
    if not found:
        return _LIBRARY_MACROS.get(name)
    if not depth or any(each.kind != "macro" for each in found):
        return None
    queries = [_in_body(host, each, depth - 1) for each in found]
    return queries[0]._replace(macro=found[0]) if queries[0] and all(queries) else None


def _in_body(host: Compilation, macro: Definition, depth: int) -> _Query | None:
    body = code(macro.source)[slice(*macro.value)]
    if _ROCPRIM_CALL.search(body):
        return _ROCPRIM
    for name in filter(_names_a_size, words_of(body)):
        called = [each for each in host.definitions(name, True) if each.kind == "function"]
        if b"cuda::warp_size" in body or any(
            each.function and is_host_only(each.source, each.function) for each in called
        ):
            return _ON_HOST
        if query := _behind_macro(host, name, depth):
            return query
    return None


def _is_evaluated(unit: Unit, host: Compilation, at: int, query: _Query, context: str) -> bool:
    if not query.is_constant_on_device:
        return unit.is_read(at)
    function = function_at(unit.source, at)
    is_on_host = function is None or at < function.body or may_be_host(unit.source, function)
    return is_on_host and context not in RUN_TIME_ON_HOST and host.reaches(unit.source, at) is not False
