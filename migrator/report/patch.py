"""The fixes as a unified diff, for `git apply` or `patch -p1`."""

import os
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from difflib import Match, SequenceMatcher
from io import BytesIO
from itertools import accumulate

from migrator.fix.splices import Rewrite
from migrator.report.summary import patch_folder


def render_patch(rewrites: Mapping[tuple[str, str], Rewrite]) -> bytes:
    folder = patch_folder(rewrites)
    return b"".join(
        line
        for root, path in sorted(rewrites)
        for line in _file_lines(os.path.relpath(os.path.join(root, path), folder), rewrites[root, path])
    )


class _Lines:
    """A file's lines, without a copy of each."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self.starts = array("I", accumulate(map(len, BytesIO(data)), initial=0))
        self.count = len(self.starts) - 1

    def line(self, number: int) -> bytes:
        return self._data[self.starts[number] : self.starts[number + 1]]

    def between(self, first: int, last: int) -> Iterator[bytes]:
        return map(self.line, range(first, last))


class _KnownMatches(SequenceMatcher[bytes]):
    """The edits tell which lines stay. To search for them takes quadratic time where lines repeat."""

    def __init__(self, rewrite: Rewrite) -> None:
        super().__init__(a=(), b=())
        self.old = _Lines(rewrite.old or b"")
        self.new = _Lines(rewrite.new)
        self._rewrite = rewrite

    def get_matching_blocks(self) -> list[Match]:
        blocks: list[Match] = []
        free = 0
        for old in range(self.old.count):
            start = self._rewrite.moved(self.old.starts[old])
            new = bisect_left(self.new.starts, start, free)
            if (
                new < self.new.count
                and self.new.starts[new] == start
                and self.old.line(old) == self.new.line(new)
            ):
                follows = blocks and new == free and old == blocks[-1].a + blocks[-1].size
                size = blocks.pop().size if follows else 0
                blocks.append(Match(old - size, new - size, size + 1))
                free = new + 1
        return [*blocks, Match(self.old.count, self.new.count, 0)]


def _file_lines(path: str, rewrite: Rewrite) -> Iterator[bytes]:
    yield b"--- %s\n" % (b"/dev/null" if rewrite.old is None else _name(f"a/{path}"))
    yield b"+++ %s\n" % _name(f"b/{path}")
    matcher = _KnownMatches(rewrite)
    for hunk in matcher.get_grouped_opcodes():
        yield b"@@ -%s +%s @@\n" % (_range(hunk[0][1], hunk[-1][2]), _range(hunk[0][3], hunk[-1][4]))
        for tag, old_start, old_end, new_start, new_end in hunk:
            yield from _marked(b" " if tag == "equal" else b"-", matcher.old.between(old_start, old_end))
            yield from _marked(b"+", [] if tag == "equal" else matcher.new.between(new_start, new_end))


def _marked(mark: bytes, lines: Iterable[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield mark + line + (b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n")


def _range(start: int, end: int) -> bytes:
    return b"%d,%d" % (start + (end > start), end - start)


def _name(path: str) -> bytes:
    """Quoted as git does it. A tab ends a name that holds a space."""
    name = os.fsencode(path)
    if path.isprintable() and not ('"' in path or "\\" in path or path.endswith(" ")):
        return name + (b"\t" if " " in path else b"")
    plain = set(range(32, 127)) - set(b'"\\')
    return b'"%s"' % b"".join(bytes([byte]) if byte in plain else b"\\%03o" % byte for byte in name)
