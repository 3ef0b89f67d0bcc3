"""Keywords on their way to Kokkos, and the releases that they meet there."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.data.options import ARCH, BuildSystem, Option, make_keywords, options
from migrator.data.releases import releases
from migrator.facts.text_uses import is_in_a_pattern
from migrator.facts.versions.evidence import established_at, kokkos_at
from migrator.facts.versions.ranges import Basis, KokkosRange, union
from migrator.files.project import Project
from migrator.kokkos.coverage import Coverage, coverage
from migrator.kokkos.flow import Flow, VariableFlow, follow
from migrator.kokkos.names import Name
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax.dispatch import in_comment
from migrator.syntax.prose import is_prose
from migrator.syntax.statements import after, before


class Keyword(NamedTuple):
    name: Name
    option: Option | None  # None for a word that no release knows
    found: KokkosRange
    system: BuildSystem


def ranges_met(
    project: Project, source: Source, offset: int, flow: Flow
) -> list[tuple[KokkosRange, BuildSystem]]:
    """For each build system that gets a value, the releases. A pin on its way outranks the rest."""
    here = kokkos_at(project, source, offset)
    met = []
    for system in BuildSystem:
        if system in flow.systems:
            ranges = [here, *_ranges_at_sinks(project, flow.shared, system, source.language is Language.YAML)]
            pinned = [
                each
                for each in ranges
                if each.basis in (Basis.PIN, Basis.BRANCH, Basis.TARGET) or each.pinned
            ]
            met.append((union(pinned or ranges), system))
    return met


@remembered
def _ranges_at_sinks(
    project: Project, flow: VariableFlow, system: BuildSystem, from_ci: bool
) -> list[KokkosRange]:
    # A CI template serves many jobs, and a job's value meets only that job's Kokkos.
    places = [sink.place for sink in flow.sinks if sink.system is system]
    places = [place for place in places if not (from_ci and place.source.language is Language.YAML)]
    return list({kokkos_at(project, *place): None for place in places})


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
    known = {system: _option_for(name.text, system) for system in BuildSystem}
    if known[BuildSystem.MAKE] is None:
        return True
    if all(option.first == releases()[0] and not option.removed_in for option in known.values() if option):
        return False
    found = established_at(project, source, name.start)
    return any(
        option and coverage(found, option, system) is Coverage.NONE for system, option in known.items()
    )


def _written(source: Source) -> Iterator[Name]:
    for opener in re.finditer(rb"(?:KOKKOS_ARCH[ \t]*[:?+]*|--arch)=", source.data):
        left = before(source, opener.start())
        is_whole = opener[0].startswith(b"-") or not re.search(rb"[\w$]$", left)
        if not is_whole or in_comment(source, opener.start()) or is_in_a_pattern(source, opener.start()):
            continue
        # The value of a Make assignment is the rest of the line. Anywhere else, it is one word.
        is_assignment = source.language in (Language.MAKE, Language.DOC) and re.fullmatch(
            rb"\s*(?:export |override )?", left
        )
        form = rb"[^#=]*" if is_assignment else rb"""\s*(?:"[^"]*|'[^']*|[^\s;&|#=]*)"""
        value = re.match(form, after(source, opener.end()))
        for word in re.finditer(rb"(?<![\w$({<-])[A-Za-z][\w-]*", value[0] if value else b""):
            yield Name(opener.end() + word.start(), opener.end() + word.end(), word[0].decode())


def is_in_a_list_of_keywords(source: Source, name: Name) -> bool:
    """Whether a word surely is a keyword, and no argument of a function or part of a sentence."""
    written = re.search(
        rb"""(?:KOKKOS_ARCH[ \t]*[:?+]*|--arch)=[ \t]*["']?[\w, -]*$""", before(source, name.start)
    )
    ends_there = re.match(rb"""[\w, -]*["']?(?:\s|$)""", after(source, name.end))
    return bool(written and ends_there) and not is_prose(source, name.start)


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
