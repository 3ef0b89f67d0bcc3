"""Reads YAML, with tree-sitter-yaml. A script in a literal block goes to the shell reader."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from migrator.errors import MigrateError
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax import shell
from migrator.syntax.grammars import parse
from migrator.syntax.statements import Statement, logical_line, slot_above

MAX_NESTING = 200
_LARGEST_PARSED = 768 << 10  # the tree may take several hundred times the text

_PAIRS = ("block_mapping_pair", "flow_pair")
_SCALARS = ("block_scalar", "plain_scalar", "single_quote_scalar", "double_quote_scalar")
_SCRIPT_KEYS = ("run", "script", "before_script", "after_script", "command", "commands", "bash")


class Entry:
    """A key with its value, an item of a list, or a scalar."""

    def __init__(self, kind: str, start: int, end: int, parent: Entry | None, key: str = "") -> None:
        self.kind = kind  # "pair", "item", "scalar" or "file"
        self.start = start
        self.end = end
        self.parent = parent
        self.key = key
        self.children: list[Entry] = []

    def lineage(self) -> Iterator[Entry]:
        entry: Entry | None = self
        while entry:
            yield entry
            entry = entry.parent

    def key_path(self) -> list[str]:
        """From the innermost outwards."""
        return [entry.key for entry in self.lineage() if entry.kind == "pair"]

    def child(self, key: str) -> Entry | None:
        return next((child for child in self.children if child.key == key), None)

    def scalars(self) -> Iterator[Entry]:
        for child in self.children:
            yield from [child] if child.kind == "scalar" else child.scalars()


def _refuse_deep_indentation(data: bytes) -> None:
    """The grammar crashes past 250 open blocks, and each indentation may open two."""
    columns: list[int] = []
    for line in re.finditer(rb"(?m)^( *)((?:[-?:][ \t]+)*)[^\s#]", data):
        del columns[bisect_left(columns, len(line[1])) :]
        columns += range(len(line[1]), len(line[1]) + len(line[2].split()) + 1)
        if len(columns) > MAX_NESTING // 2:
            raise MigrateError(f"the YAML is nested more than {MAX_NESTING // 2} indentations deep")


@remembered
def outline(source: Source) -> Entry:
    if len(source.data) > _LARGEST_PARSED:
        raise MigrateError(f"{source.path} is larger than the limit of {_LARGEST_PARSED >> 10} KiB for YAML")
    _refuse_deep_indentation(source.data)
    root = Entry("file", 0, len(source.data), None)
    # The grammar gives up on bytes that are not UTF-8.
    text = re.sub(rb"[\x80-\xff]", b"_", source.data)
    pending = [(parse("yaml", text), root, 0)]
    while pending:
        node, parent, depth = pending.pop()
        if depth > MAX_NESTING:
            raise MigrateError(f"the YAML is nested more than {MAX_NESTING} deep")
        inside, kind, key = node.named_children, "", ""
        if node.type in _PAIRS:
            name, value = node.child_by_field_name("key"), node.child_by_field_name("value")
            inside, kind = [value] if value else [], "pair"
            key = source.text(name.start_byte, name.end_byte).strip("\"'") if name else ""
        elif node.type in _SCALARS:
            inside, kind = [], "scalar"
        elif node.type in ("block_sequence_item", "flow_mapping"):
            kind = "item"
        if kind:
            parent.children.append(Entry(kind, node.start_byte, node.end_byte, parent, key))
            parent, depth = parent.children[-1], depth + 1
        pending += [(child, parent, depth) for child in reversed(inside)]
    return root


def entry_at(source: Source, offset: int) -> Entry:
    entry = outline(source)
    while True:
        index = bisect_right(entry.children, offset, key=lambda child: child.start) - 1
        if index < 0 or offset >= entry.children[index].end:
            return entry
        entry = entry.children[index]


def values(source: Source, entry: Entry | None) -> list[str]:
    return [source.text(each.start, each.end).strip("\"'") for each in entry.scalars()] if entry else []


def statement_at(source: Source, offset: int) -> Statement:
    entry = entry_at(source, offset)
    if entry.kind != "scalar":
        # A key or a comment; or text that the grammar could not read, which gets no comment.
        is_key = entry.kind == "pair" and source.line_start(entry.start) == source.line_start(offset)
        slot = slot_above(source, _free_line(source, source.line_start(offset))) if is_key else None
        return logical_line(source, offset)._replace(slot=slot)
    holder = entry.parent if entry.parent and entry.parent.kind != "file" else entry
    slot = slot_above(source, _free_line(source, source.line_start(holder.start)))
    if not source.data.startswith(b"|", entry.start):
        return Statement(entry.start, entry.end, slot)
    if not set(entry.key_path()[:1]) & set(_SCRIPT_KEYS):
        return logical_line(source, offset)._replace(slot=slot)
    script, shift = _script(source, entry)
    start, end, _ = shell.statement_at(script, max(0, offset - shift))
    # The comment goes above the key, since the shell of a step may be one that has no `#` comments.
    return Statement(start + shift, end + shift, slot)


@remembered
def _free_line(source: Source, line: int) -> int:
    while (around := entry_at(source, line)).kind == "scalar" and around.start < line:
        line = source.line_start(around.start)
    return line


@remembered
def _script(source: Source, block: Entry) -> tuple[Source, int]:
    """A literal block as a script of the same length, and its offset in the file."""
    start = source.data.find(b"\n", block.start, block.end) + 1 or block.end
    text = source.data[start : block.end]
    first_line = re.search(rb"(?m)^( *)\S", text)
    indent = first_line[1] if first_line else b""
    # A here-document ends only at a word in the first column.
    text = re.sub(rb"(?m)(?<!\\\n)(?<!\\\r\n)^" + indent, b"\n" * len(indent), text)
    return Source(source.path, text, Language.SHELL), start
