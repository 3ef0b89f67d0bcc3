"""A Spack recipe gives Kokkos a VEGA or NAVI option.

## What it finds
In `package.py`: option strings, `self.define(...)`, f-strings, and tables of fragments that are upper-cased
and joined to `Kokkos_ARCH_` later. The versions come from `version`, `depends_on`, `when` and
`spec.satisfies`. `amdgpu_target` values are compiler targets, and are never touched.

## Why it matters
A recipe serves many releases. `Kokkos_ARCH_NAVI1100` is gone from 4.5, where Kokkos ignores it and builds for
the build host's GPU; the new names do not exist before 4.2.

## Example
```python
self.define("Kokkos_ARCH_VEGA90A", True)    # deprecated
self.define("Kokkos_ARCH_AMD_GFX90A" if self.spec.satisfies("^kokkos@4.2:") else "Kokkos_ARCH_VEGA90A", True)
```

## Fix safety
Safe. A name is renamed where every Kokkos has the new one, and chosen by version where only some do. A table
stays as it is, since other recipes import it; a new method maps its names where the option is put together.
"""

import re
from collections.abc import Iterator

from migrator.files.project import Project
from migrator.findings import Edit, Finding, Fix, Level
from migrator.source import Source
lazy from migrator.data.gpus import renamed
lazy from migrator.data.macros import RENAME
lazy from migrator.data.options import ARCH, architecture
lazy from migrator.facts.text_uses import is_in_a_pattern
lazy from migrator.facts.versions.recipes import is_recipe, range_in_recipe, read_recipe, version_query
lazy from migrator.kokkos.coverage import Coverage, coverage
lazy from migrator.kokkos.flags import group_of
lazy from migrator.kokkos.names import names
lazy from migrator.kokkos.rename.legacy import KEPT, REPLACED, comments, held, held_note
lazy from migrator.kokkos.rename.option_settings import cancel_both
lazy from migrator.kokkos.rename.plans import Plan, combined, unsafe
lazy from migrator.kokkos.rename.spack_table import check_tables, in_a_recipe
lazy from migrator.kokkos.rename.together import plan_around
lazy from migrator.kokkos.uses import Role, Use, use_of
lazy from migrator.syntax.spack_recipe import Recipe

from ._triggers import LEGACY_KEYWORDS, in_python

TRIGGERS = in_python(*LEGACY_KEYWORDS)


def check(source: Source, project: Project) -> Iterator[Finding]:
    if not is_recipe(source) or b"Kokkos_ARCH_" not in source.data:
        return
    recipe = read_recipe(source)
    for name in names(source):
        if name.text == ARCH + name.keyword and (new := renamed(name.keyword)):
            use = use_of(source, name)
            if is_in_a_pattern(source, name.start):
                message = f"This searches for the deprecated `{name.text}`, and will miss `{ARCH}{new}`."
                yield Finding(Level.NOTE, name.start, name.end, message)
            elif use.role in (Role.SETS, Role.STORES) and ARCH + new not in group_of(use):
                yield from _option(project, use, new, recipe)
    if recipe:
        yield from check_tables(source, recipe)


def _option(project: Project, use: Use, keyword: str, recipe: Recipe | None) -> list[Finding]:
    source, (start, end, old), new = use.source, use.name, ARCH + keyword
    found = range_in_recipe(source, start)
    having = coverage(found, architecture(keyword))
    if use.is_off and having in (Coverage.ALL, Coverage.SOME):
        is_cancelling = any(other.may_be_on for other in group_of(use).values())
        message = f"`{old}` is deprecated. To cancel it in either spelling, switch `{new}` off as well."
        fix = cancel_both(use) if is_cancelling else None
        return [Finding(Level.WARNING if fix else Level.NOTE, start, end, message, fix)]
    if having is Coverage.ALL:
        fix = Fix((Edit(source.path, start, end, new),), True, comments(source, start, (REPLACED, old)))
    else:
        fix = _choose_by_version(use, recipe) if having is Coverage.SOME and recipe else None
    if fix is None:
        return held(start, end, old, new, found, keyword)
    own = (
        Plan(fix) if use.role is Role.SETS else unsafe("what this code does with the name is not clear", fix)
    )
    plan = combined([own, plan_around(project, source, start, use.name.keyword)])
    if plan.fix is None:
        return [held_note(start, end, old, new, plan)]
    level, problem = in_a_recipe(old, found)
    cure = (
        f"Write `{new}`."
        if having is Coverage.ALL
        else f"Choose `{new}` from Kokkos {RENAME.series} on: {found.evidence}."
    )
    risk = f" The fix is unsafe: {plan.obstacle}." if plan.obstacle else ""
    return [Finding(level, start, end, f"{problem}{risk} {cure}", plan.fix)]


def _choose_by_version(use: Use, recipe: Recipe) -> Fix | None:
    source, offset = use.source, use.name.start
    literal = next((each for each in recipe.literals if each.span[0] <= offset < each.span[1]), None)
    query = version_query(source)
    if literal is None or query is None or not recipe.method_at(offset):
        return None
    old = source.text(*literal.span)
    # Every legacy option of the string changes at once, so that their fixes are one and the same.
    renamed_text = re.sub(r"Kokkos_ARCH_(\w+)", lambda name: ARCH + (renamed(name[1]) or name[1]), old)
    quote = "'" if old.rstrip().endswith("'") else '"'
    choice = f"{renamed_text} if self.spec.satisfies({quote}{query}{RENAME.series}:{quote}) else {old}"
    edit = Edit(source.path, *literal.span, choice if literal.stands_alone else f"({choice})")
    return Fix((edit,), True, comments(source, literal.span[0], (KEPT, use.name.text)))
