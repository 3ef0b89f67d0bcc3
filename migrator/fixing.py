"""Applies fixes, pass after pass and in memory, until none is left."""

from typing import NamedTuple

from migrator.checking import Checker, Diagnostic
from migrator.errors import MigrateError
from migrator.project.tree import Project
from migrator.splicing import Pass

_MAX_PASSES = 20


class Settled(NamedTuple):
    project: Project  # its `edited` holds the new contents
    fixed: list[Diagnostic]
    left: list[Diagnostic]


def settle(checker: Checker, project: Project, paths: list[str], unsafe: bool, comments: bool) -> Settled:
    fixed: list[Diagnostic] = []
    diagnostics = checker.check(project, paths)
    wanted = set(paths)
    for _ in range(_MAX_PASSES):
        current = Pass()
        taken = [
            d for d in diagnostics if (fix := d.finding.fix) and (fix.safe or unsafe) and current.take(fix)
        ]
        if not taken:
            return Settled(project, fixed, diagnostics)
        fixed += taken
        project = project.with_edits(current.apply(project, comments))
        again = {d.source.path for d in diagnostics} | (project.edited.keys() & wanted)
        diagnostics = checker.check(project, sorted(again))
    raise MigrateError(f"the fixes to {taken[0].source.path} do not settle, so nothing was written")
