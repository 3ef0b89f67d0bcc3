"""How many of the releases that a line meets have an option."""

from enum import Enum, auto

from migrator.data.gpus import gpus_by_keyword
from migrator.data.options import ARCH, FIRST_WITHOUT_MAKEFILE, BuildSystem, Option, make_keywords, options
from migrator.data.releases import Version, releases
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


def releases_with_gpu(target: str, system: BuildSystem = BuildSystem.CMAKE) -> list[Version]:
    """The releases that have an architecture for this compiler target, under any name."""
    known = make_keywords() if system is BuildSystem.MAKE else options()
    prefix = "" if system is BuildSystem.MAKE else ARCH.upper()
    keywords = (prefix + keyword for keyword, gpu in gpus_by_keyword().items() if gpu.target == target)
    choices = [known[keyword] for keyword in keywords if keyword in known]
    having = (release for release in releases() if any(option.exists_in(release) for option in choices))
    return [release for release in having if system is BuildSystem.CMAKE or release < FIRST_WITHOUT_MAKEFILE]


def cure_for_missing_gpu(target: str, found: KokkosRange) -> str:
    """The next step for a Kokkos that lacks the GPU, as a sentence."""
    having = releases_with_gpu(target)
    if newer := [release for release in having if release > found.releases[0]]:
        first = next((release for release in newer if release > found.releases[-1]), newer[0])
        return f"Move to Kokkos {first}."
    if having:
        return f"Kokkos {having[-1]} is the last release that has it."
    return f"No release up to {releases()[-1]} has one."
