"""Parses one function body or one expression of GPU code. Offsets in the tree are those of the snippet."""

import re

lazy from tree_sitter import Node

from migrator.gpu.cpp_functions import closing
from migrator.syntax.grammars import parse

# What the C++ grammar does not know. Each is replaced by filler of the same length.
_FOREIGN = re.compile(
    rb"(?=[A-Z_$%#<\\\[]|(?<=\w)\s+#)"  # only makes the search faster
    rb"(?:(?P<lambda>\b[A-Z_]+_LAMBDA\b)|(?P<name>\$\{\w+\}|%\(\w+\)[sd]|(?<=\w)\s*##\s*)|<<<[^;]*?>>>|\\"
    rb"|\b(?:__(?:shared|device|host|constant|restrict|forceinline)__|__(?:global|local|private|restrict)"
    rb"|[A-Z_]+_(?:DEVICE|UNROLL|SHARED)|ROCPRIM_IF_CONSTEXPR)\b(?!\s*[,;)])|\b_Pragma\s*\([^()]*\)"
    rb"|\[\[[^\[\]]*\]\])"
)
PREFIX = b"{_=("


def _filler(found: re.Match[bytes]) -> bytes:
    length = len(found[0])
    return b"_" * length if found["name"] else (b"[=]" if found["lambda"] else b"").ljust(length)


def parse_statements(text: bytes) -> Node:
    return parse("cpp", _FOREIGN.sub(_filler, _with_blocks(text)) + b";")


def _with_blocks(text: bytes) -> bytes:
    """Kokkos's `KOKKOS_IF_ON_DEVICE((...))` holds statements, so it becomes a block."""
    for macro in re.finditer(rb"KOKKOS_IF_ON_\w+\s*\(\s*\(", text):
        inner = closing(text, macro.end() - 1)
        if end := re.compile(rb"\)\s*\)").match(text, inner):
            block = b"{".ljust(len(macro[0])) + text[macro.end() : inner] + b"}".ljust(len(end[0]))
            text = text[: macro.start()] + block + text[end.end() :]
    return text


def parse_expression(text: bytes) -> Node | None:
    """The expression, whose offsets are late by the length of `PREFIX`. None if the text is no expression."""
    root = parse_statements(PREFIX + text + b");}")
    inner = root.named_descendant_for_byte_range(len(PREFIX) - 1, len(PREFIX) + len(text) + 1)
    if root.has_error or inner is None or inner.type != "parenthesized_expression":
        return None
    return inner.named_children[0]
