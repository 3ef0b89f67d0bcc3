"""The fix for a place that defines a legacy macro: define both spellings from either."""

import re

from migrator.data.macros import ANY_AMD_GPU, RENAME, family_macros, successors
from migrator.findings import Edit, Fix
from migrator.kokkos.definitions import Definition, definitions_in
from migrator.kokkos.flags import add_twin
from migrator.kokkos.rename.legacy import comments
from migrator.syntax.conditions import condition
from migrator.syntax.preprocessor import Directive, code, guards_at

_MARKED = f"Also covers {{}}, deprecated in Kokkos {RENAME.series}."


def new_name(definition: Definition) -> str | None:
    """In the letter case of the old one. None for a name that is no legacy one, or has no successor."""
    macro = definition.name.upper()
    new = ANY_AMD_GPU if macro in family_macros() else next(iter(successors().get(macro, ())), None)
    return new and definition.name[:6] + new[6:]


def is_done(definition: Definition) -> bool:
    """Whether the new name is defined in the same file, or is what the old one is derived from."""
    source, new = definition.source, new_name(definition)
    if new is None or any(each.name == new for each in definitions_in(source)):
        return True
    guards = guards_at(source, definition.start) if definition.directive else ()
    tested = {leaf.name for guard, _ in guards for leaf in condition(source, guard).walk()}
    return new.upper() in tested or tested.issuperset(successors()[definition.name.upper()])


def define_both(definition: Definition) -> Fix | None:
    source, new = definition.source, new_name(definition)
    edits: tuple[Edit, ...] | None = None
    # A macro that is defined as 0 is tested by its value, and a new one would be tested with `defined`.
    if re.match(rb"[ \t=]+0\b", source.data[definition.end : definition.end + 20]) or _is_a_default(
        definition
    ):
        return None
    # `pop_macro` would restore only the old name.
    if re.search(rb'push_macro\s*\(\s*"%b"' % definition.name.encode(), source.data):
        return None
    if new and definition.flag:
        edits = (twin,) if (twin := add_twin(definition.flag, new)) else None
    elif new and definition.directive:
        edits = _directive_edits(definition, definition.directive, new)
    return Fix(edits, True, comments(source, definition.start, (_MARKED, definition.name))) if edits else None


def _is_a_default(definition: Definition) -> bool:
    """Whether the macro is defined only if it is not yet."""
    source, name = definition.source, definition.name.encode()
    guards = guards_at(source, definition.start) if definition.directive else ()
    return any(name in source.data[guard.start : guard.end] for guard, _ in guards)


def _directive_edits(definition: Definition, directive: Directive, new: str) -> tuple[Edit, ...] | None:
    source, old = definition.source, definition.name
    end = source.line_end(directive.end)
    opens_a_comment = b"/*" in source.data[directive.end : end].rpartition(b"*/")[2]
    if directive.keyword == "cmakedefine01" or opens_a_comment or source.data.endswith(b"\\", 0, end):
        return None
    value = code(source)[definition.end : directive.end].strip() and source.text(
        definition.end, directive.end
    )
    value = value or ""
    lines = [source.text(directive.start, definition.start) + new + value]
    if directive.keyword == "cmakedefine":
        lines += [f"#if defined({old}) && !defined({new})", f"#define {new}{value}"]
        # Not every AMD GPU is in the family.
        if new.upper() != ANY_AMD_GPU:
            lines += [f"#elif defined({new}) && !defined({old})", f"#define {old}{value}"]
        lines += ["#endif"]
    elif directive.keyword == "define":
        # Kokkos may have defined it already, and with another value.
        lines = [f"#ifndef {new}", *lines, "#endif"]
    indent = source.indent(directive.start)
    return (Edit(source.path, end, end, "".join(f"\n{indent}{line}" for line in lines)),)
