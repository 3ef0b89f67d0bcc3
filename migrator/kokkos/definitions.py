"""Places where a project defines an AMD architecture macro itself, as Kokkos would."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.data.macros import MACRO, family_macros, successors
from migrator.facts.build_files import BUILD_LANGUAGES, holding, own_files
from migrator.files.project import Project
from migrator.kokkos.names import names
from migrator.kokkos.uses import Role, Use, use_of
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax.preprocessor import Directive, code, directives

_COMPILED_ALONE = (".c", ".cc", ".cpp", ".cxx", ".cu", ".hip", ".cl")
_MAY_DEFINE = rb"KOKKOS_ARCH_(?<!defined\(.{12})"
_DEFINERS = ("define", "undef", "cmakedefine", "cmakedefine01")


class Definition(NamedTuple):
    source: Source
    start: int
    name: str  # as written: a template may pass on the option, `Kokkos_ARCH_...`
    directive: Directive | None = None
    flag: Use | None = None

    @property
    def end(self) -> int:
        return self.start + len(self.name)


@remembered
def definitions_in(source: Source) -> list[Definition]:
    return list(_directives(source) if source.language is Language.CPP else _flags(source))


def _directives(source: Source) -> Iterator[Definition]:
    for directive in directives(source):
        if directive.keyword in _DEFINERS:
            name = re.compile(rb"(?:KOKKOS|Kokkos)_ARCH_\w+\b(?!\()").match(
                code(source), directive.body_start
            )
            yield from [Definition(source, name.start(), name[0].decode(), directive)] if name else []


def _flags(source: Source) -> Iterator[Definition]:
    for name in names(source):
        if name.text.startswith(MACRO) and (use := use_of(source, name)).role is Role.DEFINES:
            yield Definition(source, name.start, name.text, flag=use)


def definitions(project: Project, source: Source, macro: str) -> list[Definition]:
    """Those that this file may see: its own, and those of headers and build files."""
    # One search serves all the legacy macros.
    words = tuple(word.encode() for word in (sorted(family_macros()) if macro in successors() else [macro]))
    sources = dict.fromkeys(
        [source, *_headers_holding(project, words), *holding(project, words, BUILD_LANGUAGES)]
    )
    return [each for other in sources for each in _definitions_by_name(other).get(macro, ())]


@remembered
def _definitions_by_name(source: Source) -> dict[str, list[Definition]]:
    by_name: dict[str, list[Definition]] = {}
    for definition in definitions_in(source) if re.search(_MAY_DEFINE, source.data) else ():
        by_name.setdefault(definition.name, []).append(definition)
    return by_name


@remembered
def _headers_holding(project: Project, words: tuple[bytes, ...]) -> list[Source]:
    paths = project.paths_by_language().get(Language.CPP, ())
    return own_files(project, words, [path for path in paths if not path.endswith(_COMPILED_ALONE)])


@remembered
def _templates(project: Project) -> list[str]:
    return [path for path in project.paths() if path.endswith((".in", ".cmakein", ".h.cmake", ".hpp.cmake"))]


def templates_holding(project: Project, name: str) -> list[Source]:
    """The templates, which CMake fills in, that hold a name."""
    return own_files(project, [name.encode()], _templates(project))
