"""Picks the reader for a file's language, so that a rule is written once for all of them."""

import re
from bisect import bisect_right

from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax import (
    bracketed,
    cmake,
    cmake_comparisons,
    docker,
    make,
    make_comparisons,
    preprocessor,
    shell,
    shell_comparisons,
    yaml,
)
from migrator.syntax.comparisons import Comparison
from migrator.syntax.statements import Statement, in_line_comment, logical_line

BRACKETED = (Language.PYTHON, Language.JENKINS, Language.JSON)
WITH_SHELL = (Language.SHELL, Language.MAKE, Language.YAML, Language.DOCKER, Language.JENKINS)

_READERS = {
    Language.CPP: preprocessor.statement_at,
    Language.CMAKE: cmake.statement_at,
    Language.MAKE: make.statement_at,
    Language.SHELL: shell.statement_at,
    Language.YAML: yaml.statement_at,
    Language.DOCKER: docker.statement_at,
    **dict.fromkeys(BRACKETED, bracketed.statement_at),
}


def statement_at(source: Source, offset: int) -> Statement:
    return _READERS.get(source.language, logical_line)(source, offset)


@remembered
def comparisons(source: Source) -> list[Comparison]:
    if source.language is Language.CMAKE:
        return list(cmake_comparisons.comparisons(source))
    of_make = make_comparisons.comparisons(source) if source.language is Language.MAKE else ()
    return [*of_make, *shell_comparisons.comparisons(source)] if source.language in WITH_SHELL else []


def in_comment(source: Source, offset: int) -> bool:
    if source.language is Language.CMAKE:
        return cmake.in_comment(source, offset)
    if source.language in BRACKETED:
        return bracketed.in_comment(source, offset)
    return source.language not in (Language.DOC, Language.CPP) and in_line_comment(source, offset)


def command_at(source: Source, offset: int) -> tuple[int, int]:
    """The span of one command: a statement, cut at the shell's separators."""
    start, end, _ = (logical_line if in_comment(source, offset) else statement_at)(source, offset)
    cuts = _cuts(source, start, end)
    index = min(max(1, bisect_right(cuts, offset)), len(cuts) - 1)
    return cuts[index - 1], cuts[index]


@remembered
def _cuts(source: Source, start: int, end: int) -> list[int]:
    separators = re.compile(rb"&&|&amp;&amp;|\s\|\|?\s|;\s|\n[ \t]*\r?\n|\bCOMMAND\b")
    return [start, *(found.start() for found in separators.finditer(source.data, start, end)), end]
