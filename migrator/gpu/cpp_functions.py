"""The functions of a C++ file, found by their braces, so that no parse error can hide one."""

import re
from bisect import bisect_right
from typing import NamedTuple

from migrator.memo import remembered
from migrator.source import Source, decode
from migrator.syntax.preprocessor import OPENERS, code, directives

_NOT_A_NAME = re.compile(
    r"__(?:launch_bounds|attribute|align)__|__declspec|decltype|alignas|noexcept|requires|enable_if\w*"
    r"|(?:amdgpu_|reqd_)\w+|\w*LAUNCH_BOUNDS\w*"
)
_SCOPE = re.compile(rb'(?:\b(?:namespace|struct|class|union|enum)\b[^()]*|\bextern\s*"[^"]*"\s*)\Z')
_LAUNCHED = re.compile(rb"__global__|__kernel\b|\bkernel\s+void|_GLOBAL\b|_KERNEL\w*\s*(?:\(\w*\)\s*)?void")
_ON_DEVICE = re.compile(rb"__device__|(?:\b|_)DEVICE(?:\b|_)|_FN_ACC\b")
_ON_HOST = re.compile(rb"__host__|(?:\b|_)HOST(?:\b|_|DEV)")
_MARKER = re.compile(rb"\b(?:[A-Z][A-Z0-9]*_)+(?:FUNCTION|FUNC|INLINE|HD|QUALIFIERS?|DECORATOR)\b")


class Parameter(NamedTuple):
    name: str
    type: str  # empty for a macro's
    start: int
    default: str


class Function(NamedTuple):
    """A function with a body, or a macro."""

    name: str
    start: int
    name_start: int
    parameters: tuple[int, int] | None  # inside the parentheses; None for a macro that takes none
    body: int
    end: int
    is_macro: bool = False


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
    marks = [(each.start(), brace) for brace in "{}" for each in re.finditer(re.escape(brace).encode(), text)]
    marks += [(directive.start, directive.keyword) for directive in directives(source)]
    found: dict[int, Function] = {}
    depth, after, current = 0, 0, None
    before_branches: list[tuple[int, Function | None]] = []
    for at, mark in sorted(marks):
        if mark == "{":
            if depth == 0:
                current = _opened(text, max(after, text.rfind(b";", after, at) + 1), at, current)
            depth += current is not None
            after = at + 1
        elif mark == "}":
            if depth == 1 and current:
                found[current.start] = current._replace(end=at + 1)
            depth, after = max(0, depth - 1), at + 1
        elif mark in OPENERS:
            before_branches.append((depth, current))
        elif mark.startswith("el") and before_branches:
            # Each branch may open or close the same brace.
            depth, current = before_branches[-1]
        elif mark == "endif" and before_branches:
            before_branches.pop()
    return list(found.values())


def _opened(text: bytes, start: int, brace: int, previous: Function | None) -> Function | None:
    """The function whose body opens here. None for a namespace, a class or an initializer."""
    head = text[start:brace]
    start += len(head) - len(head.lstrip())
    if previous and (start == brace or head.lstrip().startswith(b",")):
        return previous._replace(body=brace)  # what came before was a member's initializer
    if b"(" not in head or _SCOPE.search(_without_template_arguments(head)):
        return None
    chosen, passed = None, 0
    for call in re.finditer(rb"\b(operator\s*(?:\(\)|[^\s(]+)|\w+)\s*(?:<[^()<>]*>\s*)?\(", head):
        if call.start() < passed or _NOT_A_NAME.fullmatch(decode(call[1])):
            passed = max(passed, closing(head, call.end() - 1))
            continue
        chosen, passed = call, closing(head, call.end() - 1)
        # A macro call with no semicolon may stand before the function's own name.
        if not call[1].isupper() and not re.match(rb"\s*[>,&|]", head[passed + 1 :]):
            break
    origin = brace - len(head)
    if chosen is None:
        return Function("", start, brace, (brace, brace), brace, brace)
    parameters = (origin + chosen.end(), origin + closing(head, chosen.end() - 1))
    return Function(decode(chosen[1]), start, origin + chosen.start(), parameters, brace, brace)


def _without_template_arguments(head: bytes) -> bytes:
    return re.sub(rb"<(?:[^<>]|<(?:[^<>]|<[^<>]*>)*>)*>", b" ", head) if b"<" in head else head


@remembered
def macros(source: Source) -> list[Function]:
    found, text = [], code(source)
    pattern = re.compile(rb"(\w+)(?:\(([^)]*)\))?[\s\\]*")
    for directive in directives(source):
        head = directive.keyword == "define" and pattern.match(text, directive.body_start, directive.end)
        if head:
            parameters = None if head[2] is None else head.span(2)
            name = decode(head[1])
            found.append(
                Function(name, directive.start, head.start(), parameters, head.end(), directive.end, True)
            )
    return found


def function_at(source: Source, offset: int) -> Function | None:
    """The macro or else the function that holds the offset, in its head or its body."""
    for every in (macros(source), functions(source)):
        index = bisect_right(every, offset, key=lambda function: function.start) - 1
        if index >= 0 and offset < every[index].end:
            return every[index]
    return None


def closing(text: bytes, opening: int) -> int:
    """Where the bracket at `opening` is closed, or the end of the text."""
    depth = 0
    for bracket in re.compile(rb"[()\[\]{}]").finditer(text, opening):
        depth += 1 if bracket[0] in b"([{" else -1
        if depth == 0:
            return bracket.start()
    return len(text)


def statement_start(source: Source, offset: int) -> int:
    """The first character after the last `;` or brace before the offset."""
    text, reach = statements(source), max(0, offset - 2000)
    start = max(reach - 1, *(text.rfind(mark, reach, offset) for mark in (b";", b"{", b"}"))) + 1
    return offset - len(text[start:offset].lstrip())


def head(source: Source, function: Function) -> bytes:
    return statements(source)[function.start : function.body]


@remembered
def parameters(source: Source, function: Function) -> list[Parameter]:
    start, end = function.parameters or (0, 0)
    text = (code(source) if function.is_macro else statements(source))[start:end] + b","
    found, depth, first = [], 0, 0
    for mark in re.finditer(rb"[(\[{<>}\]),]", text):
        depth += (mark[0] in b"([{<") - (mark[0] in b")]}>")
        if mark[0] == b"," and depth <= 0:
            declared, _, default = decode(text[first : mark.start()]).replace("\\", " ").partition("=")
            parts = re.fullmatch(r"(?s)(\s*)(.*?)(\b\w+|\.\.\.|)\s*(\[.*\])?\s*", declared)
            if parts and declared.strip() not in ("", "void"):
                kind = parts[2].strip() + ("*" if parts[4] else "")
                found.append(Parameter(parts[3], kind, start + first + len(parts[1]), default.strip()))
            first = mark.end()
    return found


def result_type(source: Source, function: Function) -> str:
    """What is written before the function's name, or after its arrow."""
    text = statements(source)
    trailing = function.parameters and re.search(rb"->([^{]*)", text[function.parameters[1] : function.body])
    before = _without_template_arguments(text[function.start : function.name_start])
    return decode(trailing[1] if trailing else re.sub(rb"(?:\w+\s*::\s*)+\Z|\btemplate\b", b"", before))


def is_kernel(source: Source, function: Function) -> bool:
    return bool(_LAUNCHED.search(head(source, function)))


def is_device_only(source: Source, function: Function) -> bool:
    written = head(source, function)
    return is_kernel(source, function) or bool(_ON_DEVICE.search(written) and not _ON_HOST.search(written))


@remembered
def is_host_only(source: Source, function: Function) -> bool:
    """Whether nothing marks it for the device. A constexpr function is compiled for both sides."""
    written = head(source, function)
    marked = _LAUNCHED.search(written) or _ON_DEVICE.search(written) or _MARKER.search(written)
    return not (function.is_macro or marked or re.search(rb"\bconstexpr\b", written))
