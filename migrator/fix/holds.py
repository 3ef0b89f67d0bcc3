"""Holds back a fix that would edit what it may not: an excluded file, or a line that is suppressed."""

import os
from collections.abc import Iterable

from migrator.config.patterns import matches
from migrator.files.folders import folders_up
from migrator.files.project import Project
from migrator.files.selection import SelectedFiles
from migrator.files.vendored import vendored_root
from migrator.findings import Edit, Fix, Level
from migrator.linter import Diagnostic
lazy from migrator.fix.splices import touched_paths
lazy from migrator.suppression import suppressions

_UTF16 = "is UTF-16, which is not edited: save it as UTF-8"


class FixHolds:
    def __init__(
        self, project: Project, selected: SelectedFiles, in_baseline: Iterable[Diagnostic], will_write: bool
    ) -> None:
        self.unwritable: dict[str, str] = {}  # the reason, by path
        self._project = project
        self._selected = selected
        self._will_write = will_write
        self._accepted_lines = {
            (source.path, source.line_number(finding.start))
            for _, source, finding in in_baseline
            if finding.level is not Level.NOTE
        }
        self._fix_obstacles: dict[tuple[str, int], str] = {}
        self._file_obstacles: dict[str, str] = {}

    def applied_to(self, diagnostic: Diagnostic) -> Diagnostic:
        """Return the diagnostic, without its fix if something is in the way."""
        rule, source, finding = diagnostic
        if source.path in self._project.utf16:
            obstacle = f"{source.path} {_UTF16}"
        elif finding.fix:
            # Thousands of findings may share one fix, of thousands of edits.
            key = (rule, id(finding.fix))
            if key not in self._fix_obstacles:
                self._fix_obstacles[key] = self._obstacle(rule, finding.fix)
            obstacle = self._fix_obstacles[key]
        else:
            obstacle = ""
        if not obstacle:
            return diagnostic
        message = f"{finding.message} The fix is held back: {obstacle}."
        return Diagnostic(rule, source, finding._replace(message=message, fix=None, held=obstacle))

    def _obstacle(self, rule: str, fix: Fix) -> str:
        for path in touched_paths(fix):
            if path not in self._file_obstacles:
                self._file_obstacles[path] = self._file_obstacle(path)
            if self._file_obstacles[path]:
                return f"{path} {self._file_obstacles[path]}"
            if self._project.settings.ignores_in(path, rule):
                return f"the settings ignore {rule} in {path}"
        return next(filter(None, (self._line_obstacle(rule, edit) for edit in fix.edits)), "")

    def _file_obstacle(self, path: str) -> str:
        project = self._project
        if path not in self._selected.paths and matches(path, *project.settings.exclude):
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

    def _line_obstacle(self, rule: str, edit: Edit) -> str:
        source = self._project.source(edit.path)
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
