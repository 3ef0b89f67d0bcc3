"""GitHub Actions workflow commands, which show as annotations."""

from migrator.report.entries import Entry, Report
from migrator.report.hosted import hosted_path
from migrator.report.text import printable

_LEVELS = frozendict({"error": "error", "warning": "warning", "note": "notice"})
_IN_A_MESSAGE = frozendict({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_A_PROPERTY = frozendict({**_IN_A_MESSAGE, ":": "%3A", ",": "%2C"})


def render(report: Report) -> str:
    return "".join(map(_annotation, report.entries))


def _annotation(entry: Entry) -> str:
    path, start, end = hosted_path(entry), entry.start, entry.end
    place = f"file={_escaped(path, _IN_A_PROPERTY)},line={start.line},endLine={end.line}"
    if start.line == end.line:  # GitHub takes columns only within a line
        place += f",col={start.column},endColumn={end.column}"
    # The job's log shows only the message, so that names the place too.
    message = _escaped(f"{path}:{start.line}:{start.column}: {entry.message}", _IN_A_MESSAGE)
    return f"::{_LEVELS[entry.level]} title=migrate ({entry.rule}),{place}::{message}\n"


def _escaped(text: str, escapes: frozendict[str, str]) -> str:
    return printable(text.translate(str.maketrans(escapes)))
