"""Names by which a code host knows a finding again in the next run."""

import os
from collections import Counter
from collections.abc import Iterator

from migrator.baseline import digest, key_of
from migrator.report.entries import Entry


def with_fingerprints(entries: list[Entry]) -> Iterator[tuple[Entry, str]]:
    """Equal lines of one file are told apart by their order."""
    seen: Counter[str] = Counter()
    for entry in entries:
        key = key_of(entry.diagnostic)
        identity = f"{key.path}\0{key.rule}\0{key.code}"
        seen[identity] += 1
        yield entry, digest(os.fsencode(f"{identity}\0{seen[identity]}"))
