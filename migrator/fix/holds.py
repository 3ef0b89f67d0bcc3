"""Checks files for one run: keeps a failure to its file, and holds back fixes that may not be applied."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from migrator.baseline import Baseline
from migrator.config.patterns import matches
from migrator.errors import describe
from migrator.files.folders import folders_up
from migrator.files.project import Project
from migrator.files.selection import Scope
from migrator.files.vendored import vendored_root
from migrator.findings import Edit, Fix, Level
from migrator.linter import Checker, Diagnostic
from migrator.progress import with_progress
lazy from migrator.fix.lower_bounds import with_raised_bounds
lazy from migrator.fix.splices import touched_paths
lazy from migrator.suppression import suppressions

_UTF16 = "is UTF-16, which is not edited: save it as UTF-8"


class Screen:
    def __init__(self, checker: Checker, scope: Scope, baseline: Baseline | None, will_write: bool) -> None:
        self.failures: dict[str, str] = {}  # by path
        self.unwritable: dict[str, str] = {}
        self._checker = checker
        self._scope = scope
        self._baseline = baseline
        self._will_write = will_write
        self._accepted_lines: set[tuple[str, int]] = set()
        self._obstacles: dict[str | tuple[str, int], str] = {}

    def check(self, project: Project, paths: Iterable[str]) -> list[Diagnostic]:
        self._accepted_lines, self._obstacles = set(), {}
        # All are searched first, so that a rule's questions about the project need not read them again.
        hits = dict(self._for_each(sorted(paths), partial(self._checker.triggers_in, project)))
        checked = self._for_each(list(hits), lambda path: self._checker.check(project, path, hits[path]))
        diagnostics = [each for path, found in checked for each in self._not_in_baseline(path, found)]
        if project.settings.to.kokkos:
            diagnostics = with_raised_bounds(project, diagnostics)
        return [self._vetted(project, diagnostic) for diagnostic in diagnostics]

    def _for_each[Answer](
        self, paths: list[str], ask: Callable[[str], Answer]
    ) -> Iterator[tuple[str, Answer]]:
        for path in with_progress(paths):
            try:
                if answer := ask(path):
                    yield path, answer
            except Exception as error:
                self.failures[path] = f"not checked: {describe(error)}"

    def _not_in_baseline(self, path: str, found: list[Diagnostic]) -> list[Diagnostic]:
        new, accepted = self._baseline.split(path, found) if self._baseline else (found, [])
        self._accepted_lines.update(
            (path, source.line_number(finding.start))
            for _, source, finding in accepted
            if finding.level is not Level.NOTE
        )
        return new

    def _vetted(self, project: Project, diagnostic: Diagnostic) -> Diagnostic:
        rule, source, finding = diagnostic
        if source.path in project.utf16:
            obstacle = f"{source.path} {_UTF16}"
        elif finding.fix:
            # Thousands of findings may share one fix, of thousands of edits.
            key = (rule, id(finding.fix))
            if key not in self._obstacles:
                self._obstacles[key] = self._obstacle(project, rule, finding.fix)
            obstacle = self._obstacles[key]
        else:
            obstacle = ""
        if not obstacle:
            return diagnostic
        message = f"{finding.message} The fix is held back: {obstacle}."
        return Diagnostic(rule, source, finding._replace(message=message, fix=None, held=obstacle))

    def _obstacle(self, project: Project, rule: str, fix: Fix) -> str:
        for path in touched_paths(fix):
            if path not in self._obstacles:
                self._obstacles[path] = self._file_obstacle(project, path)
            if self._obstacles[path]:
                return f"{path} {self._obstacles[path]}"
            if project.settings.ignores_in(path, rule):
                return f"the settings ignore {rule} in {path}"
        return next(filter(None, (self._line_obstacle(project, rule, edit) for edit in fix.edits)), "")

    def _file_obstacle(self, project: Project, path: str) -> str:
        if path not in self._scope.paths and matches(path, *project.settings.exclude):
            return "is excluded"
        if vendored_root(project, path):
            return "is in a copy of Kokkos"
        if path.startswith("/") or project.is_behind_link(path):
            return "is behind a symbolic link, or outside the project"
        if project.source(path) is None and project.exists(path) and path not in project.edited:
            return "cannot be read as source"
        if path in project.utf16:
            return _UTF16
        if self._will_write and (reason := _why_unwritable(f"{project.root}/{path}")):
            self.unwritable[path] = f"not written: {reason}"
            return "cannot be written"
        return ""

    def _line_obstacle(self, project: Project, rule: str, edit: Edit) -> str:
        source = project.source(edit.path)
        if source is None:
            return ""
        for suppression in suppressions(source).covering(rule, edit.start):
            comment = "ignore-file" if suppression.whole_file else "ignore"
            return f"it would edit what the `{comment}` comment at {source.cite(suppression.start)} covers"
        if edit.start < edit.end and (edit.path, source.line_number(edit.start)) in self._accepted_lines:
            return f"it would edit {source.cite(edit.start)}, which is in the baseline"
        return ""


def _why_unwritable(path: str) -> str:
    folder = next(filter(os.path.exists, folders_up(os.path.dirname(path))))
    # The mode is looked at too, since root may write to anything.
    if os.path.exists(path) and not (os.access(path, os.W_OK) and os.stat(path).st_mode & 0o222):
        return "it is read-only"
    return "" if os.access(folder, os.W_OK) else "its folder is read-only"
