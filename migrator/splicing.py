"""Turns one pass's fixes into new file contents, in memory."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator

from migrator.findings import Comment, CommentSlot, Edit, Fix
from migrator.project.tree import Project
from migrator.source import encode


class Pass:
    """Fixes that do not overlap. One that does waits for the next pass."""

    def __init__(self) -> None:
        self._edits: defaultdict[str, list[Edit]] = defaultdict(list)
        self._comments: dict[Comment, None] = {}
        self._taken: set[Fix] = set()

    def take(self, fix: Fix) -> bool:
        if fix in self._taken:
            return True
        if any(self._collides(edit) for edit in fix.edits):
            return False
        self._taken.add(fix)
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

    def apply(self, project: Project, with_comments: bool) -> dict[str, bytes]:
        """The new content of each file that the fixes touch."""
        edits = {path: list(of_file) for path, of_file in self._edits.items()}
        for comment in _comment_edits(self._comments if with_comments else ()):
            insort(edits.setdefault(comment.path, []), comment, key=lambda edit: (edit.start, edit.end))
        return {path: _splice(project, path, of_file) for path, of_file in edits.items()}


def _comment_edits(comments: Iterable[Comment]) -> Iterator[Edit]:
    slots: dict[tuple[str, CommentSlot], dict[str, list[str]]] = {}
    for path, slot, wording, subject in comments:
        slots.setdefault((path, slot), {}).setdefault(wording, []).append(subject)
    for (path, slot), wordings in slots.items():
        text = " ".join(wording.replace("{}", ", ".join(subjects)) for wording, subjects in wordings.items())
        yield Edit(path, slot.offset, slot.offset, slot.opener + text + slot.closer)


def _splice(project: Project, path: str, edits: list[Edit]) -> bytes:
    source = project.source(path)
    data = source.data if source else project.read(path) or b""
    pieces, done = [], 0
    for edit in edits:
        if edit.start < done:
            continue  # a comment whose place another edit has replaced
        newline = source.newline(edit.start) if source and "\n" in edit.text else "\n"
        pieces += [data[done : edit.start], encode(edit.text.replace("\r\n", "\n").replace("\n", newline))]
        done = edit.end
    return b"".join([*pieces, data[done:]])
