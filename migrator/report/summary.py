"""What was fixed, what is held back and why, and the one command to run next."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple
lazy import shlex

from migrator.files.folders import is_within
from migrator.findings import Level
from migrator.outcome import Mode, Outcome, shown_path
from migrator.report.text import printable
from migrator.wording import counted
lazy from migrator.report.plan import plan_lines, plan_of

_MOST_LISTED = 10
_MOST_UNFOLDED = 3
FACT_LABELS = frozendict(
    {
        "kokkos-version": "Kokkos",
        "rocm-version": "ROCm",
        "gpu-targets": "GPUs",
        "amd-sources": "AMD sources",
    }
)


class Summary(NamedTuple):
    """These fields are the `summary` of the JSON format."""

    mode: str
    files: int
    errors: int
    warnings: int
    notes: int
    by_rule: dict[str, int]
    safe_fixes: int
    unsafe_fixes: int
    fixed: int
    changed_files: list[str]
    extra_files: list[str]
    held: dict[str, int]
    baselined: int
    stale_baseline: list[dict[str, str]]
    advice: list[str]
    failures: list[str]
    next: str | None
    facts: list[dict[str, str]]
    doubts: dict[str, int]
    plan: dict[str, Any] | None


def summarise(outcome: Outcome, arguments: list[str]) -> Summary:
    left = [diagnostic.finding for _, diagnostic in outcome.left]
    fixed = [diagnostic.finding for diagnostic in outcome.fixed]
    levels = Counter(finding.level for finding in left)
    safety = Counter(finding.fix.safe for finding in left if finding.fix)
    advice = [finding.advice for finding in left + fixed] + [each.fix.advice for each in fixed if each.fix]
    if outcome.previewed:
        advice.append(
            f"At least {counted(outcome.previewed, 'place uses', 'places use')} what a newer Kokkos has "
            "removed or deprecated: `migrate --to kokkos` lists them."
        )
    base = patch_folder(outcome.rewrites) if outcome.mode is Mode.DIFF else "."
    if os.path.abspath(base) != os.getcwd():
        advice.append(f"The patch applies in {os.path.relpath(base)}.")
    return Summary(
        mode=outcome.mode.name.lower(),
        files=outcome.files,
        errors=levels[Level.ERROR],
        warnings=levels[Level.WARNING],
        notes=levels[Level.NOTE],
        by_rule=dict(Counter(diagnostic.rule for _, diagnostic in outcome.left).most_common()),
        safe_fixes=safety[True],
        unsafe_fixes=safety[False],
        fixed=len(fixed),
        changed_files=sorted(shown_path(*file) for file in outcome.rewrites),
        extra_files=sorted(outcome.extra_files),
        held=dict(Counter(finding.held for finding in left if finding.held).most_common()),
        baselined=outcome.accepted,
        stale_baseline=[{"path": key.path, "rule": key.rule} for key in outcome.stale],
        advice=list(filter(None, dict.fromkeys(outcome.remarks + advice))),
        failures=outcome.failures,
        next=_next_command(outcome, safety, arguments),
        facts=[fact._asdict() for fact in outcome.facts],
        doubts=dict(Counter(finding.doubt for finding in left if finding.doubt).most_common()),
        plan=plan_of(outcome) if any(outcome.move) else None,
    )


def folded_doubts(summary: Summary) -> list[str]:
    """The doubts that have so many notes that the terminal shows one line for them all."""
    return [doubt for doubt, number in summary.doubts.items() if number > _MOST_UNFOLDED]


def patch_folder(rewritten: Iterable[tuple[str, str]]) -> str:
    """The working folder, unless a patch would have to reach above it, which its readers refuse."""
    here, outside = os.getcwd(), False
    roots = set()
    for root, path in rewritten:
        roots.add(root)
        outside |= not is_within(os.path.join(root, path), here)
    return os.path.commonpath(roots) if outside else here


def _next_command(outcome: Outcome, safety: Counter[bool], arguments: list[str]) -> str | None:
    failing = Counter(each.rule for _, each in outcome.left if each.finding.level is not Level.NOTE)
    if outcome.mode is Mode.DIFF and outcome.rewrites:
        unsafe = any(each.finding.fix and not each.finding.fix.safe for each in outcome.fixed)
        words = ["--fix", *(["--unsafe-fixes"] if unsafe else []), *arguments]
    elif safety[True]:
        words = ["--fix", *arguments]
    elif safety[False]:
        words = ["--diff", "--unsafe-fixes", *arguments]
    elif failing:
        words = ["--explain", failing.most_common(1)[0][0]]
    elif outcome.stale:
        words = ["--write-baseline", *arguments]
    else:
        return None
    return shlex.join(["migrate", *words])


def summary_lines(summary: Summary, folded: Sequence[str] = ()) -> str:
    return "".join(f"{printable(line)}\n" for line in _lines(summary, folded))


def _lines(summary: Summary, folded: Sequence[str]) -> Iterator[str]:
    if summary.fixed:
        verb = "Would fix" if summary.mode == "diff" else "Fixed"
        yield f"{verb} {counted(summary.fixed, 'finding')} in {counted(len(summary.changed_files), 'file')}."
    if summary.extra_files:
        yield "These are outside the paths given, and change with them:"
        yield from (f"  {path}" for path in summary.extra_files)
    yield _verdict(summary)
    kinds = ((summary.safe_fixes, "a safe fix"), (summary.unsafe_fixes, "an unsafe fix"))
    if fixes := [f"{counted(number, 'has', 'have')} {kind}" for number, kind in kinds if number]:
        yield ", and ".join(fixes) + "."
    if summary.held:
        yield f"{counted(sum(summary.held.values()), 'fix is', 'fixes are')} held back:"
        yield from _indented([f"{number}: {reason}" for reason, number in summary.held.items()])
    if folded:
        yield f"{sum(summary.doubts[doubt] for doubt in folded)} notes are folded; --all-notes lists them:"
        yield from (f"  {summary.doubts[doubt]}: {doubt}" for doubt in folded)
    if summary.baselined:
        yield f"{counted(summary.baselined, 'finding is', 'findings are')} in the baseline."
    if stale := summary.stale_baseline:
        yield f"{counted(len(stale), 'baseline entry is', 'baseline entries are')} stale:"
        yield from _indented([f"{each['path']}: {each['rule']}" for each in stale])
    if summary.plan:
        yield from plan_lines(summary.plan)
    if summary.files:
        yield _facts_line(summary.facts)
    yield from summary.advice
    if summary.next:
        yield f"Next: {summary.next}"


def _verdict(summary: Summary) -> str:
    levels = ((summary.errors, "error"), (summary.warnings, "warning"), (summary.notes, "note"))
    found = ", ".join(counted(number, level) for number, level in levels if number)
    if summary.mode == "write_baseline":
        verdict = f"Checked {counted(summary.files, 'file')}."
    elif summary.fixed:
        verdict = f"Left: {found or 'nothing'}."
    else:
        nothing = "nothing new" if summary.baselined else "nothing"
        verdict = f"Found {found or nothing} in {counted(summary.files, 'file')}."
    return f"{verdict} The run is incomplete." if summary.failures else verdict


def _facts_line(facts: list[dict[str, str]]) -> str:
    parts = []
    for name, label in FACT_LABELS.items():
        if shown := [_in_brief(fact) for fact in facts if fact["name"] == name and not fact["path"]]:
            folders = sum(fact["name"] == name and bool(fact["path"]) for fact in facts)
            others = f", but their own in {counted(folders, 'folder')}" if folders else ""
            parts.append(f"{label} {' and '.join(shown)}{others}")
    if not parts:
        return "Facts: --show-settings lists what is known of the build."
    if len(parts) < len(FACT_LABELS):
        parts.append("--show-settings lists the others")
    return f"Facts: {'; '.join(parts)}."


def _in_brief(fact: dict[str, str]) -> str:
    return f"{_cut_short(fact['value'], 5)} ({_cut_short(fact['place'], 2) or fact['standing']})"


def _cut_short(listed: str, most: int) -> str:
    items = listed.split(", ")
    if len(items) <= most:
        return listed
    return f"{', '.join(items[: most - 1])} and {len(items) - most + 1} more"


def _indented(items: list[str]) -> Iterator[str]:
    yield from (f"  {item}" for item in items[:_MOST_LISTED])
    if len(items) > _MOST_LISTED:
        yield f"  and {len(items) - _MOST_LISTED} more"
