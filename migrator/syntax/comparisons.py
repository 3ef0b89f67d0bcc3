"""A test of a variable against fixed text, as each language's reader gives it."""

import re
import warnings
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

from migrator.findings import Edit
from migrator.source import Source

type Kind = Literal["equals", "contains", "glob", "regex"]
type Renames = Mapping[str, str]


class Comparison(NamedTuple):
    source: Source
    start: int  # of the fixed text
    end: int
    subject: str  # the variable
    subject_at: int
    kind: Kind
    patterns: tuple[str, ...]
    # Makes the test take each new keyword for its old one. None where the place allows no rewrite.
    widen: Callable[[Renames], Edit] | None = None
    aliases: tuple[tuple[str, str], ...] = ()  # replaced in the value before it is compared

    def matches(self, keyword: str) -> bool:
        for text, replacement in self.aliases:
            keyword = keyword.replace(text, replacement)
        # A pattern that takes anything, as the last arm of a `case` does, is no test of the value.
        tests = (pattern for pattern in self.patterns if not _matches(self.kind, pattern, "_"))
        return any(_matches(self.kind, pattern, keyword) for pattern in tests)


def _matches(kind: Kind, pattern: str, keyword: str) -> bool:
    # The value may be a list of keywords, and so may the text that it is compared with.
    if kind != "regex" and keyword in re.split(r"[,;\s]+", pattern):
        return True
    if kind == "regex":
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return re.search(pattern, keyword) is not None
        except re.error, OverflowError:
            return keyword in pattern
    return fnmatchcase(keyword, pattern) if kind == "glob" else kind == "contains" and pattern in keyword


def respelled(text: str, renames: Renames) -> str:
    for old, new in renames.items():
        text = text.replace(old, new)
    return text
