"""A fix that is put together from parts, any of which may hold it back or make it unsafe."""

from collections.abc import Iterable
from typing import NamedTuple

from migrator.config.patterns import matches
from migrator.facts.text_uses import checksum_list_of
from migrator.files.everywhere import is_own_file
from migrator.files.project import Project
from migrator.findings import Edit, Fix
from migrator.source import Source
from migrator.suppression import suppressions

_TAKE_BOTH = "Make that line work with both names."


class Plan(NamedTuple):
    fix: Fix | None  # None if the fix is held back
    obstacle: str = ""  # a clause that cites what holds the fix, or what makes it unsafe
    remedy: str = ""  # a sentence that says what would release a held fix


NO_CHANGE = Plan(Fix((), safe=True))


def hold(obstacle: str, remedy: str = _TAKE_BOTH) -> Plan:
    return Plan(None, obstacle, remedy)


def unsafe(obstacle: str, fix: Fix | None = None) -> Plan:
    return Plan((fix or Fix((), False))._replace(safe=False), obstacle)


def combined(parts: Iterable[Plan], advice: str = "") -> Plan:
    """One part that is held holds the whole, and one that is unsafe makes it unsafe."""
    # Thousands of settings may share one part, of thousands of edits.
    fixes: dict[int, Fix] = {}
    obstacle = ""
    for part in parts:
        if part.fix is None:
            return part
        fixes[id(part.fix)] = part.fix
        obstacle = obstacle or part.obstacle
    edits = tuple(dict.fromkeys(edit for fix in fixes.values() for edit in fix.edits))
    comments = tuple(dict.fromkeys(comment for fix in fixes.values() for comment in fix.comments))
    needed = max((fix.needs_kokkos for fix in fixes.values() if fix.needs_kokkos), default=None)
    return Plan(Fix(edits, not obstacle, comments, advice, needed), obstacle)


def named_by_the_user(project: Project, source: Source) -> Source | None:
    """The file, if it is checked only because the user named it: it is excluded, or git ignores it."""
    is_usual = is_own_file(project, source.path) and not matches(source.path, *project.settings.exclude)
    return None if is_usual else source


def where_allowed(project: Project, plan: Plan, rules: tuple[str, ...], named: Source | None) -> Plan:
    """The plan, held if it would edit a place that these rules must leave alone."""
    for edit in plan.fix.edits if plan.fix else ():
        if reason := _why_left_alone(project, edit, rules, named):
            source = project.source(edit.path)
            place = source.cite(edit.start) if source else edit.path
            return hold(f"{place} must change with it, and {reason}", "Change both by hand.")
    return plan


def _why_left_alone(project: Project, edit: Edit, rules: tuple[str, ...], named: Source | None) -> str:
    if named is None or named.path != edit.path:
        if not is_own_file(project, edit.path):
            return "is not one of the project's checked-out files"
        if matches(edit.path, *project.settings.exclude):
            return "is excluded"
    if listing := checksum_list_of(project, edit.path):
        return f"{listing} has its checksum"
    source = project.source(edit.path)
    for rule in rules:
        is_suppressed = source is not None and suppressions(source).covering(rule, edit.start)
        if is_suppressed or project.settings.ignores_in(edit.path, rule):
            return f"{rule} is ignored there"
    return ""
