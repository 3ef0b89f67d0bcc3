"""What the rules for legacy names say: their messages, the notes on held fixes, and deprecation comments."""

from migrator.data.macros import MACRO, RENAME
from migrator.data.options import ARCH, BuildSystem, architecture
from migrator.facts.versions.ranges import Basis, KokkosRange
from migrator.findings import Comment, Finding, Level
from migrator.kokkos.coverage import Coverage, coverage
from migrator.kokkos.rename.plans import Plan, hold
from migrator.source import Source
from migrator.syntax.dispatch import statement_at

REPLACED = f"Replaces {{}}, deprecated in Kokkos {RENAME.series}."
KEPT = f"Also covers {{}}, deprecated in Kokkos {RENAME.series}."


def held_by_release(found: KokkosRange, keyword: str, system: BuildSystem = BuildSystem.CMAKE) -> Plan:
    """The hold for a line that may meet a Kokkos without this new keyword."""
    needed = architecture(keyword, system).first.series
    where = " in Make" if system is BuildSystem.MAKE else ""
    return hold(
        f"the new name needs Kokkos {needed}{where}, and {found.evidence}", found.basis.value.format(needed)
    )


def is_kept_for_old_releases(
    found: KokkosRange, keyword: str, system: BuildSystem = BuildSystem.CMAKE
) -> bool:
    """Whether the line stands in a branch that only releases without this new keyword take."""
    return (
        found.basis is Basis.BRANCH
        and coverage(found, architecture(keyword, system), system) is Coverage.NONE
    )


def held_note(start: int, end: int, old: str, new: str, plan: Plan) -> Finding:
    message = (
        f"`{old}` is deprecated in favour of `{new}`. The fix is held back: {plan.obstacle}. {plan.remedy}"
    )
    return Finding(Level.NOTE, start, end, message, held=plan.obstacle)


def held(
    start: int,
    end: int,
    old: str,
    new: str,
    found: KokkosRange,
    keyword: str,
    system: BuildSystem = BuildSystem.CMAKE,
) -> list[Finding]:
    """The note for a fix that the release holds back. A branch that is kept for old releases needs none."""
    if is_kept_for_old_releases(found, keyword, system):
        return []
    return [held_note(start, end, old, new, held_by_release(found, keyword, system))]


def setting_finding(
    start: int,
    end: int,
    old: str,
    new: str,
    plan: Plan,
    found: KokkosRange,
    system: BuildSystem = BuildSystem.CMAKE,
) -> Finding:
    """The finding for a place that gives Kokkos an old name.

    A name that the pinned release lacks is an error.
    """
    level, problem = consequence(old, found.pinned or found, system)
    if plan.fix is None and level is not Level.ERROR:
        return held_note(start, end, old, new, plan)
    if plan.fix is None:
        message = f"{problem} The fix is held back: {plan.obstacle}. Write `{new}` by hand."
        return Finding(level, start, end, message, held=plan.obstacle)
    risk = f" The fix is unsafe: {plan.obstacle}." if plan.obstacle else ""
    return Finding(level, start, end, f"{problem}{risk} Write `{new}`.", plan.fix, advice=found.advice)


def consequence(old: str, found: KokkosRange, system: BuildSystem = BuildSystem.CMAKE) -> tuple[Level, str]:
    """How bad a legacy option or keyword is, and a sentence that says why."""
    option = architecture(old.upper().removeprefix(MACRO), system)
    if option.removed_in is None or found.releases[-1] < option.removed_in:
        return Level.WARNING, f"`{old}` is deprecated: Kokkos {RENAME.series} renamed it."
    level = Level.ERROR if found.releases[0] >= option.removed_in and found.is_decided else Level.WARNING
    return level, (
        f"`{old}` is deprecated: Kokkos {option.removed_in.series} and later ignore it, "
        "and build for the GPU of the build host."
    )


def cache_advice(keyword: str) -> str:
    return (
        f"Kokkos refuses to configure a build folder that still has {ARCH}{keyword} in its cache. "
        f"Pass -U{ARCH}{keyword} once, or use a fresh folder."
    )


def comments(source: Source, offset: int, *wordings: tuple[str, str]) -> tuple[Comment, ...]:
    """A comment for the statement at this offset, from pairs of a wording and its subject."""
    slot = statement_at(source, offset).slot
    return tuple(Comment(source.path, slot, *wording) for wording in wordings) if slot else ()
