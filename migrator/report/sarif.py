"""SARIF 2.1.0, with each rule's help and each finding's fix."""

import os
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from migrator import __version__
from migrator.files.project import Project
from migrator.findings import Edit, Fix
from migrator.fix.splices import with_line_ends
from migrator.languages import Language
from migrator.registry import Rule, known_rules
from migrator.report.entries import Entry, Position, Report, as_json, positions
from migrator.report.fingerprints import github_line_hashes, with_fingerprints
from migrator.report.hosted import hosted_path, path_in_repository
from migrator.report.text import readable
from migrator.source import Source

type Json = dict[str, Any]


def render(report: Report) -> str:
    driver = {"name": "migrate", "version": __version__, "rules": list(map(_rule, known_rules().values()))}
    failures = [{"level": "error", "message": _message(failure)} for failure in report.summary.failures]
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "invocations": [{"executionSuccessful": not failures, "toolExecutionNotifications": failures}],
        "results": list(_results(report.entries)),
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return as_json({"$schema": schema, "version": "2.1.0", "runs": [run]})


def _rule(rule: Rule) -> Json:
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.summary},
        "help": {"text": rule.manual, "markdown": rule.manual},
    }


def _results(entries: list[Entry]) -> Iterator[Json]:
    places = _edited_places(entries)
    line_hashes = github_line_hashes(entries)
    for (entry, fingerprint), line_hash in zip(with_fingerprints(entries), line_hashes, strict=True):
        artifact = _artifact(hosted_path(entry))
        location = {"artifactLocation": artifact, "region": _region(entry.start, entry.end)}
        result = {
            "ruleId": entry.rule,
            "level": entry.level,
            "message": _message(entry.message),
            "locations": [{"physicalLocation": location}],
            "partialFingerprints": {"primaryLocationLineHash": line_hash, "migrate/v1": fingerprint},
        }
        fix = entry.diagnostic.finding.fix
        if fix and fix.edits and all(edit.text == readable(edit.text) for edit in fix.edits):
            result["fixes"] = [_fix(entry.project, fix, places)]
        yield result


type Places = dict[tuple[Project, str], dict[int, Position]]


def _edited_places(entries: list[Entry]) -> Places:
    offsets: dict[tuple[Project, str], set[int]] = {}
    for entry in entries:
        fix = entry.diagnostic.finding.fix
        for edit in fix.edits if fix else ():
            offsets.setdefault((entry.project, edit.path), set()).update((edit.start, edit.end))
    return {
        (project, path): positions(project.source(path) or Source(path, b"", Language.TEXT), of_file)
        for (project, path), of_file in offsets.items()
    }


def _fix(project: Project, fix: Fix, places: Places) -> Json:
    def replacement(edit: Edit) -> Json:
        at = places[project, edit.path]
        return {
            "deletedRegion": _region(at[edit.start], at[edit.end]),
            "insertedContent": {"text": with_line_ends(edit, project.source(edit.path))},
        }

    by_path: dict[str, list[Json]] = {}
    for edit in sorted(fix.edits):
        by_path.setdefault(edit.path, []).append(replacement(edit))
    return {
        "description": {"text": "A safe fix." if fix.safe else "An unsafe fix: review it."},
        "artifactChanges": [
            {"artifactLocation": _artifact(path_in_repository(project, path)), "replacements": replacements}
            for path, replacements in by_path.items()
        ],
    }


def _message(text: str) -> Json:
    """In a message, brackets would make a link."""
    return {"text": text.replace("](", "\\](")}


def _artifact(path: str) -> Json:
    return {"uri": quote(os.fsencode(path))}


def _region(start: Position, end: Position) -> Json:
    return {
        "startLine": start.line,
        "startColumn": start.column,
        "endLine": end.line,
        "endColumn": end.column,
    }
