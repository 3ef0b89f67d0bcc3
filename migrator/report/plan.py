"""The part of the summary that makes a run with `--to` a plan: what is fixed, left to do, and unchecked."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from migrator.data import rows
from migrator.findings import Level
from migrator.linter import Diagnostic
from migrator.outcome import Mode, Outcome, shown_path
from migrator.wording import counted

_MOST_STEPS = 20


def plan_of(outcome: Outcome) -> dict[str, Any]:
    """The `plan` of the JSON summary."""
    failing = [each for each in outcome.left if each.diagnostic.finding.level is not Level.NOTE]
    automatic = [each.diagnostic for each in failing if _has_a_safe_fix(each.diagnostic)]
    manual = [each for each in failing if not _has_a_safe_fix(each.diagnostic)]
    steps: dict[str, dict[str, Any]] = {}
    for project, (_, source, finding) in manual:
        first = f"{shown_path(project.root, source.path)}:{source.line_number(finding.start)}"
        # Messages that differ only in a cited line are one step.
        step = steps.setdefault(
            re.sub(r"\S+:\d+", "", finding.message), {"count": 0, "first": first, "step": finding.message}
        )
        step["count"] += 1
    return {
        "targets": outcome.move.in_words(),
        "applied": outcome.mode is Mode.FIX,
        "fixed_for_you": _by_rule([*outcome.fixed, *automatic]),
        "for_you_to_do": list(steps.values()),
        "not_checked": [row["text"] for row in rows("not_checked") if getattr(outcome.move, row["target"])],
    }


def _has_a_safe_fix(diagnostic: Diagnostic) -> bool:
    return diagnostic.finding.fix is not None and diagnostic.finding.fix.safe


def _by_rule(diagnostics: Iterable[Diagnostic]) -> dict[str, int]:
    return dict(Counter(diagnostic.rule for diagnostic in diagnostics).most_common())


def plan_lines(plan: dict[str, Any]) -> Iterator[str]:
    yield f"Plan for {plan['targets']}:"
    fixed, steps = plan["fixed_for_you"], plan["for_you_to_do"]
    heading = "Fixed for you" if plan["applied"] else "Fixed for you by --fix"
    yield f"  {heading}: {', '.join(f'{count} {rule}' for rule, count in fixed.items()) or 'nothing'}."
    yield f"  For you to do:{'' if steps else ' nothing that was checked.'}"
    for step in steps[:_MOST_STEPS]:
        more = f" and {counted(step['count'] - 1, 'more place')}" if step["count"] > 1 else ""
        yield f"    {step['first']}{more}: {step['step']}"
    if len(steps) > _MOST_STEPS:
        yield f"    and {counted(len(steps) - _MOST_STEPS, 'more step')}, in the findings above"
    yield "  Not checked:"
    yield from (f"    {text}" for text in plan["not_checked"])
