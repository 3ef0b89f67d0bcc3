"""Keywords on their way to Kokkos, and the releases that they meet there."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.data.options import ARCH, BuildSystem, Option, make_keywords, options
from migrator.data.releases import releases
from migrator.facts.versions.evidence import kokkos_at
from migrator.facts.versions.ranges import Basis, KokkosRange, union
from migrator.files.project import Project
from migrator.kokkos.flow import Flow, follow
from migrator.kokkos.names import Name
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax.dispatch import in_comment
from migrator.syntax.statements import after, before

from .legacy import Coverage, coverage, range_for_a_rename


class Keyword(NamedTuple):
    name: Name
    option: Option | None  # None for a word that no release knows
    found: KokkosRange
    system: BuildSystem


def ranges_met(
    project: Project, source: Source, offset: int, flow: Flow
) -> list[tuple[KokkosRange, BuildSystem]]:
    """For each build system that gets a value, the releases. A pin on its way outranks the rest."""
    here = range_for_a_rename(project, source, offset)
    met = []
    for system in BuildSystem:
        places = [sink.place for sink in flow.sinks if sink.system is system]
        # A CI template serves many jobs, and this value only its own.
        others = [
            place for place in places if not (source.language is place.source.language is Language.YAML)
        ]
        ranges = [here, *(kokkos_at(project, *place) for place in others)]
        pinned = [each for each in ranges if each.basis in (Basis.PIN, Basis.BRANCH)]
        met += [(union(pinned or ranges), system)] if places else []
    return met


@remembered
def judged_keywords(project: Project, source: Source) -> list[Keyword]:
    """Each word that is written into `KOKKOS_ARCH`, or into the `--arch=` of one of Kokkos's scripts."""
    found = []
    for name in _written(source):
        if not _is_suspect(project, source, name):
            continue
        for met, system in ranges_met(
            project, source, name.start, follow(project, source, name.start, name.end)
        )[:1]:
            found.append(Keyword(name, _option_for(name.text, system), met, system))
    return found


def _is_suspect(project: Project, source: Source, name: Name) -> bool:
    """Following a value is slow, so it is done only for a word that may be wrong here."""
    known = [(option, system) for system in BuildSystem if (option := _option_for(name.text, system))]
    if all(option.first == releases()[0] and not option.removed_in for option, _ in known):
        return not known
    found = kokkos_at(project, source, name.start)
    return any(coverage(found, *each) is Coverage.NONE for each in known)


def _written(source: Source) -> Iterator[Name]:
    for opener in re.finditer(rb"(?:KOKKOS_ARCH[ \t]*[:?+]*|--arch)=", source.data):
        is_whole = opener[0].startswith(b"-") or not re.search(rb"\w$", before(source, opener.start()))
        if is_whole and not in_comment(source, opener.start()):
            value = re.split(rb"[#=]", after(source, opener.end()))[0]
            for word in re.finditer(rb"(?<![\w$({<-])[A-Za-z][\w-]*", value):
                yield Name(opener.end() + word.start(), opener.end() + word.end(), word[0].decode())


def _option_for(word: str, system: BuildSystem) -> Option | None:
    if system is BuildSystem.CMAKE:
        return options().get(f"{ARCH}{word}".upper())
    # Make searches the value for each keyword. `Kepler99` is a typo all the same, though it holds `Kepler`.
    inside = [
        keyword
        for keyword in make_keywords()
        if keyword in word.upper() and not word.upper().partition(keyword)[2][:1].isdigit()
    ]
    return make_keywords()[max(inside, key=len)] if inside else None
