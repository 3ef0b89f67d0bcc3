"""What each Kokkos release requires of a build. A row holds until the next one."""

from functools import cache
from typing import NamedTuple

from migrator.data import rows
from migrator.data.releases import Version, version


class Requirements(NamedTuple):
    since: Version
    cxx_standard: int
    rocm: Version | None  # None where Kokkos does not check it


@cache
def _table() -> tuple[Requirements, ...]:
    return tuple(
        Requirements(
            version(row["since"]), int(row["cxx_standard"]), version(row["rocm"]) if row["rocm"] else None
        )
        for row in rows("requirements")
    )


def requirements_of(release: Version) -> Requirements:
    return next((row for row in reversed(_table()) if row.since <= release), _table()[0])
