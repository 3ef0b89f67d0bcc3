"""GPU kernels that a Python or Cython file holds in its strings."""

import re

from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source

_COMMENT_OR_STRING = (
    rb"""(?s)#[^\n]*|([A-Za-z]{0,2})(?:(\"\"\"|''')((?:[^\\]|\\.)*?)\2|(["'])((?:[^\\\n]|\\.)*?)\4)"""
)
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def gpu_code(source: Source) -> Source:
    return source if source.language is Language.CPP else _kernels_in(source)


@remembered
def _kernels_in(source: Source) -> Source:
    """The file as C++, at the same offsets: all is blank but the strings that hold code."""
    text = bytearray(source.data.translate(_BLANKS))
    runs: list[list[re.Match[bytes]]] = []
    for string in re.finditer(_COMMENT_OR_STRING, source.data):
        if string.lastindex:
            adjacent = runs and not source.data[runs[-1][-1].end() : string.start()].strip(b" \t\r\n+\\")
            runs += [] if adjacent else [[]]
            runs[-1].append(string)
    for run in runs:
        whole = source.data[run[0].start() : run[-1].end()]
        if not re.search(rb"[)\]\w];|#\s*define ", whole) or b">>> " in whole or b"``" in whole:
            continue
        for string in run:
            start, end = string.span(3 if string[2] else 5)
            text[start:end] = source.data[start:end] if b"r" in string[1].lower() else _unescaped(string)
            text[start:end] = _without_placeholders(
                bytes(text[start:end]), b"f" in string[1].lower() or bool(re.search(rb"\)\s*\{\{", whole))
            )
        if not re.search(rb"__(?:global|device)__|__kernel|#\s*define ", whole):
            # An elementwise kernel is only a body: its quotes stand in for the function around it.
            first, last = run[0].start(), run[-1].end()
            text[max(0, first - 2) : first + 1], text[last - 1 : last] = b"(){"[-first - 1 :], b"}"
    return Source(source.path, bytes(text), Language.CPP)


def _unescaped(string: re.Match[bytes]) -> bytes:
    plain = {b"n": b" \n", b"\\": b" \\", b'"': b' "', b"'": b" '", b"\n": b" \n"}
    return re.sub(rb"(?s)\\(.)", lambda escape: plain.get(escape[1], b"  "), string[3 if string[2] else 5])


def _without_placeholders(text: bytes, is_format: bool) -> bytes:
    """What Python fills in becomes a name, and a doubled brace a single one."""

    def filler(found: re.Match[bytes]) -> bytes:
        return found[0][:1] + b" " if found[0] in (b"{{", b"}}") else b"_" * len(found[0])

    return re.sub(rb"\{\{|\}\}|\{[^{}\n;]*\}" if is_format else rb"\$\{\w+\}", filler, text)
