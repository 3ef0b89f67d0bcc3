"""What every reader tells about a place in a file, and the parts that languages with `#` comments share."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Sequence
from itertools import filterfalse
from typing import NamedTuple

from migrator.findings import CommentSlot
from migrator.memo import remembered
from migrator.source import Source

_CONTEXT = 400


class Statement(NamedTuple):
    start: int
    end: int
    slot: CommentSlot | None = None  # None where no comment may go


def before(source: Source, offset: int) -> bytes:
    """The logical line up to the offset, with blanks for continuations; bounded, so long lines stay cheap."""
    start = max(logical_line(source, offset).start, offset - _CONTEXT)
    return _unfolded(source.data[start:offset])


def after(source: Source, offset: int) -> bytes:
    return _unfolded(source.data[offset : min(logical_line(source, offset).end, offset + _CONTEXT)])


def _unfolded(text: bytes) -> bytes:
    return re.sub(rb"\\[ \t\r]*\n", lambda fold: b" " * len(fold[0]), text) if b"\n" in text else text


@remembered
def _logical_starts(source: Source) -> Sequence[int]:
    folds = {fold.end() for fold in re.finditer(rb"\\[ \t\r]*\n", source.data)}
    starts = source.line_starts()
    return array("I", filterfalse(folds.__contains__, starts)) if folds else starts


def logical_line(source: Source, offset: int) -> Statement:
    """The line, with those that backslashes join to it."""
    starts = _logical_starts(source)
    index = max(1, bisect_right(starts, offset))
    last = starts[index] - 1 if index < len(starts) else len(source.data)
    return Statement(starts[index - 1], source.line_end(last))


def slot_above(source: Source, offset: int, marker: str = "#") -> CommentSlot:
    start = source.line_start(offset)
    return CommentSlot(start, f"{source.indent(start)}{marker} ")


def in_line_comment(source: Source, offset: int, marker: bytes = b"#") -> bool:
    start = source.line_start(offset)
    is_plain = offset - start <= _CONTEXT and source.data.find(marker, start, offset + len(marker)) < 0
    return not is_plain and _comment_start(source, start, marker) <= offset


@remembered
def _comment_start(source: Source, line_start: int, marker: bytes) -> int:
    end = source.line_end(line_start)
    tokens = re.compile(rb"""\\.|"[^"]*"|'[^']*'|(?<![^\s;])(%s)""" % marker)
    return next(
        (token.start() for token in tokens.finditer(source.data, line_start, end) if token[1]), end + 1
    )
