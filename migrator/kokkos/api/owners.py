"""Tells whose class the owner of a member is: Kokkos's, the project's or another library's.

In `Grid::HostMirror` and `fields.h_view`, the owners are `Grid` and `fields`. They are followed through
aliases, variables and base classes. No template is instantiated, so its parameters are not known.
"""

from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from migrator.data.kokkos_api import api_changes, classes_by_name
from migrator.files.project import Project
from migrator.kokkos.api.lookup import from_includers, in_scope, library_headers, look_up, outside_functions
from migrator.kokkos.api.namespaces import full_names, is_open
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax.cpp_names.declarations import (
    Declares,
    NameDeclaration,
    base_classes,
    class_body,
    declarations,
)
from migrator.syntax.cpp_names.paths import NamePath, PathPart, path_ending_at
from migrator.syntax.cpp_names.tokens import tokens
from migrator.syntax.preprocessor import directive_at

_DEEPEST = 30  # declarations that lead to each other


class Origin(Enum):
    KOKKOS = auto()
    PROJECT = auto()
    LIBRARY = auto()
    UNKNOWN = auto()


class Owner(NamedTuple):
    origin: Origin
    name: str = ""  # of Kokkos's class, or of what another library declares
    rank: int = 0  # a view has at least this many dimensions
    declaration: NameDeclaration | None = None  # of the project's class or namespace
    is_guess: bool = False  # a member was taken by its name alone, from any class


type Owners = frozenset[Owner]

_UNKNOWN = frozenset({Owner(Origin.UNKNOWN)})


def owners_of(project: Project, source: Source, path: NamePath) -> Owners:
    """The classes that may hold the last part of the path. A class that only inherits it gives way to its
    bases.
    """
    resolver, member = _Resolver(project), path[-1]
    owners = resolver.of_path(source, path[:-1], is_type=member.joint == "::")
    if member.joint == "->":  # the class may be a smart pointer
        owners = frozenset(each if each.origin is Origin.KOKKOS else Owner(Origin.UNKNOWN) for each in owners)
    return frozenset().union(*(resolver.holders(owner, member.name) for owner in owners)) or _UNKNOWN


@cache
def _kokkos_classes() -> frozenset[str]:
    return frozenset({*classes_by_name(), *(owner for change in api_changes() for owner in change.owners)})


@remembered
def _settled(project: Project) -> dict[NameDeclaration, Owners]:
    return {}


class _Resolver:
    """It answers one question. Declarations that lead back to each other add nothing to the answer."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._known: dict[NameDeclaration, Owners] = {}
        self._open: set[NameDeclaration] = set()
        self._is_partial = False  # then an answer depends on the question, and is not kept for the next

    def of_path(self, source: Source, path: NamePath, is_type: bool) -> Owners:
        if not path or not path[-1].name:
            return _UNKNOWN
        part, qualifier = path[-1], path[:-1]
        if part.name == "decltype":
            return self.of_path(source, path_ending_at(source, part.end - 1), is_type=False)
        if not qualifier:
            return self._of_first_part(source, part, is_type)
        if part.joint == "::" and _is_kokkos_namespace(self._project, source, qualifier):
            return self._in_kokkos(source, part)
        owners = self.of_path(source, qualifier, is_type=part.joint == "::")
        return frozenset().union(*(self._of_member(source, owner, path, is_type) for owner in owners))

    def _of_first_part(self, source: Source, part: PathPart, is_type: bool) -> Owners:
        project = self._project
        if part.name in ("Kokkos", "std", "this", "auto"):
            return _UNKNOWN
        if found := look_up(project, source, part.name, part.start):
            owners = self._of_declarations(found, part)
            is_sure = is_type or in_scope(source, part.name, part.start) or _are_of_its_header(found, source)
            return owners if is_sure else _as_guesses(owners)
        if part.name in _kokkos_classes() and is_open(project, source, part.start, "Kokkos"):
            return self._in_kokkos(source, part)
        if not is_type or directive_at(source, part.start):  # in a macro, it may be a parameter
            return _UNKNOWN
        return self._undeclared(source, part)

    def _undeclared(self, source: Source, part: PathPart) -> Owners:
        if found := from_includers(self._project, source, part.name):
            return self._of_declarations(found, part)
        is_a_parameter = any(each.is_parameter for each in declarations(source, part.name))
        if is_a_parameter or not library_headers(self._project, source):
            return _UNKNOWN
        return frozenset({Owner(Origin.LIBRARY, part.name)})

    def _in_kokkos(self, source: Source, part: PathPart) -> Owners:
        if part.name not in _kokkos_classes():
            # Projects add to Kokkos's namespace.
            if added := outside_functions(self._project, source, part.name):
                return _as_guesses(self._of_declarations(added, part))
            if part.calls:
                return _UNKNOWN
        if part.calls > 1:
            return _UNKNOWN
        arguments = (
            [] if part.template_arguments is None else tokens(source).arguments(part.template_arguments)
        )
        data_type = arguments[0].text.rpartition(">")[2] if arguments else ""
        rank = data_type.count("*") + data_type.count("[")
        return frozenset({Owner(Origin.KOKKOS, classes_by_name().get(part.name, part.name), rank)})

    def _of_member(self, source: Source, owner: Owner, path: NamePath, is_type: bool) -> Owners:
        part = path[-1]
        gives = classes_by_name().get(part.name) if part.calls <= 1 else None
        if owner.origin is Origin.KOKKOS:
            return (
                frozenset({owner if gives == "same" else owner._replace(name=gives)}) if gives else _UNKNOWN
            )
        if owner.declaration and (members := members_of(owner.declaration, part.name)):
            owners = self._of_declarations(members, part)
            return _as_guesses(owners) if owner.is_guess else owners
        if path[0].name == "std":
            return _UNKNOWN
        is_in_a_library = owner.origin is Origin.LIBRARY and owner.name == path[-2].name
        if is_in_a_library and is_type and path[-2].template_arguments is None and not gives:
            return frozenset({Owner(Origin.LIBRARY, part.name)})
        is_in_a_namespace = owner.declaration is not None and owner.declaration.kind is Declares.NAMESPACE
        found = outside_functions(self._project, source, part.name)
        # A using-declaration only leads back to the name that is sought.
        if found := [each for each in found if not each.is_using_declaration]:
            owners = self._of_declarations(found, part)
            return owners if is_in_a_namespace else _as_guesses(owners)
        if is_in_a_namespace and is_type:
            return self._undeclared(source, part)
        return (
            frozenset({Owner(Origin.KOKKOS, gives, is_guess=True)}) if gives and gives != "same" else _UNKNOWN
        )

    def _of_declarations(self, found: list[NameDeclaration], part: PathPart) -> Owners:
        return frozenset().union(
            *(_UNKNOWN if _takes_an_element(each, part) else self._of_declaration(each) for each in found)
        )

    def _of_declaration(self, declaration: NameDeclaration) -> Owners:
        if declaration.kind in (Declares.CLASS, Declares.NAMESPACE):
            return frozenset({Owner(Origin.PROJECT, declaration=declaration)})
        if known := _settled(self._project).get(declaration) or self._known.get(declaration):
            return known
        if declaration in self._open or len(self._open) > _DEEPEST:
            self._is_partial = True
            return frozenset() if declaration in self._open else _UNKNOWN
        meaning = declaration.meaning
        is_a_value = declaration.kind is Declares.OBJECT and meaning and meaning[0].start > declaration.start
        self._open.add(declaration)
        owners = self.of_path(declaration.source, meaning, is_type=not is_a_value)
        self._open.remove(declaration)
        (self._known if self._is_partial else _settled(self._project))[declaration] = owners or _UNKNOWN
        return owners

    def holders(self, owner: Owner, member: str, depth: int = 0) -> Owners:
        declaration = owner.declaration
        if not declaration or declaration.kind is Declares.NAMESPACE or members_of(declaration, member):
            return frozenset({owner})
        bases = base_classes(declaration) if depth < _DEEPEST // 10 else []
        found = (each for base in bases for each in self.of_path(declaration.source, base, is_type=True))
        inherited = frozenset().union(*(self.holders(each, member, depth + 1) for each in found))
        return (_as_guesses(inherited) if owner.is_guess else inherited) or _UNKNOWN


def members_of(class_: NameDeclaration, name: str) -> list[NameDeclaration]:
    body = class_body(class_) if class_.kind is Declares.CLASS else None
    found = declarations(class_.source, name) if body else []
    return [each for each in found if not each.is_local and each.braces is body]


def _is_kokkos_namespace(project: Project, source: Source, path: NamePath) -> bool:
    return full_names(project, source, path) <= {"Kokkos", "Kokkos::Experimental", "Kokkos::Impl"}


def _are_of_its_header(found: list[NameDeclaration], source: Source) -> bool:
    """A class's functions are usually defined in a file that is named like its header."""
    return all(each.source.name.partition(".")[0] == source.name.partition(".")[0] for each in found)


def _takes_an_element(declaration: NameDeclaration, part: PathPart) -> bool:
    """True for `v(i)` and `v[i]`, whose type is not that of `v`. False for a call of a function."""
    if declaration.kind is not Declares.OBJECT:
        return part.calls > 1
    following = tokens(declaration.source).after(declaration.start + len(part.name))
    is_a_function = following.text == "(" and not declaration.is_local
    return part.calls > is_a_function


def _as_guesses(owners: Owners) -> Owners:
    return frozenset(owner._replace(is_guess=True) for owner in owners)
