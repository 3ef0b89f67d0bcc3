"""A fix that is put together from parts, any of which may hold it back or make it unsafe."""

from typing import NamedTuple

from migrator.facts.versions.ranges import KokkosRange
from migrator.findings import Fix

NO_CHANGE = Fix((), safe=True)


class Plan(NamedTuple):
    fix: Fix | None = None
    risk: str = ""  # why the fix is unsafe, or why there is none
    too_old: KokkosRange | None = None  # the version that holds it back


def _joined(fixes: list[Fix], advice: str = "") -> Fix:
    edits = tuple(dict.fromkeys(edit for fix in fixes for edit in fix.edits))
    remarks = tuple(dict.fromkeys(comment for fix in fixes for comment in fix.comments))
    return Fix(edits, all(fix.safe for fix in fixes), remarks, advice)


def combined(parts: list[Plan], advice: str = "") -> Plan:
    """One part with no fix holds back the whole; one with a risk makes it unsafe."""
    if blocked := next((part for part in parts if part.fix is None), None):
        return blocked
    risk = next((part.risk for part in parts if part.risk), "")
    return Plan(_joined([part.fix for part in parts if part.fix], advice)._replace(safe=not risk), risk)
