"""Parses a piece of C++ whose macros are expanded, and tells where each node was written."""

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

lazy from tree_sitter import Node

from migrator.source import Source, decode
from migrator.syntax.cpp.expansion import Location, Token
from migrator.syntax.cpp.functions import statements
from migrator.syntax.grammars import parse

# `k<<<grid, block>>>(x)` is parsed as `k($, grid, block)(x)`.
LAUNCH_MARK = b"$"

_LAUNCH = re.compile(rb"<<\s*<([^;]*?)>>\s*>(?=\s*\()")
# Keywords that the C++ grammar does not know, and placeholders of templates for other programs.
_KEYWORD = re.compile(
    rb"__(?:(?:shared|device|host|constant|restrict|forceinline|inline|global)__|(?:global|local|private)\b)"
    rb"|(?:_Pragma|__align__)\s*\([^()]*\)|\$\{\w+\}|%\(\w+\)[sd]"
)


class Snippet:
    def __init__(self, tokens: list[Token], before: str = "", after: str = "") -> None:
        """`before` and `after` make the tokens something that the grammar accepts."""
        self._tokens = tokens
        self.has_macros = len(tokens) > 1
        texts = [token.text for token in tokens]
        self._starts = list(accumulate(map(len, texts), initial=len(before)))
        self.text = "".join((before, *texts, after)).encode("latin-1")
        self.root = _parsed(self.text)

    @property
    def start(self) -> tuple[Source, int]:
        """Where the code that was expanded begins."""
        first = self._tokens[0]
        return first.use.site[:2] if first.use else (first.source, first.start)

    def token_at(self, offset: int) -> tuple[Token, int]:
        """The token that holds an offset of the snippet, and that offset in the token's own file."""
        index = min(max(0, bisect_right(self._starts, offset) - 1), len(self._tokens) - 1)
        token = self._tokens[index]
        return token, token.start + min(max(0, offset - self._starts[index]), len(token.text) - 1)


@lru_cache(maxsize=256)
def _parsed(text: bytes) -> Node:
    """A header's code is mostly the same in each pass, and in each file that includes it."""
    return parse("cpp", _KEYWORD.sub(_as_plain_keyword, _LAUNCH.sub(_as_call, text)))


def _as_call(launch: re.Match[bytes]) -> bytes:
    opening = b"(%b," % LAUNCH_MARK
    return (opening.ljust(launch.start(1) - launch.start()) + launch[1] + b")").ljust(len(launch[0]))


def _as_plain_keyword(keyword: re.Match[bytes]) -> bytes:
    text = keyword[0]
    if text.startswith((b"$", b"%")):
        return b"_" * len(text)
    return (b"static" if text == b"__shared__" else b"").ljust(len(text))


class Code(NamedTuple):
    """A node of a snippet."""

    snippet: Snippet
    node: Node

    @property
    def parent(self) -> Code:
        return Code(self.snippet, self.node.parent or self.node)

    @property
    def site(self) -> Location:
        """Where it stands in the code that was expanded: for a part of a macro, that is the macro's use."""
        first, start = self.snippet.token_at(self.node.start_byte)
        last, end = self.snippet.token_at(self.node.end_byte - 1)
        source = first.use.site.source if first.use else first.source
        start = first.use.site.start if first.use else start
        return Location(source, start, max(start + 1, last.use.site.end if last.use else end + 1))

    @property
    def written(self) -> Location:
        """Where it starts in a function or in a macro's body, and as much of it as follows there."""
        first, start = self.snippet.token_at(self.node.start_byte)
        last, end = self.snippet.token_at(self.node.end_byte - 1)
        if first.use is None:
            return self.site
        return Location(
            first.source, start, end + 1 if last.use is first.use else first.start + len(first.text)
        )

    @property
    def nearest(self) -> Location:
        """Its site. For a part of another file's macro, the last use in this file that leads there."""
        use = self.snippet.token_at(self.node.start_byte)[0].use
        return use.nearest if use and self.written.source is not use.site.source else self.site

    @property
    def unexpanded(self) -> bytes:
        """The text of its site."""
        if not self.snippet.has_macros:
            return self.node.text or b""
        source, start, end = self.site
        return statements(source)[start:end]

    @property
    def macros(self) -> tuple[str, ...]:
        """The macros that its first token came through, outermost first."""
        use = self.snippet.token_at(self.node.start_byte)[0].use if self.snippet.has_macros else None
        return use.names if use else ()

    @property
    def is_a_statement(self) -> bool:
        """Whether its value is thrown away."""
        return self.node.parent is not None and self.node.parent.type == "expression_statement"

    @property
    def quoted(self) -> str:
        """Its site, on one line, for a message."""
        source, start, end = self.site
        text = " ".join(decode(source.data[start:end]).split())
        return f"`{text}`" if len(text) <= 60 else f"`{text[:56]} ...`"


def descendants(root: Node) -> list[Node]:
    """The node and all named nodes inside it, outer ones first."""
    nodes = [root]
    for node in nodes:
        nodes += node.named_children
    return nodes


def text_at(node: Node | None) -> str:
    text = node.text if node else None
    return text.decode("latin-1") if text else ""
