"""Reads shell scripts, with tree-sitter-bash."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax.conditionals import Clause, Conditionals
from migrator.syntax.grammars import parse
from migrator.syntax.statements import Statement, in_line_comment, logical_line, slot_above

# The tree takes a hundred times the text. A larger script is fixed all the same, and gets no comments.
_LARGEST_PARSED = 1 << 20
_KEYWORD = (
    rb"(?m)(?:^|[;&|{(:-]|(?<=;;)|(?<=\bthen )|(?<=\belse )|\b(?:do|RUN) )[ \t@]*"
    rb"(?P<keyword>if|elif|then|else|fi|esac|case[ \t][^\n;]{1,200}?[ \t]in)(?![^\s;)])|;;&?|;&"
)
_ARM = rb"(?:[\s\\]|#[^\n]*\n)*+\(?([^\s()][^()\n]{0,400}?)[ \t]*\)"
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


def is_in_printed_document(source: Source, offset: int) -> bool:
    """Whether the offset is in a here-document that `cat` writes to the terminal, such as a usage text."""
    around = _closed_around(source, offset) if _has_documents(source) else None
    if around is None or not around.is_document:
        return False
    return (
        re.fullmatch(rb"""\s*cat\s+(?:>&2\s+)?<<-?\s*\S+(?:\s+>&2)?\s*""", source.line(around.start))
        is not None
    )


@remembered
def _has_documents(source: Source) -> bool:
    return b"<<" in source.data


@remembered
def _free_line(source: Source, start: int) -> int:
    while around := _closed_around(source, start):
        start = logical_line(source, around.start).start
    return start


@remembered
def conditionals(source: Source) -> Conditionals[Statement]:
    """Found by their keywords, so that this also works for shell code in a CI file or a Dockerfile."""
    return Conditionals(_clauses(source), Statement, len(source.data))


def _clauses(source: Source) -> Iterator[tuple[Clause, Statement]]:
    """An arm of a `case` is opened by the `case ... in` or the `;;` before it, with its patterns."""
    start = None  # of an `if` or `elif` that waits for its `then`
    for word in re.finditer(_KEYWORD, source.data):
        keyword = word["keyword"] or b";;"
        if in_line_comment(source, word.end() - 1):
            continue
        if keyword in (b"if", b"elif"):
            start = word.start("keyword")
        elif keyword == b"then" and start is not None:
            is_first = source.data.startswith(b"if", start)
            yield Clause.IF if is_first else Clause.ELSE_IF, Statement(start, word.end())
            start = None
        elif keyword in (b"else", b"fi", b"esac"):
            yield Clause.ELSE if keyword == b"else" else Clause.END, Statement(*word.span("keyword"))
        elif keyword == b";;" or keyword.startswith(b"case"):
            patterns = arm_patterns(source, word.end())
            opener = Statement(word.end() - len(keyword), patterns[1] + 1 if patterns else word.end())
            yield Clause.ELSE_IF if keyword == b";;" else Clause.IF, opener


def arm_patterns(source: Source, offset: int) -> tuple[int, int] | None:
    """The span of the patterns of the `case` arm that starts after this offset."""
    arm = re.compile(_ARM).match(source.data, offset, offset + 2000)
    return arm.span(1) if arm and not re.match(rb"esac\b", arm[1]) else None


def statement_at(source: Source, offset: int) -> Statement:
    start, end, _ = logical_line(source, offset)
    top = _free_line(source, start)
    around = _closed_around(source, offset)
    if around and not around.is_document:
        start, end = logical_line(source, around.start).start, logical_line(source, around.end).end
    is_sure = top <= _read(source).first_doubt and not source.data.startswith(b"#!", top)
    return Statement(start, end, slot_above(source, top) if is_sure else None)
