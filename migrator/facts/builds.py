"""The build that a line belongs to, and whether two lines can take part in one build.

A script, a Dockerfile or a CI job that runs CMake or Make itself is a build of its own. Any other file, such
as a `CMakeLists.txt` or a script that only sets variables, may take part in every build.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from migrator.errors import MigrateError
from migrator.facts.build_files import BUILD_LANGUAGES, holding
from migrator.facts.versions import jobs
from migrator.facts.versions.order import build_commands
from migrator.facts.versions.pins import stage_starts
from migrator.files.project import Project
from migrator.languages import Language, is_prose_file
from migrator.memo import remembered
from migrator.source import Source, encode
from migrator.syntax.dispatch import in_comment

_SCRIPTS = (Language.SHELL, Language.PYTHON, Language.DOCKER, Language.JENKINS, Language.YAML, Language.DOC)
_CALLERS = (*BUILD_LANGUAGES, Language.PYTHON, Language.JSON)
# A program finds these files by itself, so a caller need not name them.
_IMPLIED_BY = frozendict(
    {
        "Dockerfile": (b"docker build", b"podman build", b"build-arg", b"buildx", b"build:"),
        "Makefile": (b"make ",),
    }
)


_HANDS_ON_FILES = rb"(?i)artifact|cache[:@/]|\bstash\b|reuseNode"


class Region(NamedTuple):
    source: Source
    start: int
    end: int


class Build(NamedTuple):
    regions: frozenset[Region]  # its own text: a file, or a CI job with what that inherits
    stands_alone: bool  # it runs CMake or Make itself
    is_isolated: bool  # it also starts in a fresh container or workspace, or is a document
    hands_on_files: bool = False  # it is a CI job whose files a later job may get

    def holds(self, source: Source, offset: int) -> bool:
        return any(each.source is source and each.start <= offset < each.end for each in self.regions)


def build_at(project: Project, source: Source, offset: int) -> Build:
    if source.language is Language.JENKINS:
        return _stage(source, bisect_right(stage_starts(source), offset))
    if source.language is Language.YAML:
        try:
            return _job(project, jobs.job_at(source, offset))
        except MigrateError:
            pass  # it is too large to parse, so all its jobs count as one
    return _file(source)


def is_a_package(source: Source) -> bool:
    """Whether a file is a recipe for Spack or EasyBuild."""
    return source.name == "package.py" or source.name.endswith(".eb")


@remembered
def _file(source: Source) -> Build:
    whole = Region(source, 0, len(source.data))
    is_apart = is_a_package(source) or is_prose_file(source.path, source.language)
    stands_alone = is_apart or (source.language in _SCRIPTS and _runs_a_build(whole))
    return Build(
        frozenset([whole]), stands_alone, is_apart or (stands_alone and source.language is Language.DOCKER)
    )


@remembered
def _stage(source: Source, number: int) -> Build:
    edges = [0, *stage_starts(source), len(source.data)]
    own = Region(source, edges[number], edges[number + 1])
    # Stages with no agent of their own run in one workspace.
    hands_on_files = not _holds(own, rb"\b(?:agent|node)\b") or _holds(own, _HANDS_ON_FILES)
    stands_alone = _runs_a_build(own)
    return Build(frozenset([Region(source, 0, edges[1]), own]), stands_alone, stands_alone, hands_on_files)


@remembered
def _job(project: Project, job: jobs.Job) -> Build:
    regions = frozenset(
        Region(each.source, each.entry.start, each.entry.end) for each in jobs.together_with(project, job)
    )
    stands_alone = any(map(_runs_a_build, regions))
    return Build(regions, stands_alone, stands_alone, any(_holds(each, _HANDS_ON_FILES) for each in regions))


def _holds(region: Region, pattern: bytes) -> bool:
    return re.compile(pattern).search(region.source.data, region.start, region.end) is not None


def _runs_a_build(region: Region) -> bool:
    return any(region.start <= offset < region.end for offset in build_commands(region.source))


def may_meet(project: Project, first: Build, second: Build) -> bool:
    """False only for two builds that stand alone, where neither runs the other and nothing runs both."""
    if first == second or not (first.stands_alone and second.stands_alone):
        return True
    return not leading_to(project, first).isdisjoint(leading_to(project, second))


def runs(project: Project, caller: Build, called: Build) -> bool:
    """Whether one build names the other's file, perhaps by way of further files."""
    return caller in leading_to(project, called)


@remembered
def leading_to(project: Project, build: Build) -> frozenset[Build]:
    """This build, and each one that runs or loads it, directly or by way of others."""
    found, pending = {build}, [build]
    while pending:
        for source in {region.source for region in pending.pop().regions}:
            callers = {build_at(project, *place) for place in places_that_name(project, source)} - found
            found |= callers
            pending += callers
    return frozenset(found)


@remembered
def places_that_name(project: Project, named: Source) -> list[tuple[Source, int]]:
    """Where other build files name this file, or pick a file from its folder by a variable or a wildcard."""
    folder = named.path.rpartition("/")[0].rpartition("/")[2]
    stem = named.name.removesuffix(".cmake")
    words = [encode(named.name), *_IMPLIED_BY.get(named.name, ())]
    words += [encode(f"({stem})")] if stem != named.name else []
    # A workflow names a local action by its folder.
    words += [encode(f"./{named.path.rpartition('/')[0]}")] if named.name.startswith("action.y") else []
    words += [encode(f"{folder}/{mark}") for mark in "$*{"] if folder else []
    return [
        (source, offset)
        for source in holding(project, tuple(words), _CALLERS)
        if source is not named
        for offset in _offsets(source, words)
        if not in_comment(source, offset)
    ]


def _offsets(source: Source, words: list[bytes]) -> Iterator[int]:
    """Where one of the words stands, and is not the end of a longer name."""
    pattern = b"|".join(rb"(?<![\w.])" * word[:1].isalnum() + re.escape(word) for word in words)
    return (found.start() for found in re.finditer(pattern, source.data))
