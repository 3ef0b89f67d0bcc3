"""A GitLab Code Quality report."""

from migrator.report.entries import Report, as_json
from migrator.report.fingerprints import with_fingerprints
from migrator.report.hosted import hosted_path

_SEVERITIES = frozendict({"error": "critical", "warning": "major", "note": "info"})


def render(report: Report) -> str:
    return as_json(
        [
            {
                "check_name": entry.rule,
                "description": entry.message,
                "severity": _SEVERITIES[entry.level],
                "fingerprint": fingerprint,
                "location": {
                    "path": hosted_path(entry),
                    "lines": {"begin": entry.start.line, "end": entry.end.line},
                },
            }
            for entry, fingerprint in with_fingerprints(report.entries)
        ]
    )
