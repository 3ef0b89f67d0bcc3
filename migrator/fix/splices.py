"""Turns one pass's fixes into new file contents, in memory."""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from typing import NamedTuple

from migrator.files.project import Project
from migrator.findings import Comment, Edit, Fix
from migrator.fix.comments import comment_edits
from migrator.source import Source, encode


class Rewrite(NamedTuple):
    """A file's content before and after one pass or several."""

    old: bytes | None  # None for a file that is created
    new: bytes
    # For each pass: where each edit ends, and by how much the file has grown up to there.
    shifts: tuple[list[tuple[int, int]], ...] = ()

    def then(self, later: Rewrite) -> Rewrite:
        return Rewrite(self.old, later.new, self.shifts + later.shifts)

    def moved(self, offset: int) -> int:
        """Where a byte of the old content is in the new, if no edit has replaced it."""
        for shifts in self.shifts:
            passed = bisect_right(shifts, offset, key=lambda shift: shift[0])
            offset += shifts[passed - 1][1] if passed else 0
        return offset


class FixPass:
    """Fixes that do not overlap. One that does waits for the next pass."""

    def __init__(self) -> None:
        self._edits: defaultdict[str, list[Edit]] = defaultdict(list)
        self._comments: dict[Comment, None] = {}
        self._taken: dict[int, Fix] = {}  # by identity: to hash a fix is to read all its edits

    def take(self, fix: Fix) -> bool:
        if id(fix) in self._taken:
            return True
        if any(self._collides(edit) for edit in fix.edits):
            return False
        self._taken[id(fix)] = fix
        for edit in fix.edits:
            edits = self._edits[edit.path]
            at = bisect_left(edits, edit)
            if edits[at : at + 1] != [edit]:
                edits.insert(at, edit)
        self._comments.update(dict.fromkeys(fix.comments))
        return True

    def _collides(self, edit: Edit) -> bool:
        edits = self._edits.get(edit.path, [])
        at = bisect_left(edits, edit)
        return any(
            other != edit and (other[1:3] == edit[1:3] or (other.start < edit.end and edit.start < other.end))
            for other in edits[max(0, at - 1) : at + 1]
        )

    def apply(self, project: Project, with_comments: bool) -> dict[str, Rewrite]:
        edits = {path: list(of_file) for path, of_file in self._edits.items()}
        for comment in comment_edits(project, self._comments if with_comments else ()):
            insort(edits.setdefault(comment.path, []), comment, key=lambda edit: (edit.start, edit.end))
        return {path: _splice(project, path, of_file) for path, of_file in edits.items()}


def touched_paths(fix: Fix) -> list[str]:
    return list(dict.fromkeys([edit.path for edit in fix.edits] + [each.path for each in fix.comments]))


def with_line_ends(edit: Edit, source: Source | None) -> str:
    """The edit's text, with the line ends that the file has at that place."""
    newline = source.newline(edit.start) if source and "\n" in edit.text else "\n"
    return edit.text.replace("\r\n", "\n").replace("\n", newline)


def _splice(project: Project, path: str, edits: list[Edit]) -> Rewrite:
    source = project.source(path)
    old = source.bom + source.data if source else project.read(path)
    data = source.data if source else old or b""
    bom = source.bom if source else b""
    pieces, shifts, done, growth = [bom], [], 0, 0
    for edit in edits:
        if edit.start < done:
            continue  # a comment whose place another edit has replaced
        text = encode(with_line_ends(edit, source))
        pieces += [data[done : edit.start], text]
        done = edit.end
        growth += len(text) - (edit.end - edit.start)
        shifts.append((len(bom) + done, growth))
    return Rewrite(old, b"".join([*pieces, data[done:]]), (shifts,))
