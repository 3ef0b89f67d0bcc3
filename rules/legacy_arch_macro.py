"""C++ tests or defines the macro of one VEGA or NAVI GPU, which Kokkos 4.2 renamed.

## What it finds
`KOKKOS_ARCH_VEGA906`, `VEGA908`, `VEGA90A`, `NAVI1030` and `NAVI1100` in preprocessor conditions, in
`#define`, `#cmakedefine` and compiler flags, and in comments and documents.

## Why it matters
A Make build of Kokkos 4.2 or later defines only the new macro, so the test is already false there. It will
be false everywhere once the old macro is removed, and no compiler says so.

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
"""

from collections.abc import Iterator

from migrator.files.project import Project
from migrator.findings import Finding
from migrator.source import Source
lazy from migrator.data.macros import family_macros, successors

from ._triggers import everywhere
lazy from ._kokkos.macro_uses import check_macros

TRIGGERS = everywhere(b"_ARCH_VEGA9", b"_ARCH_NAVI1")


def check(source: Source, project: Project) -> Iterator[Finding]:
    return check_macros(source, project, frozenset(successors()) - family_macros())
