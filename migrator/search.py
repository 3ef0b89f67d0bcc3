"""The byte search that picks the files worth reading. It is the only source of candidates."""

from collections.abc import Iterable
from functools import cached_property, lru_cache

import hyperscan


def usual_cases(*words: bytes) -> tuple[bytes, ...]:
    """The letter cases in which people write a word. A case-blind search would select more files."""
    return tuple({form: None for word in words for form in (word, word.upper(), word.lower(), word.title())})


class Words:
    """Many byte strings, searched for in one pass."""

    def __init__(self, words: Iterable[bytes]) -> None:
        self.all = frozenset(words)
        self._listed = sorted(self.all)

    def found_in(self, data: bytes) -> set[bytes]:
        found: set[bytes] = set()
        if self._listed:
            self._once_each.scan(data, lambda index, *_: found.add(self._listed[index]))
        return found

    def covers(self, other: Words) -> bool:
        """Whether a text with none of these words has none of the others."""
        return all(any(map(word.__contains__, self.all)) for word in other.all)

    def starts_in(self, data: bytes) -> list[int]:
        starts: list[int] = []
        self._every_time.scan(
            data, lambda index, _, end, *rest: starts.append(end - len(self._listed[index]))
        )
        return starts

    @cached_property
    def _once_each(self) -> hyperscan.Database:
        return self._compiled(hyperscan.HS_FLAG_SINGLEMATCH)

    @cached_property
    def _every_time(self) -> hyperscan.Database:
        return self._compiled(0)

    def _compiled(self, flags: int) -> hyperscan.Database:
        database = hyperscan.Database()
        database.compile(self._listed, list(range(len(self._listed))), flags=flags, literal=True)
        return database


@lru_cache(maxsize=128)
def search_for(*words: bytes) -> Words:
    """A search costs more to build than to run."""
    return Words(words)


def holds(data: bytes, *words: bytes) -> bool:
    return bool(search_for(*words).found_in(data))
