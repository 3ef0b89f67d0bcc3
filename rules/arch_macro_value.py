"""A condition uses a Kokkos architecture macro as a number, which it is not.

## What it finds
`#if KOKKOS_ARCH_AMD_GPU`, and the same for the macro of any architecture option, without `defined`.

## Why it matters
These macros are empty, or a string such as `"gfx90a"`. The line is quietly false on other machines, and
does not compile on the very GPU that it is meant for.

## Example
```cpp
#if KOKKOS_ARCH_AMD_GPU               // does not compile on an AMD GPU
#if defined(KOKKOS_ARCH_AMD_GPU)
```

## Fix safety
Putting `defined` around a bare macro is safe. A macro in a comparison or a sum has no fix.
"""

import re
from collections.abc import Iterator

from migrator.files.project import Project
from migrator.findings import Edit, Finding, Fix, Level
from migrator.memo import remembered
from migrator.source import Source
lazy from migrator.data.macros import amd_macros
lazy from migrator.data.options import options
lazy from migrator.kokkos.definitions import definitions
lazy from migrator.syntax import preprocessor
lazy from migrator.syntax.conditions import Term, condition

from ._triggers import in_cpp

TRIGGERS = in_cpp(b"KOKKOS_ARCH_")

_TRUTH_VALUES = ("()", "!", "&&", "||")


def check(source: Source, project: Project) -> Iterator[Finding]:
    if not re.search(rb"KOKKOS_ARCH_(?<!defined\(.{12})(?<!def .{12})(?<!defined .{12})", source.data):
        return
    for directive in preprocessor.directives(source):
        if (
            directive.keyword in ("if", "elif")
            and source.data.find(b"KOKKOS_ARCH_", directive.start, directive.end) > 0
        ):
            for leaf, is_bare in _values(condition(source, directive), True):
                if (leaf.name in amd_macros() or leaf.name in options()) and not _has_a_number(
                    project, source, leaf.name
                ):
                    yield _finding(source, leaf, is_bare)


def _values(term: Term, is_bare: bool) -> Iterator[tuple[Term, bool]]:
    """Each macro whose value is used, and whether only as true or false."""
    if term.kind == "name" and term.name.startswith("KOKKOS_ARCH_"):
        yield term, is_bare
    for operand in term.operands if term.kind != "call" else ():
        yield from _values(operand, is_bare if term.kind == "()" else term.kind in _TRUTH_VALUES)


@remembered
def _has_a_number(project: Project, source: Source, macro: str) -> bool:
    """The project may define the macro itself."""
    return any(
        each.flag
        or (
            each.directive
            and (
                each.directive.keyword == "cmakedefine01"
                or each.source.data[each.end : each.directive.end].strip().isdigit()
            )
        )
        for each in definitions(project, source, macro)
    )


def _finding(source: Source, leaf: Term, is_bare: bool) -> Finding:
    tested = f"defined({leaf.name})"
    message = (
        f"`{leaf.name}` has no number, so this line does not compile where the macro is defined. "
        f"Write `{tested}`."
    )
    fix = Fix((Edit(source.path, leaf.start, leaf.end, tested),), safe=True) if is_bare else None
    return Finding(Level.ERROR, leaf.start, leaf.end, message, fix)
