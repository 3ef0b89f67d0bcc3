"""Kokkos's build options, and the keywords of its Makefile, by release."""

from enum import Enum
from functools import cache
from typing import NamedTuple

from migrator.data import rows
from migrator.data.releases import Version, version

ARCH = "Kokkos_ARCH_"
FIRST_WITH_MAKEFILE_OPT_IN = Version(4, 6)
FIRST_WITHOUT_MAKEFILE = Version(5)


class BuildSystem(Enum):
    CMAKE = "CMake"
    MAKE = "Make"


class Option(NamedTuple):
    name: str  # for Make, the keyword in upper case
    kind: str
    first: Version
    removed_in: Version | None = None
    absent_in: tuple[Version, ...] = ()
    successor: str = ""
    after_removal: str = ""  # "fatal", "always_on", "unknown", or else it is ignored

    def exists_in(self, release: Version) -> bool:
        gone = self.removed_in is not None and release >= self.removed_in
        return self.first <= release and not gone and release not in self.absent_in


@cache
def options() -> dict[str, Option]:
    """By name in upper case."""
    found = (
        Option(
            f"Kokkos_{row['option']}",
            row["kind"],
            version(row["first"]),
            version(row["removed_in"]) if row["removed_in"] else None,
            tuple(map(version, row["absent_in"].split())),
            row["successor"] and f"Kokkos_{row['successor']}",
            row["after_removal"],
        )
        for row in rows("options")
    )
    return {option.name.upper(): option for option in found}


@cache
def make_keywords() -> dict[str, Option]:
    """The words that `Makefile.kokkos` looks for in `KOKKOS_ARCH`, in upper case."""
    found = (
        Option(
            row["keyword"],
            options()[name].kind if (name := f"{ARCH}{row['keyword']}".upper()) in options() else "",
            version(row["first"]),
            version(row["removed_in"]) if row["removed_in"] else None,
            successor=row["successor"],
        )
        for row in rows("make_keywords")
    )
    return {keyword.name: keyword for keyword in found}


def architecture(keyword: str, system: BuildSystem = BuildSystem.CMAKE) -> Option:
    return make_keywords()[keyword] if system is BuildSystem.MAKE else options()[f"{ARCH}{keyword}".upper()]
