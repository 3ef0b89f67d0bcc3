"""Templates that take the wave's width, and are given 64 whatever the GPU is."""

import re
from collections.abc import Iterator

from migrator.findings import Finding, Level
from migrator.gpu.cpp_functions import Function, functions, macros, parameters, statements
from migrator.gpu.cpp_words import words_of
from migrator.memo import remembered
from migrator.source import Source, decode, encode
from migrator.syntax.preprocessor import code

from .callers import is_spared
from .hints import ARGUMENT_OF_64
from .lookup import MAX_WRAPPERS
from .names import role_of
from .unit import Unit, gpus_with

_LISTED = re.compile(rb"(\w+)\s*[<(]((?:(?:[^<>(),;{}]|<[^<>;]*>)*,)*)[\s\\]*\Z")
_TEMPLATE_HEAD = re.compile(rb"template\s*<([^<>]*)>")
_ACROSS_LANES = re.compile(rb"(?i)shfl|_dpp")
_ASKS_THE_DEVICE = r"(?i)wa(?:rp|ve)(?:front)?_?(?:size|width|64|32)|warp\Z|gfx|dna|mfma|arch_?name"
_TESTS_A_WIDTH = re.compile(rb"(?:[=!]=|\bcase)\s*(?:32|64)\b")
_LONGEST_LIST = 200


def fixed_instantiations(unit: Unit) -> Iterator[Finding]:
    source = unit.source
    for number in ARGUMENT_OF_64.finditer(code(source)) if 32 in unit.widths() else ():
        taken = _taker(unit, code(source), number.start(), MAX_WRAPPERS)
        for scope in unit.scopes_at([number.start()], 32) if taken else ():
            is_chosen = scope.vocabulary.matching(_ASKS_THE_DEVICE) or _TESTS_A_WIDTH.search(scope.text)
            if (
                scope.function
                and not scope.function.is_macro
                and not is_chosen
                and not is_spared(unit, scope)
            ):
                message = (
                    f"`{taken}` is 64 here on every GPU, and shuffles span that many lanes, so the result is "
                    f"wrong on {gpus_with(32)}. Choose the argument by `gfx_wave::query_size()`."
                )
                yield Finding(Level.WARNING, number.start(), number.start() + 2, message)


def _taker(unit: Unit, text: bytes, argument: int, depth: int) -> str | None:
    """The parameter that gets this argument, if it is named for the wave and is the span of shuffles."""
    listed = _LISTED.search(text, max(0, argument - _LONGEST_LIST), argument)
    if listed is None or not depth:
        return None
    index, names = re.sub(rb"<[^<>]*>", b"", listed[2]).count(b","), set()
    for source, function in _named(unit, decode(listed[1])):
        name = "".join(_constant_parameters(source, function)[index : index + 1])
        is_span = role_of(name) == "size" and _spans_lanes(unit, source, function, name, depth)
        names.add(name if is_span else None)
    return names.pop() if len(names) == 1 else None


@remembered
def _spans_lanes(unit: Unit, source: Source, function: Function, name: str, depth: int) -> bool:
    body = code(source)[function.body : function.end]
    if re.search(rb"!=\s*warpSize|warpSize\s*!=", body):
        return False  # it returns on the other GPUs
    if _ACROSS_LANES.search(body) and name in words_of(body):
        return True
    passed = re.finditer(rb"\b%s(?=\s*[,>)])" % encode(name), body)
    return any(_taker(unit, body, each.start(), depth - 1) for each in passed)


@remembered
def _named(unit: Unit, name: str) -> list[tuple[Source, Function]]:
    holders = (each for each in (unit.source, *unit.symbols.headers()) if encode(name) in each.data)
    return [
        (source, function)
        for source in holders
        for function in (*macros(source), *functions(source))
        if function.name == name
    ]


def _constant_parameters(source: Source, function: Function) -> list[str]:
    if function.is_macro:
        return [each.name for each in parameters(source, function)]
    head = _TEMPLATE_HEAD.search(statements(source), function.start, function.name_start)
    return ["".join(words_of(each.partition(b"=")[0])[-1:]) for each in head[1].split(b",")] if head else []
