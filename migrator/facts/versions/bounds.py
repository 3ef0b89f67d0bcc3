"""The oldest Kokkos that a project's CMake files accept."""

import re
from collections.abc import Iterator

from migrator.data.releases import between, releases, version
from migrator.facts.versions.branches import cmake_test
from migrator.facts.versions.cmake_files import cmake_files, cmake_lookup
from migrator.facts.versions.own_kokkos import Evidence
from migrator.facts.versions.pins import expand
from migrator.facts.versions.ranges import ASSUMED_OLDEST, Basis, KokkosRange, at_least, exactly
from migrator.files.project import Project
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax import cmake

_NUMBER = r"\d{1,4}(?:\.\d{1,4}){0,2}"


@remembered
def lower_bounds(project: Project) -> list[Evidence]:
    found = []
    for source in cmake_files(project):
        if re.search(rb"find_(?:package|dependency)\s*\(\s*kokkos\s|kokkos_version", source.data.lower()):
            asked = [
                Evidence(source.path, each, command.start)
                for command in cmake.commands(source)
                for each in _asked_for(project, source, command)
            ]
            checks = (_checked(project, source, command) for command in cmake.commands(source, "message"))
            # A check refuses what `find_package` let through.
            strictest = max(filter(None, checks), key=lambda each: each.found.releases[0], default=None)
            if strictest and all(strictest.found.releases[0] > each.found.releases[0] for each in asked):
                asked = [strictest]
            found += asked
    return found


def _asked_for(project: Project, source: Source, command: cmake.Command) -> Iterator[KokkosRange]:
    is_a_search = command.name.endswith(("find_package", "find_dependency"))
    words = [argument.text for argument in command.arguments[:8]] if is_a_search else []
    if words[:1] != ["Kokkos"] or len(words) < 2:
        return
    where = source.cite(command.start)
    for text in expand(words[1], cmake_lookup(project, source, command.start)):
        if asked := re.fullmatch(rf"({_NUMBER})(?:\.\.\.<?({_NUMBER}))?", text):
            if "EXACT" in words:
                yield exactly(asked[1], Basis.BOUND, f"{where} asks for Kokkos {asked[1]} exactly")
            elif asked[2]:
                yield KokkosRange(
                    between(*map(version, asked.groups())), Basis.BOUND, f"{where} allows Kokkos {text}"
                )
            else:
                yield at_least(asked[1], Basis.BOUND, f"{where} allows Kokkos {asked[1]} and later")


def _checked(project: Project, source: Source, command: cmake.Command) -> Evidence | None:
    """The releases that get past a `message(FATAL_ERROR)`."""
    branch = cmake.branch_at(source, command.start)
    if branch is None or not command.arguments or not command.arguments[0].text.endswith("_ERROR"):
        return None
    first = branch.first.opener
    if b"kokkos_version" not in source.data[first.start : first.end].lower():
        return None
    tests = [
        (cmake_test(project, source, opener), value)
        for opener, value in branch.guards()
        if opener.start >= first.start
    ]
    allowed = tuple(release for release in releases() if any(test(release) != stops for test, stops in tests))
    if not allowed or (allowed[0] == releases()[0] and allowed[-1] >= ASSUMED_OLDEST):
        return None
    end = "and later" if allowed[-1] == releases()[-1] else f"to {allowed[-1]}"
    found = KokkosRange(allowed, Basis.BOUND, f"{source.cite(first.start)} allows Kokkos {allowed[0]} {end}")
    return Evidence(source.path, found, first.start)
