"""Names by which a code host knows a finding again in the next run."""

import os
import re
import struct
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from migrator.baseline import digest, key_of
from migrator.report.entries import Entry
from migrator.report.hosted import hosted_path
from migrator.source import Source

_HASHED_UNITS = 100  # UTF-16 code units from the start of a line
_END_OF_FILE = "\uffff"


def with_fingerprints(entries: list[Entry]) -> Iterator[tuple[Entry, str]]:
    """Equal lines of one file are told apart by their order."""
    seen: Counter[str] = Counter()
    for entry in entries:
        key = key_of(entry.diagnostic)
        identity = f"{hosted_path(entry)}\0{key.rule}\0{key.code}"
        seen[identity] += 1
        yield entry, digest(os.fsencode(f"{identity}\0{seen[identity]}"))


def github_line_hashes(entries: list[Entry]) -> Iterator[str]:
    """Each entry's `primaryLocationLineHash`, which is the only fingerprint in SARIF that GitHub reads.

    It must equal what GitHub's upload-sarif action computes, since that warns about any other value.
    """
    for source, group in groupby(entries, lambda entry: entry.diagnostic.source):
        lines = [entry.start.line for entry in group]
        hashes = _line_hashes(source, set(lines))
        yield from (hashes[line] for line in lines)


def _line_hashes(source: Source, lines: set[int]) -> dict[int, str]:
    """A hash of the text from the line's start on, and how many lines so far start with that text."""
    wanted = {text for line, text in enumerate(_hashed_texts(source), 1) if line in lines}
    seen: Counter[bytes] = Counter()
    hashes = {}
    for line, text in enumerate(_hashed_texts(source), 1):
        if text in wanted:
            seen[text] += 1
        if line in lines:
            hashes[line] = f"{_polynomial_hash(text):x}:{seen[text]}"
    return hashes


def _hashed_texts(source: Source) -> Iterator[bytes]:
    """For each line, the text from its start on: in UTF-16, without blanks, and of a fixed length."""
    text = (source.bom + source.data).decode("utf-8", "replace")
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace(" ", "").replace("\t", "")
    text += _END_OF_FILE + "\0" * _HASHED_UNITS
    for line in re.finditer("(?m)^", text):
        yield text[line.start() : line.start() + _HASHED_UNITS].encode("utf-16-le")[: 2 * _HASHED_UNITS]


def _polynomial_hash(text: bytes) -> int:
    value = 0
    for unit in struct.unpack(f"<{_HASHED_UNITS}H", text):
        value = (value * 37 + unit) % 2**64
    return value
