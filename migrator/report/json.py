"""The findings and the summary, for programs."""

from migrator.report.entries import Report, as_json


def render(report: Report) -> str:
    findings = [
        {
            "path": entry.path,
            "line": entry.start.line,
            "column": entry.start.column,
            "rule": entry.rule,
            "level": entry.level,
            "message": entry.message,
            "fix": entry.fix,
        }
        for entry in report.entries
    ]
    return as_json({"findings": findings, "summary": report.summary._asdict()}, indent=2)
