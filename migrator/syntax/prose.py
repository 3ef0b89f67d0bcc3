"""Tells commands from text that only speaks of them: comments, messages, sentences and tables."""

import re

from migrator.languages import Language
from migrator.source import Source
from migrator.syntax import cmake
from migrator.syntax.dispatch import in_comment
from migrator.syntax.statements import after, before, logical_line

_PRINTS = rb"(?i:\b(?:echo|printf|print|message|help)\b)|\$\((?:info|warning|error)\b"


def is_printed(left: bytes, right: bytes) -> bool:
    """Whether a place with this text around it goes to the terminal, and nowhere else."""
    command = re.split(rb"[;|]|&&", left)[-1]
    printer = re.search(_PRINTS, command)
    is_captured = printer and re.search(rb"(?:\$\(|`)\s*(?:shell\s+)?$", command[: printer.start()])
    return bool(printer and not is_captured and not re.search(rb"\||>(?!&2)", re.split(rb";|&&", right)[0]))


def is_only_shown(source: Source, offset: int) -> bool:
    """Whether a setting stands in a comment, a message or a table, and not in a command."""
    left, right = before(source, offset), after(source, offset)
    if in_comment(source, offset):
        return True
    if source.language is Language.DOC:
        return (
            not is_in_a_command(source, offset)
            and re.search(rb"^\s*\||->|-&gt;|<t[dD]|\S {2,}\S", left) is not None
        )
    if source.language is Language.CMAKE:
        command = cmake.command_at(source, offset)
        return command is not None and command.name == "message"
    return is_printed(left, right) and not re.search(rb"""echo +["']?(?:c?make|-D)""", left)


def is_in_a_sentence(left: bytes, right: bytes) -> bool:
    is_among_words = re.search(rb"\b[A-Za-z]+ [a-z]+,? `*$", left) and not re.search(
        rb"\b(?:grep|in|sed) ", left
    )
    return bool(is_among_words) or is_printed(left, right)


def speaks_of_the_rename(source: Source, offset: int, new_keyword: str) -> bool:
    """Whether a line of prose gives the old name on purpose. The tool's own comments do."""
    line = (before(source, offset) + after(source, offset)).lower()
    history = rb"(?<![\w-])(?:deprecated|legacy|renamed|formerly|obsolete|older kokkos|removed)\b"
    return re.search(rb"%s|(?:arch_|(?<!\w))%s" % (history, new_keyword.lower().encode()), line) is not None


def is_in_a_command(source: Source, offset: int) -> bool:
    """In a document or a comment: whether this is a command line, and no sentence or table."""
    is_continued = logical_line(source, offset).start < source.line_start(offset)
    return is_continued or b"cmake" in before(source, offset)
