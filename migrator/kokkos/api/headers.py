"""Includes of Kokkos's old headers, and uses of a standard header that Kokkos no longer brings in."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from migrator.data.kokkos_api import ApiChange
from migrator.facts.include_graph import included_paths, includers, is_header
from migrator.facts.versions.evidence import kokkos_of_project
from migrator.facts.versions.ranges import Basis
from migrator.files.project import Project
from migrator.files.vendored import vendored_root
from migrator.findings import Edit
from migrator.kokkos.api.lookup import library_headers, outside_headers
from migrator.kokkos.api.namespaces import IsCompiled
from migrator.kokkos.api.old_use import OldUse
from migrator.kokkos.api.own_macros import defines_macro
from migrator.memo import remembered
from migrator.source import Source, decode, encode
from migrator.syntax.conditionals import Branch
from migrator.syntax.cpp_names.scopes import braces_at
from migrator.syntax.cpp_names.tokens import tokens
from migrator.syntax.preprocessor import Directive, branch_at, code, directives

_OPENS_PRIVATE_HEADERS = "KOKKOS_IMPL_PUBLIC_INCLUDE"


class IncludeLine(NamedTuple):
    name: str
    start: int  # of the name
    directive: Directive


@remembered
def _includes(source: Source) -> list[IncludeLine]:
    written = re.compile(rb'["<]([^">\n]+)[">]')
    return [
        IncludeLine(decode(name[1]), name.start(1), directive)
        for directive in directives(source)
        if directive.keyword == "include" and (name := written.match(source.data, directive.body_start))
    ]


def header_uses(project: Project, source: Source, changes: Sequence[ApiChange]) -> Iterator[OldUse]:
    by_name = {change.old: change for change in changes}
    old = [line for line in _includes(source) if line.name in by_name and not _is_own(project, source, line)]
    # What each include gives once it is fixed.
    successors = {line: by_name[line.name].new for line in old}
    for line in old:
        change = by_name[line.name]
        if "private" not in change.marks or not defines_macro(project, _OPENS_PRIVATE_HEADERS):
            edits = _edits(source, line, change.new, successors) if change.new else ()
            advice = f"Include `{change.new}` in its place." if change.new else ""
            yield OldUse(change, line.start, line.start + len(line.name), edits, advice)


def _is_own(project: Project, source: Source, line: IncludeLine) -> bool:
    return any(
        line.directive.start <= offset < line.start and not vendored_root(project, path)
        for offset, path in included_paths(project, source.path)
    )


def _edits(
    source: Source, line: IncludeLine, new: str, successors: dict[IncludeLine, str]
) -> tuple[Edit, ...]:
    """The line goes if another one includes the new header, or will. Otherwise it gets the new name."""
    start, end = source.line_start(line.start), source.line_end(line.start)
    is_alone = source.data[start:end].strip() == source.data[line.directive.start : line.directive.end]
    around = _branches_around(source, line.start)
    rivals = [each for each in _includes(source) if branch_at(source, each.start) in around]
    present = [each for each in rivals if each.name == new and _comes_in_time(source, each, line)]
    earlier = [each for each in rivals if successors.get(each) == new and each.start < line.start]
    if not is_alone or end == len(source.data) or not (present or earlier):
        return (_renamed(source, line, new),)
    removal = Edit(source.path, start, source.data.index(b"\n", end) + 1, "")
    return (removal,) if present else (*_edits(source, earlier[0], new, successors), removal)


def _renamed(source: Source, line: IncludeLine, new: str) -> Edit:
    return Edit(source.path, line.start, line.start + len(line.name), new)


def _branches_around(source: Source, offset: int) -> list[Branch[Directive] | None]:
    found = [branch_at(source, offset)]
    while innermost := found[-1]:
        found.append(innermost.parent)
    return found


def _comes_in_time(source: Source, other: IncludeLine, line: IncludeLine) -> bool:
    """Whether the other include is earlier, or follows with only Kokkos's and standard headers between."""
    between = source.data[line.directive.end : other.directive.start]
    return (
        other.start < line.start
        or not re.sub(rb'#\s*include\s*[<"](?:Kokkos_\w+\.hpp|\w+)[">]', b"", between).strip()
    )


def implied_header_use(
    project: Project, source: Source, changes: Sequence[ApiChange], is_compiled: IsCompiled
) -> Iterator[OldUse]:
    """The first use of `std::cout` or the like, in a file that got `<iostream>` only through Kokkos."""
    header = changes[0].new
    if encode(f"<{header}>") in source.data or not _includes_kokkos_without(project, source, header):
        return
    text = tokens(source)
    starts = {
        start - len("std::"): change
        for change in changes
        for start in text.offsets_of(change.word)
        if text.text.endswith(b"std::", 0, start) and is_compiled(source, start)
    }
    if not starts:
        return
    users = [file for file, _ in includers(project, source)] if is_header(source.path) else []
    lacking = [file for file in users or [source] if _includes_kokkos_without(project, file, header)]
    is_certain = any(not library_headers(project, file) for file in lacking)
    start, change = min(starts.items())
    if is_certain or (lacking and not _has_moved_past(project, change)):
        doubt = "" if is_certain else f"Another library's header may include `<{header}>`."
        edits = _included_before(source, start, header)
        yield OldUse(change, start, start + len(change.old), edits, f"Include `<{header}>`.", doubt=doubt)


def _includes_kokkos_without(project: Project, source: Source, header: str) -> bool:
    outside = outside_headers(project, source)
    return header not in outside and any(name.startswith("Kokkos_") for name in outside)


def _has_moved_past(project: Project, change: ApiChange) -> bool:
    """Whether the project builds today with a Kokkos that has this change."""
    today, gone_in = kokkos_of_project(project), change.lifetime.gone_in
    return today.basis is not Basis.ASSUMED and gone_in is not None and today.releases[0] >= gone_in


def _included_before(source: Source, offset: int, header: str) -> tuple[Edit, ...]:
    """A new line after the last `#include` that is always read before this place."""
    around = _branches_around(source, offset)
    lines = [
        line
        for line in _includes(source)
        if line.start < offset
        and branch_at(source, line.start) in around
        and not braces_at(source, line.start)
    ]
    after = code(source).find(b"\n", lines[-1].directive.end) + 1 if lines else 0
    return (Edit(source.path, after, after, f"#include <{header}>\n"),) if after else ()
