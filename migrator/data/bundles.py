"""Packages that bring their own Kokkos."""

from functools import cache

from migrator.data import rows
from migrator.data.releases import Version, between, version


@cache
def _table() -> list[dict[str, str]]:
    return rows("bundles")


@cache
def bundle_names() -> tuple[str, ...]:
    return tuple(dict.fromkeys(row["package"] for row in _table()))


def bundles_kokkos(package: str) -> bool:
    return package.lower() in bundle_names()


def newest_bundled_kokkos(package: str) -> tuple[Version, ...]:
    """The Kokkos releases that the development branch of a package may hold."""
    is_dated = any(row["package"] == package and row["release"] for row in _table())
    return bundled_kokkos(package, Version(9999)) if is_dated else between(Version(5))


def bundled_kokkos(package: str, release: Version) -> tuple[Version, ...]:
    """The Kokkos releases that a release may hold. A LAMMPS release is its year, month and day."""
    known = [row for row in _table() if row["package"] == package and row["release"]]
    row = max(
        (row for row in known if version(row["release"]) <= release), key=lambda r: version(r["release"])
    )
    return between(
        version(row["oldest_kokkos"]), version(row["newest_kokkos"]) if row["newest_kokkos"] else None
    )
