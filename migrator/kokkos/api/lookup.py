"""Finds the declarations that a C++ name may refer to: in its own file, and in those that the file sees."""

import re
from collections.abc import Iterator

from migrator.facts.include_graph import included_paths, includers, is_header
from migrator.files.project import Project
from migrator.files.vendored import vendored_root
from migrator.memo import remembered
from migrator.source import Source, decode, encode
from migrator.syntax.cpp_names.declarations import NameDeclaration, declarations
from migrator.syntax.cpp_names.tokens import words_in

_INCLUDE = re.compile(rb'include[ \t]*["<]([^">\n\0]+)[">]')
_MOST_INCLUDERS = 8


def look_up(project: Project, source: Source, name: str, offset: int) -> list[NameDeclaration]:
    """There are several where `#if` chooses between them, or where the scope does not tell which is meant."""
    return in_scope(source, name, offset) or outside_functions(project, source, name)


def in_scope(source: Source, name: str, offset: int) -> list[NameDeclaration]:
    """The file's own declarations, from the innermost scope that has any."""
    found = [each for each in declarations(source, name) if offset in each.scope]
    if len(found) < 2:
        return found
    innermost = max(map(_scope_start, found), default=0)
    return [each for each in found if _scope_start(each) == innermost]


def _scope_start(declaration: NameDeclaration) -> int:
    if declaration.is_parameter:
        return declaration.start
    return declaration.braces.start if declaration.braces else 0


@remembered
def outside_functions(project: Project, source: Source, name: str) -> list[NameDeclaration]:
    """The declarations in all classes and namespaces that the file sees."""
    word = encode(name)
    files = (file for file in visible_files(project, source) if word in _words(file))
    return [each for file in files for each in _non_local(file, name)]


_words = remembered(words_in)


@remembered
def _non_local(source: Source, name: str) -> list[NameDeclaration]:
    return [each for each in declarations(source, name) if not each.is_local]


def from_includers(project: Project, source: Source, name: str) -> list[NameDeclaration]:
    """A header may rely on what was included before it. The first call reads all the project's C++."""
    found = (outside_functions(project, file, name) for file in _some_includers(project, source))
    return next(filter(None, found), [])


def _some_includers(project: Project, source: Source) -> Iterator[Source]:
    """One file that includes this one, then one that includes that, and so on."""
    for _ in range(_MOST_INCLUDERS):
        includer = next(includers(project, source), None) if is_header(source.path) else None
        if includer is None:
            return
        source = includer[0]
        yield source


@remembered
def visible_files(project: Project, source: Source) -> list[Source]:
    """The file and all that it includes, directly or not, except for a copy of Kokkos."""
    found, seen = [source], {source.path}
    for file in found:
        for header in _included(project, file):
            if header.path not in seen:
                seen.add(header.path)
                found.append(header)
    return found


@remembered
def _included(project: Project, source: Source) -> list[Source]:
    paths = (path for _, path in included_paths(project, source.path) if not vendored_root(project, path))
    return list(filter(None, map(project.source, paths)))


@remembered
def outside_headers(project: Project, source: Source) -> frozenset[str]:
    """What the file and its headers include from outside the project, as they write it."""
    return frozenset().union(*(_not_found(project, file) for file in visible_files(project, source)))


@remembered
def _not_found(project: Project, source: Source) -> frozenset[str]:
    own = {
        offset for offset, path in included_paths(project, source.path) if not vendored_root(project, path)
    }
    return frozenset(decode(line[1]) for line in _INCLUDE.finditer(source.data) if line.start() not in own)


def library_headers(project: Project, source: Source) -> list[str]:
    """The outside headers that are neither Kokkos's nor the standard library's."""
    usual = r"\w+|(?:\w+/)*Kokkos(?:Exp)?_\w+\.hpp|(?:std\w+|assert|float|limits|math|string|time|mpi|omp)\.h"
    return sorted(name for name in outside_headers(project, source) if not re.fullmatch(usual, name))
