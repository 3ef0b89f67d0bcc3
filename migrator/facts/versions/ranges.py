"""The Kokkos releases that a line may meet, and how that is known."""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from migrator.data.releases import Version, between, named, releases, version

ASSUMED_OLDEST = Version(4, 3)


class Basis(Enum):
    """Each value says how to release a fix that this kind of evidence holds back."""

    BRANCH = "Drop the branch once Kokkos {} is the oldest that you support."
    PIN = "Change that pin so that it gives Kokkos {} or later."
    OWN = "Update that Kokkos to {} or later."
    STATED = "If you need no older release, raise it to {}."
    UNKNOWN = "If that Kokkos is {0} or later, pass --kokkos-version {0}; if it is a submodule, check it out."
    FOREIGN = "If that Kokkos is {0} or later, pass --kokkos-version {0}."
    UNDECLARED = "Give the recipe a dependency on Kokkos {} or later."
    DISPUTED = "Make the two agree, at {} or later."
    HINT = "If no build uses that release, pass --kokkos-version {}."
    BOUND = "Raise that bound to {0}, or pass --kokkos-version {0}."
    RECIPE = "Choose the name by version in a method, or require Kokkos {}."
    TARGET = "Move to Kokkos {} or later."
    ASSUMED = "Pass --kokkos-version if your Kokkos is older than {}."


class KokkosRange(NamedTuple):
    releases: tuple[Version, ...]
    basis: Basis
    evidence: str  # a clause that cites a file and a line
    beyond_tables: bool = False  # the project names a release that the tables do not have
    is_development: bool = False  # it takes a branch, which may have names that no release has yet
    is_foreign: bool = False  # it comes inside another project, such as LAMMPS
    # What the project's pin alone gives, where a sign or a flag has added releases to it.
    pinned: KokkosRange | None = None

    @property
    def is_decided(self) -> bool:
        return self.basis not in (Basis.UNKNOWN, Basis.FOREIGN, Basis.UNDECLARED, Basis.DISPUTED)

    @property
    def advice(self) -> str:
        if self.basis is not Basis.ASSUMED:
            return ""
        oldest = ASSUMED_OLDEST.series
        return (
            f"No Kokkos version was found, so {oldest} or later is assumed. {self.basis.value.format(oldest)}"
        )


def assumed() -> KokkosRange:
    return KokkosRange(
        between(ASSUMED_OLDEST), Basis.ASSUMED, f"Kokkos {ASSUMED_OLDEST.series} or later is assumed"
    )


def unknown(evidence: str, basis: Basis = Basis.UNKNOWN) -> KokkosRange:
    return KokkosRange(releases(), basis, evidence, is_foreign=basis is Basis.FOREIGN)


def exactly(text: str, basis: Basis, evidence: str) -> KokkosRange:
    return KokkosRange(named(text), basis, evidence, _is_beyond_tables(text))


def at_least(text: str, basis: Basis, evidence: str) -> KokkosRange:
    return KokkosRange(between(version(text)), basis, evidence, version(text) > releases()[-1])


def _is_beyond_tables(text: str) -> bool:
    return not releases()[0] <= version(text) <= releases()[-1]


def union(ranges: Sequence[KokkosRange]) -> KokkosRange:
    """All the releases, on the evidence that holds a fix back the most."""
    oldest = min(
        ranges, key=lambda each: (each.is_decided, each.releases[0][:2], each.basis is not Basis.PIN)
    )
    every = tuple(sorted({release for each in ranges for release in each.releases}))
    return oldest._replace(
        releases=every,
        beyond_tables=any(each.beyond_tables for each in ranges),
        is_development=any(each.is_development for each in ranges),
    )
