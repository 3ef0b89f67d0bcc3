"""Rewrites a data member as a function that only reads it, as `h_view` becomes `view_host()`.

That function returns a copy in Kokkos 4 and a constant reference in Kokkos 5. So code that changes the member
would do nothing, or not compile. Code that changes the view's elements is not affected.
"""

import re
from enum import Enum, auto

from migrator.files.project import Project
from migrator.findings import Edit
from migrator.kokkos.api.lookup import visible_files
from migrator.kokkos.api.old_use import OldUse
from migrator.memo import remembered
from migrator.source import Source, decode, encode
from migrator.syntax.cpp_names.paths import NamePath, path_ending_at
from migrator.syntax.cpp_names.scopes import BracesKind, braces_around, braces_at
from migrator.syntax.cpp_names.tokens import Tokens, tokens

_CHANGE_THEIR_ARGUMENT = ("resize", "realloc", "swap", "kokkos_swap", "tie", "ref", "exchange", "addressof")
_CHANGE_THE_VIEW = ("assign_data", "operator")


class Access(Enum):
    READS = auto()  # the view, or its elements in any way
    NAMES_ITS_TYPE = auto()
    CHANGES = auto()
    BINDS = auto()  # a reference that is not constant


def as_accessor(project: Project, source: Source, path: NamePath, use: OldUse) -> OldUse:
    new = use.change.new
    edits = (Edit(source.path, use.start, use.end, new),)
    match _access(project, source, path):
        case Access.READS:
            return use._replace(edits=edits)
        case Access.NAMES_ITS_TYPE:
            return use._replace(advice="Write the `DualView`'s type `t_host` or `t_dev`.")
        case Access.CHANGES:
            return use._replace(advice=f"`{new}` only reads it: construct or resize the whole `DualView`.")
    if constant := _made_constant(project, source, path):
        return use._replace(edits=(constant, *edits))
    return use._replace(
        edits=edits, risk=f"a reference is bound to it, and `{new}` gives a copy or a constant"
    )


def _access(project: Project, source: Source, path: NamePath) -> Access:
    text = tokens(source)
    following = text.after(path[-1].end)
    if following.text == ".":
        return Access.CHANGES if text.after(following.end).text in _CHANGE_THE_VIEW else Access.READS
    if following.text in ("(", "["):
        return Access.READS
    callees, position = _call_around(source, path)
    if "decltype" in callees:
        return Access.NAMES_ITS_TYPE
    is_passed_to_be_changed = any(name in _CHANGE_THEIR_ARGUMENT for name in callees)
    if following.text == "=" or text.before(path[0].start).text == "&" or is_passed_to_be_changed:
        return Access.CHANGES
    is_bound = _binds_a_reference(source, text, path) or any(
        position in _reference_parameters(file, callee)
        for callee in callees
        for file in visible_files(project, source)
    )
    return Access.BINDS if is_bound else Access.READS


def _made_constant(project: Project, source: Source, path: NamePath) -> Edit | None:
    """The `const` for `auto& v = dual.h_view;`, if the rest of the block only reads `v`."""
    text, block = tokens(source), braces_at(source, path[0].start)
    equals = text.before(path[0].start)
    variable, start = text.before(equals.start), text.statement_start(path[0].start)
    if (
        equals.text != "="
        or block is None
        or not _is_mutable_reference(decode(text.text[start : variable.end]))
    ):
        return None
    later = (at for at in text.offsets_of(variable.text) if path[-1].end < at < block.end)
    uses = (path_ending_at(source, at + len(variable.text)) for at in later)
    only_reads = all(len(use) > 1 or _access(project, source, use) is Access.READS for use in uses)
    return Edit(source.path, start, start, "const ") if only_reads else None


def _call_around(source: Source, path: NamePath) -> tuple[list[str], int]:
    """If the path is a whole argument: the names that the function may have, and the argument's position."""
    text = tokens(source)
    is_whole = text.before(path[0].start).text in ("(", "{", ",") and text.after(path[-1].end).text in (
        ")",
        "}",
        ",",
    )
    opener = text.enclosing_bracket(path[0].start) if is_whole else None
    callee = path_ending_at(source, opener) if opener is not None else ()
    if opener is None or not callee:
        return [], 0
    # In `Functor f(x)`, the function is the type's constructor.
    type_ = path_ending_at(source, callee[0].start)
    position = sum(argument.end <= path[0].start for argument in text.arguments(opener))
    return [each[-1].name for each in (callee, type_) if each and each[-1].name], position


def _binds_a_reference(source: Source, text: Tokens, path: NamePath) -> bool:
    """True in `auto& v = dual.h_view;`, and where a function returns it by reference."""
    statement = text.text[text.statement_start(path[0].start) : path[0].start]
    if statement.startswith(b"return"):
        blocks = [each for each in braces_around(source, path[0].start) if each.kind is BracesKind.BLOCK]
        head = text.text[text.statement_start(blocks[-1].start) : blocks[-1].start] if blocks else b""
        return re.search(rb"^[^(]*&|->[^()]*&|decltype\s*\(\s*auto", head) is not None
    return _is_mutable_reference(decode(re.split(rb"[=(]", statement)[0]))


@remembered
def _reference_parameters(source: Source, function: str) -> frozenset[int]:
    """The positions at which the functions of this name take a reference that is not constant."""
    if encode(function) not in source.data:
        return frozenset()
    text, found = tokens(source), set()
    for start in text.offsets_of(function):
        opener = text.after(start + len(function))
        for position, parameter in enumerate(text.arguments(opener.start) if opener.text == "(" else ()):
            if _is_mutable_reference(parameter.text):
                found.add(position)
    return frozenset(found)


def _is_mutable_reference(declaration: str) -> bool:
    outside_angles = re.sub(r"(?s)<.*>", " ", declaration)
    return re.fullmatch(r"[\w:\s]+&\s*\w*\s*", outside_angles) is not None and "const" not in re.findall(
        r"\w+", outside_angles
    )
