"""Reads shell scripts, with tree-sitter-bash."""

import re
from bisect import bisect_right
from typing import NamedTuple

from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax.grammars import parse
from migrator.syntax.statements import Statement, logical_line, slot_above

# The tree takes a hundred times the text. A larger script is fixed all the same, and gets no comments.
_LARGEST_PARSED = 1 << 20
# A comment inside one of these would become part of it.
_CLOSED = frozenset(
    (
        "string",
        "raw_string",
        "ansi_c_string",
        "heredoc_redirect",
        "command_substitution",
        "expansion",
        "arithmetic_expansion",
        "test_command",
        "array",
    )
)


class _Closed(NamedTuple):
    start: int
    end: int
    is_document: bool


class _Reading(NamedTuple):
    closed: list[_Closed]  # the outermost ones that span lines
    first_doubt: int  # from here on, a quote or here-document may have been misread


@remembered
def _read(source: Source) -> _Reading:
    if len(source.data) > _LARGEST_PARSED:
        return _Reading([], -1)
    # The grammar knows neither CRLF nor the `${{ }}` of CI templates. Lengths stay as they are.
    text = source.data.replace(b"\\\r\n", b" \\\n").replace(b"\r\n", b"\n\n")
    text = re.sub(rb"\$\{\{[^{}\n]*\}\}", lambda template: b"_" * len(template[0]), text)
    closed, doubts = [], [len(text)]
    pending = [parse("bash", text)]
    while pending:
        node = pending.pop()
        start, end = node.start_byte, node.end_byte
        if node.type in _CLOSED and not node.has_error:
            if text.find(b"\n", start, end) >= 0:
                closed.append(_Closed(start, end, node.type == "heredoc_redirect"))
        elif node.type != "comment" and node.child_count == 0:
            if re.search(rb"""(?<!\\)(?:["'`]|<<(?!<))""", text[start:end]):
                doubts.append(start)
        elif node.has_error or text.find(b"\n", start, end) >= 0:
            pending += node.children
    return _Reading(sorted(closed), min(doubts))


def _closed_around(source: Source, offset: int) -> _Closed | None:
    closed = _read(source).closed
    index = bisect_right(closed, offset - 1, key=lambda span: span.start) - 1
    return closed[index] if index >= 0 and offset < closed[index].end else None


@remembered
def _free_line(source: Source, start: int) -> int:
    while around := _closed_around(source, start):
        start = logical_line(source, around.start).start
    return start


def statement_at(source: Source, offset: int) -> Statement:
    start, end, _ = logical_line(source, offset)
    top = _free_line(source, start)
    around = _closed_around(source, offset)
    if around and not around.is_document:
        start, end = logical_line(source, around.start).start, logical_line(source, around.end).end
    is_sure = top <= _read(source).first_doubt and not source.data.startswith(b"#!", top)
    return Statement(start, end, slot_above(source, top) if is_sure else None)
