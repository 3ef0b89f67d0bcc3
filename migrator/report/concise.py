"""One line a finding, as compilers print them."""

from migrator.report.entries import Entry, Report
from migrator.report.text import painted, printable


def render(report: Report) -> str:
    return "".join(_line(entry, report.colour) for entry in report.entries)


def _line(entry: Entry, colour: bool) -> str:
    place = printable(f"{entry.path}:{entry.start.line}:{entry.start.column}:")
    label = painted(f"{entry.level}[{entry.rule}]", entry.level, colour)
    fix = f" [{entry.fix} fix]" if entry.fix else ""
    return f"{place} {label}: {printable(entry.message)}{fix}\n"
