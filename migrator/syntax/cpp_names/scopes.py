"""The namespaces, classes and blocks of a C++ file, found by their braces."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property

from migrator.memo import remembered
from migrator.source import Source, decode
from migrator.syntax.cpp_names.tokens import Tokens, tokens
from migrator.syntax.preprocessor import OPENERS, directives

_INNERMOST_GROUP = re.compile(rb"<[^<>()]*>|\([^()]*\)")


class BracesKind(Enum):
    NAMESPACE = auto()  # also `extern "C"`
    CLASS = auto()
    ENUM = auto()
    BLOCK = auto()  # a function's body, or an initializer


class Braces:
    def __init__(self, text: Tokens, start: int, parent: Braces | None) -> None:
        self._text = text
        self.start = start
        self.end = len(text.text)
        self.parent = parent

    @cached_property
    def _head(self) -> bytes:
        """The text that introduces the braces, without what it has in brackets."""
        head, removed = self._text.text[self._text.statement_start(self.start) : self.start][-2000:], 1
        while removed:
            head, removed = _INNERMOST_GROUP.subn(b" ", head)
        return head

    @cached_property
    def kind(self) -> BracesKind:
        if re.search(rb'\bnamespace\b|\bextern\s*"[^"]*"\s*\Z', self._head):
            return BracesKind.NAMESPACE
        if re.search(rb"\benum\b", self._head):
            return BracesKind.ENUM
        return BracesKind.CLASS if re.search(rb"\b(?:struct|class|union)\b", self._head) else BracesKind.BLOCK

    @property
    def has_bases(self) -> bool:
        return re.search(rb"\b(?:struct|class)\b.*[^:]:[^:]", self._head, re.DOTALL) is not None

    @property
    def namespace_names(self) -> list[str]:
        if self.kind is not BracesKind.NAMESPACE:
            return []
        return re.findall(r"\w+", decode(self._head).partition("namespace")[2])


@remembered
def _innermost(source: Source) -> tuple[list[int], list[Braces | None]]:
    """From each offset on, the braces at the same index are the innermost."""
    text = tokens(source)
    keywords = {directive.start: directive.keyword for directive in directives(source)}
    current: Braces | None = None
    offsets, innermost, at_each_if = [0], [current], []
    for found in re.finditer(rb"[{}#]", text.text):
        if found[0] == b"{":
            current = Braces(text, found.start(), current)
        elif found[0] == b"}" and current:
            current.end, current = found.start(), current.parent
        elif (keyword := keywords.get(found.start(), "")) in OPENERS:
            at_each_if.append(current)
        elif keyword.startswith("el") and at_each_if:
            current = at_each_if[-1]  # each branch may open the same block in its own way
        elif keyword == "endif" and at_each_if:
            at_each_if.pop()
        offsets.append(found.start())
        innermost.append(current)
    return offsets, innermost


def braces_at(source: Source, offset: int) -> Braces | None:
    offsets, innermost = _innermost(source)
    return innermost[bisect_right(offsets, offset) - 1]


def braces_around(source: Source, offset: int) -> Iterator[Braces]:
    """Innermost first."""
    braces = braces_at(source, offset)
    while braces:
        yield braces
        braces = braces.parent


def namespace_at(source: Source, offset: int) -> tuple[str, ...]:
    outermost_first = reversed(list(braces_around(source, offset)))
    return tuple(name for braces in outermost_first for name in braces.namespace_names)
