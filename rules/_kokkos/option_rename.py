"""Plans the rename of an option, with everything in other files that must change along with it."""

import re
from collections.abc import Iterator

from migrator.data.gpus import renames
from migrator.data.options import architecture
from migrator.facts.build_files import names
from migrator.files.project import Project
from migrator.findings import Fix
from migrator.kokkos.flags import add_twin, group_of
from migrator.kokkos.names import respell
from migrator.kokkos.presets import (
    is_dead_code,
    is_preset,
    loads_only_others,
    partners,
    preset_paths,
    presets_of,
    runs_cmake,
    settings,
)
from migrator.kokkos.uses import Form, Use
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax.dispatch import command_at

from .legacy import CURE, KEPT, REPLACED, Coverage, cache_advice, comments, coverage, range_for_a_rename
from .option_readers import (
    for_readers,
    new_option,
    searched_at,
)
from .plans import NO_CHANGE, Plan, combined


def rename(use: Use) -> Fix:
    source, name = use.source, use.name
    wordings = [(REPLACED, name.text), (CURE, f"-U{name.text}")]
    if use.form is Form.COMMAND and not re.search(rb"\bCACHE\b|(?i:option)", source.data[slice(*use.span)]):
        del wordings[1]
    return Fix(
        (respell(source, name, new_option(use)),),
        True,
        comments(source, name.start, *wordings),
    )


def cancel_both(use: Use) -> Fix | None:
    twin = add_twin(use, new_option(use))
    return twin and Fix((twin,), True, comments(use.source, use.name.start, (KEPT, use.name.text)))


def plan(project: Project, use: Use) -> Plan:
    """Old and new both ON is fatal, so settings that can meet in one run of CMake are renamed together."""
    together = _meeting(project, use)
    for each in together:
        found = range_for_a_rename(project, each.source, each.name.start)
        if coverage(found, architecture(renames()[use.name.keyword])) is not Coverage.ALL:
            return Plan(too_old=found)
    parts = [Plan(rename(each)) for each in together]
    parts += [
        *for_readers(project, use.name.keyword),
        *(part for each in together for part in _around(project, each)),
    ]
    return combined(parts, cache_advice(use.name.keyword))


def _around(project: Project, use: Use) -> Iterator[Plan]:
    """What cancels this setting, and what it may meet that cannot be seen."""
    if (twin := group_of(use).get(new_option(use))) and twin.is_off:
        yield Plan(risk=f"{twin.cite()} switches the new name off")
    if (last := group_of(use).get(use.name.text)) and last.is_off:
        fix = cancel_both(last)
        yield Plan(fix, "" if fix else f"{last.cite()} switches it off by its old name")
    if (reader := searched_at(project, use)) is not None:
        yield Plan(NO_CHANGE, f"{use.source.cite(reader)} may look for the old name in this setting")
    for preset in (
        presets_of(use.source, command_at(use.source, use.name.start)) if use.form is Form.FLAG else ()
    ):
        if not preset_paths(project, preset):
            yield Plan(
                NO_CHANGE,
                f"the preset {preset}, from outside the project, may set the old name, and both ON is fatal",
            )
    if is_preset(use) or (use.form is not Form.COMMAND and not runs_cmake(use)):
        yield _cancelled(project, use.source, use.name.keyword, is_preset(use))


@remembered
def _cancelled(project: Project, source: Source, keyword: str, by_anyone: bool) -> Plan:
    parts = []
    for off in settings(project, keyword, False):
        if not by_anyone and off.source is not source and not names(off.source, source):
            continue
        if loads_only_others(project, off, source) or is_dead_code(off):
            continue
        twin = group_of(off).get(new_option(off))
        if twin and twin.may_be_on:
            continue
        fix = NO_CHANGE if twin else cancel_both(off)
        if fix is None:
            parts.append(
                Plan(risk=f"{off.cite()} switches it off by its old name, and can take no second name")
            )
        elif by_anyone and off.form is Form.FLAG and off.source.language is not Language.CMAKE:
            parts.append(
                Plan(
                    fix,
                    f"{off.cite()} cancels this preset by its old name, and users have saved that command",
                )
            )
        else:
            parts.append(Plan(fix))
    return combined(parts)


def _meeting(project: Project, use: Use) -> list[Use]:
    """This setting, and those in other files that one run of CMake may see along with it."""
    together, pending = {use: None}, [use]
    while pending:
        for other in partners(project, pending.pop()):
            if other not in together:
                together[other] = None
                pending.append(other)
    return list(together)
