"""With `--to`: the project pins a Kokkos or a ROCm that is older than the target.

## What it finds
Each clone, download, FetchContent or CPM command, Spack spec, module, image tag and version variable that
chooses an older release; and a vendored Kokkos or a submodule that is older. A Kokkos that comes inside
another project, such as LAMMPS, does not move. With `--to kokkos@X` alone, also each ROCm pin that is too old
for that Kokkos.

## Why it matters
The other fixes of `--to` write names that the old release may lack. The project builds again only when its
pins have moved too.

## Example
```sh
git clone -b 4.1.00 https://github.com/kokkos/kokkos.git    # with --to kokkos@4.6
git clone -b 4.6.02 https://github.com/kokkos/kokkos.git
```

## Fix safety
A plain version is moved, together with the folders and archives that are named after it in the same file. A
commit, a download with a checksum, a module and an installed path are left to you, since only you know what
to write. With `--kokkos-version` or `--rocm-version`, a pin inside that range stays, since it must still
build. A lower bound such as `find_package(Kokkos 3.7)` is no pin: it is raised only as far as the other fixes
need.
"""

from collections.abc import Iterator

from migrator.config.settings import Settings
from migrator.files.project import Project
from migrator.findings import Edit, Finding, Fix, Level
from migrator.languages import Language
from migrator.source import Source
lazy from migrator.data.requirements import requirements_of
lazy from migrator.data.version_range import version_range
lazy from migrator.facts.pins_to_move import OldPin, old_kokkos_pins, old_rocm_pins
lazy from migrator.facts.rocm import pins_in
lazy from migrator.facts.versions.cmake_files import project_folder
lazy from migrator.facts.versions.evidence import established_at
lazy from migrator.facts.versions.ranges import Basis
lazy from migrator.kokkos.build_sites import uses_kokkos

from ._triggers import outside_cpp

TRIGGERS = outside_cpp(
    b"kokkos",
    b"Kokkos",
    b"KOKKOS",
    b"rocm",
    b"ROCM",
    b"ROCm",
    b"radeon.com",
    b"amd/",
    b"hip@",
    b"hip_ver",
    b"HIP_VER",
)


def is_wanted(settings: Settings) -> bool:
    return bool(settings.to.kokkos or settings.to.rocm)


def check(source: Source, project: Project) -> Iterator[Finding]:
    settings = project.settings
    products = (
        ("Kokkos", old_kokkos_pins, settings.kokkos_version_for(source.path)),
        ("ROCm", old_rocm_pins, settings.rocm_version),
    )
    for product, old_pins, stated in products:
        for pin in old_pins(project, source):
            must_still_build = (
                stated and pin.release and pin.release[:2] >= version_range(stated.value).oldest[:2]
            )
            if not must_still_build:
                yield _finding(product, pin)
    if settings.to.kokkos and not settings.to.rocm and source.language is not Language.DOC:
        yield from _too_old_for_kokkos(source, project)


def _too_old_for_kokkos(source: Source, project: Project) -> Iterator[Finding]:
    for pin in pins_in(source):
        found = established_at(project, source, pin.start)
        target = found.pinned or found
        needed = requirements_of(target.releases[0]).rocm if target.basis is Basis.TARGET else None
        if needed and not pin.releases.reaches(needed) and _may_build_kokkos(source, project):
            message = (
                f"This gives the build ROCm {pin.releases.in_words()}, and Kokkos "
                f"{target.releases[0].series} needs {needed.series} or later. "
                f"Add `--to rocm@{needed.series}`, or a newer one."
            )
            yield Finding(Level.ERROR, pin.start, pin.end, message)


def _may_build_kokkos(source: Source, project: Project) -> bool:
    """In a collection of scripts for many programs, only those that name Kokkos do."""
    folder = project_folder(project, source.path.rpartition("/")[0])
    is_in_a_cmake_project = project.exists(f"{folder}/CMakeLists.txt".lstrip("/"))
    return b"kokkos" in source.data.lower() or (is_in_a_cmake_project and uses_kokkos(project, folder))


def _finding(product: str, pin: OldPin) -> Finding:
    has = f"{product} {pin.release.series}" if pin.release else f"a {product} whose release is not known"
    message = f"This gives the build {has}, and the target is {pin.target}."
    if pin.left_to_user:
        return Finding(Level.ERROR, pin.start, pin.end, f"{message} {pin.left_to_user}")
    edits = tuple(Edit(source.path, start, end, pin.target) for source, start, end in pin.literals)
    return Finding(Level.ERROR, pin.start, pin.end, f"{message} Write `{pin.target}`.", Fix(edits, safe=True))
