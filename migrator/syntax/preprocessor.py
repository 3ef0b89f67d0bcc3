"""The directives of a C or C++ file, and the branches that they make."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from migrator.findings import CommentSlot
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax.conditionals import Branch, Clause, Conditionals
from migrator.syntax.statements import Statement, logical_line

OPENERS = ("if", "ifdef", "ifndef")
CONDITIONALS = (*OPENERS, "elif", "elifdef", "elifndef")

_CLAUSES = frozendict(
    {
        **dict.fromkeys(CONDITIONALS, Clause.ELSE_IF),
        **dict.fromkeys(OPENERS, Clause.IF),
        "else": Clause.ELSE,
        "endif": Clause.END,
    }
)
_COMMENT_OR_LITERAL = (
    rb"/(?:/(?:[^\n\\]+|\\\r?\n?)*|\*(?s:.*?)(?:\*/|\Z))"
    rb'|"(?:(?<=R")([^\s()\\"]{0,16})\((?s:.*?)(?:\)\1"|\Z)|(?:[^"\\\n]+|\\\r?(?s:.))*"?)'
    rb"|'(?:[^'\\\n]|\\.[^'\n]{0,8})'"
)
_DIRECTIVE = rb"#[ \t]*([a-z]\w*)((?:[^\n\\]+|\\[ \t\r]*\n?)*)"


class Directive(NamedTuple):
    keyword: str
    start: int  # of the hash sign
    keyword_end: int
    body_start: int  # the body has no blanks or comments at either end
    end: int


@remembered
def code(source: Source) -> bytes:
    """The file with blanks for its comments and the insides of its string literals."""

    def blank(found: re.Match[bytes]) -> bytes:
        text = found[0]
        if text[0] == ord("/"):
            return b" " * len(text)
        return text if text[0] == ord("'") or len(text) < 2 else b'"%s"' % (b" " * (len(text) - 2))

    return re.sub(_COMMENT_OR_LITERAL, blank, source.data)


@remembered
def directives(source: Source) -> list[Directive]:
    found, text = [], code(source)
    for match in re.finditer(_DIRECTIVE, text):
        start = match.start()
        if not text[text.rfind(b"\n", 0, start) + 1 : start].strip():
            body = match[2].rstrip()
            end = match.end(1) + len(body)
            body_start = end - len(body.lstrip(b" \t\\\r\n"))
            found.append(Directive(match[1].decode(), start, match.end(1), body_start, end))
    return found


def directive_at(source: Source, offset: int) -> Directive | None:
    every = directives(source)
    index = bisect_right(every, offset, key=lambda directive: directive.start) - 1
    return every[index] if index >= 0 and offset < every[index].end else None


@remembered
def conditionals(source: Source) -> Conditionals[Directive]:
    clauses = ((_CLAUSES[each.keyword], each) for each in directives(source) if each.keyword in _CLAUSES)
    return Conditionals(clauses, len(source.data))


def branches(source: Source) -> list[Branch[Directive]]:
    return conditionals(source).branches


def branch_at(source: Source, offset: int) -> Branch[Directive] | None:
    return conditionals(source).branch_at(offset)


def guards_at(source: Source, offset: int) -> Iterator[tuple[Directive, bool]]:
    return conditionals(source).guards_at(offset)


def statement_at(source: Source, offset: int) -> Statement:
    """Only a directive that starts its line gets a comment: elsewhere a string or macro may be open."""
    directive = directive_at(source, offset)
    if directive is None:
        return logical_line(source, offset)
    line = logical_line(source, directive.start).start
    if source.data[line : directive.start].strip():
        return Statement(directive.start, directive.end)
    # Old C has no line comments, and nor has Fortran, which may include any header.
    is_cpp = source.name.endswith((".cpp", ".cc", ".cxx", ".cu", ".hip"))
    opener, closer = ("// ", "\n") if is_cpp else ("/* ", " */\n")
    return Statement(directive.start, directive.end, CommentSlot(line, source.indent(line) + opener, closer))
