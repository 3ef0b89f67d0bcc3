"""One build gives Kokkos one AMD GPU, and the compiler another.

## What it finds
A Kokkos architecture that is on, together with `GPU_TARGETS`, `AMDGPU_TARGETS`, `CMAKE_HIP_ARCHITECTURES` or
`--offload-arch` for other GPUs only. The two must stand in one command, one preset, or one branch of a CMake
file or Makefile. A list that has Kokkos's GPU too is quiet, and so is one with a part that is not known.

## Why it matters
The build succeeds. But Kokkos takes the wave size and its tuning from its own option, and its kernels are
compiled for that GPU. On the other GPU, the program fails to launch them or computes wrong results.

## Example
```sh
cmake -DKokkos_ARCH_AMD_GFX942=ON -DGPU_TARGETS=gfx90a ..    # which one is meant?
cmake -DKokkos_ARCH_AMD_GFX942=ON -DGPU_TARGETS=gfx942 ..
```

## Fix safety
There is no fix: only you know which GPU is meant.
"""

import re
from collections.abc import Iterator

from migrator.files.project import Project
from migrator.findings import Finding, Level
from migrator.languages import Language
from migrator.source import Source, decode
lazy from migrator.data.amd_targets import parse_target, split_targets
lazy from migrator.data.gpus import gpus_by_keyword
lazy from migrator.facts.build_folders import uncommented
lazy from migrator.facts.gpu_targets import READ_BY_TOOLS, named_gpus
lazy from migrator.kokkos.option_checks import settings_in
lazy from migrator.syntax import cmake, make, yaml
lazy from migrator.syntax.dispatch import command_at
lazy from migrator.syntax.prose import is_in_running_text, is_only_shown
lazy from migrator.syntax.statements import after, before
lazy from migrator.syntax.variables import assignments

from ._triggers import ARCH_OPTIONS, outside_cpp

TRIGGERS = outside_cpp(*ARCH_OPTIONS)

# A flag or a variable that tools read, with another variable in its list of targets.
_FROM_A_VARIABLE = (
    rb"""(?<![\w${-])(?:%b)(?::[A-Z]+)?["']?[ \t:?+=]+["']?(?:gfx[\w:+-]*[ ,;]+)*\$[{( ]*(?P<name>[\w.]+)"""
)
_CMAKE_SETTERS = ("set", "option", "string", "list", "add_compile_options", "target_compile_options")
# The variables of a Makefile that all go to one build. Any other may be one of several sets of flags.
_MAKE_SETTER = rb"[ \t]*(?:(?:export|override) +)*(?:KOKKOS_ARCH|CXX|(?:CXX|HIP|HIPCC)_?FLAGS)\s*[:+]?="


def check(source: Source, project: Project) -> Iterator[Finding]:
    if b"gfx" not in source.data:
        return
    for_compiler = _compiler_targets(source)
    for group, settings in _kokkos_gpus(project, source).items() if for_compiler else ():
        targets = for_compiler.get(group)
        # Several GPUs for Kokkos are choices, or a fault that `conflicting-archs` reports.
        if not targets or None in targets or len({target for target, _, _ in settings}) > 1:
            continue
        target, start, end = settings[0]
        if target not in targets:
            others = ", ".join(dict.fromkeys(filter(None, targets)))
            message = (
                f"This builds Kokkos for {target}, but the compiler is given {others}. Name one GPU in both."
            )
            yield Finding(Level.WARNING, start, end, message)


def _kokkos_gpus(project: Project, source: Source) -> dict[object, list[tuple[str, int, int]]]:
    """For each group of settings, the targets that Kokkos gets, each with its span."""
    groups: dict[object, list[tuple[str, int, int]]] = {}
    for use in settings_in(project, source, lambda name: name.keyword in gpus_by_keyword()):
        if use.on and _is_in_effect(source, use.name.start):
            target = gpus_by_keyword()[use.name.keyword].target
            groups.setdefault(_group_at(source, use.name.start), []).append((target, *use.name[:2]))
    for gpu in named_gpus(source):
        if gpu.is_for_kokkos and source.data.startswith(b"KOKKOS_ARCH", gpu.offset):
            groups.setdefault(_group_at(source, gpu.offset), []).append((gpu.target.name, *gpu.span))
    return groups


def _compiler_targets(source: Source) -> dict[object, list[str | None]]:
    """For each group of settings, the targets that the compiler gets. None stands for what is not known."""
    groups: dict[object, list[str | None]] = {}
    for gpu in named_gpus(source):
        if re.fullmatch(READ_BY_TOOLS, gpu.holder) and _is_in_effect(source, gpu.offset):
            groups.setdefault(_group_at(source, gpu.offset), []).append(_one_gpu(gpu.target.name))
    for setting in re.finditer(_FROM_A_VARIABLE % READ_BY_TOOLS.encode(), uncommented(source)):
        if _is_in_effect(source, setting.start()):
            groups.setdefault(_group_at(source, setting.start()), []).extend(_in_variable(source, setting))
    return groups


def _in_variable(source: Source, setting: re.Match[bytes]) -> list[str | None]:
    """A variable counts only if the file gives it one value, which nothing from outside overrides."""
    given = assignments(source, decode(setting["name"]))
    if len(given) != 1 or given[0].is_default or given[0].start > setting.start():
        return [None]
    return [_one_gpu(word) for word in split_targets(" ".join(given[0].values))]


def _one_gpu(word: str) -> str | None:
    """None for a target that may serve Kokkos's GPU too, such as `native` or a generic one."""
    target = parse_target(word)
    return target.name if target and len(target.widths) == 1 and "generic" not in target.name else None


def _is_in_effect(source: Source, offset: int) -> bool:
    return not is_only_shown(source, offset) and not is_in_running_text(source, offset)


def _group_at(source: Source, offset: int) -> object:
    """Settings with the same group reach one build together."""
    if source.language is Language.CMAKE:
        command = cmake.command_at(source, offset)
        # A list of `-D` flags is for a run of CMake of its own.
        if (
            command
            and command.name in _CMAKE_SETTERS
            and b"-DKokkos" not in source.data[command.start : command.end]
        ):
            return cmake.branch_at(source, offset)
    elif source.language is Language.MAKE and re.match(
        _MAKE_SETTER, before(source, offset) + after(source, offset)
    ):
        return make.conditionals(source).branch_at(offset)
    elif source.language is Language.YAML:
        entry = yaml.entry_at(source, offset)
        pair = entry if entry.kind == "pair" else entry.parent
        if pair and re.fullmatch(rf"Kokkos_ARCH_\w+|{READ_BY_TOOLS}", pair.key):
            return pair.parent
    return command_at(source, offset)
