"""Spells out a C++ name's namespace, through aliases, using-directives and the namespaces around it."""

import re
from collections.abc import Callable, Iterator

from migrator.files.project import Project
from migrator.kokkos.api.lookup import look_up, visible_files
from migrator.memo import remembered
from migrator.source import Source, decode
from migrator.syntax.cpp_names.declarations import Declares
from migrator.syntax.cpp_names.paths import NamePath, is_plain, path_ending_at
from migrator.syntax.cpp_names.scopes import BracesKind, braces_at, namespace_at
from migrator.syntax.cpp_names.tokens import tokens

# Whether the compiler reads a place in a file.
type IsCompiled = Callable[[Source, int], bool]

_INNER_NAMESPACES = ("Experimental", "Impl")
_LONGEST_CHAIN = 4  # of aliases


def _always(source: Source, offset: int) -> bool:
    return True


def full_names(
    project: Project, source: Source, path: NamePath, is_compiled: IsCompiled = _always, depth: int = 0
) -> set[str]:
    """What a namespace's name stands for. There are several answers where `#if` chooses an alias."""
    if not is_plain(path) or depth > _LONGEST_CHAIN:
        return {""}
    root, rest = path[0], "".join(f"::{part.name}" for part in path[1:])
    if root.name in ("Kokkos", "std"):
        return {root.name + rest}
    if root.name in _INNER_NAMESPACES and not root.joint and is_open(project, source, root.start, "Kokkos"):
        return {f"Kokkos::{root.name}{rest}"}
    if root.name not in _alias_names(project, source):
        return {root.name + rest}
    aliases = (
        each
        for each in look_up(project, source, root.name, root.start)
        if each.kind in (Declares.ALIAS, Declares.MACRO) and each.meaning
    )
    return {
        name + rest
        for alias in aliases
        if is_compiled(alias.source, alias.start)
        for name in full_names(project, alias.source, alias.meaning, is_compiled, depth + 1)
    } or {root.name + rest}


def is_a_known_namespace(project: Project, source: Source, path: NamePath) -> bool:
    """True for `std`, for Kokkos's namespaces, and for an alias of any namespace."""
    if not is_plain(path):
        return False
    if len(path) == 1:
        name = path[0].name
        return name in ("Kokkos", "std", *_INNER_NAMESPACES) or name in _alias_names(project, source)
    return path[-1].name in _INNER_NAMESPACES


@remembered
def _alias_names(project: Project, source: Source) -> frozenset[str]:
    """The words that may stand for a namespace. Most qualifiers are classes, which are slow to look up."""
    return frozenset().union(*map(_alias_names_in, visible_files(project, source)))


@remembered
def _alias_names_in(source: Source) -> frozenset[str]:
    patterns = (
        rb"namespace\s+(\w+)\s*=",
        rb"define[ \t]+(\w+)[ \t:]+Kokkos(?:::(?:Experimental|Impl))?(?![\w:])",
    )
    return frozenset(decode(name) for pattern in patterns for name in re.findall(pattern, source.data))


def is_open(project: Project, source: Source, offset: int, namespace: str) -> bool:
    """Whether the names of one of Kokkos's namespaces need no qualifier at this place."""
    if f"{'::'.join(namespace_at(source, offset))}::".startswith(f"{namespace}::"):
        return True
    for file in visible_files(project, source):
        for start, path in _using_directives(file):
            braces = braces_at(file, start)
            is_local = braces is not None and braces.kind is BracesKind.BLOCK
            is_over = braces is not None and is_local and braces.end < offset
            is_in_force = (start < offset and not is_over) if file is source else not is_local
            if is_in_force and namespace in _named_by(project, file, path):
                return True
    return False


def _named_by(project: Project, source: Source, path: NamePath) -> set[str]:
    if path[0].name in _INNER_NAMESPACES:  # to follow it would lead back to this directive
        return set()
    return full_names(project, source, path)


@remembered
def _using_directives(source: Source) -> list[tuple[int, NamePath]]:
    return list(_read_using_directives(source))


def _read_using_directives(source: Source) -> Iterator[tuple[int, NamePath]]:
    directive = re.compile(rb"using\s+namespace\s[\w:\s]*;")
    for found in directive.finditer(tokens(source).text) if directive.search(source.data) else ():
        if path := path_ending_at(source, found.end() - 1):
            yield found.start(), path
