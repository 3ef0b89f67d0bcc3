"""Build code tests for a VEGA or NAVI name, and misses the new spelling of the same GPU.

## What it finds
In CMake: `if(Kokkos_ARCH_VEGA90A)`, `IN_LIST`, `STREQUAL`, `MATCHES`, `list(FIND)` and `kokkos_check(ARCH)`.
In Make: `ifeq`, `filter` and `findstring`. In shell: `case`, `[ ]` and `[[ ]]`. A variable counts when its
value goes to Kokkos or comes from it. Code that already handles both spellings is left in peace.

## Why it matters
Kokkos records only the spelling that it was configured with. Users, Spack and autodetection still give the
old one, and others the new, so a test of one spelling quietly takes the wrong branch for the other.

## Example
```cmake
if("VEGA90A" IN_LIST Kokkos_ARCH)                                    # misses AMD_GFX90A
if("AMD_GFX90A" IN_LIST Kokkos_ARCH OR "VEGA90A" IN_LIST Kokkos_ARCH)
```

## Fix safety
Accepting both is safe. A test for both families, such as `VEGA*|NAVI*`, gains `AMD_GFX*` if no other test
handles newer GPUs. The fix is unsafe if the branch stops the build or uses the value for something else.
`kokkos_check` knows no aliases, so renaming its argument is unsafe: test `Kokkos_HIP_ARCHITECTURES`, which
does not depend on the spelling.
"""

from collections.abc import Iterator

from migrator.files.project import Project
from migrator.findings import Finding, Level
from migrator.languages import Language
from migrator.source import Source
lazy from migrator.data.gpus import gpus_by_keyword
lazy from migrator.data.options import BuildSystem, architecture
lazy from migrator.facts.versions.evidence import kokkos_at
lazy from migrator.kokkos.coverage import Coverage, coverage
lazy from migrator.kokkos.rename.legacy import held, held_note
lazy from migrator.kokkos.rename.mentions import for_patches
lazy from migrator.kokkos.rename.readers import readers_in

from ._triggers import FAMILY_WORDS, in_build_code

TRIGGERS = in_build_code(*FAMILY_WORDS)


def check(source: Source, project: Project) -> Iterator[Finding]:
    system = BuildSystem.MAKE if source.language is Language.MAKE else BuildSystem.CMAKE
    for reader in readers_in(project, source):
        old, new = next(iter(reader.missed.items()))
        found = kokkos_at(project, source, reader.start)
        having = coverage(found, architecture(new, system), system)
        if having in (Coverage.NONE, Coverage.UNKNOWN):
            yield from held(reader.start, reader.end, old, new, found, new, system)
            continue
        if (patched := for_patches(project, source)).fix is None:
            yield held_note(reader.start, reader.end, old, new, patched)
            continue
        fix, missed = reader.fix, ", ".join(f"`{each}`" for each in reader.missed.values())
        if reader.is_a_check:
            fix = fix if having is Coverage.ALL else None
            message = (
                f"`kokkos_check` knows no aliases: this fails against a Kokkos configured with `{new}`. "
                f"Test `Kokkos_HIP_ARCHITECTURES` for `{gpus_by_keyword()[new].target}` instead."
            )
        else:
            message = (
                f"This test knows only deprecated names, and misses a GPU that is chosen as "
                f"{missed}. Accept both."
            )
        yield Finding(Level.WARNING, reader.start, reader.end, message, fix, advice=found.advice)
