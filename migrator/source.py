"""A file's bytes, after any BOM. Every position in the program is a byte offset into them."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import chain

from migrator.languages import Language
from migrator.memo import Memo, remembered

BOM = b"\xef\xbb\xbf"


def decode(data: bytes) -> str:
    """Text that `encode` turns back into the same bytes, whatever the file's encoding."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


class Source(Memo):
    def __init__(self, path: str, data: bytes, language: Language) -> None:
        super().__init__()
        self.path = path  # from the project's root, with forward slashes
        self.bom = BOM if data.startswith(BOM) else b""
        self.data = data.removeprefix(BOM)
        self.language = language

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    def text(self, start: int, end: int) -> str:
        return decode(self.data[start:end])

    @remembered
    def line_starts(self) -> Sequence[int]:
        return array("I", chain([0], map(re.Match.end, re.finditer(b"\n", self.data))))

    def line_number(self, offset: int) -> int:
        return max(1, bisect_right(self.line_starts(), offset))

    def line_start(self, offset: int) -> int:
        return self.line_starts()[self.line_number(offset) - 1]

    def line_end(self, offset: int) -> int:
        """Where the line's text ends, before its LF or CRLF."""
        starts, number = self.line_starts(), self.line_number(offset)
        if number == len(starts):
            return len(self.data)
        return starts[number] - (2 if self.data.endswith(b"\r\n", 0, starts[number]) else 1)

    def line(self, offset: int) -> bytes:
        return self.data[self.line_start(offset) : self.line_end(offset)]

    def indent(self, offset: int) -> str:
        start = self.line_start(offset)
        blanks = re.compile(rb"[ \t]*").match(self.data, start)
        return decode(blanks[0]) if blanks else ""

    def newline(self, offset: int) -> str:
        """The line end that a new line here should have: this line's, or else the previous one's."""
        starts = self.line_starts()
        following = starts[min(self.line_number(offset), len(starts) - 1)]
        return "\r\n" if self.data.endswith(b"\r\n", 0, following) else "\n"

    def offsets_of(self, text: str) -> Iterator[int]:
        word, offset = encode(text), -1
        while (offset := self.data.find(word, offset + 1)) >= 0:
            yield offset

    def cite(self, offset: int) -> str:
        return f"{self.path}:{self.line_number(offset)}"
