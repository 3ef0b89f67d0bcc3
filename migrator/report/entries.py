"""Findings as a report shows them: with a path from the working folder, lines and columns."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple
lazy import json

from migrator.files.project import Project
from migrator.linter import Diagnostic
from migrator.outcome import Reported, shown_path
from migrator.report.summary import Summary
from migrator.report.text import readable
from migrator.source import Source, decode


class Position(NamedTuple):
    line: int
    column: int  # in characters; both start at 1


class Entry(NamedTuple):
    path: str
    start: Position
    end: Position
    rule: str
    level: str
    message: str
    fix: str | None  # "safe" or "unsafe"
    project: Project
    diagnostic: Diagnostic


class Report(NamedTuple):
    entries: list[Entry]
    summary: Summary
    colour: bool


def entries(reported: Iterable[Reported]) -> list[Entry]:
    result = []
    for (project, source), group in groupby(reported, lambda each: (each.project, each.diagnostic.source)):
        diagnostics = [each.diagnostic for each in group]
        path = shown_path(project.root, source.path)
        at = positions(source, (end for _, _, each in diagnostics for end in (each.start, each.end)))
        for diagnostic in diagnostics:
            rule, _, finding = diagnostic
            fix = ("safe" if finding.fix.safe else "unsafe") if finding.fix else None
            start, end, level = at[finding.start], at[finding.end], finding.level.value
            result.append(Entry(path, start, end, rule, level, finding.message, fix, project, diagnostic))
    return result


def positions(source: Source, offsets: Iterable[int]) -> dict[int, Position]:
    """In one sweep, since one line may be megabytes long and hold thousands of findings."""
    result = {}
    done, column = -1, 1
    for offset in sorted(offsets):
        if (start := source.line_start(offset)) > done:
            done, column = start, 1
        column += len(decode(source.data[done:offset]))
        done = max(done, offset)
        result[offset] = Position(source.line_number(offset), column)
    return result


def as_json(value: object, indent: int | None = None) -> str:
    """In ASCII, with no lone surrogate, and with no "##[", which would start a command in a CI log."""
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    text = re.sub(r"[^\0-~]+", lambda found: json.dumps(readable(found[0]))[1:-1], text)
    return text.replace("##[", r"##\u005b") + "\n"
