"""The Kokkos that a project brings with it: a vendored tree, a submodule, FetchContent or CPM."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.data.bundles import bundles_kokkos
from migrator.data.gpus import renames
from migrator.data.macros import RENAME
from migrator.facts.versions.cmake_files import cmake_files, cmake_lookup
from migrator.facts.versions.fetches import FETCHERS, cmake_fetch, repository_name
from migrator.facts.versions.pins import is_of_kokkos, resolve
from migrator.facts.versions.ranges import Basis, KokkosRange, exactly, unknown
from migrator.facts.versions.refs import range_of
from migrator.files.project import Project
from migrator.files.vendored import KOKKOS_MARKER
from migrator.memo import remembered
from migrator.source import Source, decode
from migrator.syntax import cmake

_PLACES_IN_A_BUNDLE = ("", "/lib/kokkos", "/packages/kokkos")


class Evidence(NamedTuple):
    path: str  # it speaks for the CMake project around this path
    found: KokkosRange
    offset: int = 0  # in the file at `path`, if it is a file


@remembered
def own_kokkos(project: Project) -> list[Evidence]:
    copies = [Evidence(folder, tree_version(project, f"{folder}/")) for folder in _vendored(project)]
    return [*copies, *_submodules(project, ""), *_fetched(project)]


@remembered
def _vendored(project: Project) -> list[str]:
    ending = f"/{KOKKOS_MARKER}"
    return [path.removesuffix(ending) for path in project.paths() if path.endswith(ending)]


def tree_version(project: Project, prefix: str) -> KokkosRange:
    for name in ("CMakeLists.txt", "Makefile.kokkos"):
        source = project.source(prefix + name)
        parts = (
            re.findall(rb"(?i)kokkos_version_(?:major|minor|patch)[ \t=]+(\d{1,4})\b", source.data)
            if source
            else []
        )
        if source and len(parts) >= 3:
            text = decode(b".".join(parts[:3]))
            where = source.cite(source.data.lower().find(b"kokkos_version_major"))
            return _by_its_names(project, prefix, exactly(text, Basis.OWN, f"{where} is Kokkos {text}"))
    return unknown(f"{prefix or './'} holds a Kokkos that gives no version")


def _by_its_names(project: Project, prefix: str, found: KokkosRange) -> KokkosRange:
    """A development version exists on both sides of the rename; its list of architectures tells which."""
    listing = project.source(f"{prefix}cmake/kokkos_arch.cmake") if len(found.releases) > 1 else None
    if listing is None:
        return found
    is_renamed = any(keyword.encode() in listing.data for keyword in renames().values())
    same_side = tuple(release for release in found.releases if (release >= RENAME) == is_renamed)
    return found._replace(releases=same_side or found.releases)


def _submodules(project: Project, prefix: str) -> Iterator[Evidence]:
    listing = project.source(f"{prefix}.gitmodules")
    for section in re.finditer(rb"\[submodule[^\[]*", listing.data) if listing else ():
        given = {
            key: decode(value) for key, value in re.findall(rb"(?m)^\s*(path|url)\s*=\s*(.*\S)", section[0])
        }
        if listing and len(given) == 2 and not re.search(r"(?:^|/)\.*(?:/|$)", given[b"path"]):
            where = listing.cite(section.start())
            yield from _submodule(project, prefix + given[b"path"], repository_name(given[b"url"]), where)


def _submodule(project: Project, path: str, package: str, where: str) -> Iterator[Evidence]:
    copies = [
        path + place for place in _PLACES_IN_A_BUNDLE if project.exists(f"{path}{place}/{KOKKOS_MARKER}")
    ]
    inside = [tree_version(project, f"{copy}/") for copy in copies]
    inside += [evidence.found for evidence in _submodules(project, f"{path}/")]
    if not inside and package == "kokkos":
        entry = decode(project.git("ls-files", "--stage", "--", path) or b"").split()
        is_known = entry[:1] == ["160000"]
        found = range_of(package, entry[1], f"{where} (submodule {path})", Basis.OWN) if is_known else None
        inside = [found or unknown(f"{where} makes Kokkos the submodule {path}, which is not checked out")]
    elif not inside and bundles_kokkos(package):
        inside = [unknown(f"{where} names the submodule {path}, which brings Kokkos and is not checked out")]
    yield from (
        Evidence(
            path,
            found._replace(is_foreign=package != "kokkos" and not project.exists(f"{path}/{KOKKOS_MARKER}")),
        )
        for found in inside
    )


def _fetched(project: Project) -> Iterator[Evidence]:
    for source in cmake_files(project):
        if re.search(rb"fetchcontent|externalproject|cpm", source.data.lower()):
            for command in cmake.commands(source, *FETCHERS):
                if found := fetched_by(project, source, command):
                    yield Evidence(
                        source.path, found._replace(basis=Basis.OWN) if found.is_decided else found
                    )


def fetched_by(project: Project, source: Source, command: cmake.Command) -> KokkosRange | None:
    fetch = cmake_fetch(command)
    if fetch is None or not is_of_kokkos(fetch):
        return None
    found = resolve(source, fetch, cmake_lookup(project, source, command.start))
    return found or unknown(
        f"{source.cite(command.start)} fetches {fetch.package} at {fetch.ref}, which is no release"
    )


def declares(project: Project, word: str) -> bool:
    """Whether a vendored Kokkos has an option of this name. Such copies are often edited."""
    return word.encode() in _declared(project)


@remembered
def _declared(project: Project) -> set[bytes]:
    lists = ("arch", "enable_options", "enable_devices", "tpls")
    sources = (
        project.source(f"{folder}/cmake/kokkos_{name}.cmake")
        for folder in _vendored(project)
        for name in lists
    )
    return {
        word
        for source in sources
        if source
        for word in re.findall(rb"_(?:option|OPTION)\s*\(\s*(\w+)", source.data)
    }
