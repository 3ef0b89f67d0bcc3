"""Plans the rename of an option, with everything in other files that must change along with it."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from migrator.data.gpus import renames
from migrator.data.options import ARCH, architecture
from migrator.findings import Fix
from migrator.languages import Language
from migrator.memo import remembered
from migrator.project.definitions import definitions_in, templates_holding
from migrator.project.flow import Cargo, follow
from migrator.project.presets import (
    is_dead_code,
    is_preset,
    loads_only_others,
    partners,
    preset_paths,
    presets_of,
    runs_cmake,
    settings,
)
from migrator.project.ranges import KokkosRange
from migrator.project.scripts import holding, names
from migrator.project.tree import Project
from migrator.source import Source
from migrator.syntax.flags import add_twin, group_of
from migrator.syntax.layout import BRACKETED, command_at, in_comment
from migrator.syntax.statements import after, before
from migrator.syntax.uses import Form, Role, Use, respell, uses

from ._definers import define_both, is_done
from ._legacy import CURE, KEPT, REPLACED, Coverage, cache_advice, comments, coverage, range_for_a_rename
from ._readers import readers_in
from ._triggers import FAMILY_WORDS

NO_CHANGE = Fix((), safe=True)


class Plan(NamedTuple):
    fix: Fix | None = None
    risk: str = ""  # why the fix is unsafe, or why there is none
    too_old: KokkosRange | None = None  # the version that holds it back


def joined(fixes: list[Fix], advice: str = "") -> Fix:
    edits = tuple(dict.fromkeys(edit for fix in fixes for edit in fix.edits))
    remarks = tuple(dict.fromkeys(comment for fix in fixes for comment in fix.comments))
    return Fix(edits, all(fix.safe for fix in fixes), remarks, advice)


def new_option(use: Use) -> str:
    return ARCH + renames()[use.name.keyword]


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


def combined(parts: list[Plan], advice: str = "") -> Plan:
    """One part with no fix holds back the whole; one with a risk makes it unsafe."""
    if blocked := next((part for part in parts if part.fix is None), None):
        return blocked
    risk = next((part.risk for part in parts if part.risk), "")
    return Plan(joined([part.fix for part in parts if part.fix], advice)._replace(safe=not risk), risk)


@remembered
def for_readers(project: Project, keyword: str) -> list[Plan]:
    """What makes the project's CMake code and header templates see the new option."""
    parts = []
    for source in holding(project, FAMILY_WORDS, (Language.CMAKE,)):
        for reader in readers_in(project, source):
            if reader.reads(keyword) and reader.is_of_the_option:
                risk = f"{source.cite(reader.start)} reads the old name, and cannot take both"
                parts.append(Plan(reader.fix, "" if reader.fix and reader.fix.safe else risk))
        for use in _unexplained(project, source, keyword):
            parts.append(Plan(NO_CHANGE, f"{use.cite()} holds the old name, and may read the option by it"))
    for source in templates_holding(project, ARCH + keyword):
        filled = re.search(rb"[@{]%s[@}]" % (ARCH + keyword).encode(), source.data)
        if filled and renames()[keyword].encode() not in source.data:
            parts.append(Plan(risk=f"{source.cite(filled.start())} is filled in from the old name"))
        for definition in definitions_in(source):
            if definition.name == ARCH + keyword and not is_done(definition):
                fix = define_both(definition)
                parts.append(Plan(fix, "" if fix else f"{source.cite(definition.start)} reads the old name"))
    return [combined(parts)]


def stands_beside_the_new_name(use: Use) -> bool:
    """As in a list of every option. Such a list has a line to an entry, so the whole file counts."""
    return any(twin.role is Role.STORES for twin in uses(use.source, new_option(use)))


def _is_followed(project: Project, use: Use) -> bool:
    """Whether a stored name ends up setting the option."""
    flow = follow(project, use.source, use.name.start, use.name.end, Cargo.OPTION)
    return bool(flow.sinks) and not flow.other_uses


def _around(project: Project, use: Use) -> Iterator[Plan]:
    """What cancels this setting, and what it may meet that cannot be seen."""
    if (twin := group_of(use).get(new_option(use))) and twin.is_off:
        yield Plan(risk=f"{twin.cite()} switches the new name off")
    if (last := group_of(use).get(use.name.text)) and last.is_off:
        fix = cancel_both(last)
        yield Plan(fix, "" if fix else f"{last.cite()} switches it off by its old name")
    if (reader := _searched_at(project, use)) is not None:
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


def _searched_at(project: Project, use: Use) -> int | None:
    """A place in the same file that picks a setting out by its name, or by a part of it."""
    source = use.source
    if stored := _unexplained(project, source, use.name.keyword):
        return stored[0].name.start
    if use.form is Form.COMMAND or source.language is Language.DOC or runs_cmake(use):
        return None
    holders = set(re.findall(rb"(?i:set ?\( ?|APPEND )(\w+)|(\w+)\s*[:+?]?[=:]", before(source, use.span[0])))
    holding_names = [name for pair in holders for name in pair if name]
    for offset, fragment in _fragments(source):
        line = before(source, offset) + after(source, offset)
        is_about_it = source.language in BRACKETED or any(
            re.search(rb"\b%s\b" % name, line) for name in holding_names
        )
        if use.name.keyword.startswith(fragment) and is_about_it:
            return offset
    return None


@remembered
def _fragments(source: Source) -> list[tuple[int, str]]:
    """The first few places that may search some text for a legacy keyword, or for its start."""
    found = re.finditer(rb"(?<![\w=-])(?:VEGA|NAVI)\w*", source.data)
    return [
        (each.start(), each[0].decode())
        for each in islice(found, 100)
        if not in_comment(source, each.start())
    ]


@remembered
def _unexplained(project: Project, source: Source, keyword: str) -> list[Use]:
    stored = (use for use in uses(source, ARCH + keyword) if use.role is Role.STORES)
    return [use for use in stored if not stands_beside_the_new_name(use) and not _is_followed(project, use)]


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
