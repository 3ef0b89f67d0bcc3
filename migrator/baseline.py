"""The findings that a team has accepted for now."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations, compress
from typing import NamedTuple
lazy import json
lazy from hashlib import sha256

from migrator.errors import MigrateError
from migrator.files.project import Project
from migrator.findings import Level
from migrator.linter import Diagnostic
from migrator.memo import remembered
from migrator.source import Source, decode, encode

DEFAULT_NAME = ".migrate-baseline.json"
_VERSION = 1
_LONGEST_LINE = 200  # bytes


class Key(NamedTuple):
    """What stays the same when a finding moves, is indented anew, or is worded differently."""

    path: str
    rule: str
    level: str
    code: str  # a digest of the line and of the text that is marked in it


def key_of(diagnostic: Diagnostic) -> Key:
    rule, source, finding = diagnostic
    line = _line_digest(source, source.line_start(finding.start))
    marked = source.data[finding.start : min(finding.end, source.line_end(finding.start))]
    return Key(source.path, rule, finding.level.value, digest(line.encode() + b"".join(marked.split())))


def _keys_of_the_line(diagnostic: Diagnostic) -> Iterator[Key]:
    """The keys that the finding would have if it marked other text of its line, or had a worse level.

    Another release of the tool may have reported the same fault so.
    """
    rule, source, finding = diagnostic
    levels = list(Level)[: list(Level).index(finding.level) + 1]
    line = _line_digest(source, source.line_start(finding.start)).encode()
    tokens = re.findall(rb"\w+|\S", source.line(finding.start)[:_LONGEST_LINE])
    for start, end in combinations(range(len(tokens) + 1), 2):
        code = digest(line + b"".join(tokens[start:end]))
        yield from (Key(source.path, rule, level.value, code) for level in levels)


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:16]


@remembered
def _line_digest(source: Source, start: int) -> str:
    return digest(source.line(start).translate(None, b" \t"))


class Baseline:
    def __init__(self, project: Project, must_exist: bool) -> None:
        named = project.settings.baseline
        self.file = os.path.join(project.root, named or DEFAULT_NAME)
        self._entries = _read(self.file) if os.path.exists(self.file) else Counter()
        self._by_path: dict[str, list[Key]] = {}
        for key in self._entries:
            self._by_path.setdefault(key.path, []).append(key)
        self._matched: dict[str, Counter[Key]] = {}
        if named and must_exist and not os.path.exists(self.file):
            raise MigrateError(f"{os.path.relpath(self.file)}: no such baseline; --write-baseline makes it")

    def split(self, path: str, found: list[Diagnostic]) -> tuple[list[Diagnostic], list[Diagnostic]]:
        """All the findings of one file, as the new ones and the accepted ones."""
        if path not in self._by_path:
            return found, []
        matched = self._matched[path] = Counter()

        def take(keys: Iterable[Key]) -> bool:
            key = next((key for key in keys if matched[key] < self._entries[key]), None)
            matched.update([key] if key else [])
            return key is not None

        is_accepted = [take([key_of(diagnostic)]) for diagnostic in found]
        unused = {key.rule for key in self._by_path[path] if matched[key] < self._entries[key]}
        for index, diagnostic in enumerate(found):
            if not is_accepted[index] and diagnostic.rule in unused:
                is_accepted[index] = take(_keys_of_the_line(diagnostic))
        new = [diagnostic for diagnostic, accepted in zip(found, is_accepted, strict=True) if not accepted]
        return new, list(compress(found, is_accepted))

    def accepted(self) -> int:
        return sum(matched.total() for matched in self._matched.values())

    def stale(self, was_checked: Callable[[Key], bool]) -> list[Key]:
        unmatched = self._entries.copy()
        for matched in self._matched.values():
            unmatched.subtract(matched)
        return sorted(filter(was_checked, unmatched.elements()))

    def renewed(self, found: Iterable[Diagnostic], was_checked: Callable[[Key], bool]) -> bytes:
        """The file's new content. What the run did not look at is kept. One entry a line merges well."""
        kept = (key for key in self._entries.elements() if not was_checked(key))
        keys = (key._replace(path=decode(os.fsencode(key.path))) for key in [*kept, *map(key_of, found)])
        rows = ",".join(f"\n  {json.dumps(key._asdict())}" for key in sorted(keys))
        return f'{{"version": {_VERSION}, "findings": [{rows}\n]}}\n'.encode()


def _read(file: str) -> Counter[Key]:
    try:
        with open(file, "rb") as stream:
            content = json.load(stream)
        if content["version"] != _VERSION:
            raise ValueError(f"its format is version {content['version']}, and this tool reads {_VERSION}")
        keys = (Key(*(str(row[field]) for field in Key._fields)) for row in content["findings"])
        # Paths are stored as UTF-8, whatever the locale.
        return Counter(key._replace(path=os.fsdecode(encode(key.path))) for key in keys)
    except (ValueError, KeyError, TypeError) as error:
        reason = error if isinstance(error, ValueError) else "a field is missing"
        raise MigrateError(
            f"{os.path.relpath(file)}: not a baseline: {reason}. If a merge has damaged it, "
            "delete it and run --write-baseline"
        ) from error
