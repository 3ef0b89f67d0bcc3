"""Tells commands from text that only speaks of them: comments, messages, sentences and tables."""

import re
from bisect import bisect_right

from migrator.languages import Language, is_prose_file
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax import bracketed, cmake, shell, yaml
from migrator.syntax.dispatch import BRACKETED, in_comment
from migrator.syntax.statements import after, before, in_line_comment, logical_line

_PRINTS = rb"(?i:\b(?:echo|printf|print|message|help)\b)|\$\((?:info|warning|error)\b"
_COMMON_WORD = rb"(?<![^\s\"'(])(?i:the|an|is|are|of|to|with|use|uses|via|e\.g\.)\s"
_PLAIN_WORD = rb"(?<![^\s\"'])[A-Za-z][a-z]+(?=[,.:]?\s)"
_LABEL_KEY = (
    rb"name|displayName|description|inherits|\w*Preset|runs-on|tags|label|needs|extends|stages?|image|group"
)
_TAKES_A_LABEL = (
    rb"(?:\b(?:mkdir|rmdir|rm|cd|pushd|ls|ssh|srun|sbatch|salloc|qsub|bsub)\s[^;&|=]*"
    rb"""|\s(?:-B|--preset|--build|--name|--job-name|--partition|--constraint)[ =]*["']?|\.PHONY:.*)$"""
)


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


def is_prose(source: Source, offset: int) -> bool:
    """Whether a word is only there for people: in a document, a comment, a message or a sentence."""
    if is_in_running_text(source, offset) or in_comment(source, offset):
        return True
    if source.language is Language.SHELL and shell.is_in_printed_document(source, offset):
        return True
    left, right = before(source, offset), after(source, offset)
    command = cmake.command_at(source, offset) if source.language is Language.CMAKE else None
    if command and command.name == "message":
        return True
    if source.language in BRACKETED and re.search(rb"\bcmake\s+-", left):
        return False  # a script in a string
    if source.language in BRACKETED or command:
        left, right = _within_string(source, offset, command)
        return (
            re.search(_COMMON_WORD, left + right) is not None
            or len(re.findall(_PLAIN_WORD, left + right)) > 1
        )
    # A word that is printed alone may be the result of a function.
    is_a_message = is_printed(left, right) and not re.search(
        rb"""(?:echo|printf)(?: -\w+)? +["']?[\w=-]*$""", left
    )
    return is_a_message or re.search(_COMMON_WORD, left[-60:] + right[:60]) is not None


def is_in_running_text(source: Source, offset: int) -> bool:
    """Whether the offset is in a document, and outside the code that it gives its readers to run."""
    if not is_prose_file(source.path, source.language):
        return False
    is_fenced = bisect_right(_fences(source), offset) % 2 == 1
    is_indented = re.match(rb"(?: {3}|\t)\s*[^\s*+|-]", source.line(logical_line(source, offset).start)[:200])
    return not (is_fenced or is_indented) or in_line_comment(source, offset)


@remembered
def _fences(source: Source) -> list[int]:
    """Where each block of code starts and ends."""
    fence = rb"(?m)^[ \t>]*(?:```|~~~)|</?(?i:pre)\b|\\(?:begin|end)\{(?:[Vv]erbatim|lstlisting|minted)"
    return [found.start() for found in re.finditer(fence, source.data)]


def _within_string(source: Source, offset: int, command: cmake.Command | None) -> tuple[bytes, bytes]:
    """The text before and after the offset in its string literal, up to 200 bytes each way."""
    if command:
        literal: cmake.Argument | bracketed.Text | None = (
            command.arguments[cmake.argument_index(command, offset)] if command.arguments else None
        )
    else:
        literal = bracketed.place_at(source, offset).text
    start, end = (literal.start, literal.end) if literal else (offset, offset)
    return source.data[max(start, offset - 200) : offset], source.data[offset : min(end, offset + 200)]


def is_a_label(source: Source, start: int, end: int) -> bool:
    """Whether a word is the name of a folder, a file, a job or a queue, or a part of such a name."""
    left, right = before(source, start), after(source, end)
    if re.search(rb"[\w})][-.]$|/$", left[-2:]) or re.match(rb"[-.]\w|/", right):
        return True
    if source.language is Language.YAML:
        keys = yaml.entry_at(source, start).key_path()
        if keys and re.fullmatch(_LABEL_KEY, keys[0].encode(errors="replace")):
            return True
    is_a_key = not left.strip(b" .") and re.match(rb":(?![:=])", right) is not None
    is_after_a_key = re.search(rb"""\b(?:%b)["']?\s*[:(=\s]\s*["'\[][^"']*$""" % _LABEL_KEY, left) is not None
    return is_a_key or is_after_a_key or re.search(_TAKES_A_LABEL, left) is not None


def is_in_a_command(source: Source, offset: int) -> bool:
    """In a document or a comment: whether this is a command line, and no sentence or table."""
    is_continued = logical_line(source, offset).start < source.line_start(offset)
    return is_continued or b"cmake" in before(source, offset)
