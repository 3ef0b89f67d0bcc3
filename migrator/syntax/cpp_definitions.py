"""What a C++ file defines for others to use: macros, constants, type aliases and functions."""

import re
from typing import Literal, NamedTuple

from migrator.memo import remembered
from migrator.source import Source, decode
from migrator.syntax.cpp_functions import (
    Function,
    function_at,
    functions,
    macros,
    statement_start,
    statements,
)

# Only functions that touch the wave are worth following.
WAVE_WORDS = re.compile(
    rb"shfl|[bB]allot|activemask|lanemask|read_exec|_sync\b|__(?:popc|ffs|clz|brev|lane_id|match_a|any\b"
    rb"|all\b)"
    rb"|mbcnt|warpSize|[wW]arp_?[sS]ize|WARP_?SIZE|WAVE|[wW]ave_?(?:front|[sS]ize)|return (?:32|64)"
)
_DECLARED = (
    re.compile(rb"define[ \t]+(\w+)"),
    re.compile(rb"const(?:expr)?\s[^;(){}=]{0,120}?\b(\w+)\s*[={]"),
    re.compile(rb"using\s+(\w+)\s*="),
    re.compile(rb"typedef\s[^;{}]{0,200}?\b(\w+)\s*;"),
    re.compile(rb"enum\b[^;{}()]{0,100}\{\s*(\w+)\s*="),
)


class Definition(NamedTuple):
    kind: Literal["macro", "function", "constant", "alias", "parameter"]  # the last is a template's
    source: Source
    start: int  # of the name
    value: tuple[int, int] = (0, 0)  # the initializer, the aliased type, or the body
    type: str = ""
    function: Function | None = None

    @property
    def cite(self) -> str:
        return self.source.cite(self.start)


@remembered
def defined_names(source: Source) -> frozenset[str]:
    """The names that may have a definition here. Comments are not skipped, so that this is cheap."""
    names = {decode(name) for pattern in _DECLARED for name in pattern.findall(source.data)}
    return frozenset(names | wave_functions(source).keys())


@remembered
def wave_functions(source: Source) -> dict[str, list[Function]]:
    found: dict[str, list[Function]] = {}
    hits = {function_at(source, word.start()) for word in WAVE_WORDS.finditer(source.data)}
    for function in functions(source) if hits else ():
        if function in hits:
            found.setdefault(function.name, []).append(function)
    return found


@remembered
def _macros_by_name(source: Source) -> dict[str, list[Function]]:
    found: dict[str, list[Function]] = {}
    for macro in macros(source):
        found.setdefault(macro.name, []).append(macro)
    return found


@remembered
def definitions(source: Source, name: str) -> list[Definition]:
    """In every preprocessor branch. Variables inside functions are left out."""
    found = [
        Definition("macro" if each.is_macro else "function", source, each.name_start, each[4:6], "", each)
        for each in (*_macros_by_name(source).get(name, ()), *wave_functions(source).get(name, ()))
    ]
    text = statements(source)
    for start, following in _initialized(source).get(name, ()):
        before = decode(text[statement_start(source, start) : start])
        owner = function_at(source, start)
        if re.search(r"\busing\s+\Z", before):
            found.append(Definition("alias", source, start, (following, text.find(b";", following))))
        elif aliased := re.search(r"\btypedef\s(?=[^(]*\Z)", before):
            found.append(Definition("alias", source, start, (start - len(before) + aliased.end(), start)))
        elif re.search(r"\btemplate\s*<(?:[^<>]|<[^<>]*>)*\w\s+\Z", before):
            found.append(Definition("parameter", source, start))
        elif (
            not owner
            and text[following - 1] in b"={"
            and re.search(r"\bconst(?:expr)?\b|\A\Z|,\s*\Z", before)
        ):
            value = re.compile(rb"(?:[^;,(){}]|\((?:[^;()]|\((?:[^;()]|\([^;()]*\))*\))*\))*").match(
                text, following
            )
            found.append(Definition("constant", source, start, value.span() if value else (0, 0), before))
    return found


@remembered
def _initialized(source: Source) -> dict[str, list[tuple[int, int]]]:
    """Where each name may be declared, and where the mark after it ends."""
    text = statements(source)
    found: dict[str, list[tuple[int, int]]] = {}
    # Outside these spans there are only local variables.
    bodies = [(function.body, function.end) for function in functions(source)]
    starts, ends = [0, *(end for _, end in bodies)], [*(start for start, _ in bodies), len(text)]
    pattern = re.compile(rb"\b([A-Za-z_]\w*)\s*(?:=(?!=)|[{;,>])")
    places = [
        place for start, end in zip(starts, ends, strict=True) for place in pattern.finditer(text, start, end)
    ]
    local_aliases = [alias for alias in _DECLARED[2].finditer(text) if function_at(source, alias.start())]
    for place in (*places, *local_aliases):
        found.setdefault(decode(place[1]), []).append((place.start(1), place.end()))
    return found
