"""A build sets a VEGA or NAVI option that Kokkos 4.2 renamed.

## What it finds
`Kokkos_ARCH_VEGA906`, `VEGA908`, `VEGA90A`, `NAVI1030` and `NAVI1100`, in a `-D` flag, a `set()`, a
preset, or the instructions in a document.

## Why it matters
No release warns about the old names. `NAVI1100` went in 4.5, and the others in 5.3. Kokkos ignores an option
that it does not know, and builds for whatever GPU the build host has.

## Example
```sh
cmake -DKokkos_ARCH_VEGA90A=ON ..      # deprecated
cmake -DKokkos_ARCH_AMD_GFX90A=ON ..
```

## Fix safety
The rename is safe when every Kokkos that the line may meet is 4.2 or later, and every other use of the name
is accounted for. Otherwise the finding is a note that cites the line in the way. Code that reads the option,
and settings that may meet it in one run of CMake, change in the same fix. An OFF stays and gains the new
name, since the setting that it cancels may use either.

Old and new both ON is fatal. So the rename is unsafe for a preset that the project's documents or scripts
cancel by its old name, and for a flag beside a preset from outside the project.
"""

import re
from collections.abc import Iterator

from migrator.files.project import Project
from migrator.findings import Finding, Level
from migrator.languages import Language
from migrator.source import Source
lazy from migrator.data.gpus import gpus_by_keyword, renames
lazy from migrator.data.macros import RENAME
lazy from migrator.data.options import ARCH, architecture
lazy from migrator.facts.text_uses import is_in_a_pattern
lazy from migrator.facts.versions.evidence import kokkos_at
lazy from migrator.facts.versions.recipes import is_recipe
lazy from migrator.kokkos.coverage import Coverage, coverage
lazy from migrator.kokkos.flags import group_of, surely_together
lazy from migrator.kokkos.flow import follow
lazy from migrator.kokkos.names import name_at, would_break_a_table
lazy from migrator.kokkos.rename.legacy import held, held_note, is_kept_for_old_releases, setting_finding
lazy from migrator.kokkos.rename.mentions import for_patches, mentions_in
lazy from migrator.kokkos.rename.option_settings import (
    Setting,
    cancel_both,
    releases_met,
    renamed_option,
    setting_at,
)
lazy from migrator.kokkos.rename.other_uses import is_listed_with_the_new_name
lazy from migrator.kokkos.rename.plans import Plan, combined, hold, unsafe
lazy from migrator.kokkos.rename.together import plan_of_presets, plan_rename
lazy from migrator.kokkos.steps import Payload
lazy from migrator.kokkos.uses import Role, Use, lists_both, speaks_of_the_rename, use_of
lazy from migrator.syntax.dispatch import in_comment
lazy from migrator.syntax.prose import is_in_a_command, is_only_shown
lazy from migrator.syntax.statements import after, before

from ._triggers import LEGACY_KEYWORDS, outside_cpp

TRIGGERS = outside_cpp(*LEGACY_KEYWORDS)


def check(source: Source, project: Project) -> Iterator[Finding]:
    if is_recipe(source):
        return
    for mention in mentions_in(source):
        name = name_at(source, mention.start)
        if name is None or name.text.isupper() or name.text.upper() != (ARCH + mention.text).upper():
            continue
        if name.keyword not in renames():
            continue
        use = use_of(source, name)
        is_well_spelled = name.text == ARCH + name.keyword
        if use.role is Role.SETS and _is_advice_for_old_releases(use):
            continue
        if is_in_a_pattern(source, name.start):
            if not mention.stands_with(renames()[name.keyword]):
                message = (
                    f"This searches for the deprecated `{name.text}`, and will miss `{_new_option(use)}`."
                )
                yield Finding(Level.NOTE, name.start, name.end, message)
        elif use.role is Role.MENTIONS:
            yield from _mention(project, use)
        elif setting := setting_at(project, mention):
            yield from _setting(project, setting, use)
        elif use.role is Role.STORES and is_well_spelled:
            yield from _stored(project, use)
        elif use.is_off and is_well_spelled:
            yield from _off(project, use)


def _new_option(use: Use) -> str:
    return ARCH + renames()[use.name.keyword]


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
    return use.may_be_on and _new_option(use).encode() in near and re.search(by_release, near) is not None


def _is_beside_the_new_name(use: Use) -> bool:
    """That is a conflict, and its fix leaves one of the two."""
    twin = None if is_only_shown(use.source, use.name.start) else group_of(use).get(_new_option(use))
    return bool(
        twin and use.on and twin.on and surely_together(*sorted((use, twin), key=lambda each: each.span))
    )


def _setting(project: Project, setting: Setting, use: Use) -> list[Finding]:
    start, end, old = use.name
    found, system = releases_met(project, setting)[0]
    if _is_beside_the_new_name(use) or is_kept_for_old_releases(found, renames()[setting.keyword], system):
        return []
    return [setting_finding(start, end, old, _new_option(use), plan_rename(project, setting), found)]


def _off(project: Project, use: Use) -> list[Finding]:
    start, end, old = use.name
    new, group = _new_option(use), group_of(use)
    if new in group:
        return []
    if not any(other.may_be_on and other.name.keyword in gpus_by_keyword() for other in group.values()):
        message = f"`{old}` is deprecated. To cancel a preset in either spelling, switch `{new}` off as well."
        return [Finding(Level.NOTE, start, end, message)]
    found, keyword = kokkos_at(project, use.source, start), renames()[use.name.keyword]
    if coverage(found, architecture(keyword)) in (Coverage.NONE, Coverage.UNKNOWN):
        return held(start, end, old, new, found, keyword)
    if (patched := for_patches(project, use.source)).fix is None:
        return [held_note(start, end, old, new, patched)]
    message = (
        f"`{old}` is deprecated, and switching it off does not cancel a preset with the name from Kokkos "
        f"{RENAME.series}: two GPUs would be on, which is fatal. Switch `{new}` off as well."
    )
    return [Finding(Level.WARNING, start, end, message, cancel_both(use), advice=found.advice)]


def _mention(project: Project, use: Use) -> list[Finding]:
    source, (start, end, old) = use.source, use.name
    keyword = renames()[use.name.keyword]
    if speaks_of_the_rename(source, start, keyword) or lists_both(source, keyword):
        return []
    if re.search(rb"(?i)(?:off|disable|unset)|if ?\(", before(source, start) + after(source, end)):
        return [
            Finding(Level.NOTE, start, end, f"`{old}` is deprecated. Name `{_new_option(use)}` here too.")
        ]
    own = Plan(renamed_option(use)._replace(comments=()))
    if would_break_a_table(source, use.name, len(_new_option(use)) - len(old)):
        own = hold("its table has no room for a longer name", "Widen its column.")
    plan = combined([own, plan_of_presets(project, source, use.name.keyword)])
    return _in_text(project, use, plan, f"This text gives the deprecated `{old}`, so readers will use it.")


def _stored(project: Project, use: Use) -> list[Finding]:
    keyword = renames()[use.name.keyword]
    if speaks_of_the_rename(use.source, use.name.start, keyword) or is_listed_with_the_new_name(use):
        return []
    other_use = follow(project, use.source, use.name.start, use.name.end, Payload.OPTION).first_other_use
    place = other_use.cite() if other_use else "this code"
    plan = unsafe(f"what {place} does with the name is not clear", renamed_option(use))
    return _in_text(
        project, use, plan, f"`{use.name.text}` is deprecated: Kokkos {RENAME.series} renamed it."
    )


def _in_text(project: Project, use: Use, plan: Plan, problem: str) -> list[Finding]:
    """The finding for a name that is not known to set the option."""
    start, end, old = use.name
    new, keyword = _new_option(use), renames()[use.name.keyword]
    found = kokkos_at(project, use.source, start)
    if coverage(found, architecture(keyword)) is not Coverage.ALL:
        return held(start, end, old, new, found, keyword)
    if plan.fix is None:
        return [held_note(start, end, old, new, plan)]
    risk = f" The fix is unsafe: {plan.obstacle}." if plan.obstacle else ""
    return [
        Finding(Level.WARNING, start, end, f"{problem}{risk} Write `{new}`.", plan.fix, advice=found.advice)
    ]
