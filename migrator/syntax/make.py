"""Reads Makefiles. The published grammar fails on a quarter of real ones."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from migrator.findings import CommentSlot
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax.conditionals import Clause, Conditionals
from migrator.syntax.statements import Statement, logical_line, slot_above

_CLAUSES = frozendict({b"else": Clause.ELSE, b"endif": Clause.END})


@remembered
def _defines(source: Source) -> list[tuple[int, int]]:
    """The outermost `define` blocks. Their lines are a value, so a comment in one would be part of it."""
    spans, depth, start = [], 0, 0
    pattern = (
        rb"(?m)^[ \t]*(?:(?:(?:override"
        rb"|export)[ \t]+)*(define)[ \t]+[^\s=:?+]|endef\b)"
    )
    for word in re.finditer(pattern, source.data):
        if word[1]:
            start, depth = start if depth else word.start(), depth + 1
        elif depth:
            depth -= 1
            spans += [] if depth else [(start, word.end())]
    return [*spans, (start, len(source.data))] if depth else spans


@remembered
def conditionals(source: Source) -> Conditionals[Statement]:
    return Conditionals(_clauses(source), Statement, len(source.data))


def _clauses(source: Source) -> Iterator[tuple[Clause, Statement]]:
    for words in re.finditer(rb"(?m)^[ \t]*(else[ \t]+(?=if))?(ifn?eq|ifn?def|else|endif)\b", source.data):
        clause = Clause.ELSE_IF if words[1] else _CLAUSES.get(words[2], Clause.IF)
        yield clause, logical_line(source, words.start())


def statement_at(source: Source, offset: int) -> Statement:
    line = logical_line(source, offset)
    defines = _defines(source)
    index = bisect_right(defines, offset, key=lambda span: span[0]) - 1
    top = (
        logical_line(source, defines[index][0]).start
        if index >= 0 and offset < defines[index][1]
        else line.start
    )
    # After a tab, Make would echo the comment and hand it to the shell.
    is_indented_by_tab = source.data.startswith(b"\t", top)
    return line._replace(slot=CommentSlot(top, "# ") if is_indented_by_tab else slot_above(source, top))
