"""Other classes with a member of the same name, which an owner that is not known could be."""

import re

from migrator.data.kokkos_api import ApiChange
from migrator.files.everywhere import search_everywhere
from migrator.files.project import Project
from migrator.kokkos.api.lookup import library_headers
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, decode, encode
from migrator.syntax.cpp_names.declarations import Declares, NameDeclaration, declarations
from migrator.syntax.cpp_names.paths import NamePath
from migrator.syntax.cpp_names.scopes import Braces, BracesKind, braces_around
from migrator.syntax.cpp_names.tokens import tokens


def rival_of(project: Project, source: Source, path: NamePath, change: ApiChange) -> str:
    """Cites a class of the project, or a library, that the fix would not suit. Empty if there is none."""
    own = own_members(project, change, path[-1].joint == "::")
    headers = library_headers(project, source) if change.also_in else ()
    library = next((name for name in headers if any(word in name for word in change.also_in)), "")
    if not (own or library) or _is_used_as_a_view(source, path):
        return ""
    needed = _members_asked_of(source, path)
    if rival := next((each for each in own if not _lacks_one_of(each, needed)), None):
        return rival.source.cite(rival.start)
    return library and f"the library of `{library}`"


@remembered
def own_members(project: Project, change: ApiChange, is_qualified: bool) -> list[NameDeclaration]:
    unqualified = re.compile(rb"%b\b(?<![\w:.>].{%d})" % (encode(change.word), len(change.word)))
    return [
        each
        for source in search_everywhere(project, (encode(change.word),), True).sources
        if source.language is Language.CPP and unqualified.search(source.data)
        for each in declarations(source, change.word)
        if _could_be_meant(each, change, is_qualified)
    ]


def _could_be_meant(declaration: NameDeclaration, change: ApiChange, is_qualified: bool) -> bool:
    braces, following = (
        declaration.braces,
        tokens(declaration.source).after(declaration.start + len(change.word)),
    )
    if braces is None or declaration.is_local or declaration.kind is Declares.NAMESPACE:
        return False
    if change.old.endswith("()") and following.text != "(":
        return False
    if braces.kind is not BracesKind.CLASS:
        return is_qualified
    # A class that has both names is served by either.
    return not (change.new.isidentifier() and _declares(declaration.source, braces, change.new))


def _declares(source: Source, class_: Braces, name: str) -> bool:
    return any(each.braces is class_ for each in declarations(source, name))


def _lacks_one_of(member: NameDeclaration, names: set[str]) -> bool:
    """Whether the member's class has no member of one of these names."""
    class_ = member.braces
    if class_ is None or class_.kind is not BracesKind.CLASS or class_.has_bases:
        return False
    body = tokens(member.source).text[class_.start : class_.end]
    return any(encode(name) not in body for name in names)


def _template_around(source: Source, path: NamePath) -> bytes:
    """The outermost class or function around a path such as `T::member`, with its head."""
    outer = [each for each in braces_around(source, path[0].start) if each.kind is not BracesKind.NAMESPACE]
    text = tokens(source)
    return (
        text.text[text.statement_start(outer[-1].start) : outer[-1].end] if outer and len(path) == 2 else b""
    )


def _is_used_as_a_view(source: Source, path: NamePath) -> bool:
    """Whether the code tests the owner with `is_view`, or stores a new view in a variable of this type."""
    made = re.compile(rb"\s+\w+\s*=\s*(?:Kokkos::)?(?:create_mirror|subview)")
    test = rb"Kokkos::(?:Impl::)?is_view(?:_v)?\s*<\s*%b\s*>" % re.escape(encode(path[0].name))
    return bool(
        made.match(tokens(source).text, path[-1].end) or re.search(test, _template_around(source, path))
    )


def _members_asked_of(source: Source, path: NamePath) -> set[str]:
    """The other members that the code takes from the owner, and from the variables of that type."""
    template, owner = _template_around(source, path), re.escape(encode(path[0].name))
    variables = re.findall(rb"\b%b\b(?:\s|const\b|&)+(\w+)" % owner, template)
    holders = b"|".join((owner, *variables))
    return set(
        map(decode, re.findall(rb"(?<![\w.>:])(?:%b)(?:::|\.)(?!template\b)(\w+)" % holders, template))
    )
