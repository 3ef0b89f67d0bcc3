"""What a commit changes, and the project as it was before."""

import os
from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import NamedTuple

from migrator.config.settings import Settings
from migrator.files.git import git, is_work_tree
from migrator.files.project import Project
from migrator.languages import language_by_name
from migrator.memo import remembered

_SUBMODULE_MODE = b"160000"


class ChangedPath(NamedTuple):
    path: str
    old_id: bytes  # of the blob, or of a submodule's commit; all zeros where there is none
    new_id: bytes
    is_submodule: bool


def staged_changes(root: str, base: str) -> list[ChangedPath] | None:
    """How the index differs from the commit `base`; None if the repository has no such commit."""
    listed = git(root, "diff-index", "--cached", "--raw", "-z", "--ignore-submodules=none", base, "--")
    if listed is None:
        return None
    fields = listed.split(b"\0")
    changes = []
    for record, path in zip(fields[::2], fields[1::2], strict=False):
        old_mode, new_mode, old_id, new_id, _ = record.removeprefix(b":").split()
        changes.append(
            ChangedPath(os.fsdecode(path), old_id, new_id, _SUBMODULE_MODE in (old_mode, new_mode))
        )
    return changes


def old_contents(root: str, changes: Sequence[ChangedPath]) -> dict[str, bytes | None]:
    """What each changed file held, or None if it is new. Files that no rule reads are left out."""
    files = [change for change in changes if not change.is_submodule and language_by_name(change.path)]
    if not files:
        return {}
    ids = b"".join(change.old_id + b"\n" for change in files)
    answers = BytesIO(git(root, "cat-file", "--batch", given=ids) or b"")
    contents: dict[str, bytes | None] = {}
    for change in files:
        # An answer is the line "ID missing", or the line "ID blob SIZE", the content and a newline.
        _, is_found, size = answers.readline().partition(b" blob ")
        contents[change.path] = answers.read(int(size) + 1)[:-1] if is_found else None
    return contents


class EarlierProject(Project):
    """The project with some changes undone, in memory."""

    def __init__(self, root: str, settings: Settings, changes: Sequence[ChangedPath]) -> None:
        contents = dict(_contents_before(root, changes))
        super().__init__(root, settings, {path: data or b"" for path, data in contents.items()})
        self._added = {path for path, data in contents.items() if data is None}
        self._changed = {change.path for change in changes}
        self._moved = [change for change in changes if change.is_submodule]

    @remembered
    def paths(self) -> list[str]:
        return sorted({*self.listing().paths, *self._changed} - self._added)

    def exists(self, path: str) -> bool:
        return path not in self._added and super().exists(path)

    def git(self, *arguments: str) -> bytes | None:
        """A submodule that is not checked out is known only by its commit in the index."""
        answer = super().git(*arguments)
        for submodule in self._moved:
            answer = answer and answer.replace(submodule.new_id, submodule.old_id)
        return answer


def _contents_before(root: str, changes: Sequence[ChangedPath]) -> Iterator[tuple[str, bytes | None]]:
    """As `old_contents`, and also for the files inside the changed submodules."""
    yield from old_contents(root, changes).items()
    for change in changes:
        folder = f"{root}/{change.path}"
        if change.is_submodule and is_work_tree(folder):
            inside = staged_changes(folder, change.old_id.decode())
            # A shallow clone may lack the old commit. The submodule then counts as not checked out before.
            contents = _contents_before(folder, inside) if inside is not None else _all_as_new(folder)
            yield from ((f"{change.path}/{path}", data) for path, data in contents)


def _all_as_new(root: str) -> Iterator[tuple[str, None]]:
    return ((path, None) for path in tracked_files(root))


def tracked_files(root: str) -> list[str]:
    return os.fsdecode(git(root, "ls-files", "-z", must_succeed=True) or b"").split("\0")[:-1]
