"""What the command prints: one module for each output format, the summary, and the settings.

A format's module has `render(report)`, and is imported on first need.
"""

from enum import Enum, auto
from importlib import import_module

from migrator.findings import Level
from migrator.outcome import Outcome
from migrator.report.entries import Report, entries
from migrator.report.summary import Summary, folded_doubts, summary_lines

FORMATS = ("full", "concise", "json", "github", "gitlab", "sarif")
FOR_TERMINALS = ("full", "concise")
WITHOUT_SUMMARY = ("github", "gitlab", "sarif")


class Detail(Enum):
    """How much the formats for terminals show. The others always list every finding."""

    QUIET = auto()  # errors and warnings, and no summary
    USUAL = auto()  # many notes with one cause are a line of the summary
    ALL_NOTES = auto()


def render(
    format: str, statistics: bool, detail: Detail, outcome: Outcome, summary: Summary, colour: bool
) -> str:
    if format not in FOR_TERMINALS:
        return _rendered(format, Report(entries(outcome.left), summary, colour))
    folded = folded_doubts(summary) if detail is Detail.USUAL and not statistics else []
    shown = [each for each in outcome.left if each.diagnostic.finding.doubt not in folded]
    if detail is Detail.QUIET:
        shown = [each for each in shown if each.diagnostic.finding.level is not Level.NOTE]
    findings = _rendered("statistics" if statistics else format, Report(entries(shown), summary, colour))
    return findings if detail is Detail.QUIET else findings + summary_lines(summary, folded)


def _rendered(module: str, report: Report) -> str:
    text: str = import_module(f"{__name__}.{module}").render(report)
    return text
