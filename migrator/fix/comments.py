"""Turns the comments that fixes ask for into edits, where a comment is sure to be harmless."""

from collections.abc import Iterable, Iterator

from migrator.files.project import Project
from migrator.findings import Comment, CommentSlot, Edit
from migrator.languages import Language, language_by_name
from migrator.memo import remembered
lazy from migrator.facts.text_uses import is_read_as_data
lazy from migrator.files.everywhere import patched_files, patches

_WIDTH = 80  # columns, after the indentation


def comment_edits(project: Project, comments: Iterable[Comment]) -> Iterator[Edit]:
    """Comments for one slot that share a wording list their subjects in one line, if they fit."""
    slots: dict[tuple[str, CommentSlot], dict[str, list[str]]] = {}
    for path, slot, wording, subject in comments:
        slots.setdefault((path, slot), {}).setdefault(wording, []).append(subject)
    for (path, slot), wordings in slots.items():
        if _takes_comments(project, path):
            room = _WIDTH - len(slot.opener.lstrip() + slot.closer.rstrip())
            lines = (
                line for wording, subjects in wordings.items() for line in _lines(wording, subjects, room)
            )
            yield Edit(
                path, slot.offset, slot.offset, "".join(slot.opener + line + slot.closer for line in lines)
            )


def _lines(wording: str, subjects: list[str], room: int) -> Iterator[str]:
    listed = subjects[0]
    for subject in subjects[1:]:
        if len(wording.replace("{}", f"{listed}, {subject}")) <= room:
            listed = f"{listed}, {subject}"
        else:
            yield wording.replace("{}", listed)
            listed = subject
    yield wording.replace("{}", listed)


@remembered
def _takes_comments(project: Project, path: str) -> bool:
    source = project.source(path)
    if source is None:
        return False
    # A `.env` file has many readers, and a file that only looks like a script may be data.
    is_known = source.language is language_by_name(path) and not path.endswith(".env")
    if not (is_known or source.language is Language.CPP or source.data.startswith(b"#!")):
        return False
    is_patched = any(path in patched_files(project, patch) for patch in patches(project))
    return not is_patched and not is_read_as_data(project, source)
