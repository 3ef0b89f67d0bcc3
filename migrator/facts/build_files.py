"""The files that configure a build, and which of them name each other."""

import re
from collections.abc import Iterable

from migrator.files.project import Project
from migrator.files.vendored import vendored_root
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, encode
from migrator.syntax.dispatch import WITH_SHELL

BUILD_LANGUAGES = (Language.CMAKE, *WITH_SHELL)


@remembered
def holding(project: Project, words: tuple[bytes, ...], languages: tuple[Language, ...]) -> list[Source]:
    """The project's own files in these languages, with or without an extension, that hold a word."""
    groups = (*languages, Language.TEXT) if Language.SHELL in languages else languages
    if all(b"Kokkos_" in word or b"KOKKOS_" in word for word in words):
        # Most questions are about Kokkos's names, and one search serves them all.
        likely = (source for group in groups for source in _holding(project, (b"Kokkos_", b"KOKKOS_"), group))
        found = [source for source in likely if any(word in source.data for word in words)]
    else:
        found = [source for group in groups for source in _holding(project, words, group)]
    return [source for source in found if source.language in languages]


@remembered
def _holding(project: Project, words: tuple[bytes, ...], group: Language) -> list[Source]:
    return own_files(project, words, _paths_of(project, group))


@remembered
def _paths_of(project: Project, group: Language) -> list[str]:
    paths = project.paths_by_language().get(group, [])
    if group is Language.TEXT:
        return [path for path in paths if "." not in path.rpartition("/")[2][1:]]
    # A Spack recipe is about its own package, and a repository has thousands.
    return [path for path in paths if not path.endswith("/package.py")] if group is Language.PYTHON else paths


def own_files(project: Project, words: Iterable[bytes], paths: list[str]) -> list[Source]:
    found = project.search_in(words, paths) if paths else ()
    return [source for source in found if not vendored_root(project, source.path)]


def names(source: Source, other: Source) -> bool:
    return bool(_mentions(source, other))


@remembered
def _mentions(source: Source, other: Source) -> list[int]:
    size = len(encode(other.name))
    edges = (
        (at, source.data[at - 1 : at] + source.data[at + size : at + size + 1])
        for at in source.offsets_of(other.name)
    )
    return [at for at, around in edges if not re.search(rb"[\w.-]", around)]
