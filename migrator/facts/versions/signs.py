"""Signs of a Kokkos that is too old for the new names: pins, and old release numbers in any format."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from migrator.data.bundles import bundle_names
from migrator.data.releases import Version
from migrator.errors import MigrateError
from migrator.facts.versions import pins
from migrator.facts.versions.cpp_checks import files_about_versions, version_checks
from migrator.facts.versions.ranges import ASSUMED_OLDEST, Basis, KokkosRange
from migrator.facts.versions.refs import range_of
from migrator.facts.versions.release_numbers import (
    PACKAGES,
    Number,
    carried_numbers,
    carriers_in,
    distinctive_words,
    numbers_in,
)
from migrator.files.everywhere import search_everywhere
from migrator.files.project import Project
from migrator.files.vendored import vendored_root
from migrator.languages import Language, is_patch, is_prose_file
from migrator.memo import remembered
from migrator.search import holds, usual_cases
from migrator.source import Source, decode, encode
from migrator.syntax import cmake, preprocessor
from migrator.syntax.prose import is_only_shown
from migrator.syntax.statements import after, before

_ARCHIVES = (".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".tar", ".zip")
_SCRIPTS = (Language.SHELL, Language.MAKE, Language.PYTHON, Language.CMAKE)
_LARGEST_SCRIPT = 16 << 10  # bytes, for a file whose language is not known
_NEAR = 600  # bytes


class Sign(NamedTuple):
    source: Source
    offset: int
    found: KokkosRange

    @property
    def is_hint(self) -> bool:
        """False where a reader has understood the place as a pin."""
        return self.found.basis is not Basis.PIN

    @property
    def is_a_download(self) -> bool:
        """False for data, and for a module or a Spack package, which a script loads for itself alone."""
        if self.source.language in (Language.TEXT, Language.JSON, Language.CPP):
            return False
        if self.is_hint and self.source.language not in _SCRIPTS:
            return False
        return not re.search(rb"\b(?:module|ml|spack)\s", before(self.source, self.offset))

    @property
    def is_prose(self) -> bool:
        """A document, a comment or a message speaks for its own file alone."""
        source = self.source
        return (
            is_prose_file(source.path, source.language)
            or source.language is Language.CPP
            or is_only_shown(source, self.offset)
        )


@remembered
def project_signs(project: Project) -> list[Sign]:
    """The signs that can affect other files than their own."""
    sources = [source for source in _naming_a_package(project) if _may_pin(project, source)]
    if project.settings.to.kokkos:  # then only a Kokkos inside another project stays old
        sources = list(filter(_may_name_a_bundle, sources))
    signs = [sign for source in sources for sign in signs_in(project, source)]
    # A variable or a file can carry a version from a place that never names the package.
    carriers = {
        name: package
        for source in sources
        for offset, name, package in carriers_in(source)
        if not is_only_shown(source, offset)
    }
    searched = search_everywhere(project, tuple(sorted(carriers))).sources if carriers else []
    for source in (*searched, *filter(None, map(project.source, _version_files(project, carriers)))):
        if _may_pin(project, source):
            signs += _hints(source, carried_numbers(source, carriers))
    # A submodule's lower bounds and other hints say nothing about this project.
    signs = [sign for sign in signs if not sign.is_hint or sign.source.path in _tracked(project)]
    signs = [sign for sign in _one_per_line(signs) if not sign.is_prose]
    return [*signs, *_of_archives_and_links(project), *_of_cpp(project)]


@remembered
def signs_in(project: Project, source: Source) -> list[Sign]:
    """The signs in a file's text, and in its path."""
    read = _read_pins(project, source)
    signs = [Sign(source, pin.offset, pin.found) for pin in read if pin.found and _is_old(pin.found)]
    return _one_per_line([*signs, *_hints(source, numbers_in(source)), *_in_name(source, source.path)])


def _read_pins(project: Project, source: Source) -> list[pins.Pin]:
    """Of a large data file, and of a file that is too large to parse, only the numbers count."""
    is_data = source.language is Language.TEXT and len(source.data) > _LARGEST_SCRIPT
    if source.language is not Language.CPP and not is_data:
        with suppress(MigrateError):
            return pins.pins_in(project, source)
    return []


@remembered
def signs_before(project: Project, needed: Version) -> list[Sign]:
    """For a name that came after the assumed release: the signs, in any build, of a Kokkos without it."""
    signs = []
    for source in _naming_a_package(project):
        if _may_pin(project, source) and source.path in _tracked(project):
            signs += [Sign(source, pin.offset, pin.found) for pin in _read_pins(project, source) if pin.found]
            signs += _hints(source, numbers_in(source), needed)
    return [sign for sign in signs if sign.found.releases[0] < needed and not sign.is_prose]


@remembered
def signs_in_instructions(project: Project, script: Source) -> list[Sign]:
    """The signs in documents that stand beside the instruction to run this script, or download before it."""
    found = []
    for document in (
        _naming_a_package(project) if script.language in (Language.SHELL, Language.PYTHON) else ()
    ):
        if document.language is Language.DOC and (runs := list(document.offsets_of(script.name))[:20]):
            found += [
                sign
                for sign in signs_in(project, document)
                for at in runs
                if _are_close(document, sign.offset, at) or (sign.is_a_download and sign.offset < at)
            ]
    return found


def _are_close(document: Source, first: int, second: int) -> bool:
    """Whether two places lie near each other, with no heading between them."""
    start, end = sorted((first, second))
    return end - start <= _NEAR and not re.search(rb"\n(?:#+ |[=~-]{4})", document.data[start:end])


def _may_name_a_bundle(source: Source) -> bool:
    words = (*usual_cases(*map(encode, bundle_names())), b"stable_", b"patch_")
    return holds(source.data, *words) or holds(encode(source.path), *words)


def _naming_a_package(project: Project) -> list[Source]:
    names = usual_cases(*(name.encode() for name in PACKAGES))
    return search_everywhere(project, (*names, *distinctive_words())).sources


def _of_archives_and_links(project: Project) -> Iterator[Sign]:
    """A Kokkos that the project holds as an archive, or links to, shows its release only in that name."""
    for path in (*project.paths(), *project.listing().links):
        if re.search(r"(?i)kokkos|lammps|trilinos", path[path.rfind("/") + 1 :]):
            name = path if path.endswith(_ARCHIVES) else project.link_target(path)
            if name and not vendored_root(project, path):
                yield from _in_name(Source(path, b"", Language.TEXT), name)


def _of_cpp(project: Project) -> Iterator[Sign]:
    """Code that refuses every newer Kokkos, and the version of the LAMMPS that the project is a copy of."""
    for source in files_about_versions(project):
        for offset, passing in version_checks(project, source):
            if passing and passing[-1] < ASSUMED_OLDEST:
                evidence = f"{source.cite(offset)} refuses every Kokkos after {passing[-1]}"
                yield Sign(source, offset, KokkosRange(passing, Basis.HINT, evidence))
        for definition in re.finditer(rb"#define LAMMPS_VERSION .*", source.data):
            yield from _hints(
                source,
                (each for each in numbers_in(source) if definition.start() <= each.start < definition.end()),
            )


def _in_name(source: Source, name: str) -> Iterator[Sign]:
    for number in numbers_in(Source("", encode(name), Language.TEXT)):
        if found := _old_release(number, f"the path {name}"):
            yield Sign(source, 0, found)


def _may_pin(project: Project, source: Source) -> bool:
    if is_prose_file(source.path, source.language) or is_patch(source.path, source.data):
        return False
    if re.search(r"(?i)^log\.|history|licen[cs]e|copy(?:right|ing)|notice|citation", source.name):
        return False
    return source.path in _tracked(project) or source.language in (Language.CMAKE, Language.JSON)


@remembered
def _tracked(project: Project) -> frozenset[str]:
    return frozenset(project.paths())


def _one_per_line(signs: list[Sign]) -> list[Sign]:
    """Of the signs of one release on one line, the first, which is the pin if there is one."""
    distinct: dict[object, Sign] = {}
    for sign in signs:
        distinct.setdefault((sign.source.cite(sign.offset), sign.found.releases[0]), sign)
    return list(distinct.values())


def _is_old(found: KokkosRange) -> bool:
    return found.releases[0] < ASSUMED_OLDEST


def _hints(source: Source, numbers: Iterable[Number], needed: Version = ASSUMED_OLDEST) -> Iterator[Sign]:
    for number in numbers:
        found = _old_release(number, source.cite(number.start), needed)
        if (
            found
            and not _is_about_something_else(source, number.start)
            and not _is_history(source, number.start)
        ):
            yield Sign(source, number.start, found)


def _old_release(number: Number, where: str, needed: Version = ASSUMED_OLDEST) -> KokkosRange | None:
    found = range_of(number.package, number.release, where)
    if found is None or found.releases[0] >= needed:
        return None
    name = number.package.upper() if number.package == "lammps" else number.package.title()
    return found._replace(
        basis=Basis.HINT, evidence=f"{where} names {name} {number.release[:16]}", beyond_tables=False
    )


def _is_about_something_else(source: Source, offset: int) -> bool:
    """True for a number in a C++ expression, and for the version that CMake gives the project itself."""
    if source.language is Language.CPP:
        return preprocessor.code(source)[offset] != ord(" ")
    command = cmake.command_at(source, offset) if source.language is Language.CMAKE else None
    return command is not None and command.name == "project"


def _is_history(source: Source, offset: int) -> bool:
    """True in a licence notice, and in text about the rename itself, such as this tool's own comments."""
    if re.compile(rb"\S*\W{1,100}Copyright").match(source.data, offset):
        return True
    line = before(source, offset) + after(source, offset)
    return re.search(rb"(?i)\b(?:deprecated|renamed)\b(?![_-])", line) is not None and b" 4.2" in line


def _version_files(project: Project, carriers: dict[bytes, str]) -> Iterator[str]:
    """The files that may hold nothing but a version."""
    names = {decode(name) for name in carriers}
    for language in (Language.TEXT, Language.DOC, Language.JSON, Language.SHELL):
        for path in project.paths_by_language().get(language, ()):
            name = path.rpartition("/")[2]
            if name in names or re.search(r"(?i)(?:kokkos|lammps|trilinos).(?:ver|tag|ref|rel|commit)", path):
                yield path
