"""Finds the rules at run time.

A rule is a module of `migrator.rules` whose name does not start with an underscore. Its docstring is its
manual page, `TRIGGERS` gives for each language the byte strings of which a file must hold one, and
`check(source, project)` yields findings.

Importing every rule would take longer than a whole hook run. So where `TRIGGERS` is built from the words in
`_triggers.py`, only that statement and the docstring are run, and the module is imported on its first hit.
"""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple, cast

from migrator.findings import Finding
from migrator.languages import Language
from migrator.project.tree import Project
from migrator.source import Source

_PACKAGE = "migrator.rules"
_HEADER = r'(?ms)\A""".*?"""\n|^from \._triggers import (?:\(.*?\)|[^\n]*)\n|^TRIGGERS = .*?\n\n'


class Rule(NamedTuple):
    name: str
    manual: str
    triggers: Mapping[Language, Sequence[bytes]]
    check: Callable[[Source, Project], Iterable[Finding]]

    @property
    def summary(self) -> str:
        return self.manual.partition("\n")[0]


UNUSED_SUPPRESSION = Rule(
    "unused-suppression",
    """A suppression comment that silences nothing.

A `migrate: ignore[...]` comment outlives the finding that it was written for, or misspells the rule. It would
then hide the next finding on its line. Remove the comment, or correct the name.

This is a note, and has no fix. A comment is judged only for the rules that were run.""",
    dict.fromkeys(Language, (b"migrate:",)),
    lambda source, project: (),  # it needs what the others find, so the checker reports it
)


@cache
def known_rules() -> dict[str, Rule]:
    """All that a user can select, ignore or have explained."""
    return {**all_rules(), UNUSED_SUPPRESSION.name: UNUSED_SUPPRESSION}


@cache
def all_rules() -> dict[str, Rule]:
    folders = import_module(_PACKAGE).__path__
    files = sorted((name, folder) for folder in folders for name in os.listdir(folder))
    rules = (_load(name[:-3], folder) for name, folder in files if name.endswith(".py") and name[0] != "_")
    return {rule.name: rule for rule in rules}


def _load(name: str, folder: str) -> Rule:
    with open(f"{folder}/{name}.py", encoding="utf-8") as file:
        header = "".join(re.findall(_HEADER, file.read()))
    module = f"{_PACKAGE}.{name}"
    declared: dict[str, Any] = {"__package__": _PACKAGE}
    if "\nfrom ._triggers import" in header:
        exec(header, declared)
    else:
        declared = vars(import_module(module))

    def check(source: Source, project: Project) -> Iterable[Finding]:
        return cast(Iterable[Finding], import_module(module).check(source, project))

    return Rule(name.replace("_", "-"), (declared["__doc__"] or "").strip(), declared["TRIGGERS"], check)
