"""The places where a build takes Kokkos in: CMake commands, `Makefile.kokkos` and Spack specs."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.facts.text_uses import is_in_a_pattern
from migrator.facts.versions.cmake_files import cmake_files
from migrator.facts.versions.fetches import cmake_fetch
from migrator.facts.versions.moving import after_the_move
from migrator.facts.versions.ranges import Basis, KokkosRange, at_least
from migrator.facts.versions.refs import range_of
from migrator.files.project import Project
from migrator.files.vendored import KOKKOS_MARKER, vendored_root
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, decode
from migrator.syntax import cmake, yaml
from migrator.syntax.dispatch import in_comment
from migrator.syntax.prose import is_only_shown
from migrator.syntax.spack_spec import Package, parse_spec, specs_in
from migrator.syntax.statements import before

MAKEFILE = "Makefile.kokkos"

# The last part of a path to Kokkos's own sources. Kokkos Kernels and the like do not match.
KOKKOS_FOLDER = r"(?i:(?:\$\{)?(?:\w+_)?kokkos(?:[-_](?:[\d.]+|core|src|source|dir|path|root))*\}?)"


class KokkosSpec(NamedTuple):
    package: Package
    found: KokkosRange


def deciding_range(found: KokkosRange) -> KokkosRange | None:
    """The releases that must all refuse a build for it to fail the gate. None if they are not established."""
    deciding = found.pinned or found
    return deciding if deciding.is_decided and deciding.basis is not Basis.ASSUMED else None


@remembered
def commands_building_kokkos(project: Project, source: Source) -> list[cmake.Command]:
    """Those that make Kokkos a part of this run of CMake, so that it gets the project's settings."""
    commands = cmake.commands(source, "add_subdirectory", "fetchcontent_makeavailable", "cpmaddpackage")
    building = [command for command in commands if _builds_kokkos(project, source, command)]
    # What is declared here may be made available elsewhere, by a name that is put together.
    return building or list(filter(fetches_kokkos, cmake.commands(source, "fetchcontent_declare")))


def fetches_kokkos(command: cmake.Command) -> bool:
    fetch = cmake_fetch(command)
    return fetch is not None and fetch.package == "kokkos"


def _builds_kokkos(project: Project, source: Source, command: cmake.Command) -> bool:
    words = [argument.text for argument in command.arguments]
    if command.name == "cpmaddpackage":
        return fetches_kokkos(command) and "DOWNLOAD_ONLY" not in words
    if command.name == "fetchcontent_makeavailable":
        return any(re.fullmatch(KOKKOS_FOLDER, word) for word in words)
    if not words or not re.fullmatch(KOKKOS_FOLDER, posixpath.basename(words[0].rstrip("/"))):
        return False
    # A project often keeps its own Kokkos back end in a folder of that name.
    folder = posixpath.normpath(posixpath.join(posixpath.dirname(source.path), words[0]))
    return project.exists(f"{folder}/{KOKKOS_MARKER}") or not project.exists(f"{folder}/CMakeLists.txt")


def commands_finding_kokkos(source: Source) -> list[cmake.Command]:
    commands = cmake.commands(source, "find_package")
    return [command for command in commands if [word.text for word in command.arguments[:1]] == ["Kokkos"]]


@remembered
def uses_kokkos(project: Project, folder: str) -> bool:
    """Whether a CMake file in or below this folder finds, builds or links Kokkos."""
    files = (file for file in cmake_files(project) if not folder or file.path.startswith(f"{folder}/"))
    return any(
        b"Kokkos::kokkos" in file.data
        or commands_finding_kokkos(file)
        or commands_building_kokkos(project, file)
        for file in files
    )


def makefile_includes(project: Project, source: Source) -> Iterator[tuple[int, int]]:
    """The span of each `include` of Kokkos's Makefile. A project may have a file of that name of its own."""
    for line in re.finditer(rb"(?m)^[ \t]*([-s]?include[ \t]+([^\n#]*?)Makefile\.kokkos)(?!\S)", source.data):
        folder = decode(line[2])
        if folder.endswith("/") and (
            re.search(r"(?i)\$.*kokkos", folder) or not has_own_file(project, MAKEFILE)
        ):
            yield line.span(1)


@remembered
def has_own_file(project: Project, name: str) -> bool:
    """Whether a file outside every copy of Kokkos has this name."""
    paths = (path for path in project.paths() if f"/{path}".endswith(f"/{name}"))
    return any(not vendored_root(project, path) for path in paths)


def kokkos_specs(project: Project, source: Source) -> Iterator[KokkosSpec]:
    """The Spack specs that ask for a Kokkos, each with the releases that it allows itself."""
    asked = (package for package in specs_in(source, "kokkos") if _is_asked_for(source, package.start))
    for package in (*asked, *_in_package_settings(source)):
        where = source.cite(package.start)
        if package.versions:
            found = range_of("kokkos", package.versions, where)
        else:
            found = at_least("3.0", Basis.BOUND, f"{where} allows any Kokkos")
        if found:
            # A recipe describes other versions of its package too, so it does not move.
            is_recipe = source.language is Language.PYTHON
            yield KokkosSpec(package, found if is_recipe else after_the_move(project, source, found))


def _is_asked_for(source: Source, offset: int) -> bool:
    """False where a spec is only tested, ruled out or shown."""
    left = before(source, offset)
    if source.language is Language.PYTHON:
        is_dependency = re.search(rb"""depends_on\(\s*f?["']\Z""", source.data[max(0, offset - 80) : offset])
        return is_dependency is not None and not in_comment(source, offset)
    if left.endswith((b"+", b"~")) or re.search(rb"spack\s+(?:find|uninstall|unload|load|location)\b", left):
        return False
    if source.language is Language.YAML:
        keys = yaml.entry_at(source, offset).key_path()
        if not {"exclude", "conflict", "when", "externals", "projections"}.isdisjoint(keys):
            return False
    return not is_only_shown(source, offset) and not is_in_a_pattern(source, offset)


def _in_package_settings(source: Source) -> Iterator[Package]:
    """`require` under `packages: kokkos:` in an environment. Several entries make one spec."""
    keys = re.finditer(rb"(?m)^ +(kokkos):", source.data) if source.language is Language.YAML else ()
    for key in keys:
        entry = yaml.entry_at(source, key.start(1))
        required = entry.child("require") if entry.key_path()[:2] == ["kokkos", "packages"] else None
        package = Package("kokkos", entry.start, "", entry.start, {}, "")
        for scalar in required.scalars() if required else ():
            # Deeper keys, such as `one_of` and `when`, make a requirement conditional.
            if scalar.key_path()[0] == "require":
                is_quoted = source.data[scalar.start] in b"\"'"
                start = scalar.start + is_quoted
                part = parse_spec(source.data[start : scalar.end - is_quoted].decode("latin-1"), start)[0]
                package.variants.update(part.variants)
                package = package._replace(versions=part.versions or package.versions)
        if package.variants:
            yield package
