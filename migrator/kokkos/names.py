"""Where a file writes a `Kokkos_ARCH_*` or `Kokkos_ENABLE_*` name, and how to write another in its place."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from migrator.errors import MigrateError
from migrator.findings import Edit
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, decode

MOST_NAMES = 20_000  # in one file


class Name(NamedTuple):
    start: int
    end: int
    text: str  # without the backslashes that LaTeX and Markdown put before an underscore

    @property
    def keyword(self) -> str:
        """What follows `Kokkos_ARCH_` or `Kokkos_ENABLE_`, in upper case."""
        return self.text.split("_", 2)[2].upper()


def respell(source: Source, name: Name, text: str) -> Edit:
    is_escaped = b"\\_" in source.data[name.start : name.end]
    text = text.replace("_", "\\_") if is_escaped else text
    growth = len(text) - (name.end - name.start)
    padding = _padding_after(source, name)
    if padding and 0 < growth < len(padding[2]):
        return Edit(source.path, name.start, name.end + padding.start(2) + growth, text + decode(padding[1]))
    return Edit(source.path, name.start, name.end, text)


def _padding_after(source: Source, name: Name) -> re.Match[bytes] | None:
    """The blanks before the next column, if the name stands in a table of a document."""
    is_table = source.language is Language.DOC and (_is_in_a_grid(source, name) or _column_end(source, name))
    rest = source.data[name.end : min(source.line_end(name.end), name.end + 200)]
    return re.match(rb"(\S{0,20})( {2,})(?=\S)", rest) if is_table else None


def _is_in_a_grid(source: Source, name: Name) -> bool:
    return re.match(rb"\s*\|.*\|\s*$", source.line(name.start)[:1000]) is not None


def _column_end(source: Source, name: Name) -> int | None:
    """In a reStructuredText table with rows of `=` for borders: where the name's column ends, unless it is
    the last.
    """
    line = source.line_start(name.start)
    above = source.data[max(0, line - 20_000) : line] if source.name.endswith(".rst") else b""
    borders = list(re.finditer(rb"(?m)^ *=+(?: +=+)+(?=\r?$)", above))
    if not borders or re.match(rb"\r?\n\r?\n", above[borders[-1].end() :]):
        return None
    gaps = (gap.start() for gap in re.finditer(rb"(?<==) ", borders[-1][0]))
    return next((column for column in gaps if column > name.start - line), None)


def would_break_a_table(source: Source, name: Name, growth: int) -> bool:
    """In reStructuredText, each cell must stay within its column."""
    column_end = _column_end(source, name)
    if not source.name.endswith(".rst") or not (column_end or _is_in_a_grid(source, name)):
        return False
    padding = _padding_after(source, name)
    if padding is None or growth >= len(padding[2]):
        return True
    cell_end = name.end + padding.start(2) - source.line_start(name.start)
    return column_end is not None and cell_end + growth > column_end


def within_limit(source: Source, matches: Iterator[re.Match[bytes]]) -> list[re.Match[bytes]]:
    """Each name may become a finding, with its fix, and those take some kilobytes each."""
    found = list(islice(matches, MOST_NAMES + 1))
    if len(found) > MOST_NAMES:
        raise MigrateError(f"{source.path} has more than the limit of {MOST_NAMES:,} Kokkos names")
    return found


def name_at(source: Source, offset: int) -> Name | None:
    every = names(source)
    index = bisect_right(every, offset, key=lambda name: name.start) - 1
    return every[index] if index >= 0 and offset < every[index].end else None


@remembered
def names(source: Source) -> list[Name]:
    data = source.data
    found = []
    for match in within_limit(
        source, re.finditer(rb"kokkos\\?_(?:arch|enable)\\?_(?:\w|\\_)+", data.lower())
    ):
        start, end = match.span()
        previous = data[start - 1 : start]
        if not (previous.isalnum() or previous == b"_") or data.endswith((b"-D", b"-U"), 0, start):
            found.append(Name(start, end, data[start:end].decode().replace("\\", "")))
    return found
