"""The figures of a run."""

from collections import defaultdict


def share(part, whole):
    return f"{part} of {whole} ({part / whole:.0%})" if whole else "none"


def faults_of(verdict, most=3):
    lines = [f"seed {verdict.seed}: {'; '.join(verdict.forms)}"]
    lines += [f"  {fault}" for fault in verdict.faults[:most]]
    if len(verdict.faults) > most:
        lines.append(f"  and {len(verdict.faults) - most} more")
    return "\n".join(lines)


def summary(verdicts):
    groups = {"All projects": verdicts, "With no obstacle": [one for one in verdicts if one.is_plain]}
    lines = []
    for title, group in groups.items():
        changed = sum(verdict.was_changed for verdict in group)
        whole = sum(verdict.was_changed and verdict.names_fixed == verdict.names for verdict in group)
        names = sum(verdict.names for verdict in group)
        lines += [
            f"{title}:",
            f"  a build differs     {share(sum(bool(verdict.faults) for verdict in group), len(group))}",
            f"  fixed at all        {share(changed, len(group))}",
            f"  fixed in full       {share(whole, len(group))}",
            f"  legacy names fixed  {share(sum(verdict.names_fixed for verdict in group), names)}",
        ]
    return "\n".join(lines)


def by_form(verdicts):
    """For each form, how its projects fared. A low share with no obstacle shows a needless hold."""
    groups = defaultdict(list)
    for verdict in verdicts:
        for form in set(verdict.forms):
            groups[form].append(verdict)
    lines = [f"{'form':60}{'projects':>9}{'differ':>8}  names fixed with no obstacle"]
    for form, group in sorted(groups.items()):
        plain = [verdict for verdict in group if verdict.is_plain]
        fixed = share(sum(verdict.names_fixed for verdict in plain), sum(verdict.names for verdict in plain))
        lines.append(f"{form:60}{len(group):9}{sum(bool(verdict.faults) for verdict in group):8}  {fixed}")
    return "\n".join(lines)
