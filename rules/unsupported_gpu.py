"""With `--to gfxNNN`: the Kokkos in use has no architecture for that GPU.

## What it finds
Each place that takes in a Kokkos for AMD GPUs, where no release in range knows the new GPU: a `find_package`,
a command that builds Kokkos, an `include` of `Makefile.kokkos`, a Spack spec with `+rocm`, and a script that
switches on HIP or an AMD architecture. A file gets one finding for each Kokkos. It is a note where only the
older releases in range lack the GPU, or where the release is not known.

## Why it matters
Kokkos ignores an architecture that it does not know, and builds for the GPU of the build host, or stops.

## Example
```sh
migrate --to gfx950                     # error, if the project pins Kokkos 4.6
migrate --to gfx950 --to kokkos@5.1     # moves the pin too
```

## Fix safety
There is no fix of its own. Add `--to kokkos@X` with the release that the message names.
"""

from collections.abc import Iterator

from migrator.config.settings import Settings
from migrator.files.project import Project
from migrator.findings import Finding, Level
from migrator.languages import Language
from migrator.source import Source
lazy from migrator.data.amd_targets import parse_target
lazy from migrator.data.gpus import gpus_by_keyword
lazy from migrator.data.options import FIRST_WITHOUT_MAKEFILE, BuildSystem
lazy from migrator.facts.versions.evidence import established_at
lazy from migrator.facts.versions.ranges import KokkosRange
lazy from migrator.kokkos.build_sites import (
    commands_building_kokkos,
    commands_finding_kokkos,
    kokkos_specs,
    makefile_includes,
)
lazy from migrator.kokkos.coverage import cure_for_missing_gpu, releases_for, releases_with_gpu
lazy from migrator.kokkos.names import Name
lazy from migrator.kokkos.option_checks import settings_in
lazy from migrator.syntax.prose import is_only_shown

from ._triggers import in_build_code

_WORDS = (b"kokkos", b"Kokkos", b"KOKKOS")
TRIGGERS = in_build_code(*_WORDS) | {Language.JSON: (b"Kokkos_",)}


def is_wanted(settings: Settings) -> bool:
    return bool(settings.to.gpus)


def check(source: Source, project: Project) -> Iterator[Finding]:
    targets = [target for target in map(parse_target, project.settings.to.gpus) if target]
    first_sites: dict[str, tuple[int, KokkosRange, BuildSystem]] = {}
    for offset, found, system in _sites(project, source):
        first_sites.setdefault(found.evidence, (offset, found.pinned or found, system))
    for offset, found, system in first_sites.values():
        # `native` and SPIR-V name no GPU.
        for target in (target.name for target in targets if len(target.widths) == 1):
            if problem := _problem(target, found, system):
                yield Finding(problem[0], offset, source.line_end(offset), problem[1])


def _sites(project: Project, source: Source) -> Iterator[tuple[int, KokkosRange, BuildSystem]]:
    offsets = []
    if source.language is Language.CMAKE:
        commands = (*commands_building_kokkos(project, source), *commands_finding_kokkos(source))
        offsets += [command.start for command in commands]
    offsets += (use.name.start for use in settings_in(project, source, _is_for_amd) if use.may_be_on)
    for offset in offsets:
        if not is_only_shown(source, offset):
            yield offset, established_at(project, source, offset), BuildSystem.CMAKE
    for start, _ in makefile_includes(project, source) if source.language is Language.MAKE else ():
        found = established_at(project, source, start)
        # Where the Makefile is gone, that is the fault to report.
        if (found.pinned or found).releases[0] < FIRST_WITHOUT_MAKEFILE:
            yield start, found, BuildSystem.MAKE
    for package, found in kokkos_specs(project, source):
        if "rocm" in package.variants and package.variants["rocm"].value == "true":
            yield package.start, found, BuildSystem.CMAKE


def _is_for_amd(name: Name) -> bool:
    return name.keyword == "HIP" or name.keyword in gpus_by_keyword()


def _problem(target: str, found: KokkosRange, system: BuildSystem) -> tuple[Level, str] | None:
    in_range, having = set(releases_for(found, system)), releases_with_gpu(target, system)
    if in_range <= set(having):
        return None
    if in_range & set(having):
        message = f"Kokkos has an architecture for {target} from {having[0]}, and {found.evidence}."
        return Level.NOTE, f"{message} Check that your Kokkos has it."
    cure = cure_for_missing_gpu(target, found)
    if system is BuildSystem.MAKE and not having and releases_with_gpu(target):
        cure = f"Build Kokkos {releases_with_gpu(target)[0]} or later with CMake, since no Makefile has it."
    level = Level.NOTE if found.beyond_tables or found.is_development else Level.ERROR
    return level, f"This Kokkos has no architecture for {target}: {found.evidence}. {cure}"
