"""The names and numbers in a piece of C++. A regular expression finds them ten times more slowly."""

import string

from migrator.memo import remembered
from migrator.source import Source, encode
from migrator.syntax.preprocessor import code

_IN_A_WORD = (string.ascii_letters + string.digits + "_").encode()
_WORDS_ONLY = bytes(byte if byte in _IN_A_WORD else ord(" ") for byte in range(256))


class Vocabulary:
    def __init__(self, text: bytes, offset: int = 0) -> None:
        self._text = b" %s " % text.translate(_WORDS_ONLY)
        self._offset = offset
        self.words = dict.fromkeys(self._text.decode().split()).keys()  # in order

    def places(self, word: str) -> list[int]:
        found, wanted = [], encode(f" {word} ")
        at = self._text.find(wanted) if word in self.words else -1
        while at >= 0:
            found.append(self._offset + at)
            at = self._text.find(wanted, at + len(word) + 1)
        return found


@remembered
def vocabulary(source: Source) -> Vocabulary:
    """Of the whole file, less its comments and strings."""
    return Vocabulary(code(source))
