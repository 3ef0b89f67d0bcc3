"""What else reads an option by its old name, and must change with it or hold it back."""

import re
from itertools import islice

from migrator.data.gpus import renames
from migrator.data.options import ARCH
from migrator.facts.build_files import holding
from migrator.files.project import Project
from migrator.kokkos.definitions import definitions_in, templates_holding
from migrator.kokkos.flow import follow
from migrator.kokkos.presets import (
    runs_cmake,
)
from migrator.kokkos.steps import Cargo
from migrator.kokkos.uses import Form, Role, Use, uses
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax.dispatch import BRACKETED, in_comment
from migrator.syntax.statements import after, before

from .._triggers import FAMILY_WORDS
from .definers import define_both, is_done
from .plans import NO_CHANGE, Plan, combined
from .readers import readers_in


def new_option(use: Use) -> str:
    return ARCH + renames()[use.name.keyword]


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


def searched_at(project: Project, use: Use) -> int | None:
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
