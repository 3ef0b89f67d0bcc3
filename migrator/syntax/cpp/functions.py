"""The functions of a C++ file, found by their braces, so that no parse error can hide one."""

import re
import string
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from migrator.memo import remembered
from migrator.source import Source, decode
from migrator.syntax.preprocessor import OPENERS, code, directives

_IN_A_WORD = (string.ascii_letters + string.digits + "_").encode()
_WORDS_ONLY = bytes(byte if byte in _IN_A_WORD else ord(" ") for byte in range(256))
_BRACKET = re.compile(rb"[()\[\]{}]")
_TEMPLATE_ARGUMENTS = re.compile(rb"<(?:[^<>]|<(?:[^<>]|<[^<>]*>)*>)*>")
_OPENS_A_SCOPE = re.compile(rb'(?:\b(?:namespace|struct|class|union|enum)\b[^()]*|\bextern\s*"[^"]*"\s*)\Z')
_NAME_AND_PARENTHESIS = re.compile(rb"\b(operator\s*(?:\(\)|[^\s(]+)|\w++)\s*(?:<[^()<>]*>\s*)?\(")
# These take parentheses in a function's head, and are not its name.
_SPECIFIERS = re.compile(rb"__\w+__|__declspec|decltype|alignas|noexcept|requires|(?:amdgpu_|reqd_)\w+")
_LONGEST_STATEMENT = 4000


class Function(NamedTuple):
    """A function with a body. The numbers are offsets."""

    source: Source
    name: str
    start: int
    name_start: int
    parameters: tuple[int, int]  # inside the parentheses
    body: int
    end: int


def words_of(text: bytes) -> list[str]:
    """The names and numbers in a text. A regular expression finds them ten times more slowly."""
    return text.translate(_WORDS_ONLY).decode().split()


@remembered
def statements(source: Source) -> bytes:
    """The file's code, with blanks for its directives."""
    text = bytearray(code(source))
    for directive in directives(source):
        text[directive.start : directive.end] = b" " * (directive.end - directive.start)
    return bytes(text)


@remembered
def functions(source: Source) -> list[Function]:
    """The outermost functions, in order. A lambda or a local class is part of the function around it."""
    text = statements(source)
    # Two searches for one byte are faster than one for either.
    marks = [(brace.start(), "{") for brace in re.finditer(rb"\{", text)]
    marks += [(brace.start(), "}") for brace in re.finditer(rb"\}", text)]
    marks += [(directive.start, directive.keyword) for directive in directives(source)]
    found: dict[int, Function] = {}
    depth, after_brace, current = 0, 0, None
    before_branches: list[tuple[int, Function | None]] = []
    for offset, mark in sorted(marks):
        if mark == "{":
            if depth == 0:
                start = max(after_brace, text.rfind(b";", after_brace, offset) + 1)
                current = _opened_at(source, start, offset, current)
            if current:
                depth += 1
            after_brace = offset + 1
        elif mark == "}":
            if depth == 1 and current:
                found[current.start] = current._replace(end=offset + 1)
            depth, after_brace = max(0, depth - 1), offset + 1
        elif mark in OPENERS:
            before_branches.append((depth, current))
        elif mark.startswith("el") and before_branches:
            # Each branch may open or close the same brace.
            depth, current = before_branches[-1]
        elif mark == "endif" and before_branches:
            before_branches.pop()
    return list(found.values())


def _opened_at(source: Source, start: int, brace: int, previous: Function | None) -> Function | None:
    """The function whose body opens at this brace. None for a namespace, a class or an initializer."""
    head = statements(source)[start:brace].lstrip()
    start = brace - len(head)
    if previous and (not head or head.startswith(b",")):
        return previous._replace(body=brace)  # the earlier braces were a member's initializer
    outline = without_template_arguments(head)
    if b"(" not in outline or _OPENS_A_SCOPE.search(outline):
        return None
    function, passed = Function(source, "", start, brace, (brace, brace), brace, brace), 0
    for call in _NAME_AND_PARENTHESIS.finditer(head):
        if call.start() < passed:
            continue
        passed = closing(head, call.end() - 1)
        if not _SPECIFIERS.fullmatch(call[1]):
            parameters = (start + call.end(), start + passed)
            function = Function(
                source, decode(call[1]), start, start + call.start(), parameters, brace, brace
            )
            # A call of a macro, or a call inside the result's type, may stand before the function's name.
            if not call[1].isupper() and not head[passed + 1 :].lstrip().startswith((b">", b",", b"&", b"|")):
                break
    return function


def function_at(source: Source, offset: int) -> Function | None:
    """The function that holds the offset, in its head or its body."""
    every = functions(source)
    index = bisect_right(every, offset, key=lambda function: function.start) - 1
    return every[index] if index >= 0 and offset < every[index].end else None


def spans_outside_functions(source: Source) -> Iterator[tuple[int, int]]:
    every = functions(source)
    starts, ends = [0, *(each.end for each in every)], [*(each.start for each in every), len(source.data)]
    return zip(starts, ends, strict=True)


def text_outside_functions(source: Source) -> bytes:
    return b"".join(statements(source)[start:end] for start, end in spans_outside_functions(source))


def without_template_arguments(text: bytes) -> bytes:
    return _TEMPLATE_ARGUMENTS.sub(b" ", text) if b"<" in text else text


def closing(text: bytes, opening: int) -> int:
    """Where the bracket at `opening` is closed, or the end of the text."""
    depth = 0
    for bracket in _BRACKET.finditer(text, opening):
        depth += 1 if bracket[0] in b"([{" else -1
        if depth == 0:
            return bracket.start()
    return len(text)


def statement_start(source: Source, offset: int) -> int:
    """The first character after the last `;` or brace before the offset."""
    text, reach = statements(source), max(0, offset - _LONGEST_STATEMENT)
    start = max(reach - 1, *(text.rfind(mark, reach, offset) for mark in (b";", b"{", b"}"))) + 1
    return offset - len(text[start:offset].lstrip())


def declaration_around(source: Source, offset: int) -> tuple[int, int]:
    """The statement that holds a place outside any function. A class's body is not part of its head."""
    text, start = statements(source), statement_start(source, offset)
    if text[start - 1 : start] == b"{":
        outer = statement_start(source, start - 1)
        head = text[outer : start - 1]
        if b"enum" in head or not _OPENS_A_SCOPE.search(without_template_arguments(head)):
            start = outer  # the braces hold enumerators or an initializer
    end = text.find(b";", offset) + 1 or len(text)
    brace = text.find(b"{", offset, end)
    head = without_template_arguments(text[start:brace]) if brace >= 0 else b""
    return start, brace if _OPENS_A_SCOPE.search(head) else end
