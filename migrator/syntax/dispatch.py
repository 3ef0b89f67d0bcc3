"""Picks the reader for a file's language, so that a rule is written once for all of them."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from typing import Any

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
from migrator.syntax.conditionals import Branch, Conditionals
from migrator.syntax.statements import Statement, in_line_comment, logical_line

BRACKETED = (Language.PYTHON, Language.JENKINS, Language.JSON)
WITH_SHELL = (Language.SHELL, Language.MAKE, Language.YAML, Language.DOCKER, Language.JENKINS)
_MAY_HAVE_SHELL = (*WITH_SHELL, Language.DOC)

_READERS = frozendict(
    {
        Language.CPP: preprocessor.statement_at,
        Language.CMAKE: cmake.statement_at,
        Language.MAKE: make.statement_at,
        Language.SHELL: shell.statement_at,
        Language.YAML: yaml.statement_at,
        Language.DOCKER: docker.statement_at,
        **dict.fromkeys(BRACKETED, bracketed.statement_at),
    }
)
_CONDITIONALS: Mapping[Language, Callable[[Source], Conditionals[Any]]] = frozendict(
    {
        **dict.fromkeys(_MAY_HAVE_SHELL, shell.conditionals),
        Language.CPP: preprocessor.conditionals,
        Language.CMAKE: cmake.conditionals,
        Language.MAKE: make.conditionals,
    }
)


def statement_at(source: Source, offset: int) -> Statement:
    return _READERS.get(source.language, logical_line)(source, offset)


def branch_at(source: Source, offset: int) -> Branch[Any] | None:
    """The innermost branch of a conditional that holds the offset."""
    reader = _CONDITIONALS.get(source.language)
    return reader(source).branch_at(offset) if reader else None


def guard_texts(source: Source, offset: int) -> Iterator[bytes]:
    """The conditions on the way to this place, as they are written."""
    branch = branch_at(source, offset)
    for opener, _ in branch.guards() if branch else ():
        yield source.data[opener.start : opener.end]


def comparisons_at(source: Source, offset: int) -> list[Comparison]:
    """The comparisons that have this offset in their fixed text, or start their variable at it."""
    if source.language is Language.CMAKE:
        command = cmake.command_at(source, offset)
        candidates = _cmake_comparisons(source, command.start) if command else []
    else:
        candidates = _comparisons_by_line(source).get(source.line_start(offset), [])
    return [
        test
        for test in candidates
        if test.start <= offset < test.end
        or offset == test.subject_at + source.data.startswith(b'"', test.subject_at)
    ]


@remembered
def _cmake_comparisons(source: Source, command: int) -> list[Comparison]:
    return list(cmake_comparisons.comparisons_at(source, command))


@remembered
def _comparisons_by_line(source: Source) -> dict[int, list[Comparison]]:
    of_make = make_comparisons.comparisons(source) if source.language is Language.MAKE else ()
    of_shell = shell_comparisons.comparisons(source) if source.language in _MAY_HAVE_SHELL else ()
    by_line: dict[int, list[Comparison]] = {}
    for test in (*of_make, *of_shell):
        for line in {source.line_start(test.start), source.line_start(test.subject_at)}:
            by_line.setdefault(line, []).append(test)
    return by_line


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
