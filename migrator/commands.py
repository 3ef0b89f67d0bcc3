"""What the command does once its flags are read. Each function returns the exit status."""

import os
import sys
from typing import NamedTuple

from migrator import report
from migrator.config.validation import unknown
from migrator.errors import MigrateError
from migrator.outcome import Mode
from migrator.registry import known_rules
from migrator.report import console
from migrator.report.summary import summarise, summary_lines
from migrator.report.text import counted, printable
from migrator.run import Request, run
lazy from migrator import installer, kernels
lazy from migrator.fix.writer import write_file
lazy from migrator.report.patch import render_patch

CLEAN, FINDINGS, FAILED, INTERRUPTED = 0, 1, 2, 130


class Output(NamedTuple):
    format: str
    statistics: bool
    exit_zero: bool
    exit_non_zero_on_fix: bool
    arguments: list[str]  # those that the command to run next must repeat


def check(request: Request, output: Output) -> int:
    outcome = run(request)
    summary = summarise(outcome, output.arguments)
    diffing = request.mode is Mode.DIFF
    stream = sys.stderr if diffing else sys.stdout
    colour = console.wants_colour(stream) and (diffing or not request.output_file)
    text = report.render(output.format, output.statistics, outcome, summary, colour)
    if diffing:
        _deliver(render_patch(outcome.rewrites), request.output_file)
        console.write(sys.stderr, text.encode())
    else:
        _deliver(text.encode(), request.output_file)
        if request.output_file or output.format in report.WITHOUT_SUMMARY:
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
    written, kept = installer.install_kernels(folder)
    wrote = f"Wrote {counted(len(written), 'header')}" if written else "No header was missing"
    console.say(printable(f"{wrote} in {folder}. Include {os.path.join(folder, kernels.UMBRELLA)}."))
    for path in kept:
        console.complain(f"{path}: not written: it differs from the bundled file; delete it to get that one")
    return FAILED if kept else CLEAN
