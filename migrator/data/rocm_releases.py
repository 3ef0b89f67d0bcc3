"""ROCm's releases, and what each one removes."""

from enum import StrEnum, auto
from functools import cache
from typing import NamedTuple

from migrator.data import rows
from migrator.data.releases import Version, version

# The tables lag behind ROCm, so only a number that is far off is taken for something else.
_MAJORS_AHEAD = 5


class RemovedKind(StrEnum):
    MACRO = auto()  # no longer defined, so a test of it is silently false
    PLATFORM = auto()  # such a macro that tells the vendor, which builds also define themselves
    EXPANSION = auto()  # a macro that is still defined, as a call of a removed function: no use compiles
    CONSTANT = auto()  # still there at run time, but no longer a constant
    FUNCTION = auto()
    MEMBER = auto()
    TARGET = auto()


class RocmRemoval(NamedTuple):
    name: str
    kind: RemovedKind
    removed_in: Version
    successor: str  # empty if there is none
    successor_since: Version | None


class HipccRename(NamedTuple):
    name: str
    successor: str
    successor_since: Version
    deprecated_in: Version
    removed_in: Version | None


@cache
def rocm_releases() -> tuple[Version, ...]:
    """The first release of each series, oldest first."""
    return tuple(sorted(version(row["release"]) for row in rows("rocm_releases")))


def may_be_rocm(release: Version) -> bool:
    return rocm_releases()[0].major <= release.major <= rocm_releases()[-1].major + _MAJORS_AHEAD


def rocm_version_macros(release: Version) -> dict[str, int]:
    """The macros by which code tells this release, as ROCm has numbered them since 4.3."""
    major, minor = release.major, min(release.minor, 99)
    return {
        "HIP_VERSION": major * 10_000_000 + minor * 100_000,
        "HIP_VERSION_MAJOR": major,
        "HIP_VERSION_MINOR": minor,
        "ROCM_VERSION": major * 10_000 + minor * 100,
        "ROCM_VERSION_MAJOR": major,
        "ROCM_VERSION_MINOR": minor,
    }


@cache
def rocm_removals() -> frozendict[str, RocmRemoval]:
    """By name."""
    return frozendict((row["name"], _removal(**row)) for row in rows("rocm_removals"))


def _removal(name: str, kind: str, removed_in: str, successor: str, successor_since: str) -> RocmRemoval:
    since = version(successor_since) if successor_since else None
    return RocmRemoval(name, RemovedKind(kind), version(removed_in), successor, since)


def removals_of_kind(kind: RemovedKind) -> list[RocmRemoval]:
    return [removal for removal in rocm_removals().values() if removal.kind is kind]


@cache
def hipcc_renames() -> tuple[HipccRename, ...]:
    return tuple(
        HipccRename(
            row["name"],
            row["successor"],
            version(row["successor_since"]),
            version(row["deprecated_in"]),
            version(row["removed_in"]) if row["removed_in"] else None,
        )
        for row in rows("hipcc_renames")
    )
