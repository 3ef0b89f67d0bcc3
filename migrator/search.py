"""The byte search that picks the files worth reading. It is the only source of candidates."""

from collections.abc import Iterable

from ahocorasick_rs import BytesAhoCorasick, MatchKind


def usual_cases(*words: bytes) -> tuple[bytes, ...]:
    """The letter cases in which people write a word. A case-blind search costs several times more."""
    return tuple({form: None for word in words for form in (word, word.upper(), word.lower(), word.title())})


class Words:
    """Many byte strings, searched for in one pass."""

    def __init__(self, words: Iterable[bytes]) -> None:
        self._words = sorted(set(words), key=len, reverse=True)
        # Only the leftmost kinds use SIMD; a word that a longer one hides is found by `found_in`.
        self._automaton = BytesAhoCorasick(self._words, matchkind=MatchKind.LeftmostFirst)

    def found_in(self, data: bytes) -> set[bytes]:
        matches = self._automaton.find_matches_as_indexes(data)
        if not matches:
            return set()
        reach = len(self._words[0])
        surroundings = b"\n".join({data[start : end + reach] for _, start, end in matches})
        return {word for word in self._words if word in surroundings}
