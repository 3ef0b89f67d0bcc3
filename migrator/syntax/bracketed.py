"""Reads Python, Groovy and JSON as far as strings, comments and brackets.

That is all that placing a comment needs, and it also works on templates and on Python 2.
"""

import re
from bisect import bisect_right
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


class Span(NamedTuple):
    kind: str  # "comment", "string", or the opening bracket
    start: int
    end: int


class Place(NamedTuple):
    """What holds from an offset on."""

    offset: int
    text: Span | None  # the string or comment
    bracket: int  # where the innermost one opens, or -1
    outermost: int  # the same for the outermost one that continues a statement


@remembered
def _read(source: Source) -> tuple[list[Place], dict[int, int]]:
    """The places, and where each bracket closes."""
    comment = rb"#[^\n]*" if source.language is Language.PYTHON else rb"//[^\n]*|/\*.*?(?:\*/|\Z)"
    places, closes = [Place(0, None, -1, -1)], {}
    stack = [places[0]]
    for token in re.finditer(rb"(?s)(%s)|(%s)|([(\[{])|[)\]}]" % (comment, _STRING), source.data):
        start, end = token.span()
        if token[1] or token[2]:
            places.append(
                stack[-1]._replace(offset=start, text=Span("comment" if token[1] else "string", start, end))
            )
        elif token[3]:
            is_block = token[3] == b"{" and source.language is Language.JENKINS
            outer = stack[-1].outermost
            stack.append(Place(end, None, start, -1 if is_block else start if outer < 0 else outer))
        elif len(stack) > 1:
            closes[stack.pop().bracket] = end
        places.append(stack[-1]._replace(offset=end))
    return places, closes


def place_at(source: Source, offset: int) -> Place:
    places = _read(source)[0]
    return places[bisect_right(places, offset, key=lambda place: place.offset) - 1]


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
        start, end = bracket, _read(source)[1].get(bracket, end)
    return Statement(start, end, slot)


@remembered
def _free_line(source: Source, start: int) -> int:
    while True:
        place = place_at(source, start)
        outer = place.text.start if place.text and place.text.start < start else place.outermost
        if not 0 <= outer < start:
            return start
        start = logical_line(source, outer).start
