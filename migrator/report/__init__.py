"""One module an output format. Each has `render(report)`, and is imported on first need."""

from importlib import import_module

from migrator.outcome import Outcome
from migrator.report.entries import Report, entries
from migrator.report.summary import Summary

FORMATS = ("full", "concise", "json", "github", "gitlab", "sarif")
WITHOUT_SUMMARY = ("github", "gitlab", "sarif")


def render(format: str, statistics: bool, outcome: Outcome, summary: Summary, colour: bool) -> str:
    module = "statistics" if statistics and format != "json" else format
    text: str = import_module(f"{__name__}.{module}").render(Report(entries(outcome.left), summary, colour))
    return text
