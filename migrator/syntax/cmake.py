"""Reads CMake. The published grammar has no wheel, and the language is only commands and arguments."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from sys import intern
from typing import NamedTuple

from migrator.memo import remembered
from migrator.source import Source, decode
from migrator.syntax.conditionals import Branch, Clause, Conditionals
from migrator.syntax.statements import Statement, logical_line, slot_above

CONDITIONS = ("if", "elseif", "while")

_TOKEN = (
    rb"(?s)(?P<comment>#\[(?P<a>=*)\[.*?(?:\](?P=a)\]|\Z)|#[^\n]*)"
    rb"|\[(?P<b>=*)\[.*?(?:\](?P=b)\]|\Z)"
    rb'|"(?:[^"\\]+|\\.?)*+"?'
    rb"|[()]"
    rb'|(?:[^\s()#"\\$]+|\$\(\w*\)|\$|\\.?|"[^"\n]*")++'
)
# The body of a loop or a function may never run, so it counts as a branch.
_BLOCKS = ("if", "foreach", "while", "function", "macro")
_CLAUSES = frozendict(
    {
        **dict.fromkeys(_BLOCKS, Clause.IF),
        "elseif": Clause.ELSE_IF,
        "else": Clause.ELSE,
        **{f"end{name}": Clause.END for name in _BLOCKS},
    }
)


class Argument(NamedTuple):
    start: int
    end: int
    text: str  # without its quotes
    quoted: bool


class Command(NamedTuple):
    name: str  # in lower case
    start: int
    end: int
    data: bytes  # the whole file
    arguments_span: tuple[int, int]

    @property
    def arguments(self) -> list[Argument]:
        """Nested parentheses are arguments too."""
        return _arguments(self.data, *self.arguments_span)


# A file may have a million arguments, and only a few commands are asked about.
@lru_cache(maxsize=64)
def _arguments(data: bytes, start: int, end: int) -> list[Argument]:
    found = []
    for token in re.compile(_TOKEN).finditer(data, start, end):
        if not token["comment"]:
            quoted = token[0].startswith(b'"')
            found.append(Argument(*token.span(), decode(token[0][1:-1] if quoted else token[0]), quoted))
    return found


class _Index:
    """Where each command and comment stands, in arrays, so that a large file takes little memory."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.names: list[str] = []
        self.starts, self.arguments_starts, self.ends = array("I"), array("I"), array("I")
        self.comment_starts, self.comment_ends = array("I"), array("I")
        name, start, depth = b"", 0, 0
        for token in re.finditer(_TOKEN, data):
            text = token[0]
            if token["comment"]:
                self.comment_starts.append(token.start())
                self.comment_ends.append(token.end())
            elif depth:
                depth += (text == b"(") - (text == b")")
                if not depth:
                    self.ends.append(token.end())
            elif text == b"(":
                depth = 1
                self.names.append(intern(decode(name).lower()))
                self.starts.append(start)
                self.arguments_starts.append(token.end())
            else:
                name, start = text, token.start()
        if depth:
            self.ends.append(len(data))

    def command(self, number: int) -> Command:
        end = self.ends[number]
        arguments_span = (self.arguments_starts[number], end - self.data.endswith(b")", 0, end))
        return Command(self.names[number], self.starts[number], end, self.data, arguments_span)

    def number_at(self, offset: int) -> int:
        """That of the last command that starts at or before the offset; -1 if there is none."""
        return bisect_right(self.starts, offset) - 1


@remembered
def _index(source: Source) -> _Index:
    return _Index(source.data)


def commands(source: Source, *names: str) -> Iterator[Command]:
    """The commands with these names; with no name, all of them."""
    index = _index(source)
    for number, name in enumerate(index.names):
        if not names or name in names:
            yield index.command(number)


def command_at(source: Source, offset: int) -> Command | None:
    index = _index(source)
    number = index.number_at(offset)
    return index.command(number) if number >= 0 and offset < index.ends[number] else None


def argument_index(command: Command, offset: int) -> int:
    return bisect_right(command.arguments, offset, key=lambda argument: argument.start) - 1


@remembered
def conditionals(source: Source) -> Conditionals[Command]:
    clauses = ((_CLAUSES[command.name], command) for command in commands(source, *_CLAUSES))
    index = _index(source)
    return Conditionals(clauses, lambda start, _: index.command(index.number_at(start)), len(source.data))


def branch_at(source: Source, offset: int) -> Branch[Command] | None:
    return conditionals(source).branch_at(offset)


def repeated_condition(source: Source, offset: int) -> tuple[int, int] | None:
    """Where `endif` repeats the condition at this offset. CMake warns if the two differ."""
    branch = branch_at(source, offset)
    is_in_the_condition = branch is not None and offset < branch.opener.end
    repeated = branch.closer.arguments if branch and branch.closer and is_in_the_condition else None
    return (repeated[0].start, repeated[-1].end) if repeated else None


def _comment_start(source: Source, offset: int) -> int | None:
    index = _index(source)
    number = bisect_right(index.comment_starts, offset) - 1
    return index.comment_starts[number] if number >= 0 and offset < index.comment_ends[number] else None


def in_comment(source: Source, offset: int) -> bool:
    return _comment_start(source, offset) is not None


def statement_at(source: Source, offset: int) -> Statement:
    command = command_at(source, offset)
    start, end = (command.start, command.end) if command else logical_line(source, offset)[:2]
    return Statement(start, end, slot_above(source, _free_line(source, source.line_start(start))))


@remembered
def _free_line(source: Source, line: int) -> int:
    """The nearest line at or above this one that starts outside every command and comment."""
    while True:
        command = command_at(source, line)
        outer = command.start if command else _comment_start(source, line)
        if outer is None or outer == line:
            return line
        line = source.line_start(outer)
