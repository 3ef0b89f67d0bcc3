"""The directives of a C or C++ file, and the branches that they make."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from sys import intern
from typing import Any, NamedTuple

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


def in_comment(source: Source, offset: int) -> bool:
    """`code` blanks comments and strings alike, but keeps the quotes of a string."""
    blanked = code(source)
    is_in_a_string = blanked.count(b'"', source.line_start(offset), offset) % 2 == 1
    return blanked[offset] != source.data[offset] and not is_in_a_string


class _Directives(Sequence[Directive]):
    """A file's directives in order, kept in arrays so that a large file takes little memory."""

    def __init__(self, text: bytes) -> None:
        self._keywords: list[str] = []
        self._starts, self._keyword_ends = array("I"), array("I")
        self._body_starts, self._ends = array("I"), array("I")
        for match in re.finditer(_DIRECTIVE, text):
            start = match.start()
            if not text[text.rfind(b"\n", 0, start) + 1 : start].strip():
                body = match[2].rstrip()
                end = match.end(1) + len(body)
                self._keywords.append(intern(match[1].decode()))
                self._starts.append(start)
                self._keyword_ends.append(match.end(1))
                self._body_starts.append(end - len(body.lstrip(b" \t\\\r\n")))
                self._ends.append(end)
        self._columns = (self._keywords, self._starts, self._keyword_ends, self._body_starts, self._ends)

    def __len__(self) -> int:
        return len(self._starts)

    def __iter__(self) -> Iterator[Directive]:
        return map(Directive._make, zip(*self._columns, strict=True))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        return Directive._make([column[index] for column in self._columns])

    def at(self, offset: int) -> Directive | None:
        index = bisect_right(self._starts, offset) - 1
        return self[index] if index >= 0 and offset < self._ends[index] else None

    def starting_at(self, start: int, _end: int) -> Directive:
        directive: Directive = self[bisect_right(self._starts, start) - 1]
        return directive


@remembered
def _directives(source: Source) -> _Directives:
    return _Directives(code(source))


def directives(source: Source) -> Sequence[Directive]:
    return _directives(source)


def directive_at(source: Source, offset: int) -> Directive | None:
    return _directives(source).at(offset)


@remembered
def conditionals(source: Source) -> Conditionals[Directive]:
    clauses = ((_CLAUSES[each.keyword], each) for each in directives(source) if each.keyword in _CLAUSES)
    return Conditionals(clauses, _directives(source).starting_at, len(source.data))


def branches_testing(source: Source, word: str) -> list[Branch[Directive]]:
    """The branches that have this text in their condition."""
    found = conditionals(source).opened_at(source.offsets_of(word))
    return [branch for branch in found if not branch.is_else]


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
    return Statement(directive.start, directive.end, comment_slot(source, line))


def comment_slot(source: Source, line_start: int) -> CommentSlot:
    # Old C has no line comments, and nor has Fortran, which may include any header.
    is_cpp = source.name.endswith((".cpp", ".cc", ".cxx", ".cu", ".hip"))
    opener, closer = ("// ", "\n") if is_cpp else ("/* ", " */\n")
    return CommentSlot(line_start, source.indent(line_start) + opener, closer)
