"""Finds the files that a commit affects without changing them, such as those that depend on a pin.

No pin is read here. The project is checked with the commit and without it, and the findings are compared.
That costs a run on the whole tree, so it is done only for a change that could be one to a pin.
"""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
lazy from pathlib import Path
lazy from tempfile import TemporaryDirectory

from migrator.config.settings import SETTINGS_FILE, Settings
from migrator.errors import MigrateError
from migrator.files.changes import ChangedPath, EarlierProject, old_contents, staged_changes, tracked_files
from migrator.files.git import git, work_tree
from migrator.files.reading import read_file
from migrator.findings import Level
from migrator.languages import Language, language_by_name
from migrator.outcome import Mode, shown_path
from migrator.run import Request, run
from migrator.wording import counted
lazy from migrator.checking import ProjectChecker
lazy from migrator.config.patterns import matches
lazy from migrator.files.selection import SelectedFiles
lazy from migrator.linter import Diagnostic

_PINNED = (b"kokkos", b"rocm", b"lammps", b"trilinos", b"migrate")  # the last is for the settings
_MOST_NAMED = 3


def with_dependents(request: Request) -> Request:
    """Adds the files in which the commit causes an error or a warning, as if it had changed them."""
    root = work_tree(os.getcwd())
    if root is None:
        return request
    changes = staged_changes(root, _base(root)) or []
    causes = [change.path for change in changes if change.is_submodule]
    causes += [path for path, old in old_contents(root, changes).items() if _may_move_a_pin(root, path, old)]
    if not causes:
        return request
    named = set(map(os.path.normpath, request.paths))
    shown = (shown_path(root, path) for path in _dependents(request, root, changes))
    dependents = [path for path in shown if path not in named]
    if not dependents:
        return request
    return request._replace(paths=(*request.paths, *dependents), remarks=(_remark(causes, dependents),))


def _base(root: str) -> str:
    """pre-commit gives two revisions for a push, and for `pre-commit run --from-ref`."""
    start, end = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if not (start and end):
        return "HEAD"
    return (git(root, "merge-base", start, end) or b"").decode().strip() or start


def _may_move_a_pin(root: str, path: str, old: bytes | None) -> bool:
    """A release, a commit and a GPU hold a digit. A branch may not, but its file names the package."""
    old, new = old or b"", b""
    with suppress(OSError):
        new = read_file(f"{root}/{path}") or b""
    changed = b"\n".join(set(old.splitlines()) ^ set(new.splitlines()))
    language = language_by_name(path)
    if language is Language.CPP:
        return b"VERSION" in changed
    if re.search(rb"[0-9]", changed):
        return True
    whole = (os.fsencode(path) + old + new).lower()
    return language is not Language.DOC and any(word in whole for word in _PINNED)


def _dependents(request: Request, root: str, changes: Sequence[ChangedPath]) -> list[str]:
    """The unchanged files with an error or a warning that was milder, or absent, before the changes."""
    now = run(request._replace(paths=(root,), mode=Mode.CHECK, output_file=None))
    unchanged = set(tracked_files(root)) - {change.path for change in changes}
    failing = [
        diagnostic
        for _, diagnostic in now.left
        if diagnostic.finding.level is not Level.NOTE and diagnostic.source.path in unchanged
    ]
    if not failing:
        return []
    before = _levels_before(request, root, changes, {each.source.path for each in failing})
    worse = (each for each in failing if before.isdisjoint(_as_bad_as(each)))
    return sorted({each.source.path for each in worse})


type _Sighting = tuple[str, str, int, Level]  # the path, the rule, the offset and the level of a finding


def _as_bad_as(diagnostic: Diagnostic) -> set[_Sighting]:
    rule, source, finding = diagnostic
    return {(source.path, rule, finding.start, level) for level in (finding.level, Level.ERROR)}


def _levels_before(
    request: Request, root: str, changes: Sequence[ChangedPath], paths: set[str]
) -> set[_Sighting]:
    project = EarlierProject(root, _settings_before(request, root, changes), changes)
    checked = [path for path in paths if not matches(path, *project.settings.exclude)]
    found = ProjectChecker(SelectedFiles(project), None, will_write=False).check(project, checked)
    return {(source.path, rule, finding.start, finding.level) for rule, source, finding in found}


def _settings_before(request: Request, root: str, changes: Sequence[ChangedPath]) -> Settings:
    """Settings are read from files, so the old ones are laid out in a folder of their own."""
    config = request.config and os.path.relpath(os.path.realpath(request.config), root)
    names = [config] if config else [SETTINGS_FILE, "pyproject.toml"]
    old = old_contents(root, [change for change in changes if change.path in names])
    if old:
        # Settings that were broken tell nothing about the past.
        with TemporaryDirectory() as folder, suppress(MigrateError):
            for name in names:
                data = old[name] if name in old else read_file(f"{root}/{name}")
                if data is not None or config:
                    Path(folder, os.path.basename(name)).write_bytes(data or b"")
            moved = config and os.path.join(folder, os.path.basename(config))
            return request._replace(config=moved).settings_for(folder)
    return request.settings_for(root)


def _remark(causes: list[str], dependents: list[str]) -> str:
    cause = f"The change to {' or '.join(causes)}" if len(causes) <= _MOST_NAMED else "This commit"
    return f"{cause} gives new findings in {counted(len(dependents), 'other file')}."
