"""The files that configure a build, and which of them name each other."""

import re
from collections.abc import Iterator

from migrator.languages import Language
from migrator.memo import remembered
from migrator.project.tree import Project
from migrator.project.vendored import vendored_root
from migrator.source import Source, encode
from migrator.syntax.layout import WITH_SHELL, in_comment
from migrator.syntax.statements import before

BUILD_LANGUAGES = (Language.CMAKE, *WITH_SHELL)
_COMMON_NAMES = ("CMakeLists.txt", "Makefile", "Dockerfile")


@remembered
def holding(project: Project, words: tuple[bytes, ...], languages: tuple[Language, ...]) -> list[Source]:
    """The project's own files in these languages, with or without an extension, that hold a word."""
    groups = project.paths_by_language()
    paths = [path for language in languages for path in groups.get(language, ())]
    if Language.SHELL in languages:
        paths += [path for path in groups.get(Language.TEXT, ()) if "." not in path.rpartition("/")[2][1:]]
    found = project.search_in(words, paths)
    return [
        source for source in found if source.language in languages and not vendored_root(project, source.path)
    ]


def names(source: Source, other: Source) -> bool:
    return bool(_mentions(source, other))


@remembered
def _mentions(source: Source, other: Source) -> list[int]:
    name = re.compile(rb"%s(?![\w.-])" % re.escape(encode(other.name)))
    starts = (found.start() for found in name.finditer(source.data))
    return [start for start in starts if not re.fullmatch(rb"[\w.-]", source.data[start - 1 : start])]


def callers(project: Project, source: Source) -> Iterator[tuple[Source, int]]:
    """The places in scripts and CI that load or run this file."""
    if source.name in _COMMON_NAMES or source.language in (Language.DOC, Language.YAML):
        return
    for caller in holding(project, (encode(source.name),), WITH_SHELL):
        for offset in _mentions(caller, source) if caller is not source else ():
            if not in_comment(caller, offset) and fits(before(caller, offset), source.path):
                yield caller, offset


def fits(left: bytes, path: str) -> bool:
    """Whether the folder written before a file's name may be this file's."""
    folder = re.search(rb"""(?<![^\s/"'=])([\w-]+)/$""", left[-100:])
    return (
        folder is None or "/" not in path or f"/{path.rpartition('/')[0]}".endswith("/" + folder[1].decode())
    )
