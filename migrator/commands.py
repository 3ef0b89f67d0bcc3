"""What the command does once its flags are read. Each function returns the exit status."""

import os
import sys
from collections.abc import Sequence
from typing import NamedTuple

from migrator import report
from migrator.config.settings import SETTINGS_FILE
from migrator.config.settings_file import PYPROJECT, load_settings
from migrator.config.validation import unknown
from migrator.errors import MigrateError
from migrator.facts.overview import gaps_in_given_facts
from migrator.files.selection import SelectedFiles, Selection
from migrator.outcome import Mode
from migrator.registry import known_rules
from migrator.report import console
from migrator.report.summary import summarise, summary_lines
from migrator.report.text import printable, readable
from migrator.run import Request, run
from migrator.wording import counted
lazy from migrator import installer, kernels
lazy from migrator.fix.writer import write_file
lazy from migrator.report.first_settings import render_first_settings
lazy from migrator.report.patch import render_patch
lazy from migrator.report.show_settings import render_settings

CLEAN, FINDINGS, FAILED = 0, 1, 2
_MOST_PATHS_REPEATED = 8  # a hook passes thousands


class Output(NamedTuple):
    format: str = "full"
    statistics: bool = False
    detail: report.Detail = report.Detail.USUAL
    exit_zero: bool = False
    exit_non_zero_on_fix: bool = False
    arguments: Sequence[str] = ()  # those that the command to run next must repeat


def paths_to_repeat(paths: Sequence[str]) -> list[str]:
    few = paths if len(paths) <= _MOST_PATHS_REPEATED else ()
    return [f"./{path}" if path.startswith("-") else path for path in few]


def check(request: Request, output: Output) -> int:
    outcome = run(request)
    summary = summarise(outcome, list(output.arguments))
    diffing = request.mode is Mode.DIFF
    stream = sys.stderr if diffing else sys.stdout
    colour = console.wants_colour(stream) and (diffing or not request.output_file)
    text = report.render(output.format, output.statistics, output.detail, outcome, summary, colour)
    if diffing:
        _deliver(render_patch(outcome.rewrites), request.output_file)
        console.write(sys.stderr, text.encode())
    else:
        _deliver(text.encode(), request.output_file)
        is_apart = request.output_file or output.format in report.WITHOUT_SUMMARY
        if is_apart and output.detail is not report.Detail.QUIET:
            console.write(sys.stderr, summary_lines(summary).encode())
    for failure in outcome.failures:
        console.complain(failure)
    if outcome.failures:
        return FAILED
    if outcome.rewrites and output.exit_non_zero_on_fix:
        return FINDINGS
    failing = outcome.fails_the_gate() or (diffing and bool(outcome.rewrites))
    return FINDINGS if failing and not output.exit_zero else CLEAN


def _deliver(data: bytes, output_file: str | None) -> None:
    if output_file:
        write_file(output_file, data)
    else:
        console.write(sys.stdout, data)


def show_settings(request: Request, format: str) -> int:
    console.write(sys.stdout, render_settings(_selected_projects(request), format).encode())
    return CLEAN


def init(request: Request) -> int:
    selected, *others = _selected_projects(request)
    if others:
        raise MigrateError("--init is for one project, and these paths lie in several")
    project = selected.project
    file = os.path.relpath(f"{project.root}/{SETTINGS_FILE}")
    if os.path.lexists(file):
        raise MigrateError(f"{file} exists already, and --init never overwrites it; edit it, or move it away")
    if load_settings(project.root, None, known_rules()).origins:
        raise MigrateError(f"{file} would hide the settings in {PYPROJECT}; edit [tool.migrate] there")
    if gap := next(gaps_in_given_facts(project), None):
        raise MigrateError(f"{file} is not written: {gap}")
    write_file(file, readable(render_first_settings(project)).encode())
    console.say(printable(f"Wrote {file}. Check its values, and commit it."))
    return CLEAN


def _selected_projects(request: Request) -> list[SelectedFiles]:
    selection = Selection(request.paths or (".",), request.settings_for)
    if selection.unreadable:
        raise selection.unreadable[0]
    if not selection.by_root:
        raise MigrateError(" ".join(selection.remarks))
    return list(selection.by_root.values())


def list_rules() -> int:
    width = max(map(len, known_rules()))
    console.say("\n".join(f"{name:{width}}  {rule.summary}" for name, rule in known_rules().items()))
    return CLEAN


def explain(name: str) -> int:
    if name not in known_rules():
        raise MigrateError(unknown("rule", name, known_rules()))
    console.say(f"# {name}\n\n{known_rules()[name].manual}")
    return CLEAN


def install_kernels(folder: str) -> int:
    installation = installer.plan_installation(folder)
    installer.install(installation)
    written, removed = len(installation.to_write), len(installation.to_remove)
    done = f"Wrote {counted(written, 'header')}" if written else "Wrote no header"
    if removed:
        done += f", and removed {counted(removed, 'header')} of an earlier release,"
    console.say(printable(f"{done} in {folder}. Include {os.path.join(folder, kernels.UMBRELLA)}."))
    for refusal in installation.refusals:
        console.complain(refusal)
    return FAILED if installation.refusals else CLEAN
