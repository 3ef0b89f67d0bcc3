"""Reads Dockerfiles, as far as where each instruction starts and ends."""

import re
from bisect import bisect_right

from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax.statements import Statement, logical_line, slot_above


@remembered
def _instructions(source: Source) -> list[tuple[int, bool]]:
    """Where each starts, and whether it has a here-document."""
    found: list[tuple[int, bool]] = []
    continued = False
    terminators: list[bytes] = []
    fold = b"`" if re.match(rb"(?i)(?:#[^\n]*\n)*?#\s*escape\s*=\s*`", source.data[:500]) else b"\\"
    for start in source.line_starts():
        line = source.line(start).strip()
        if terminators and not continued:
            terminators = terminators[line == terminators[0] :]
            continue
        if not continued:
            found.append((start, False))
        if line and not line.startswith(b"#"):
            continued = line.endswith(fold)
            terminators += re.findall(rb"""(?<!<)<<-?["']?([A-Za-z_]\w*)""", line)
            found[-1] = (found[-1][0], bool(terminators))
    return found


def statement_at(source: Source, offset: int) -> Statement:
    instructions = _instructions(source)
    index = max(1, bisect_right(instructions, offset, key=lambda instruction: instruction[0]))
    start, has_document = instructions[index - 1]
    end = instructions[index][0] - 1 if index < len(instructions) else len(source.data)
    command = logical_line(source, offset) if has_document else Statement(start, end)
    return command._replace(slot=slot_above(source, start))
