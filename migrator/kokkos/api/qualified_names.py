"""Uses of old names in Kokkos's namespaces, such as `Kokkos::Experimental::sqrt`, and of old macros."""

import re
from collections.abc import Iterator, Sequence

from migrator.data.kokkos_api import ApiChange
from migrator.files.project import Project
from migrator.findings import Edit
from migrator.kokkos.api.lookup import library_headers, look_up, outside_headers, visible_files
from migrator.kokkos.api.namespaces import IsCompiled, full_names, is_open
from migrator.kokkos.api.old_use import OldUse
from migrator.kokkos.api.own_macros import defines_macro
from migrator.memo import remembered
from migrator.source import Source, encode
from migrator.syntax.cpp_names.declarations import declarations, is_using_declaration
from migrator.syntax.cpp_names.paths import NamePath, path_ending_at
from migrator.syntax.cpp_names.tokens import tokens


def name_uses(
    project: Project, source: Source, changes: Sequence[ApiChange], is_compiled: IsCompiled
) -> Iterator[OldUse]:
    """The changes are the rows of one word."""
    word = changes[0].word
    for start in tokens(source).offsets_of(word):
        path = path_ending_at(source, start + len(word))
        for change in changes:
            namespaces = namespaces_of(project, source, path, change, is_compiled)
            if _namespace(change.old) in namespaces and _is_the_overload(project, source, change, changes):
                yield _use(project, source, path, change, namespaces, is_compiled)
                break


def namespaces_of(
    project: Project, source: Source, path: NamePath, change: ApiChange, is_compiled: IsCompiled
) -> set[str]:
    """The namespaces in which the last part of the path may be looked up."""
    last, namespace = path[-1], _namespace(change.old)
    if len(path) > 1:
        return full_names(project, source, path[:-1], is_compiled) if last.joint == "::" else set()
    is_declared_here = tokens(source).before(last.start).text in ("class", "struct")
    if not change.is_distinctive or last.joint or is_declared_here:
        return set()
    if any(each.start == last.start for each in declarations(source, last.name)):
        return set()
    if found := look_up(project, source, last.name, last.start):
        is_imported = all(each.is_using_declaration for each in found)
        if is_imported and change.kind == "call":
            return full_names(project, found[0].source, found[0].meaning[:-1], is_compiled)
        return set()
    return {namespace} if not namespace or is_open(project, source, last.start, namespace) else set()


def _namespace(name: str) -> str:
    return name.rpartition("::")[0]


def _is_the_overload(
    project: Project, source: Source, change: ApiChange, changes: Sequence[ApiChange]
) -> bool:
    """Some rows are for one overload of a function, which the types that the file names tell apart."""
    if "OffsetView" in change.marks:  # other libraries add overloads of their own to the namespace
        return any(b"OffsetView" in file.data for file in visible_files(project, source))
    has_two_rows = any("simd" in each.marks for each in changes)
    return not has_two_rows or ("simd" in change.marks) == (b"simd" in source.data)


def _use(
    project: Project,
    source: Source,
    path: NamePath,
    change: ApiChange,
    namespaces: set[str],
    is_compiled: IsCompiled,
) -> OldUse:
    last = path[-1]
    use = OldUse(change, path[0].start, last.end)
    if place := _own_declaration(project, source, change, is_compiled):
        return use._replace(doubt=f"But {place} declares that name too, so check which one is meant.")
    if "not_complex" in change.marks and b"complex" in source.data:
        return use._replace(doubt="But the function for a complex argument stays where it is.")
    if not change.new:
        return use
    namespace, _, new_word = change.new.partition("<")[0].rpartition("::")
    if new_word != last.name and is_using_declaration(source, path):
        return use._replace(advice=f"Write `{change.new}`, here and where the code uses this declaration.")
    if namespace == _namespace(change.old):
        edit = Edit(source.path, last.start, last.end, change.new.removeprefix(f"{namespace}::"))
    else:
        edit = Edit(source.path, use.start, use.end, change.new)
    risk = f"`{path[0].name}` stands for another namespace in some builds" if len(namespaces) > 1 else ""
    return use._replace(edits=(edit,), risk=risk)


def _own_declaration(project: Project, source: Source, change: ApiChange, is_compiled: IsCompiled) -> str:
    """Where the project declares the name in that namespace, as a stand-in or as an overload."""
    innermost = _namespace(change.old).rpartition("::")[2]
    for file in visible_files(project, source):
        for each in declarations(file, change.word) if _opens(file, innermost) else ():
            is_in_it = each.braces is not None and each.braces.namespace_names[-1:] == [innermost]
            if is_in_it and not each.is_local and is_compiled(file, each.start):
                return file.cite(each.start)
    return ""


@remembered
def _opens(source: Source, namespace: str) -> bool:
    return re.search(rb"namespace\s[\w:\s]*%b\s*\{" % encode(namespace), source.data) is not None


def macro_uses(project: Project, source: Source, change: ApiChange) -> Iterator[OldUse]:
    """The macros that stand for code, such as `KOKKOS_THREAD_LOCAL`."""
    starts = list(tokens(source).offsets_of(change.old))
    if starts and not change.old.startswith("KOKKOS_"):
        sees_kokkos = any(name.startswith("Kokkos_") for name in outside_headers(project, source))
        starts = starts if sees_kokkos and not library_headers(project, source) else []
    for start in starts if starts and not defines_macro(project, change.old) else ():
        end = start + len(change.old)
        yield OldUse(change, start, end, (Edit(source.path, start, end, change.new),) if change.new else ())
