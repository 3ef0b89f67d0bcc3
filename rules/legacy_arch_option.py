"""A build sets a VEGA or NAVI option that Kokkos 4.2 renamed.

## What it finds
`Kokkos_ARCH_VEGA906`, `VEGA908`, `VEGA90A`, `NAVI1030` and `NAVI1100`, in a `-D` flag, a `set()`, a
preset, or the instructions in a document.

## Why it matters
No release warns about the old names. `NAVI1100` went in 4.5. Kokkos ignores an option that it does not
know, and builds for whatever GPU the build host has.

## Example
```sh
cmake -DKokkos_ARCH_VEGA90A=ON ..      # deprecated
cmake -DKokkos_ARCH_AMD_GFX90A=ON ..
```

## Fix safety
The rename is safe when every Kokkos in range is 4.2 or later; otherwise the finding is a note. Code that
reads the option, and settings that meet it in one run of CMake, change along with it. An OFF beside another
GPU's ON stays and gains the new name, since the preset that it cancels may use either.

Old and new both ON is fatal. So the rename is unsafe for a preset that the project's documents or scripts
cancel by its old name, and for a flag beside a preset from outside the project.
"""

import re
from collections.abc import Iterator

from migrator.files.project import Project
from migrator.findings import Finding, Level
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source
lazy from migrator.data.gpus import gpus_by_keyword, renamed, renames
lazy from migrator.data.macros import RENAME
lazy from migrator.data.options import ARCH, architecture
lazy from migrator.facts.versions.recipes import is_recipe
lazy from migrator.kokkos.flags import group_of, surely_together
lazy from migrator.kokkos.flow import follow
lazy from migrator.kokkos.names import names, would_break_a_table
lazy from migrator.kokkos.presets import is_preset, settings
lazy from migrator.kokkos.steps import Cargo
lazy from migrator.kokkos.uses import Role, Use, is_searched_for, lists_both, use_of
lazy from migrator.syntax.dispatch import in_comment
lazy from migrator.syntax.prose import is_in_a_command, is_only_shown, speaks_of_the_rename
lazy from migrator.syntax.statements import after, before

from ._triggers import LEGACY_KEYWORDS, outside_cpp
lazy from ._kokkos.legacy import Coverage, consequence, coverage, held, range_for_a_rename
lazy from ._kokkos.option_readers import new_option, stands_beside_the_new_name
lazy from ._kokkos.option_rename import cancel_both, plan, rename
lazy from ._kokkos.plans import NO_CHANGE, Plan

TRIGGERS = outside_cpp(*LEGACY_KEYWORDS)


def check(source: Source, project: Project) -> Iterator[Finding]:
    for name in [] if is_recipe(source) else names(source):
        if (
            not name.text.lower().startswith("kokkos_arch_")
            or name.text.isupper()
            or not renamed(name.keyword)
        ):
            continue
        use = use_of(source, name)
        is_well_spelled = name.text == ARCH + name.keyword
        if use.role is Role.SETS and _is_advice_for_old_releases(use):
            continue
        if use.role is Role.MENTIONS:
            yield from _mention(project, use)
        elif use.role is Role.STORES and is_well_spelled:
            yield from _stored(project, use)
        elif use.is_off and is_well_spelled:
            yield from _off(project, use)
        elif use.may_be_on and is_well_spelled and not _is_beside_the_new_name(use):
            yield from _report(project, use, plan(project, use))


def _is_advice_for_old_releases(use: Use) -> bool:
    """Text that gives both spellings, each for its releases."""
    source, start = use.source, use.name.start
    if source.language is not Language.DOC and not in_comment(source, start):
        return False
    if not is_in_a_command(source, start) and speaks_of_the_rename(
        source, start, renames()[use.name.keyword]
    ):
        return True
    near = source.data[max(0, start - 400) : start + 400]
    by_release = rb"(?i)\b(?:older|earlier|before|prior to|up to)\b|< ?4\.[23]"
    return use.may_be_on and new_option(use).encode() in near and re.search(by_release, near) is not None


def _is_beside_the_new_name(use: Use) -> bool:
    """That is a conflict, and its fix leaves one of the two."""
    twin = None if is_only_shown(use.source, use.name.start) else group_of(use).get(new_option(use))
    return bool(
        twin and use.on and twin.on and surely_together(*sorted((use, twin), key=lambda each: each.span))
    )


def _report(project: Project, use: Use, planned: Plan, effect: str = "") -> list[Finding]:
    start, end, old = use.name
    new, keyword = new_option(use), renames()[use.name.keyword]
    found = planned.too_old or range_for_a_rename(project, use.source, start)
    if coverage(found, architecture(keyword)) is not Coverage.ALL:
        return held(start, end, old, new, found, keyword)
    if would_break_a_table(use.source, use.name, len(new) - len(old)):
        planned = Plan(risk="its table has no room for a longer name")
    if planned.fix is None:
        message = f"`{old}` is deprecated, but stays for now: {planned.risk}. Settle that, and write `{new}`."
        return [Finding(Level.NOTE, start, end, message, held=planned.risk)]
    level, problem = consequence(old, found)
    message = f"{effect or problem} Write `{new}`."
    message += f" The fix is unsafe: {planned.risk}." if planned.risk else ""
    return [
        Finding(
            level if use.role is Role.SETS else Level.WARNING,
            start,
            end,
            message,
            planned.fix,
            advice=found.advice,
        )
    ]


def _off(project: Project, use: Use) -> list[Finding]:
    start, end, old = use.name
    new, group = new_option(use), group_of(use)
    if new in group:
        return []
    if not any(other.may_be_on and other.name.keyword in gpus_by_keyword() for other in group.values()):
        message = f"`{old}` is deprecated. To cancel a preset in either spelling, switch `{new}` off as well."
        return [Finding(Level.NOTE, start, end, message)]
    found = range_for_a_rename(project, use.source, start)
    keyword = renames()[use.name.keyword]
    if coverage(found, architecture(keyword)) in (Coverage.NONE, Coverage.UNKNOWN):
        return held(start, end, old, new, found, keyword)
    message = (
        f"`{old}` is deprecated, and switching it off does not cancel a preset that uses the "
        "name from Kokkos "
        f"{RENAME.series}: two GPUs would be on, which is fatal. Switch `{new}` off as well."
    )
    return [Finding(Level.WARNING, start, end, message, cancel_both(use), advice=found.advice)]


def _mention(project: Project, use: Use) -> list[Finding]:
    start, end, old = use.name
    keyword = renames()[use.name.keyword]
    if speaks_of_the_rename(use.source, start, keyword) or lists_both(use.source, keyword):
        return []
    if re.search(rb"(?i)(?:off|disable|unset)|if ?\(", before(use.source, start) + after(use.source, end)):
        return [Finding(Level.NOTE, start, end, f"`{old}` is deprecated. Name `{new_option(use)}` here too.")]
    of_presets = _plan_for_presets(project, use.name.keyword)
    fix = rename(use)._replace(comments=(), safe=not of_presets.risk)
    planned = of_presets if of_presets.fix is None else of_presets._replace(fix=fix)
    return _report(project, use, planned, f"This text gives the deprecated `{old}`, so readers will use it.")


@remembered
def _plan_for_presets(project: Project, keyword: str) -> Plan:
    """Prose keeps in step with the presets that it may describe."""
    presets = filter(is_preset, settings(project, keyword, True, (Language.CMAKE, Language.JSON)))
    plans = (plan(project, preset) for preset in presets)
    return next((each for each in plans if each.risk), Plan(NO_CHANGE))


def _stored(project: Project, use: Use) -> list[Finding]:
    start, end, _ = use.name
    if speaks_of_the_rename(use.source, start, renames()[use.name.keyword]) or stands_beside_the_new_name(
        use
    ):
        return []
    if is_searched_for(use):
        message = f"This searches for the deprecated `{use.name.text}`, and will miss `{new_option(use)}`."
        return [Finding(Level.NOTE, start, end, message)]
    flow = follow(project, use.source, start, end, Cargo.OPTION)
    if flow.sinks and not flow.other_uses:
        return _report(project, use, plan(project, use))
    risk = "what this code does with the name is not clear"
    return _report(project, use, Plan(rename(use)._replace(safe=False), risk))
