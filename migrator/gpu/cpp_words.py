"""The names and numbers in a piece of C++. A regular expression finds them ten times more slowly."""

import re
import string
from collections.abc import Callable, Iterator
from functools import cache, lru_cache

from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax.preprocessor import code

_IN_A_WORD = (string.ascii_letters + string.digits + "_").encode()
_WORDS_ONLY = bytes(byte if byte in _IN_A_WORD else ord(" ") for byte in range(256))
_SEARCHES_PER_INDEX = 100  # they cost about the same


def words_of(text: bytes) -> list[str]:
    return text.translate(_WORDS_ONLY).decode().split()


class Vocabulary:
    def __init__(self, text: bytes, offset: int = 0) -> None:
        self._text = f" {text.translate(_WORDS_ONLY).decode()} "
        self._offset = offset
        self._places: dict[str, list[int]] = {}
        self.words = dict.fromkeys(self._text.split()).keys()  # in order

    def places(self, word: str) -> list[int]:
        if word in self.words and word not in self._places:
            if len(self._places) < _SEARCHES_PER_INDEX:
                self._places[word] = list(self._search(f" {word} "))
            else:
                self._places = self._index()
        return self._places.get(word, [])

    def matching(self, pattern: str) -> list[str]:
        """The words in which the pattern is found."""
        return list(filter(_finder(pattern), self.words))

    def _search(self, wanted: str) -> Iterator[int]:
        at = -1
        while (at := self._text.find(wanted, at + 1)) >= 0:
            yield self._offset + at

    def _index(self) -> dict[str, list[int]]:
        index: dict[str, list[int]] = {word: [] for word in self.words}
        for found in re.finditer("[^ ]+", self._text):
            index[found[0]].append(self._offset + found.start() - 1)
        return index


@cache
def _finder(pattern: str) -> Callable[[str], object]:
    """It remembers, since the files of a project share most of their words."""
    return lru_cache(maxsize=1 << 13)(re.compile(pattern).search)


@remembered
def vocabulary(source: Source) -> Vocabulary:
    """Of the whole file, less its comments and strings."""
    return Vocabulary(code(source))
