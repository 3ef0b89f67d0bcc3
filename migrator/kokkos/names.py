"""Where a file writes a `Kokkos_ARCH_*` or `Kokkos_ENABLE_*` name, and how to write another in its place."""

import re
from typing import NamedTuple

from migrator.findings import Edit
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, decode
from migrator.syntax.statements import after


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
    """The blanks before the next column of a table in a document."""
    is_document = source.language is Language.DOC
    return re.match(rb"(\S{0,20})( {2,})(?=\S)", after(source, name.end)) if is_document else None


def would_break_a_table(source: Source, name: Name, growth: int) -> bool:
    """In reStructuredText, the border of a cell must stay in its column."""
    if not source.name.endswith(".rst") or not re.match(rb"\s*\|.*\|\s*$", source.line(name.start)[:1000]):
        return False
    padding = _padding_after(source, name)
    return padding is None or growth >= len(padding[2])


@remembered
def names(source: Source) -> list[Name]:
    data = source.data
    found = []
    for match in re.finditer(rb"kokkos\\?_(?:arch|enable)\\?_(?:\w|\\_)+", data.lower()):
        start, end = match.span()
        previous = data[start - 1 : start]
        if not (previous.isalnum() or previous == b"_") or data.endswith((b"-D", b"-U"), 0, start):
            found.append(Name(start, end, data[start:end].decode().replace("\\", "")))
    return found
