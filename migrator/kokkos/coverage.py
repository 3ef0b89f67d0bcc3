"""How many of the releases that a line meets have an option."""

from enum import Enum, auto

from migrator.data.options import FIRST_WITHOUT_MAKEFILE, BuildSystem, Option
from migrator.data.releases import Version
from migrator.facts.versions.ranges import KokkosRange


class Coverage(Enum):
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
    if len(having) == 2:
        return Coverage.SOME
    return Coverage.ALL if True in having else Coverage.NONE
