"""Checks the files of one project. A failure stays with its file, and the baseline is applied."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from migrator.baseline import Baseline
from migrator.errors import describe
from migrator.files.project import Project
from migrator.files.selection import SelectedFiles
from migrator.linter import Diagnostic, Linter
from migrator.progress import with_progress
from migrator.registry import selected_rules
lazy from migrator.fix.holds import FixHolds
lazy from migrator.fix.lower_bounds import with_raised_bounds


class ProjectChecker:
    """A fix run calls `check` once per pass, each time with the project as the fixes have left it."""

    def __init__(self, selected: SelectedFiles, baseline: Baseline | None, will_write: bool) -> None:
        self.failures: dict[str, str] = {}  # by path
        self.unwritable: dict[str, str] = {}
        self.linter = Linter(selected_rules(selected.project.settings))
        self._selected = selected
        self._baseline = baseline
        self._will_write = will_write

    def check(self, project: Project, paths: Iterable[str]) -> list[Diagnostic]:
        # All are searched first, so that a rule's questions about the project need not read them again.
        hits = dict(self._for_each(sorted(paths), partial(self.linter.triggers_in, project)))
        checked = self._for_each(list(hits), lambda path: self.linter.check(project, path, hits[path]))
        diagnostics: list[Diagnostic] = []
        in_baseline: list[Diagnostic] = []
        for path, found in checked:
            new, accepted = self._baseline.split(path, found) if self._baseline else (found, [])
            diagnostics += new
            in_baseline += accepted
        if project.settings.to.kokkos:
            diagnostics = with_raised_bounds(project, diagnostics)
        if not diagnostics:
            return []
        holds = FixHolds(project, self._selected, in_baseline, self._will_write)
        diagnostics = list(map(holds.applied_to, diagnostics))
        self.unwritable |= holds.unwritable
        return diagnostics

    def _for_each[Answer](
        self, paths: list[str], ask: Callable[[str], Answer]
    ) -> Iterator[tuple[str, Answer]]:
        for path in with_progress(paths):
            try:
                if answer := ask(path):
                    yield path, answer
            except Exception as error:
                self.failures[path] = f"not checked: {describe(error)}"
