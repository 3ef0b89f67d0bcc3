"""Which signs of an old Kokkos can reach a line. A sign counts unless it is shown not to."""

import re
from collections.abc import Iterator

from migrator.facts.builds import Build, build_at, is_a_package, may_meet, runs
from migrator.facts.versions import pins
from migrator.facts.versions.bounds import lower_bounds
from migrator.facts.versions.cmake_files import project_folder
from migrator.facts.versions.fetches import FETCHERS, cmake_fetch
from migrator.facts.versions.own_kokkos import own_kokkos
from migrator.facts.versions.ranges import Basis, KokkosRange
from migrator.facts.versions.signs import Sign, project_signs, signs_in, signs_in_instructions
from migrator.files.project import Project
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, decode
from migrator.syntax import cmake, yaml
from migrator.syntax.dispatch import in_comment
from migrator.syntax.variables import assignments, references

_SETTLES_HINTS = (Basis.OWN, Basis.STATED, Basis.DISPUTED)


def signs_reaching(
    project: Project, source: Source, offset: int, found: KokkosRange, is_pinned: bool
) -> list[Sign]:
    """`found` is what the readers have established for the line; `is_pinned`, whether by a pin beside it."""
    build = build_at(project, source, offset)
    is_stated = project.settings.kokkos_version_for(source.path) is not None
    settles_hints = is_stated or (found.basis in _SETTLES_HINTS and source.language is not Language.CPP)
    has_firm_pin = is_pinned and pins.is_pinned_for_sure(project, source, offset)
    basis = Basis.STATED if settles_hints else found.basis
    basis = Basis.OWN if found.basis is Basis.OWN and not is_stated else basis
    firm_pin = found if has_firm_pin else None
    elsewhere = _from_other_builds(project, source, build, basis, is_pinned, firm_pin)
    own = _in_build(project, source, build)
    if is_stated:
        own = [sign for sign in own if not sign.is_hint]
    elif settles_hints:
        own = [sign for sign in own if not sign.is_hint or _sets_the_fetched_version(project, sign)]
    own = [sign for sign in own if _reaches_within(project, sign, source, offset, is_pinned)]
    if not is_pinned and not settles_hints:
        told = signs_in_instructions(project, source)
        own += [sign for sign in told if not sign.is_hint or found.basis is Basis.ASSUMED]
    return own + elsewhere


@remembered
def _in_build(project: Project, source: Source, build: Build) -> list[Sign]:
    signs = dict.fromkeys([*signs_in(project, source), *project_signs(project)])
    inside = [
        sign
        for sign in signs
        if (build.holds(sign.source, sign.offset) or (sign.source is source and not sign.offset))
        and not _is_a_bound(project, sign)
    ]
    return inside if len(inside) <= pins.MOST_TOLD_APART else _oldest_of_each_kind(inside)


def _oldest_of_each_kind(signs: list[Sign]) -> list[Sign]:
    """They stand for all the others, at no particular place, so that nothing sets them aside."""
    by_kind = {
        (sign.is_hint, sign.is_prose): sign
        for sign in sorted(signs, key=lambda sign: sign.found.releases, reverse=True)
    }
    return [sign if sign.is_prose else sign._replace(offset=-1) for sign in by_kind.values()]


def _reaches_within(project: Project, sign: Sign, source: Source, offset: int, is_pinned: bool) -> bool:
    if not is_pinned or sign.offset < 0:
        return True
    if sign.is_prose and sign.is_hint:
        return in_comment(source, offset) and in_comment(source, sign.offset)
    if source.language is Language.YAML:
        # The reader of CI files has weighed the pins already.
        return sign.is_hint and not _is_overridden(project, sign, source, offset)
    return sign.source is not source or pins.may_reach(project, source, sign.offset, offset)


def _is_overridden(project: Project, sign: Sign, source: Source, offset: int) -> bool:
    """Whether the line's own job or matrix row gives the sign's key another value."""
    keys = yaml.entry_at(sign.source, sign.offset).key_path()
    for entry in yaml.entry_at(source, offset).lineage():
        if sign.source is source and entry.start <= sign.offset < entry.end:
            return False
        if keys and any(entry.start <= each.start < entry.end for each in assignments(source, keys[0])):
            return entry.kind != "file"
    return False


@remembered
def _from_other_builds(
    project: Project,
    source: Source,
    build: Build,
    basis: Basis,
    is_pinned: bool,
    firm_pin: KokkosRange | None,
) -> list[Sign]:
    """The oldest sign is enough, so this has one at most."""
    for sign in _oldest_first(project):
        if build.holds(sign.source, sign.offset) or (sign.is_hint and basis is Basis.STATED):
            continue
        if _is_a_bound(project, sign) and source.language is not Language.CPP:
            continue
        other = build_at(project, sign.source, sign.offset)
        if sign.is_hint and basis is Basis.OWN and source.language is not Language.CPP:
            reaches = _sets_the_fetched_version(project, sign)
        elif is_pinned:
            # A pin of Kokkos says nothing about the copy inside a LAMMPS that was downloaded too.
            is_firm = firm_pin is not None and (firm_pin.is_foreign or not sign.found.is_foreign)
            reaches = _overrides(project, sign, other, source, build, is_firm)
        else:
            reaches = _reaches_unpinned(project, sign, other, source, build, basis)
        if reaches:
            return [sign]
    return []


@remembered
def _oldest_first(project: Project) -> list[Sign]:
    return sorted(project_signs(project), key=lambda sign: (sign.found.releases[0], sign.is_hint))


def _overrides(
    project: Project, sign: Sign, other: Build, source: Source, build: Build, is_firm: bool
) -> bool:
    """Whether a sign can take the place of a line's own pin."""
    if runs(project, other, build) or runs(project, build, other):
        return True
    if not other.stands_alone and any(_takes_from_outside(source, name) for name in _variables_set_by(sign)):
        return True
    # A download that is skipped if the folder exists leaves whichever Kokkos is there.
    return not is_firm and sign.is_a_download and not (other.is_isolated or build.is_isolated)


def _reaches_unpinned(
    project: Project, sign: Sign, other: Build, source: Source, build: Build, basis: Basis
) -> bool:
    if sign.source.language is Language.CMAKE and basis is not Basis.ASSUMED:
        if sign.is_hint and basis is Basis.BOUND and source.language is not Language.CPP:
            return False
        folder = project_folder(project, sign.source.path.rpartition("/")[0])
        if folder and not source.path.startswith(f"{folder}/"):
            return False
    if sign.is_hint and basis is Basis.OWN and not _is_a_bound(project, sign):
        return _sets_the_fetched_version(project, sign)
    if is_a_package(sign.source):
        return not is_a_package(source)  # it says which Kokkos the project itself is built with
    if may_meet(project, other, build):
        return True
    # What one script has downloaded is still there for the next.
    if basis in _SETTLES_HINTS or not sign.is_a_download:
        return False
    if other.hands_on_files:
        return sign.source.language is source.language
    return not (other.is_isolated or build.is_isolated)


def _sets_the_fetched_version(project: Project, sign: Sign) -> bool:
    """Whether the sign, perhaps in a preset, sets a variable of the command that fetches Kokkos."""
    names = set(_variables_set_by(sign))
    for source in filter(None, (project.source(evidence.path) for evidence in own_kokkos(project))):
        for fetch in filter(None, map(cmake_fetch, cmake.commands(source, *FETCHERS))):
            if pins.is_of_kokkos(fetch) and not names.isdisjoint(re.findall(r"\$\{(\w+)", fetch.ref)):
                return True
    return False


def _is_a_bound(project: Project, sign: Sign) -> bool:
    """Whether the sign is a lower bound that the reader of bounds has weighed already."""
    source = sign.source
    command = cmake.command_at(source, sign.offset) if source.language is Language.CMAKE else None
    is_read = command is not None and command.name.endswith(("find_package", "find_dependency"))
    return is_read and any(evidence.path == source.path for evidence in lower_bounds(project))


def _variables_set_by(sign: Sign) -> Iterator[str]:
    source = sign.source
    names = re.findall(
        rb"(?:-D)?([A-Za-z_]\w*)\"?\s*[:?]*[=:]|(?i:set) ?\( ?(\w+)", source.line(sign.offset)[:500]
    )
    return (decode(assigned or in_cmake) for assigned, in_cmake in names)


@remembered
def _takes_from_outside(source: Source, name: str) -> bool:
    """Whether a file reads a variable whose value may come from another file."""
    only_defaults = all(each.is_default for each in assignments(source, name))
    reads_other_files = re.search(rb"(?m)(?:^|[\s;])(?:source|\.|eval)[ \t]+[^\s-]", source.data) is not None
    is_open = only_defaults or reads_other_files or source.language in (Language.MAKE, Language.CMAKE)
    return is_open and bool(references(source, name))
