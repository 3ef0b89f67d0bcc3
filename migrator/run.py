"""One run: each project in turn is checked, and then fixed, compared or recorded."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from migrator.baseline import Baseline, Key
from migrator.checking import ProjectChecker
from migrator.config.settings import Settings
from migrator.config.settings_file import load_settings
from migrator.errors import MigrateError, describe, describe_with_file
from migrator.facts.overview import gaps_in_given_facts, given_facts, project_facts
from migrator.files.git import git
from migrator.files.project import Project
from migrator.files.reading import MAX_SIZE, read_file
from migrator.files.selection import SelectedFiles, Selection
from migrator.kernels import UMBRELLA
from migrator.languages import Language, is_report, language_by_name
from migrator.linter import Diagnostic
from migrator.outcome import Mode, Outcome, Reported, shown_path
from migrator.registry import known_rules
lazy from migrator.facts.compile_database import compile_database
lazy from migrator.fix.passes import Change, settle
lazy from migrator.fix.writer import NotWritten, sole_writer, write_file, write_together
lazy from migrator.installer import advice_on_copy

_MOST_PREVIEWED = 50  # to count them all would cost a plain run as much as `--to` does


class Request(NamedTuple):
    paths: tuple[str, ...]
    mode: Mode
    unsafe: bool
    flags: Settings  # what the command line says
    config: str | None
    output_file: str | None
    remarks: tuple[str, ...] = ()  # for the summary

    def settings_for(self, root: str) -> Settings:
        return load_settings(root, self.config, known_rules()).with_flags(self.flags)


def run(request: Request) -> Outcome:
    if request.output_file and _is_a_source(request.output_file, request.paths):
        raise MigrateError(
            f"--output-file would overwrite {request.output_file}; give the report a name of its own"
        )
    selection = Selection(request.paths, request.settings_for)
    if request.flags.baseline and len(selection.by_root) > 1:
        raise MigrateError("--baseline is for one project, and these paths lie in several")
    outcome = Outcome(request.mode)
    outcome.remarks += [*request.remarks, *selection.remarks]
    outcome.failures += map(describe_with_file, selection.unreadable)
    # A fault in any project's baseline comes out before a file is written.
    for each in [_ProjectRun(request, selected, outcome) for selected in selection.by_root.values()]:
        try:
            each.run()
        except (MigrateError, OSError) as error:
            outcome.failures.append(describe_with_file(error))
    if len(selection.by_root) == 1:
        _add_facts(outcome, *selection.by_root.values())
    return outcome


def _add_facts(outcome: Outcome, selected: SelectedFiles) -> None:
    """A hook that finds nothing must feel instant, so it does not search the project just for the summary."""
    project = selected.project
    outcome.move = project.settings.to
    outcome.facts = given_facts(project)
    if not selected.has_folders and not outcome.left:
        return
    if outcome.mode is Mode.FIX and outcome.rewrites:  # a fix may have moved the lines that are cited
        project = project.with_edits({path: rewrite.new for (_, path), rewrite in outcome.rewrites.items()})
    try:
        outcome.facts = project_facts(project)
    except MigrateError as error:  # no rule needed them, or it would have failed too
        outcome.remarks.append(f"The facts of the build cannot all be read: {error}.")
    outcome.remarks += gaps_in_given_facts(project)


def _is_a_source(file: str, inputs: Iterable[str]) -> bool:
    """`--output-file *.sh`, with the report's name forgotten, must not cost a script."""
    real = os.path.realpath(file)
    data = read_file(real) if os.path.isfile(real) and os.path.getsize(real) <= MAX_SIZE else None
    if not data or is_report(data[:2048]):
        return False
    is_code = language_by_name(real) not in (None, Language.TEXT, Language.DOC, Language.JSON)
    folder, name = os.path.split(real)
    is_tracked = language_by_name(real) is not None and git(folder, "ls-files", "--", f":(literal){name}")
    return is_code or bool(is_tracked) or real in map(os.path.realpath, inputs)


class _ProjectRun:
    def __init__(self, request: Request, selected: SelectedFiles, outcome: Outcome) -> None:
        self._request, self._selected, self._outcome = request, selected, outcome
        self._project = project = selected.project
        if project.settings.compile_commands:
            compile_database(project)  # a bad one is refused even if no rule would ask for it
        recording = request.mode is Mode.WRITE_BASELINE
        self._baseline = Baseline(project, must_exist=not recording)
        self._checker = ProjectChecker(
            selected, None if recording else self._baseline, request.mode is Mode.FIX
        )
        if request.output_file:
            selected.paths.discard(os.path.relpath(os.path.realpath(request.output_file), project.root))

    def run(self) -> None:
        outcome, mode = self._outcome, self._request.mode
        outcome.files += len(self._selected.paths)
        if mode is Mode.CHECK:
            self._report(self._project, self._checker.check(self._project, self._selected.paths))
        elif mode is Mode.DIFF:
            self._fix()
        elif mode is Mode.FIX:
            with sole_writer(self._project.root):
                self._fix()
        else:
            self._write_baseline()
        if mode is not Mode.WRITE_BASELINE:
            outcome.accepted += self._baseline.accepted()
            outcome.stale += [
                key._replace(path=self._shown(key.path)) for key in self._baseline.stale(self._was_checked)
            ]
        outcome.remarks += self._advice_on_kernel_sets()
        for path, reason in sorted({**self._checker.unwritable, **self._checker.failures}.items()):
            outcome.failures.append(f"{self._shown(path)}: {reason}")

    def _fix(self) -> None:
        left: list[Diagnostic] = []
        edited = {}
        for change in settle(self._checker.check, self._project, self._selected.paths, self._request.unsafe):
            if not self._carry_out(change):
                left += change.found
                continue
            left += change.left
            self._outcome.fixed += change.fixed
            for path, rewrite in change.rewrites.items():
                edited[path] = rewrite.new
                self._outcome.rewrites[self._project.root, path] = rewrite
                if not self._selected.covers(path):
                    self._outcome.extra_files.append(self._shown(path))
        self._report(self._project.with_edits(edited), sorted(left, key=lambda each: each.source.path))

    def _carry_out(self, change: Change) -> bool:
        failures = self._checker.failures
        if change.unsettled:
            failures[change.left[0].source.path] = "not written: its fixes do not settle"
            return False
        if not failures.keys().isdisjoint(change.rewrites):
            return False
        if self._request.mode is Mode.FIX and change.rewrites:
            try:
                write_together(self._project.root, change.rewrites)
            except NotWritten as error:
                others = ", nor the files that must change with it" if len(change.rewrites) > 1 else ""
                failures[error.path] = f"not written{others}: {describe(error.cause)}"
                return False
        return True

    def _write_baseline(self) -> None:
        found = self._checker.check(self._project, self._selected.paths)
        write_file(self._baseline.file, self._baseline.renewed(found, self._was_checked))
        self._outcome.accepted += len(found)
        self._outcome.remarks.append(f"Wrote {os.path.relpath(self._baseline.file)}.")

    def _advice_on_kernel_sets(self) -> Iterator[str]:
        """A copy of the kernel set often lies in an excluded folder, so a run on a folder looks at every
        file.
        """
        paths = self._project.listing().paths if self._selected.has_folders else self._selected.paths
        for path in sorted(path for path in paths if path.endswith(UMBRELLA)):
            if advice := advice_on_copy(self._shown(path.removesuffix(UMBRELLA))):
                yield advice

    def _was_checked(self, key: Key) -> bool:
        selected = self._project.settings.selects(key.rule)
        return selected and self._selected.covers(key.path) and key.path not in self._checker.failures

    def _report(self, project: Project, diagnostics: Iterable[Diagnostic]) -> None:
        self._outcome.left += [Reported(project, diagnostic) for diagnostic in diagnostics]
        if self._selected.has_folders and not project.settings.to.kokkos:
            with suppress(MigrateError):  # a file that cannot be read is no failure of this run
                self._outcome.previewed += len(
                    list(islice(self._checker.linter.previews(project), _MOST_PREVIEWED))
                )

    def _shown(self, path: str) -> str:
        return shown_path(self._project.root, path)
