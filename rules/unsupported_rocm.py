"""A build switches on Kokkos's HIP back end with a ROCm that is too old for that Kokkos.

## What it finds
`Kokkos_ENABLE_HIP=ON`, or a Spack spec with `+rocm`, where every Kokkos in range needs a newer ROCm than any
that the place meets. A script meets its own pins, and a `CMakeLists.txt` meets all the project's pins.
With `--to kokkos@X`, `old-pin` reports each pin that is too old.

## Why it matters
Kokkos 4 needs ROCm 5.2, and Kokkos 5 needs ROCm 6.2. With an older hipcc, Kokkos refuses to configure.

## Example
```sh
module load rocm/5.7.1    # too old
git clone -b 5.0.2 https://github.com/kokkos/kokkos.git
cmake -S kokkos -B build -DKokkos_ENABLE_HIP=ON
```

## Fix safety
There is no fix of its own. `--to rocm@X` moves the pins that are plain versions.
"""

from collections.abc import Iterator

from migrator.files.project import Project
from migrator.findings import Finding, Level
from migrator.languages import Language
from migrator.source import Source
lazy from migrator.data.releases import Version
lazy from migrator.data.requirements import requirements_of
lazy from migrator.facts.rocm import pins_in, rocm_for
lazy from migrator.facts.versions.evidence import established_at
lazy from migrator.facts.versions.ranges import Basis, KokkosRange
lazy from migrator.kokkos.build_sites import deciding_range, kokkos_specs
lazy from migrator.kokkos.option_checks import settings_in
lazy from migrator.syntax.prose import is_only_shown

from ._triggers import in_build_code, outside_cpp

TRIGGERS = outside_cpp(b"Kokkos_ENABLE_HIP") | in_build_code(
    b"Kokkos_ENABLE_HIP", b"Kokkos_ENABLE_$", b"+rocm"
)


def check(source: Source, project: Project) -> Iterator[Finding]:
    settings = project.settings
    pins = [] if settings.to.rocm else pins_in(source)
    is_given = not pins and (settings.to.rocm or settings.rocm_version)
    # A script or a site's cache file with no pin may be for a ROCm that the project does not name.
    if not (pins or is_given or source.name == "CMakeLists.txt"):
        return
    sites = [(offset, deciding_range(found)) for offset, found in _hip_builds(project, source)]
    needs = [(offset, found, _needed(found)) for offset, found in sites if found]
    if not needs or len(needs) < len(sites):
        return
    # The pins of a file are not told apart by job, so its most lenient Kokkos decides.
    offset, found, needed = min(needs, key=lambda need: need[2])
    rocm, is_moving = rocm_for(project, source, offset), found.basis is Basis.TARGET
    if is_moving and not is_given and source.language is not Language.DOC:
        return  # `old-pin` reports each pin
    # After a move, the project must still build from the release that the user has given.
    if rocm.value.reaches(needed) and not (is_moving and is_given and rocm.value.oldest < needed):
        return
    message = (
        f"Kokkos {found.releases[0].series} needs ROCm {needed.series} or later, but the build uses "
        f"{rocm.value.in_words()} ({rocm.place}); {found.evidence}. Move to a newer ROCm."
    )
    in_force = [(pin.start, pin.end) for pin in pins if pin.place in rocm.place.split(", ")]
    yield Finding(Level.ERROR, *(in_force[0] if in_force else (offset, source.line_end(offset))), message)


def _hip_builds(project: Project, source: Source) -> Iterator[tuple[int, KokkosRange]]:
    switches = settings_in(project, source, lambda name: name.text == "Kokkos_ENABLE_HIP")
    offsets = [use.name.start for use in switches if use.may_be_on]
    if b"HIP" in source.data:
        offsets += source.offsets_of("-DKokkos_ENABLE_$")  # a variable names the back end
    for offset in offsets:
        if not is_only_shown(source, offset):
            yield offset, established_at(project, source, offset)
    for package, found in kokkos_specs(project, source):
        if "rocm" in package.variants and package.variants["rocm"].value == "true":
            yield package.start, found


def _needed(found: KokkosRange) -> Version:
    return requirements_of(found.releases[0]).rocm or Version(0)
