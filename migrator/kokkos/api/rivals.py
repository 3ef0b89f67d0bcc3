"""Other classes with a member of the same name, which an owner that is not known could be."""

import re
from typing import NamedTuple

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


class TemplateUse(NamedTuple):
    is_tested_as_a_view: bool = False  # with `is_view`
    members: frozenset[str] = frozenset()  # those taken from the owner, and from the variables of its type


def rival_of(project: Project, source: Source, path: NamePath, change: ApiChange) -> str:
    """Cites a class of the project, or a library, that the fix would not suit. Empty if there is none."""
    own = own_members(project, change, path[-1].joint == "::")
    headers = library_headers(project, source) if change.also_in else ()
    library = next((name for name in headers if any(word in name for word in change.also_in)), "")
    if not (own or library) or _is_given_a_new_view(source, path):
        return ""
    is_tested_as_a_view, needed = _template_use(source, path)
    if is_tested_as_a_view:
        return ""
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


def _lacks_one_of(member: NameDeclaration, names: frozenset[str]) -> bool:
    """Whether the member's class has no member of one of these names."""
    class_ = member.braces
    if class_ is None or class_.kind is not BracesKind.CLASS or class_.has_bases:
        return False
    body = tokens(member.source).text[class_.start : class_.end]
    return any(encode(name) not in body for name in names)


def _is_given_a_new_view(source: Source, path: NamePath) -> bool:
    """True in `T::HostMirror v = Kokkos::create_mirror_view(...)`."""
    made = re.compile(rb"\s+\w+\s*=\s*(?:Kokkos::)?(?:create_mirror|subview)")
    return made.match(tokens(source).text, path[-1].end) is not None


def _template_use(source: Source, path: NamePath) -> TemplateUse:
    """For a path such as `T::member`: what the outermost class or function around it does with `T`."""
    outer = [each for each in braces_around(source, path[0].start) if each.kind is not BracesKind.NAMESPACE]
    return _use_in(source, outer[-1], path[0].name) if outer and len(path) == 2 else TemplateUse()


@remembered
def _use_in(source: Source, body: Braces, name: str) -> TemplateUse:
    text, owner = tokens(source), re.escape(encode(name))
    template = text.text[text.statement_start(body.start) : body.end]
    variables = set(re.findall(rb"\b%b\b(?:\s|const\b|&)+(\w+)" % owner, template))
    accesses = re.findall(rb"(?<![\w.>:])(\w++)(?:::|\.)(?!template\b)(\w+)", template)
    members = (decode(member) for holder, member in accesses if holder == encode(name) or holder in variables)
    test = re.search(rb"Kokkos::(?:Impl::)?is_view(?:_v)?\s*<\s*%b\s*>" % owner, template)
    return TemplateUse(test is not None, frozenset(members))
