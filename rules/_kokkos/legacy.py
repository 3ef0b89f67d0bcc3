"""What the rules for legacy names share: who has the new name, notes on held fixes, and comments."""

from enum import Enum, auto

from migrator.data.macros import MACRO, RENAME
from migrator.data.options import ARCH, FIRST_WITHOUT_MAKEFILE, BuildSystem, Option, architecture
from migrator.data.releases import Version
from migrator.facts.versions.evidence import kokkos_at, of_callers, pins_beside
from migrator.facts.versions.ranges import Basis, KokkosRange, union
from migrator.files.project import Project
from migrator.findings import Comment, Finding, Level
from migrator.source import Source
from migrator.syntax.dispatch import statement_at

REPLACED = f"Replaces the deprecated {{}}, renamed in Kokkos {RENAME.series}."
KEPT = f"Takes both spellings of the deprecated {{}}, renamed in Kokkos {RENAME.series}."
CURE = "An existing build folder needs {} once."


class Coverage(Enum):
    """How many of the releases in range have a name."""

    ALL = auto()
    SOME = auto()
    NONE = auto()
    UNKNOWN = auto()


def releases_for(found: KokkosRange, system: BuildSystem) -> tuple[Version, ...]:
    """A build with Make never meets a release that has no Makefile."""
    with_makefile = tuple(release for release in found.releases if release < FIRST_WITHOUT_MAKEFILE)
    return with_makefile if system is BuildSystem.MAKE and with_makefile else found.releases


def coverage(found: KokkosRange, option: Option, system: BuildSystem = BuildSystem.CMAKE) -> Coverage:
    if not found.is_decided:
        return Coverage.UNKNOWN
    having = {option.exists_in(release) for release in releases_for(found, system)}
    return Coverage.SOME if len(having) == 2 else Coverage.ALL if True in having else Coverage.NONE


def range_for_a_rename(project: Project, source: Source, offset: int) -> KokkosRange:
    """A preset or script with no pin of its own also meets the Kokkos of whatever loads it."""
    found = kokkos_at(project, source, offset)
    if found.basis is Basis.BRANCH or any(pins_beside(project, source, offset)):
        return found
    older = [pin for pin in of_callers(project, source) if pin.releases[0] < found.releases[0]]
    return union([found, *older])


def held(
    start: int,
    end: int,
    old: str,
    new: str,
    found: KokkosRange,
    keyword: str,
    system: BuildSystem = BuildSystem.CMAKE,
) -> list[Finding]:
    """The note for a fix that the version holds back. A branch kept for old releases needs none."""
    option = architecture(keyword, system)
    if found.basis is Basis.BRANCH and coverage(found, option, system) is Coverage.NONE:
        return []
    needed = option.first.series
    where = " in Make" if system is BuildSystem.MAKE else ""
    message = (
        f"`{old}` is deprecated, but stays for now: `{new}` needs Kokkos {needed}{where}, "
        f"and {found.evidence}. {found.basis.value.format(needed)}"
    )
    return [Finding(Level.NOTE, start, end, message, held=found.evidence, advice=found.advice)]


def consequence(old: str, found: KokkosRange, system: BuildSystem = BuildSystem.CMAKE) -> tuple[Level, str]:
    """How bad a legacy option or keyword is, and a sentence that says why."""
    option = architecture(old.upper().removeprefix(MACRO), system)
    if option.removed_in and coverage(found, option, system) is not Coverage.ALL:
        is_gone = coverage(found, option, system) is Coverage.NONE
        effect = "and now ignores it and builds for the build host's GPU"
        return (
            Level.ERROR if is_gone else Level.WARNING,
            f"Kokkos {option.removed_in.series} removed `{old}`, {effect}.",
        )
    return (
        Level.WARNING,
        f"`{old}` is deprecated: Kokkos {RENAME.series} renamed it, and will ignore it once it is removed.",
    )


def cache_advice(keyword: str) -> str:
    return (
        f"An existing build folder still has {ARCH}{keyword} in its cache, and Kokkos then refuses to "
        f"configure: pass -U{ARCH}{keyword} once, or use a fresh folder."
    )


def comments(source: Source, offset: int, *wordings: tuple[str, str]) -> tuple[Comment, ...]:
    """A comment for the statement at this offset, from pairs of a wording and its subject."""
    slot = statement_at(source, offset).slot
    return tuple(Comment(source.path, slot, *wording) for wording in wordings) if slot else ()
