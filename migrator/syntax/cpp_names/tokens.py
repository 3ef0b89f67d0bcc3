"""Steps over the tokens and brackets of a C++ file, forwards and backwards from any place."""

import re
import string
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from migrator.memo import remembered
from migrator.source import Source, decode, encode
from migrator.syntax.preprocessor import code, directives

_IN_A_WORD = (string.ascii_letters + string.digits + "_").encode()
_WORDS_ONLY = bytes(byte if byte in _IN_A_WORD else ord(" ") for byte in range(256))
_NEXT = re.compile(rb"[\s\\]*+(\w+|::|->|==|&&|.|\Z)")
_PREVIOUS = re.compile(rb"[\s\\]*+(\w+|::|>-|==|&&|.|\Z)")  # for the reversed text
_BRACKET = re.compile(rb"[()\[\]{}]")
_ANGLE = re.compile(rb"->|&&|\|\||[<>()\[\]{};]")
_REVERSED_ANGLE = re.compile(rb">-|&&|\|\||[<>()\[\]{};]")
_SEPARATOR = re.compile(rb"[,(\[{<]")
_MACRO_HEAD = re.compile(rb"\w*(?:\([^()]*\))?")
_BLANKS = b" \t\r\n\\"
_LONGEST_QUALIFIER = 200  # bytes, with the blanks around its `::`
_LONGEST_GROUP = 1 << 18  # bytes between two brackets; it bounds the cost of a bracket that never closes


class CppToken(NamedTuple):
    """At either end of the file, the text is empty."""

    text: str
    start: int
    end: int


class Tokens:
    """`text` is the file without comments and the insides of strings. Each directive is a lone `#`, but a
    macro's body stays, and ends with `;`.
    """

    def __init__(self, source: Source) -> None:
        text = bytearray(code(source))
        for directive in directives(source):
            end = directive.end
            if directive.keyword == "define" and (head := _MACRO_HEAD.match(text, directive.body_start)):
                end = head.end()
                text[directive.end : directive.end + 1] = b";"
            text[directive.start : end] = b"#".ljust(end - directive.start)
        self.text = bytes(text)

    @cached_property
    def _reversed(self) -> bytes:
        return self.text[::-1]

    @cached_property
    def _words(self) -> bytes:
        return b" %b " % self.text.translate(_WORDS_ONLY)

    def offsets_of(self, word: str) -> Iterator[int]:
        """Where the word stands whole."""
        spaced, offset = encode(f" {word} "), -1
        while (offset := self._words.find(spaced, offset + 1)) >= 0:
            yield offset

    def after(self, offset: int) -> CppToken:
        found = _NEXT.match(self.text, offset)
        return CppToken(decode(found[1]), *found.span(1)) if found else CppToken("", offset, offset)

    def before(self, offset: int) -> CppToken:
        size = len(self.text)
        found = _PREVIOUS.match(self._reversed, size - offset)
        if found is None:
            return CppToken("", offset, offset)
        return CppToken(decode(found[1][::-1]), size - found.end(1), size - found.start(1))

    def group_end(self, start: int) -> int | None:
        """Just after the bracket that closes the one at `start`. None for a `<` that only compares."""
        if self.text[start] == ord("<"):
            return _angles_end(self.text, start, _ANGLE, b"<([")
        return _brackets_end(self.text, start, b"([{")

    def group_start(self, end: int) -> int | None:
        """The offset of the bracket that opens the one just before `end`."""
        size = len(self.text)
        if self.text[end - 1] == ord(">"):
            found = _angles_end(self._reversed, size - end, _REVERSED_ANGLE, b">)]")
        else:
            found = _brackets_end(self._reversed, size - end, b")]}")
        return None if found is None else size - found

    def arguments(self, start: int) -> list[CppToken]:
        """The arguments between the bracket at `start` and its partner, without the blanks around each."""
        end = self.group_end(start)
        if end is None or self.after(start + 1).end == end:
            return []
        cuts, position = [start], start + 1
        while found := _SEPARATOR.search(self.text, position, end):
            position = found.end()
            if found[0] == b",":
                cuts.append(found.start())
            else:
                position = self.group_end(found.start()) or position
        spans = (
            (self.after(left + 1).start, self.before(right).end)
            for left, right in zip(cuts, [*cuts[1:], end - 1], strict=True)
        )
        return [CppToken(decode(self.text[first:last]), first, last) for first, last in spans]

    def enclosing_bracket(self, offset: int) -> int | None:
        """The offset of the innermost `(`, `[` or `{` that is open at this place."""
        size = len(self.text)
        found = _brackets_end(self._reversed, size - offset, b")]}", depth=1)
        return None if found is None else size - found

    def statement_start(self, offset: int) -> int:
        """The first token after the last `;`, brace or directive."""
        found = re.compile(rb"[;{}#]").search(self._reversed, len(self.text) - offset)
        return self.after(len(self.text) - found.start() if found else 0).start


def _brackets_end(text: bytes, start: int, openers: bytes, depth: int = 0) -> int | None:
    for bracket in _BRACKET.finditer(text, start, start + _LONGEST_GROUP):
        depth += 1 if bracket[0] in openers else -1
        if depth == 0:
            return bracket.end()
    return None


def _angles_end(text: bytes, start: int, marks: re.Pattern[bytes], openers: bytes) -> int | None:
    """`openers` are the angle, the parenthesis and the square bracket that open a group in this direction."""
    angles = others = 0
    for found in marks.finditer(text, start, start + _LONGEST_GROUP):
        mark = found[0]
        if mark in (b"(", b")", b"[", b"]"):
            others += 1 if mark in openers else -1
        elif mark in (b"<", b">") and not others:
            angles += 1 if mark in openers else -1
        is_logic = mark in (b"&&", b"||") and angles == 1 and not others
        if others < 0 or is_logic or mark in (b";", b"{", b"}"):
            return None
        if not angles:
            return found.end()
    return None


@remembered
def tokens(source: Source) -> Tokens:
    return Tokens(source)


def words_in(source: Source) -> set[bytes]:
    """Every word of the file, also those in comments and directives."""
    return set(source.data.translate(_WORDS_ONLY).split())


def qualifiers_of(source: Source, word: str) -> set[bytes]:
    """The words that stand before this one with `::` between, also in comments. It needs no `tokens`."""
    found = set()
    for start in source.offsets_of(word):
        left = source.data[max(0, start - _LONGEST_QUALIFIER) : start].rstrip(_BLANKS)
        if left.endswith(b"::"):
            left = left[:-2].rstrip(_BLANKS)
            found.add(left[len(left.rstrip(_IN_A_WORD)) :])
    return found - {b""}
