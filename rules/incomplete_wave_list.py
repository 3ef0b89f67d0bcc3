"""A list of GPU targets picks the wave size, and misses later GPUs.

## What it finds
An `#if` in C++, an `if()` in CMake, or an `ifeq` or `$(if)` in Make, that sets a width, mask or shift by
target and gives some GPU the wrong one.

It is a warning for a GPU that the project declares or, if it declares none, for one that is later than those
listed. It is a note when the missed GPUs are not built for, or get no width at all and so fail to compile.

## Why it matters
A list of gfx906, gfx908 and gfx90a gives an MI300 the `#else`, which is 32 lanes. It compiles, and is wrong.

## Example
```cpp
#if defined(__gfx908__) || defined(__gfx90a__)                           // before
#if defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__)    // after, with each other missed GPU
constexpr int warp_size = 64;
```

## Fix safety
Unsafe, since it changes how kernels are built for the added GPUs. The list is completed from the GPU table,
and will go stale again: `gfx_wave::size()` does not.
"""

import re
from collections.abc import Iterable

from migrator.findings import Finding
from migrator.languages import Language
from migrator.project.tree import Project
from migrator.source import Source

from ._triggers import TARGET_WORDS, in_cmake_and_make, in_cpp

TRIGGERS = {
    **in_cpp(*TARGET_WORDS, b"_AMD_GFX", b"_ARCH_VEGA", b"_ARCH_NAVI", b"_ARCH_GFX"),
    **in_cmake_and_make(b"gfx", b"_AMD_GFX", b"_ARCH_VEGA", b"_ARCH_NAVI"),
}


def check(source: Source, project: Project) -> Iterable[Finding]:
    if not re.search(rb"wa(?:rp|ve)|lane|sub_?group|wf_?size|dpp", source.data.lower()):
        return ()
    # Most files with a trigger end above, and the analysis takes long to import.
    if source.language is Language.CPP:
        from ._wave.examining import examine
        from ._wave.lists_in_cpp import stale_lists

        return examine(source, project, stale_lists)
    from ._wave.lists_in_builds import stale_build_lists

    return stale_build_lists(source, project)
