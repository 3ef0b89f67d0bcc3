"""What a C++ file defines for others to use: macros, constants, type aliases and functions."""

import re
from typing import Literal, NamedTuple

from migrator.gpu.cpp_functions import (
    Function,
    function_at,
    functions,
    macros,
    statement_start,
    statements,
)
from migrator.gpu.cpp_words import vocabulary
from migrator.memo import is_answered, remembered
from migrator.search import search_for
from migrator.source import Source, decode, encode
from migrator.syntax.preprocessor import code

# Only functions that touch the wave are worth following.
_WAVE_WORDS = (
    *(
        b"shfl",
        b"allot",
        b"activemask",
        b"lanemask",
        b"read_exec",
        b"_sync(",
        b"__match_a",
        b"__any",
        b"__all",
    ),
    *(
        b"__popc",
        b"__ffs",
        b"__clz",
        b"__brev",
        b"__lane_id",
        b"mbcnt",
        b"return 32",
        b"return 64",
        b"gfx_wave::",
    ),
    *(b"arpSize", b"arp_size", b"WARP_SIZE", b"WAVE", b"avefront", b"ave_size", b"aveSize"),
)
# Each captures text that ends in the declared name.
_DECLARED = (
    re.compile(rb"define[ \t]+(\w+)"),
    re.compile(rb"const(?:expr)?(\s[^;(){}=,]{1,120})[={]"),
    re.compile(rb"using\s+(\w+)\s*="),
    re.compile(rb"typedef(\s[^;{}]{1,200});"),
    re.compile(rb"enum\b[^;{}()]{0,100}\{\s*(\w+)\s*="),
)
_AFTER_NAME = re.compile(rb"\s*(?:(=(?!=)|\{)|[;,>])")
_INITIALIZER = re.compile(rb"(?:[^;,(){}]|\((?:[^;()]|\((?:[^;()]|\([^;()]*\))*\))*\))*")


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
    """The macros, constants and aliases that may be here. Comments are not skipped, so that this is cheap."""
    texts = {text for pattern in _DECLARED for text in pattern.findall(source.data)}
    return frozenset(decode(name) for text in texts for name in text.split()[-1:])


@remembered
def may_define(source: Source, name: str, is_called: bool) -> bool:
    # Most of a library's headers hold none of the names that are asked for, and are never indexed.
    if not is_answered(source, defined_names) and encode(name) not in source.data:
        return False
    if name in defined_names(source):
        return True
    return is_called and bool(wave_words(source)) and encode(name) in source.data


@remembered
def wave_words(source: Source) -> set[bytes]:
    return search_for(*_WAVE_WORDS).found_in(source.data)


@remembered
def wave_functions(source: Source) -> dict[str, list[Function]]:
    found: dict[str, list[Function]] = {}
    words = wave_words(source)
    for function in functions(source) if words else ():
        if any(map(code(source)[function.start : function.end].__contains__, words)):
            found.setdefault(function.name, []).append(function)
    return found


def macros_named(source: Source, name: str) -> list[Function]:
    return _macros_by_name(source).get(name, [])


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
        Definition(
            "macro" if each.is_macro else "function", source, each.name_start, (each.body, each.end), "", each
        )
        for each in (*macros_named(source, name), *wave_functions(source).get(name, ()))
    ]
    declared = (_declaration(source, start, name) for start in vocabulary(source).places(name))
    return found + [each for each in declared if each]


def _declaration(source: Source, start: int, name: str) -> Definition | None:
    text = statements(source)
    is_in_directive = text[start : start + 1].isspace()
    mark = None if is_in_directive else _AFTER_NAME.match(text, start + len(name))
    if mark is None:
        return None
    before = decode(text[statement_start(source, start) : start])
    if before.split()[-1:] == ["using"]:
        return Definition("alias", source, start, (mark.end(), text.find(b";", mark.end())))
    if "typedef" in before and "(" not in before:
        return Definition("alias", source, start, (start - len(before.partition("typedef")[2]), start))
    if function_at(source, start):
        return None
    if "template" in before and before.count("<") > before.count(">") and re.search(r"\w\s+\Z", before[-9:]):
        return Definition("parameter", source, start)
    value = _INITIALIZER.match(text, mark.end())
    is_constant = re.search(r"\bconst(?:expr)?\b", before) or before.rstrip()[-1:] in ("", ",")
    return (
        Definition("constant", source, start, value.span(), before)
        if value and mark[1] and is_constant
        else None
    )
