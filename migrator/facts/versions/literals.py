"""Where the version of a pin or a bound is written out, which may be in a variable of another file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.facts.build_files import holding
from migrator.files.project import Project
from migrator.languages import Language
from migrator.source import Source, encode
from migrator.syntax.variables import EXPANSION, assignments

_VERSION = rb"(?<![\d.])[2-9]\.\d\d?(?:\.\d\d?)?(?!\.?\d)"
_DEEPEST = 4  # variables that stand for variables
_REACH = 1000  # bytes between a command's start and its version


class WrittenVersion(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text(self.start, self.end)


def literals_of(project: Project, source: Source, offset: int, ref: str) -> list[WrittenVersion]:
    """The versions in `ref`, which the command at this offset writes, and in the variables that it reads."""
    word = encode(ref)
    start = source.data.find(word, offset, offset + _REACH + len(word))
    if start < 0:
        start = source.data.rfind(word, max(0, offset - _REACH), offset)
    own = _versions_in(source, start, start + len(word)) if start >= 0 else ()
    return list(dict.fromkeys([*own, *_in_variables(project, source, ref, _DEEPEST)]))


def _versions_in(source: Source, start: int, end: int) -> Iterator[WrittenVersion]:
    for number in re.compile(_VERSION).finditer(source.data, start, end + 2):
        if number.end() <= end:
            yield WrittenVersion(source, *number.span())


def _in_variables(project: Project, source: Source, text: str, depth: int) -> Iterator[WrittenVersion]:
    names = {each[1] or each[2] or each[4] for each in re.finditer(EXPANSION, text)}
    for name in sorted(names) if depth else ():
        is_own = assignments(source, name) or source.language is not Language.CMAKE
        for setter in [source] if is_own else holding(project, (encode(name),), (Language.CMAKE,)):
            for assignment in assignments(setter, name):
                yield from _versions_in(setter, assignment.start + len(name), assignment.end)
                yield from _in_variables(project, setter, " ".join(assignment.values), depth - 1)
