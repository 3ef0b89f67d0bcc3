"""Reads CMake. The published grammar has no wheel, and the language is only commands and arguments."""

import re
from bisect import bisect_right
from typing import NamedTuple

from migrator.memo import remembered
from migrator.source import Source, decode
from migrator.syntax.statements import Statement, logical_line, slot_above

CONDITIONS = ("if", "elseif", "while")

_TOKEN = (
    rb"(?s)(?P<comment>#\[(?P<a>=*)\[.*?(?:\](?P=a)\]|\Z)|#[^\n]*)"
    rb"|\[(?P<b>=*)\[.*?(?:\](?P=b)\]|\Z)"
    rb'|"(?:[^"\\]+|\\.?)*"?'
    rb"|[()]"
    rb'|(?:[^\s()#"\\$]+|\$\(\w*\)|\$|\\.?|"[^"\n]*")+'
)
_OPENERS = ("if", "foreach", "while", "function", "macro")


class Argument(NamedTuple):
    start: int
    end: int
    text: str  # without its quotes
    quoted: bool


class Block:
    """The commands under an `if`, `elseif`, `else`, loop or function."""

    def __init__(self, opener: Command, parent: Block | None, previous: Block | None) -> None:
        self.opener = opener
        self.parent = parent
        self.previous = previous  # in the same `if`
        self.first: Block = previous.first if previous else self
        self.chain: list[Command] = self.first.chain if previous else []
        self.chain.append(opener)
        self.closer: Command | None = None  # known to the first block of a chain


class Command(NamedTuple):
    name: str  # in lower case
    start: int
    end: int
    arguments: list[Argument]  # nested parentheses are arguments too
    block: Block | None


class _Reading(NamedTuple):
    commands: list[Command]
    comments: list[tuple[int, int]]
    opened: dict[int, Block]  # by the start of the command that opens it


@remembered
def _read(source: Source) -> _Reading:
    reading = _Reading([], [], {})
    name, start, depth = "", 0, 0
    arguments: list[Argument] = []
    block: Block | None = None
    for token in re.finditer(_TOKEN, source.data):
        text = token[0]
        if token["comment"]:
            reading.comments.append(token.span())
        elif depth == 0:
            if text == b"(":
                depth, arguments = 1, []
            else:
                name, start = decode(text).lower(), token.start()
        elif depth == 1 and text == b")":
            depth = 0
            block = _add(reading, Command(name, start, token.end(), arguments, block))
        else:
            depth += (text == b"(") - (text == b")")
            quoted = text.startswith(b'"')
            arguments.append(Argument(*token.span(), decode(text[1:-1] if quoted else text), quoted))
    if depth:
        reading.commands.append(Command(name, start, len(source.data), arguments, block))
    return reading


def _add(reading: _Reading, command: Command) -> Block | None:
    """Record a command, and return the block that the next one is in."""
    block = command.block
    if block and command.name in ("elseif", "else"):
        command = command._replace(block=block.parent)
        block = reading.opened[command.start] = Block(command, block.parent, block)
    elif block and command.name.startswith("end") and command.name[3:] in _OPENERS:
        block.first.closer, block = command, block.parent
    elif command.name in _OPENERS:
        block = reading.opened[command.start] = Block(command, block, None)
    reading.commands.append(command)
    return block


def commands(source: Source) -> list[Command]:
    return _read(source).commands


def block_opened_by(source: Source, command: Command) -> Block | None:
    return _read(source).opened.get(command.start)


def command_at(source: Source, offset: int) -> Command | None:
    every = commands(source)
    index = bisect_right(every, offset, key=lambda command: command.start) - 1
    return every[index] if index >= 0 and offset < every[index].end else None


def repeated_condition(source: Source, offset: int) -> tuple[int, int] | None:
    """Where `endif` repeats the condition at this offset. CMake warns if the two differ."""
    command = command_at(source, offset)
    block = block_opened_by(source, command) if command else None
    repeated = block.closer.arguments if block and block.closer else None
    return (repeated[0].start, repeated[-1].end) if repeated else None


def argument_index(command: Command, offset: int) -> int:
    return bisect_right(command.arguments, offset, key=lambda argument: argument.start) - 1


def _comment_at(source: Source, offset: int) -> tuple[int, int] | None:
    comments = _read(source).comments
    index = bisect_right(comments, offset, key=lambda span: span[0]) - 1
    return comments[index] if index >= 0 and offset < comments[index][1] else None


def in_comment(source: Source, offset: int) -> bool:
    return _comment_at(source, offset) is not None


def statement_at(source: Source, offset: int) -> Statement:
    command = command_at(source, offset)
    start, end = (command.start, command.end) if command else logical_line(source, offset)[:2]
    return Statement(start, end, slot_above(source, _free_line(source, source.line_start(start))))


@remembered
def _free_line(source: Source, line: int) -> int:
    """The nearest line at or above this one that starts outside every command and comment."""
    while True:
        command, comment = command_at(source, line), _comment_at(source, line)
        outer = command.start if command else comment[0] if comment else line
        if outer == line:
            return line
        line = source.line_start(outer)
