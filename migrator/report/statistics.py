"""The number of findings for each rule and level."""

from collections import Counter

from migrator.report.entries import Report


def render(report: Report) -> str:
    counts = Counter((entry.rule, entry.level) for entry in report.entries)
    fixes = Counter((entry.rule, entry.level, entry.fix) for entry in report.entries)
    width = max((len(rule) for rule, _ in counts), default=0)
    rows = [f"{'count':>6}  {'rule':{width}}  level    safe  unsafe\n"] if counts else []
    for (rule, level), count in counts.most_common():
        safe, unsafe = fixes[rule, level, "safe"], fixes[rule, level, "unsafe"]
        rows.append(f"{count:6}  {rule:{width}}  {level:7} {safe:5}  {unsafe:6}\n")
    return "".join(rows)
