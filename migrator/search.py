"""The byte search that picks the files worth reading. It is the only source of candidates."""

from collections.abc import Iterable
from functools import lru_cache

from ahocorasick_rs import BytesAhoCorasick, MatchKind

# The library uses SIMD only for so many words, and only for a leftmost match. Without, it is 5 times slower.
_MOST_FOR_SIMD = 64


def usual_cases(*words: bytes) -> tuple[bytes, ...]:
    """The letter cases in which people write a word. A case-blind search costs several times more."""
    return tuple({form: None for word in words for form in (word, word.upper(), word.lower(), word.title())})


class Words:
    """Many byte strings, searched for in one pass."""

    def __init__(self, words: Iterable[bytes]) -> None:
        self._words = sorted(set(words), key=lambda word: (len(word), word))
        # Where a word is, so is each word that it contains: only the innermost are searched for.
        keys: list[bytes] = []
        for word in self._words:
            if not any(map(word.__contains__, keys)):
                keys.append(word)
        self._automata = [
            BytesAhoCorasick(keys[start : start + _MOST_FOR_SIMD], matchkind=MatchKind.LeftmostFirst)
            for start in range(0, len(keys), _MOST_FOR_SIMD)
        ]

    def any_in(self, data: bytes) -> bool:
        return bool(self._matches(data))

    def starts_in(self, data: bytes) -> list[int]:
        """Where a word contains another, only the inner one is found."""
        return [start for _, start, _ in self._matches(data)]

    def found_in(self, data: bytes) -> set[bytes]:
        matches = self._matches(data)
        if not matches:
            return set()
        reach = len(self._words[-1])
        surroundings = b"\0".join({data[max(0, start - reach) : end + reach] for _, start, end in matches})
        return {word for word in self._words if word in surroundings}

    def _matches(self, data: bytes) -> list[tuple[int, int, int]]:
        matches = []
        for automaton in self._automata:
            matches += automaton.find_matches_as_indexes(data)
        return matches


@lru_cache(maxsize=128)
def search_for(*words: bytes) -> Words:
    """A search costs more to build than to run."""
    return Words(words)


def holds(data: bytes, *words: bytes) -> bool:
    return search_for(*words).any_in(data)
