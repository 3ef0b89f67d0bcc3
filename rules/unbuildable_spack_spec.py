"""A Spack spec asks Kokkos for GPUs that it cannot build for.

## What it finds
A `kokkos` spec with more than one `amdgpu_target`, with a target that none of its releases has, with
`gfx942_apu` or a feature such as `:xnack+` as the target, or with `+apu` on a GPU or a release that lacks it.
It reads command lines, environments with their `require` entries, and `depends_on` in recipes. A `^kokkos`
with no target of its own gets that of the package before it.

## Why it matters
Spack cannot concretize the spec, or stops when it configures Kokkos, which may be hours into the install.

## Example
```sh
spack install kokkos@4.1.00 +rocm amdgpu_target=gfx942    # gfx942 came with Kokkos 4.2
spack install kokkos@4.2.01 +rocm amdgpu_target=gfx942
```

## Fix safety
There is no fix: only you can choose between another Kokkos and another GPU.
"""

import re
from collections.abc import Iterator

from migrator.files.project import Project
from migrator.findings import Finding, Level
from migrator.source import Source, decode
lazy from migrator.data.amd_targets import parse_target
lazy from migrator.data.gpus import gpus_by_keyword
lazy from migrator.data.options import architecture
lazy from migrator.facts.versions.ranges import KokkosRange
lazy from migrator.kokkos.build_sites import kokkos_specs
lazy from migrator.kokkos.coverage import cure_for_missing_gpu, releases_with_gpu
lazy from migrator.syntax.spack_spec import Package, Variant
lazy from migrator.syntax.statements import before

from ._triggers import outside_cpp

TRIGGERS = outside_cpp(
    b"amdgpu_target=gfx", b"amdgpu_target==gfx", b'amdgpu_target="gfx', b"amdgpu_target='gfx"
)

_APU = "AMD_GFX942_APU"


def check(source: Source, project: Project) -> Iterator[Finding]:
    if b"kokkos" not in source.data:
        return
    for package, found in kokkos_specs(project, source):
        variant = package.variants.get("amdgpu_target") or _of_the_root(source, package)
        if variant is None or "$" in variant.value or _has(package, "rocm", "false"):
            continue
        if message := _fault(package, variant.value, found.pinned or found):
            yield Finding(Level.ERROR, variant.start, variant.end, message)
        elif message := _missing_gpu(variant.value, found.pinned or found):
            is_uncertain = found.beyond_tables or found.is_development
            yield Finding(Level.NOTE if is_uncertain else Level.ERROR, variant.start, variant.end, message)


def _has(package: Package, name: str, value: str) -> bool:
    return name in package.variants and package.variants[name].value == value


def _of_the_root(source: Source, package: Package) -> Variant | None:
    """In `app amdgpu_target=gfx942 ^kokkos@4.1`, the application's GPU, reported at `kokkos`."""
    own_words = rb"""(?:\s+[^\s"';&|^]+)*"""
    root = re.search(rb"amdgpu_target==?(gfx\w+)%b\s*\^\s*\Z" % own_words, before(source, package.start))
    return Variant(decode(root[1]), package.start, package.start + len(package.name)) if root else None


def _fault(package: Package, written: str, found: KokkosRange) -> str:
    """What is wrong with the way in which the spec names its GPU. Empty if nothing is."""
    targets = list(dict.fromkeys(filter(None, written.split(","))))
    apu, apu_option = gpus_by_keyword()[_APU], architecture(_APU)
    if len(targets) > 1:
        return f"Kokkos builds for one GPU at a time, and this spec gives it {len(targets)}. Keep one target."
    if written.lower() == f"{apu.target}_apu":
        return f"Spack has no target `{written}`. Write `amdgpu_target={apu.target} +apu`."
    target = parse_target(written)
    if target and target.name != written:
        return f"Spack's Kokkos takes only a plain target, and not `{written}`. Write `{target.name}`."
    if target and _has(package, "apu", "true"):
        if target.name != apu.target:
            return (
                f"Kokkos has `+apu` only for {apu.target}, and this spec asks for {target.name}. Drop `+apu`."
            )
        if not any(map(apu_option.exists_in, found.releases)):
            return f"`+apu` needs Kokkos {apu_option.first}, and {found.evidence}. Move to a newer Kokkos."
    return ""


def _missing_gpu(written: str, found: KokkosRange) -> str:
    target = parse_target(written)
    if target is None or not set(found.releases).isdisjoint(releases_with_gpu(target.name)):
        return ""
    cure = cure_for_missing_gpu(target.name, found)
    return f"This Kokkos has no architecture for {target.name}: {found.evidence}. {cure}"
