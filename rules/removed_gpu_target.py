"""A build targets gfx940 or gfx941, which ROCm 7.0 dropped.

## What it finds
These targets in `--offload-arch`, `GPU_TARGETS`, `CMAKE_HIP_ARCHITECTURES` and the like, and the option
`Kokkos_ARCH_AMD_GFX940`. In a variable of your own, it is a note. These are quiet: a table of known GPUs, a
comparison, a branch for that very GPU, a list that `rocm_check_target_ids` filters, and a module's name.

## Why it matters
The compiler refuses the target, so the whole build stops, also for the other GPUs in the list.

## Example
```sh
cmake -DGPU_TARGETS="gfx90a;gfx940;gfx942" ..    # stops with ROCm 7
cmake -DGPU_TARGETS="gfx90a;gfx942" ..
```

## Fix safety
There is no fix. Code for gfx942 is another binary, so only you can say that nobody needs the old one.
"""

import re
from collections.abc import Iterator

from migrator.files.project import Project
from migrator.findings import Finding, Level
from migrator.languages import Language
from migrator.source import Source, encode
lazy from migrator.data.rocm_releases import RemovedKind, removals_of_kind
lazy from migrator.facts.gpu_targets import NamedGpu, named_gpus
lazy from migrator.facts.rocm_names import doubt_about_name
lazy from migrator.facts.text_uses import is_in_a_pattern
lazy from migrator.syntax.dispatch import guard_texts

from ._triggers import in_build_code, in_compiler_flags

_TARGETS = (b"gfx940", b"gfx941", b"GFX940")
TRIGGERS = in_build_code(*_TARGETS) | in_compiler_flags(*_TARGETS)

_BUILD_FILES = ("setup.py", "Presets.json", ".eb")
_IS_A_TABLE = r"(?i)supported|known|valid|allowed|craype"
_ASKS_THE_COMPILER = rb"(?i)rocm_check_target_ids|check_\w*compiler_flag\s*\([^)]*offload-arch"
_OWN_VARIABLE = "It is in a variable of your own: check whether a compiler gets it."


def check(source: Source, project: Project) -> Iterator[Finding]:
    # Other programs and data files name GPUs in tables of tests and of tuning results.
    if source.language in (Language.PYTHON, Language.JSON) and not source.name.endswith(_BUILD_FILES):
        return
    if re.search(_ASKS_THE_COMPILER, source.data):
        return
    removed = {target.name: target for target in removals_of_kind(RemovedKind.TARGET)}
    for gpu in named_gpus(source):
        target = removed.get(gpu.target.name)
        if target is None or _is_not_built(gpu):
            continue
        message = (
            f"ROCm {target.removed_in.series} dropped `{target.name}`, and its compiler refuses the target. "
            f"Remove it, or build for `{target.successor}`."
        )
        doubt = doubt_about_name(project, source, gpu.offset, target.removed_in)
        yield Finding(Level.ERROR, *gpu.span, message).in_doubt(
            doubt or ("" if gpu.reaches_the_compiler else _OWN_VARIABLE)
        )


def _is_not_built(gpu: NamedGpu) -> bool:
    """True in a table or a pattern, and where the build asks first whether the target is wanted."""
    source = gpu.source
    is_asked_for = any(encode(gpu.target.name) in guard.lower() for guard in guard_texts(source, gpu.offset))
    return is_asked_for or bool(re.search(_IS_A_TABLE, gpu.holder)) or is_in_a_pattern(source, gpu.offset)
