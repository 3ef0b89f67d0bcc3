"""C++ tests or defines `KOKKOS_ARCH_VEGA` or `KOKKOS_ARCH_NAVI`, which have no direct successor.

## What it finds
The two family macros in preprocessor conditions and definitions. Elsewhere they are a note.

## Why it matters
Neither is defined for MI300 or any later GPU, NAVI lost gfx1100 in Kokkos 4.5, and Kokkos 5.3 and a Make
build of 4.2 or later define neither. Replacing one alone with `KOKKOS_ARCH_AMD_GPU` would send GPUs of 32
lanes into code for 64.

## Example
```cpp
#if defined(KOKKOS_ARCH_VEGA) || defined(KOKKOS_ARCH_NAVI)    // deprecated
#if defined(KOKKOS_ARCH_AMD_GPU)

#ifdef KOKKOS_ARCH_NAVI                                       // deprecated
#if defined(KOKKOS_ARCH_AMD_GFX1030) || defined(KOKKOS_ARCH_AMD_GFX1100)
```

## Fix safety
Safe. One family alone becomes the list of its members. Both together become `KOKKOS_ARCH_AMD_GPU`, unless
newer GPUs have code of their own in the project: then the fix lists the members, and the message offers the
wider test. The new condition may differ from the old in three ways only, and the message says which: newer
GPUs match `AMD_GPU`, a test that was dead in Kokkos 5.3 or in a Make build works again, and gfx1100 counts as
NAVI again.
"""

from collections.abc import Iterator

from migrator.files.project import Project
from migrator.findings import Finding
from migrator.source import Source
lazy from migrator.data.macros import family_macros
lazy from migrator.kokkos.rename.macro_uses import check_macros

from ._triggers import everywhere

TRIGGERS = everywhere(b"KOKKOS_ARCH_VEGA", b"KOKKOS_ARCH_NAVI")


def check(source: Source, project: Project) -> Iterator[Finding]:
    return check_macros(source, project, family_macros())
