"""Kokkos releases, and ranges of them."""

import re
from functools import cache
from typing import NamedTuple

from migrator.data import rows


class Version(NamedTuple):
    major: int
    minor: int = 0
    patch: int = 0

    def __str__(self) -> str:
        """As Kokkos tags it."""
        return f"{self.series}.{self.patch:0{2 if self.major < 5 else 1}}"

    @property
    def series(self) -> str:
        return f"{self.major}.{self.minor}"

    @property
    def number(self) -> int:
        """The value of the KOKKOS_VERSION macro."""
        return self.major * 10000 + self.minor * 100 + self.patch


def version(text: str) -> Version:
    """Raises ValueError for anything but one to three numbers with dots between them."""
    if not re.fullmatch(r"[0-9]{1,4}(\.[0-9]{1,4}){0,2}", text):
        raise ValueError(text)
    return Version(*map(int, text.split(".")))


@cache
def releases() -> tuple[Version, ...]:
    return tuple(sorted(version(row["release"]) for row in rows("releases")))


@cache
def releases_by_commit() -> dict[str, Version]:
    return {commit: version(row["release"]) for row in rows("releases") for commit in row["commits"].split()}


def between(oldest: Version, newest: Version | None = None) -> tuple[Version, ...]:
    """The releases in a range. One that lies outside the table gets the nearest release."""
    inside = tuple(release for release in releases() if oldest <= release <= (newest or release))
    return inside or (next((release for release in releases() if release >= oldest), releases()[-1]),)


@cache
def named(text: str) -> tuple[Version, ...]:
    """The releases that a pin may stand for: `4.2` for a series, `4.1.99` for the work after one."""
    pinned = version(text)
    if pinned.patch == 99:
        return tuple(dict.fromkeys((between(Version(0), pinned)[-1], between(pinned)[0])))
    if text.count(".") < 2:
        return between(pinned, Version(pinned.major, pinned.minor if "." in text else 99, 99))
    same_series = [release for release in releases() if release.series == pinned.series and release <= pinned]
    return tuple(same_series[-1:]) or between(pinned, pinned)
