"""A list of GPU targets picks the wave size, and misses later GPUs.

## What it finds
An `#if` in C++, an `if()` in CMake, an `ifeq` or `$(if)` in Make, or a run-time test of the device's name in
C++ or Python, that sets a width, mask or shift by target and gives some GPU the wrong one.

It is a warning for a GPU that the project declares. It is also one for a GPU that is later than those listed,
if the project declares no targets, or only defaults that include that width. It is a note when the missed
GPUs are not built for, or get no width at all and so fail to compile.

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
from collections.abc import Iterator

from migrator.files.project import Project
from migrator.findings import Finding
from migrator.languages import Language
from migrator.search import holds
from migrator.source import Source

from ._triggers import ARCH_MACRO_WORDS, TARGET_WORDS, in_cmake_and_make, in_cpp, in_python
lazy from ._wave.examining import examine
lazy from ._wave.hints import may_pick_by_name
lazy from ._wave.lists_at_run_time import stale_run_time_lists
lazy from ._wave.lists_in_builds import stale_build_lists
lazy from ._wave.lists_in_cpp import stale_lists

TRIGGERS = {
    **in_cpp(b"gfx", *TARGET_WORDS, *ARCH_MACRO_WORDS),
    **in_python(b"gfx"),
    **in_cmake_and_make(b"gfx", *ARCH_MACRO_WORDS),
}

_ABOUT_WAVES = rb"wa(?:rp|ve)|lane|sub_?group|wf_?size|dpp"


def check(source: Source, project: Project) -> Iterator[Finding]:
    # Most files with a trigger end at the tests of bytes, and the analysis takes long to import.
    if source.language in (Language.CPP, Language.PYTHON) and may_pick_by_name(source):
        yield from examine(source, project, stale_run_time_lists)
    if source.language is Language.PYTHON or not re.search(_ABOUT_WAVES, source.data.lower()):
        return
    if source.language is not Language.CPP:
        yield from stale_build_lists(source, project)
    elif holds(source.data, *TARGET_WORDS, *ARCH_MACRO_WORDS):
        yield from examine(source, project, stale_lists)
