"""The AMD architecture macros that a build of Kokkos defines."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from migrator.data.gpus import Gpu, gpus
from migrator.data.options import FIRST_WITHOUT_MAKEFILE, BuildSystem, architecture, make_keywords
from migrator.data.releases import Version

MACRO = "KOKKOS_ARCH_"
ANY_AMD_GPU = "KOKKOS_ARCH_AMD_GPU"
RENAME = Version(4, 2)
FIRST_WITHOUT_LEGACY_MACROS = Version(5, 3)
_FIRST_WITH_FAMILIES = Version(3, 6)


class Build(NamedTuple):
    release: Version
    system: BuildSystem
    gpu: Gpu | None

    def macros(self) -> frozenset[str]:
        gpu, by_make = self.gpu, self.system is BuildSystem.MAKE
        if gpu is None:
            return frozenset()
        keywords = [gpu.keyword, "AMD_GPU"] if self.release >= RENAME else []
        keeps_legacy_macros = self.release < (RENAME if by_make else FIRST_WITHOUT_LEGACY_MACROS)
        if self.release < _FIRST_WITH_FAMILIES:
            keywords += [gpu.legacy_keyword] if by_make else []
        elif gpu.legacy_keyword and keeps_legacy_macros:
            # A GPU left its family when its legacy option was removed.
            in_family = architecture(gpu.legacy_keyword).exists_in(self.release)
            keywords += [gpu.legacy_keyword, gpu.family] if in_family else [gpu.legacy_keyword]
        return frozenset(MACRO + keyword for keyword in keywords)


def builds(release: Version) -> Iterator[Build]:
    """Each way to build this release: for each AMD GPU that it knows, and for none."""
    yield Build(release, BuildSystem.CMAKE, None)
    for gpu in gpus():
        keywords = [keyword for keyword in (gpu.keyword, gpu.legacy_keyword) if keyword]
        if any(architecture(keyword).exists_in(release) for keyword in keywords):
            yield Build(release, BuildSystem.CMAKE, gpu)
        for_make = [make_keywords()[keyword] for keyword in keywords if keyword in make_keywords()]
        if release < FIRST_WITHOUT_MAKEFILE and any(keyword.exists_in(release) for keyword in for_make):
            yield Build(release, BuildSystem.MAKE, gpu)


@cache
def successors() -> dict[str, tuple[str, ...]]:
    """For each legacy macro, specific or family, the new macros that stand for the same GPUs."""
    table: dict[str, tuple[str, ...]] = {}
    for gpu in gpus():
        for legacy in filter(None, (gpu.legacy_keyword, gpu.family)):
            table[MACRO + legacy] = table.get(MACRO + legacy, ()) + (
                (MACRO + gpu.keyword,) if gpu.keyword else ()
            )
    return table


@cache
def family_macros() -> frozenset[str]:
    return frozenset(MACRO + gpu.family for gpu in gpus() if gpu.family)


@cache
def amd_macros() -> frozenset[str]:
    return frozenset({ANY_AMD_GPU, *successors(), *(MACRO + gpu.keyword for gpu in gpus() if gpu.keyword)})
