"""Finds the rules at run time.

A rule is a module of `migrator.rules` whose name does not start with an underscore. Its docstring is its
manual page, `TRIGGERS` gives for each language the byte strings of which a file must hold one, and
`check(source, project)` yields findings.

Every run imports every rule. So a rule imports all but its triggers with `lazy from`, and that code is
loaded only when a file holds one of the triggers.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import NamedTuple

from migrator.files.project import Project
from migrator.findings import Finding
from migrator.languages import Language
from migrator.source import Source

_PACKAGE = "migrator.rules"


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
    # pkgutil would do this too, but it imports `inspect`, which slows each hook run by a tenth.
    files = sorted(file for folder in import_module(_PACKAGE).__path__ for file in os.listdir(folder))
    rules = (_load(file.removesuffix(".py")) for file in files if file.endswith(".py") and file[0].isalpha())
    return {rule.name: rule for rule in rules}


def _load(name: str) -> Rule:
    module = import_module(f"{_PACKAGE}.{name}")
    return Rule(name.replace("_", "-"), (module.__doc__ or "").strip(), module.TRIGGERS, module.check)
