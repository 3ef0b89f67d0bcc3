"""Finds the rules at run time.

A rule is a module of `migrator.rules` whose name does not start with an underscore. Its docstring is its
manual page, `TRIGGERS` gives for each language the byte strings of which a file must hold one, and
`check(source, project)` yields findings. A rule may also have:

- `is_wanted(settings)`, if it serves only some runs;
- `triggers_for(settings)`, if some runs can afford wider triggers than `TRIGGERS`;
- `preview(source, project)`, which yields what only `--to kokkos` would report. The summary counts these.

Every run imports every rule. So a rule imports all but its triggers with `lazy from`, and that code is
loaded only when a file holds one of the triggers.
"""

import pkgutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import NamedTuple

from migrator.config.settings import Settings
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
    is_wanted: Callable[[Settings], bool] = lambda settings: True
    triggers_for: Callable[[Settings], Mapping[Language, Sequence[bytes]]] | None = None
    preview: Callable[[Source, Project], Iterable[Finding]] | None = None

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
    lambda source, project: (),  # it needs what the others find, so the linter reports it
)


@cache
def known_rules() -> dict[str, Rule]:
    """All that a user can select, ignore or have explained."""
    return {**all_rules(), UNUSED_SUPPRESSION.name: UNUSED_SUPPRESSION}


def selected_rules(settings: Settings) -> list[Rule]:
    return [
        rule._replace(triggers=rule.triggers_for(settings)) if rule.triggers_for else rule
        for rule in known_rules().values()
        if settings.selects(rule.name) and rule.is_wanted(settings)
    ]


@cache
def all_rules() -> dict[str, Rule]:
    modules = pkgutil.iter_modules(import_module(_PACKAGE).__path__)
    rules = (_load(module.name) for module in modules if not module.name.startswith("_"))
    return {rule.name: rule for rule in rules}


def _load(name: str) -> Rule:
    module = import_module(f"{_PACKAGE}.{name}")
    rule = Rule(name.replace("_", "-"), (module.__doc__ or "").strip(), module.TRIGGERS, module.check)
    return rule._replace(
        **{part: vars(module)[part] for part in Rule._field_defaults if part in vars(module)}
    )
