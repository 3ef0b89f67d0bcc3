"""Reads Python, Groovy and JSON as far as strings, comments and brackets.

That is all that placing a comment needs, and it also works on templates and on Python 2.
"""

import re
from array import array
from bisect import bisect_left, bisect_right
from typing import NamedTuple

from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax.statements import Statement, logical_line, slot_above

_STRING = (
    rb'"""(?:[^"\\]+|\\.|"(?!""))*(?:"""|\\?\Z)'
    rb"|'''(?:[^'\\]+|\\.|'(?!''))*(?:'''|\\?\Z)"
    rb'|"(?:[^"\\\n]+|\\\r?.?)*"?'
    rb"|'(?:[^'\\\n]+|\\\r?.?)*'?"
)


class Text(NamedTuple):
    kind: str  # "comment" or "string"
    start: int
    end: int


class Surroundings(NamedTuple):
    """What is open at an offset."""

    text: Text | None
    bracket: int  # where the innermost one opens, or -1
    outermost: int  # the same for the outermost one that continues a statement


class _Reading:
    """Where each string, comment and bracket stands, in arrays, so that a large file takes little memory."""

    def __init__(self, source: Source) -> None:
        self.text_starts, self.text_ends = array("i"), array("i")
        # For each opening bracket. `parents` has the number of the one around it, or -1.
        self.opens, self.closes, self.parents, self.outermost = (array("i") for _ in range(4))
        comment = rb"#[^\n]*" if source.language is Language.PYTHON else rb"//[^\n]*|/\*.*?(?:\*/|\Z)"
        current = -1
        for token in re.finditer(rb"(?s)(%s|%s)|([(\[{])|[)\]}]" % (comment, _STRING), source.data):
            if token[1]:
                self.text_starts.append(token.start())
                self.text_ends.append(token.end())
            elif token[2]:
                is_block = token[2] == b"{" and source.language is Language.JENKINS
                outer = self.outermost[current] if current >= 0 else -1
                self.outermost.append(-1 if is_block else token.start() if outer < 0 else outer)
                self.opens.append(token.start())
                self.closes.append(len(source.data) + 1)
                self.parents.append(current)
                current = len(self.opens) - 1
            elif current >= 0:
                self.closes[current], current = token.end(), self.parents[current]

    def bracket_around(self, offset: int) -> int:
        """The number of the innermost bracket that is open at the offset, or -1."""
        number = bisect_left(self.opens, offset) - 1
        while number >= 0 and self.closes[number] <= offset:
            number = self.parents[number]
        return number


@remembered
def _read(source: Source) -> _Reading:
    return _Reading(source)


def place_at(source: Source, offset: int) -> Surroundings:
    reading, text = _read(source), None
    index = bisect_right(reading.text_starts, offset) - 1
    if index >= 0 and offset < reading.text_ends[index]:
        start = reading.text_starts[index]
        text = Text("string" if source.data[start] in b"\"'" else "comment", start, reading.text_ends[index])
    number = reading.bracket_around(offset)
    if number < 0:
        return Surroundings(text, -1, -1)
    return Surroundings(text, reading.opens[number], reading.outermost[number])


def _end_of_bracket(source: Source, start: int) -> int | None:
    reading = _read(source)
    end = reading.closes[bisect_left(reading.opens, start)]
    return end if end <= len(source.data) else None


def in_comment(source: Source, offset: int) -> bool:
    text = place_at(source, offset).text
    return text is not None and text.kind == "comment"


def in_list(source: Source, offset: int) -> bool:
    """Whether a further item may stand here: in brackets that are no call and no subscript."""
    bracket = place_at(source, offset).bracket
    return bracket >= 0 and re.compile(rb"(?<![\w\])])\[").match(source.data, bracket) is not None


def statement_at(source: Source, offset: int) -> Statement:
    place = place_at(source, offset)
    start, end, _ = logical_line(source, offset)
    slot = None
    if source.language is not Language.JSON:
        slot = slot_above(
            source, _free_line(source, start), "#" if source.language is Language.PYTHON else "//"
        )
    is_script = place.text is not None and source.line_start(place.text.start) != source.line_start(
        place.text.end
    )
    bracket = place.bracket
    if bracket >= 0 and source.data[bracket] == ord("(") and in_list(source, bracket):
        bracket = place_at(source, bracket).bracket
    if place.outermost >= 0 and not is_script:
        start, end = bracket, _end_of_bracket(source, bracket) or end
    return Statement(start, end, slot)


@remembered
def _free_line(source: Source, start: int) -> int:
    while True:
        place = place_at(source, start)
        outer = place.text.start if place.text and place.text.start < start else place.outermost
        if not 0 <= outer < start:
            return start
        start = logical_line(source, outer).start
