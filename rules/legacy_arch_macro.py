"""C++ tests or defines the macro of one VEGA or NAVI GPU, which Kokkos 4.2 renamed.

## What it finds
`KOKKOS_ARCH_VEGA906`, `VEGA908`, `VEGA90A`, `NAVI1030` and `NAVI1100` in preprocessor conditions, in
`#define`, `#cmakedefine` and compiler flags, and in comments and documents.

## Why it matters
Kokkos 5.3, and a Make build of 4.2 or later, define only the new macro. The test is false there, and no
compiler says so.

## Example
```cpp
#if defined(KOKKOS_ARCH_VEGA90A)      // deprecated
#if defined(KOKKOS_ARCH_AMD_GFX90A)
```

## Fix safety
Safe. The macro is renamed where every Kokkos in range is 4.2 or later, and both are tested where only some
are. A test of both loses its old half once the version is known, not while it is assumed. A place that
defines the macro defines both. Each new condition is first compared with the old one for every GPU and
release in range, and the message states any difference.

All the tests of one macro change in one fix. It is held back if a script edits that text or puts the macro's
name together, or if one of the tests cannot be changed.
"""

from collections.abc import Iterator

from migrator.files.project import Project
from migrator.findings import Finding
from migrator.source import Source
lazy from migrator.data.macros import family_macros, successors
lazy from migrator.kokkos.rename.macro_uses import check_macros

from ._triggers import everywhere

TRIGGERS = everywhere(b"_ARCH_VEGA9", b"_ARCH_NAVI1")


def check(source: Source, project: Project) -> Iterator[Finding]:
    return check_macros(source, project, frozenset(successors()) - family_macros())
