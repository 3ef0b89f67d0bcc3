"""A range of releases, as a flag, a setting or a pin gives it."""

from typing import NamedTuple

from migrator.data.releases import Version, version

_ANY = 9999  # stands for a part of a version that was left out


class VersionRange(NamedTuple):
    oldest: Version
    newest: Version | None = None  # None for "and later"

    def reaches(self, release: Version) -> bool:
        """Whether the range holds this release, or a later one."""
        return self.newest is None or self.newest >= release

    def __str__(self) -> str:
        """As `version_range` reads it."""
        oldest = self.oldest if self.oldest.patch else self.oldest[:2]
        ends = (oldest, self.newest) if self.newest else (oldest,)
        return ":".join(".".join(str(part) for part in end if part != _ANY) for end in ends)

    def in_words(self) -> str:
        oldest, _, newest = str(self).partition(":")
        if not newest:
            return f"{oldest} and later"
        return newest if version(newest) == self.oldest else f"{oldest} to {newest}"


def version_range(text: str) -> VersionRange:
    """`4.3` is 4.3 and later. `4.3:4.7` ends with the last patch of 4.7, as in Spack. Raises ValueError."""
    oldest, _, newest = text.partition(":")
    if not newest:
        return VersionRange(version(oldest))
    written = version(newest)[: newest.count(".") + 1]
    return VersionRange(version(oldest), Version(*(*written, _ANY, _ANY)[:3]))
