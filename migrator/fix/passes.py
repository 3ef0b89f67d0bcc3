"""Applies fixes, pass after pass and in memory, until none is left."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from migrator.files.project import Project
from migrator.findings import Fix
from migrator.fix.splices import FixPass, Rewrite, touched_paths
from migrator.linter import Diagnostic

_MAX_PASSES = 20

type Check = Callable[[Project, Iterable[str]], list[Diagnostic]]


class Change(NamedTuple):
    """Files that fixes tie together, so that all of them are written or none."""

    rewrites: dict[str, Rewrite]
    fixed: list[Diagnostic]
    found: list[Diagnostic]  # what is still to report if it is not written
    left: list[Diagnostic]  # and if it is
    unsettled: bool


def settle(check: Check, project: Project, paths: set[str], unsafe: bool) -> list[Change]:
    """Every finding is in one of the changes, which may have nothing to rewrite."""
    found = left = check(project, paths)
    fixed: list[Diagnostic] = []
    rewrites: dict[str, Rewrite] = {}
    for _ in range(_MAX_PASSES):
        current = FixPass()
        taken = [each for each in left if (fix := _wanted_fix(each, unsafe)) and current.take(fix)]
        if not taken:
            break
        fixed += taken
        applied = current.apply(project, project.settings.comments)
        for path, rewrite in applied.items():
            rewrites[path] = rewrites[path].then(rewrite) if path in rewrites else rewrite
        project = project.with_edits({path: rewrite.new for path, rewrite in applied.items()})
        left = check(project, {each.source.path for each in left} | (rewrites.keys() & paths))
    return _as_changes(rewrites, fixed, found, left, unsafe)


def _wanted_fix(diagnostic: Diagnostic, unsafe: bool) -> Fix | None:
    fix = diagnostic.finding.fix
    return fix if fix and (fix.safe or unsafe) else None


def _as_changes(
    rewrites: dict[str, Rewrite],
    fixed: list[Diagnostic],
    found: list[Diagnostic],
    left: list[Diagnostic],
    unsafe: bool,
) -> list[Change]:
    leader = _ties(fixed)
    changes: dict[str, Change] = {}

    def change_of(path: str) -> Change:
        return changes.setdefault(leader(path), Change({}, [], [], [], False))

    for path, rewrite in rewrites.items():
        if rewrite.new != rewrite.old:
            change_of(path).rewrites[path] = rewrite
    for diagnostic in fixed:
        change_of(diagnostic.source.path).fixed.append(diagnostic)
    for diagnostic in found:
        change_of(diagnostic.source.path).found.append(diagnostic)
    for diagnostic in left:
        change_of(diagnostic.source.path).left.append(diagnostic)
    return [
        change._replace(unsettled=any(_wanted_fix(each, unsafe) for each in change.left))
        for change in changes.values()
    ]


def _ties(fixed: list[Diagnostic]) -> Callable[[str], str]:
    """For each file, the one that stands for all those that fixes tie it to."""
    ties: dict[str, str] = {}

    def leader(path: str) -> str:
        while path in ties:
            ties[path] = ties.get(ties[path], ties[path])
            path = ties[path]
        return path

    distinct = {(source.path, id(finding.fix)): finding.fix for _, source, finding in fixed}
    for (path, _), fix in distinct.items():
        for other in touched_paths(fix) if fix else ():
            if leader(other) != leader(path):
                ties[leader(other)] = leader(path)
    return leader
