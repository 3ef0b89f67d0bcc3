"""Calls and types whose name stays, but whose arguments have changed. A row's mark names its shape."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property

from migrator.data.kokkos_api import ApiChange
from migrator.facts.include_graph import includers
from migrator.files.project import Project
from migrator.findings import Edit
from migrator.kokkos.api.lookup import outside_headers
from migrator.kokkos.api.namespaces import IsCompiled
from migrator.kokkos.api.old_use import OldUse
from migrator.kokkos.api.qualified_names import namespaces_of
from migrator.source import Source, decode
from migrator.syntax.cpp_names.declarations import declarations
from migrator.syntax.cpp_names.paths import path_ending_at
from migrator.syntax.cpp_names.scopes import BracesKind, braces_at
from migrator.syntax.cpp_names.tokens import CppToken, tokens


class KokkosCall:
    """A name, and the brackets that follow it. They are read only if a shape asks for them."""

    def __init__(self, project: Project, source: Source, name: CppToken) -> None:
        self.project = project
        self.source = source
        self.name = name
        self._text = text = tokens(source)
        following = text.after(name.end)
        # The end of the template arguments, or else of the name.
        self.end = (text.group_end(following.start) if following.text == "<" else None) or name.end
        self.opener = text.after(self.end)

    @property
    def template_arguments(self) -> list[CppToken]:
        return self._text.arguments(self._text.after(self.name.end).start) if self.end > self.name.end else []

    @cached_property
    def arguments(self) -> list[CppToken] | None:
        """None where no parenthesis follows."""
        return self._text.arguments(self.opener.start) if self.opener.text == "(" else None


def call_uses(
    project: Project, source: Source, change: ApiChange, is_compiled: IsCompiled
) -> Iterator[OldUse]:
    shape = change.marks[0]
    for start in tokens(source).offsets_of(change.word):
        call = KokkosCall(project, source, CppToken(change.word, start, start + len(change.word)))
        if not _SHAPES[shape](call):
            continue
        path = path_ending_at(source, call.name.end)
        namespace = change.old.rpartition("::")[0]
        if namespace:
            is_of_kokkos = namespace in namespaces_of(project, source, path, change, is_compiled)
        else:
            is_of_kokkos = b"KOKKOS_" in source.data or "Kokkos_Core.hpp" in outside_headers(project, source)
        if is_of_kokkos:
            edits = _last_to_first(call) if shape in ("label_last", "property_last") else ()
            yield OldUse(change, path[0].start, call.name.end, edits)


def _last_to_first(call: KokkosCall) -> tuple[Edit, ...]:
    source, arguments = call.source, call.arguments or []
    first, before_last, last = arguments[0], arguments[-2], arguments[-1]
    gap = source.data[before_last.end : last.start]
    if gap.translate(None, b", \t\r\n\\") or "#" in first.text[:1] + last.text:  # a comment or a directive
        return ()
    line_start = source.data[source.line_start(first.start) : first.start]
    starts_a_line = not line_start.strip() and b"\\" not in source.line(first.start)
    separator = f",\n{source.indent(first.start)}" if starts_a_line else ", "
    return (
        Edit(source.path, first.start, first.start, source.text(last.start, last.end) + separator),
        Edit(source.path, before_last.end, last.end, ""),
    )


def _has_its_label_last(call: KokkosCall) -> bool:
    if tokens(call.source).after(call.opener.end).text == '"':
        return False
    arguments = [each.text for each in call.arguments or ()]
    most = 3 if call.name.text == "parallel_for" else 4
    if not 3 <= len(arguments) <= most or arguments[-1].endswith("}"):
        return False
    if re.match(r'(?:std::string\s*\(\s*)?"', arguments[-1]):
        return True
    # With a label first, the functor would come one place later.
    is_second_the_functor = re.match(r"\[|KOKKOS_(?:CLASS_)?LAMBDA\b", arguments[1])
    is_first_the_policy = re.match(r"(?:Kokkos::)?(?:MD)?(?:Range|Team)Policy\b", arguments[0])
    return len(arguments) == most and bool(is_second_the_functor or is_first_the_policy)


def _has_only_volatile(call: KokkosCall) -> bool:
    """A reducer's `join` with volatile parameters is harmless beside one without."""
    source, text = call.source, tokens(call.source)
    braces = braces_at(source, call.name.start)
    if not call.arguments or "volatile" not in call.arguments[0].text:
        return False
    if braces is None or braces.kind is not BracesKind.CLASS:
        return False
    overloads = (each for each in declarations(source, call.name.text) if each.braces is braces)
    parameters = (text.arguments(text.after(each.start + len(call.name.text)).start) for each in overloads)
    return all(each and "volatile" in each[0].text for each in parameters)


def _is_default_constructed(call: KokkosCall) -> bool:
    if call.arguments is not None:
        return not call.arguments
    text = tokens(call.source)
    statement = text.text[text.statement_start(call.name.start) : text.text.find(b";", call.end)]
    alias = re.match(rb"(?s)using\s+(\w+)\s*=|typedef\s.*\b(\w+)\s*\Z", statement)
    name = decode(alias[1] or alias[2]) if alias else ""
    type_ends = [start + len(name) for start in text.offsets_of(name)] if name else [call.end]
    variables = (each for each in map(text.after, type_ends) if text.after(each.end).text == ";")
    return any(each.text.isidentifier() and not _gets_arguments(call, each.text) for each in variables)


def _gets_arguments(call: KokkosCall, member: str) -> bool:
    """Whether a constructor initializes the member, here or in a file that includes this one."""
    files = [call.source, *(file for file, _ in includers(call.project, call.source))]
    return any(
        tokens(file).after(start + len(member)).text in ("(", "{")
        for file in files
        for start in tokens(file).offsets_of(member)
    )


def _last_of(arguments: list[CppToken] | None, count: int) -> str:
    """The last argument, if there are that many."""
    return arguments[-1].text if arguments and len(arguments) == count else ""


_SHAPES: Mapping[str, Callable[[KokkosCall], bool]] = frozendict(
    label_last=_has_its_label_last,
    property_last=lambda call: _last_of(call.arguments, 3).endswith("WithoutInitializing"),
    last_is_bool=lambda call: _last_of(call.arguments, 2) in ("true", "false"),
    only_volatile=_has_only_volatile,
    default_constructed=_is_default_constructed,
    third_template_argument=lambda call: bool(_last_of(call.template_arguments, 3)),
    second_is_void=lambda call: _last_of(call.template_arguments, 2) == "void",
    abi_argument=lambda call: "abi" in _last_of(call.template_arguments, 2).lower(),
    memory_traits_argument=lambda call: "Memory" in _last_of(call.template_arguments, 1),
)
