"""The comments `migrate: ignore[rule]` and `migrate: ignore-file`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, decode

EVERY_RULE = "*"

# A list of rules that is slightly mistyped must not be taken for no list, which silences every rule.
_COMMENT = (
    rb"(#(?:\[=*\[)?|//|\*|<!--|\.\.|%|!|;|--|::|REM|rem)[ \t]{0,16}(migrate:[ \t]*ignore(-file)?(?![\w-])"
    rb"(?:[ \t]{0,4}(?:\[|[:(][ \t]?(?=[a-z]+-[a-z]))([\w, \t-]*)[\])]?)?)"
)
_REMARK_OPENERS = frozendict({Language.CPP: (b"//", b"/*"), Language.DOC: (b"#", b"<!--", b"%")})
_OPENS_A_BLOCK = rb"(?<!<)<<-?[ \t]?[\"'\\]?([A-Z_]\w*)|(```|~~~|'''|\"\"\")"
_MAX_STATEMENT_LINES = 200


class Suppression(NamedTuple):
    start: int
    end: int
    rule: str
    whole_file: bool


class Suppressions:
    def __init__(self, source: Source) -> None:
        self.all: list[Suppression] = []
        self._source = source
        self._by_line: dict[int, list[Suppression]] = {}
        self._of_file: list[Suppression] = []
        for comment in _comments(source) if b"migrate:" in source.data else ():
            self._add(comment)

    def covering(self, rule: str, offset: int) -> list[Suppression]:
        if not self.all:
            return []
        near = self._of_file + self._by_line.get(self._source.line_number(offset), [])
        return [each for each in near if each.rule in (rule, EVERY_RULE)]

    def _add(self, comment: re.Match[bytes]) -> None:
        source, whole_file = self._source, bool(comment[3])
        rules = [EVERY_RULE] if comment[4] is None else decode(comment[4]).replace(",", " ").split()
        found = [Suppression(*comment.span(2), rule, whole_file) for rule in rules]
        self.all += found
        if whole_file:
            self._of_file += found
            return
        first = last = source.line_number(comment.start())
        if not source.data[source.line_start(comment.start()) : comment.start()].strip(b" \t#/*"):
            last = _next_statement(source, first)
        for number in range(first, _last_line_of_statement(source, last) + 1):
            self._by_line.setdefault(number, []).extend(found)


@remembered
def suppressions(source: Source) -> Suppressions:
    return Suppressions(source)


def _comments(source: Source) -> Iterator[re.Match[bytes]]:
    """The first of each line, unless it is only quoted there."""
    previous = -1
    for comment in re.finditer(_COMMENT, source.data):
        start = source.line_start(comment.start())
        if start != previous and not _is_quoted(source, comment, source.data[start : comment.start()]):
            yield comment
        previous = start


def _is_quoted(source: Source, comment: re.Match[bytes], before: bytes) -> bool:
    has_apostrophes = source.language in (Language.CPP, Language.DOC, Language.TEXT, Language.CMAKE)
    outside = before if has_apostrophes else re.sub(rb"""\\.|"[^"]*"|'[^']*'""", b"", before)
    if any(outside.count(quote) % 2 for quote in (b"`", b'"', *(() if has_apostrophes else (b"'",)))):
        return True
    # A code block that shows the comment does not switch its whole document off.
    is_for_a_document = bool(comment[3]) and source.language is Language.DOC
    return is_for_a_document and source.data.count(b"```", 0, comment.start()) % 2 == 1


def _lines(source: Source, first: int) -> Iterator[tuple[int, bytes]]:
    starts = source.line_starts()
    for number in range(first, min(first + _MAX_STATEMENT_LINES, len(starts) + 1)):
        yield number, source.line(starts[number - 1]).rstrip()


def _next_statement(source: Source, after: int) -> int:
    """The number of the next line that is neither blank nor a comment."""
    openers = _REMARK_OPENERS.get(source.language, (b"#", b"//"))
    for number, line in _lines(source, after + 1):
        if line and not line.lstrip().startswith(openers):
            return number
    return after


def _last_line_of_statement(source: Source, first: int) -> int:
    """By layout alone, so that it is the same for every rule, and for text that no reader understands."""
    depth, closer, last = 0, b"", first
    for number, line in _lines(source, first):
        last = number
        if closer:
            closer = b"" if closer in line else closer
        else:
            depth += line.count(b"(") + line.count(b"[") - line.count(b")") - line.count(b"]")
            block = re.search(_OPENS_A_BLOCK, line) if source.language is not Language.CPP else None
            if block and (word := block[1] or block[2]) not in line[block.end() :]:
                closer = word
        if not (closer or depth > 0 or line.endswith((b"\\", b"=", b"&&", b"|"))):
            break
    last = first if closer or depth > 0 else last
    nests = source.language in (Language.YAML, Language.DOC)
    return max(last, _last_nested_line(source, first)) if nests else last


def _last_nested_line(source: Source, first: int) -> int:
    indents = ((number, len(line) - len(line.lstrip())) for number, line in _lines(source, first) if line)
    last, outer = next(indents, (first, 0))
    for number, indent in indents:
        if indent <= outer:
            break
        last = number
    return last
