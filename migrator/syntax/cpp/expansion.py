"""Expands macros, and keeps track of where each token was written."""

import re
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import NamedTuple

from migrator.source import Source
from migrator.syntax.cpp.symbols import Macro

_TOKEN = re.compile(r"[\w']+|##?|[(),]|[^\w'#(),]+", re.ASCII)
_MOST_EXPANSIONS = 2000  # for one piece of code; the macros after these are left as they are


class Location(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def cite(self) -> str:
        return self.source.cite(self.start)


class MacroUse(NamedTuple):
    site: Location  # of the outermost use, which is in the code that was expanded
    names: tuple[str, ...]  # of the macros on the way to a token, outermost first
    nearest: Location  # the last use on that way which is written in the same file as the first


class Token(NamedTuple):
    """A word, a bracket, a comma, or a run of anything else. Each byte is one character of `text`."""

    text: str
    source: Source
    start: int
    use: MacroUse | None = None  # for a token from a macro's body


def tokens_of(text: bytes, source: Source, start: int, use: MacroUse | None = None) -> list[Token]:
    pieces = _TOKEN.findall(text.decode("latin-1").replace("\\", " "))
    starts = accumulate(map(len, pieces), initial=start)
    return [Token(piece, source, offset, use) for piece, offset in zip(pieces, starts, strict=False)]


def expand(tokens: list[Token], macros: Callable[[str], Macro | None]) -> list[Token]:
    """An argument is expanded after it is put in place. That differs from C only for pasted macros."""
    pending, done = tokens[::-1], []
    budget = _MOST_EXPANSIONS
    while pending:
        token = pending.pop()
        macro = macros(token.text) if budget else None
        if macro is None or (token.use and macro.name in token.use.names):
            done.append(token)
        elif macro.parameters is None:
            budget -= 1
            pending += _replacement(macro, token, token, [])[::-1]
        elif call := _take_arguments(pending):
            budget -= 1
            pending += _replacement(macro, token, *call)[::-1]
        else:
            done.append(token)
    return done


def _take_arguments(pending: list[Token]) -> tuple[Token, list[list[Token]]] | None:
    """Removes a list in parentheses. Gives its last token, and its items, each with the comma after it."""
    depth = 0
    arguments: list[list[Token]] = [[]]
    for index in reversed(range(len(pending))):
        token = pending[index]
        if depth == 0 and token.text != "(":
            if token.text.isspace():
                continue
            return None
        if token.text == ")" and depth == 1:
            del pending[index:]
            arguments[-1].append(token)
            return token, arguments
        if depth:
            arguments[-1].append(token)
        if token.text == "," and depth == 1:
            arguments.append([])
        depth += (token.text == "(") - (token.text == ")")
    return None


def _replacement(macro: Macro, name: Token, last: Token, arguments: list[list[Token]]) -> list[Token]:
    if name.use:
        is_in_the_file = name.source is name.use.site.source
        nearest = (
            Location(name.source, name.start, name.start + len(name.text))
            if is_in_the_file
            else name.use.nearest
        )
        use = MacroUse(name.use.site, (*name.use.names, macro.name), nearest)
    else:
        end = last.use.site.end if last.use else last.start + len(last.text)
        site = Location(name.source, name.start, end)
        use = MacroUse(site, (macro.name,), site)
    bound: dict[str, list[Token]] = {}
    for index, parameter in enumerate(macro.parameters or ()):
        taken = arguments[index:] if parameter == "__VA_ARGS__" else arguments[index : index + 1]
        bound[parameter] = [token for argument in taken for token in argument][:-1]
    body = tokens_of(macro.text, macro.source, macro.body[0] if macro.body else 0, use)
    return list(_pasted(_substituted(body, bound)))


def _substituted(body: list[Token], arguments: dict[str, list[Token]]) -> Iterator[Token]:
    is_quoted = False
    for token in body:
        if token.text == "#":
            is_quoted = True
        elif is_quoted and token.text in arguments:
            is_quoted = False
            yield token._replace(text='""')
        else:
            yield from arguments.get(token.text, [token])


def _pasted(tokens: Iterator[Token]) -> list[Token]:
    done: list[Token] = []
    for token in tokens:
        if token.text != "##":
            done.append(token)
            continue
        while done and done[-1].text.isspace():
            done.pop()
        right = next((each for each in tokens if not each.text.isspace()), None)
        if right and done and done[-1].text.isidentifier() and right.text[0] not in "(),":
            done[-1] = done[-1]._replace(text=done[-1].text + right.text)
        elif right:
            done.append(right)
    return done
