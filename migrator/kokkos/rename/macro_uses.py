"""Findings for legacy macros outside conditions: where they are defined, and in comments, text and code."""

import re
from collections.abc import Iterator

from migrator.data.macros import MACRO, RENAME, family_macros, successors
from migrator.data.options import architecture
from migrator.facts.text_uses import is_in_a_pattern
from migrator.facts.versions.evidence import kokkos_at
from migrator.files.project import Project
from migrator.findings import Finding, Fix, Level
from migrator.kokkos.coverage import Coverage, coverage
from migrator.kokkos.definitions import definitions_in
from migrator.kokkos.names import Name, names, respell, would_break_a_table
from migrator.kokkos.rename.definers import define_both, is_done, new_name
from migrator.kokkos.rename.legacy import held, held_note
from migrator.kokkos.rename.macro_renames import check_conditions
from migrator.kokkos.rename.mentions import for_patches
from migrator.kokkos.uses import Role, lists_both, speaks_of_the_rename, use_of
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax import preprocessor
from migrator.syntax.conditions import condition
from migrator.syntax.statements import before


def check_macros(source: Source, project: Project, macros: frozenset[str]) -> Iterator[Finding]:
    if source.language is Language.CPP:
        yield from check_conditions(source, project, macros)
    yield from _definitions(source, project, macros)
    defined = {definition.start for definition in definitions_in(source)}
    for name in names(source):
        if name.text in macros and successors()[name.text] and name.start not in defined:
            yield from _other_use(source, project, name)


def _keyword(macro: str) -> str:
    return successors()[macro][0].removeprefix(MACRO)


def _definitions(source: Source, project: Project, macros: frozenset[str]) -> Iterator[Finding]:
    for definition in definitions_in(source):
        old, start, end = definition.name, definition.start, definition.end
        if old.upper() not in macros or is_done(definition):
            continue
        found, new, keyword = (
            kokkos_at(project, source, start),
            new_name(definition) or "",
            _keyword(old.upper()),
        )
        if coverage(found, architecture(keyword)) in (Coverage.NONE, Coverage.UNKNOWN):
            yield from held(start, end, old, new, found, keyword)
            continue
        if (patched := for_patches(project, source)).fix is None:
            yield held_note(start, end, old, new, patched)
            continue
        fix = define_both(definition)
        message = (
            f"This line acts on the deprecated `{old}` alone, so code that tests `{new}` does not see it. "
            "Do the same for both."
        )
        yield Finding(Level.WARNING if fix else Level.NOTE, start, end, message, fix, advice=found.advice)


@remembered
def _is_in_code(source: Source, macro: str) -> bool:
    return re.search(rb"%s\b" % macro.encode(), preprocessor.code(source)) is not None


def _role(source: Source, name: Name) -> Role:
    if source.language is not Language.CPP:
        return use_of(source, name).role
    if preprocessor.code(source)[name.start] == ord(" "):
        is_string = (
            preprocessor.code(source)[max(0, name.start - 400) : name.start].rstrip(b" ").endswith(b'"')
        )
        # A remark on a test follows the test, in the pass after it.
        return Role.IGNORED if _is_in_code(source, name.text) else Role.STORES if is_string else Role.MENTIONS
    directive = preprocessor.directive_at(source, name.start)
    is_condition = directive and directive.keyword in preprocessor.CONDITIONALS
    return (
        Role.IGNORED
        if directive and is_condition and condition(source, directive).kind != "opaque"
        else Role.STORES
    )


def _other_use(source: Source, project: Project, name: Name) -> list[Finding]:
    start, end, old = name
    role, keyword = _role(source, name), _keyword(old)
    is_family = old in family_macros()
    is_family_test = is_family and role is Role.TESTS
    if role not in (Role.MENTIONS, Role.STORES) and not is_family_test:
        return []
    if speaks_of_the_rename(source, start, "AMD_G" if is_family else keyword) or lists_both(source, keyword):
        return []
    found, new = kokkos_at(project, source, start), successors()[old][0]
    if coverage(found, architecture(keyword)) is not Coverage.ALL:
        return held(start, end, old, new, found, keyword)
    cure = (
        f"it stood for {', '.join(f'`{each}`' for each in successors()[old])}"
        if is_family
        else f"write `{new}`"
    )
    message = f"`{old}` is deprecated since Kokkos {RENAME.series}: {cure}."
    is_test = (
        source.language is Language.CPP and role is Role.STORES and b"defined" in before(source, start)[-12:]
    )
    if (
        is_family
        or is_in_a_pattern(source, start)
        or for_patches(project, source).fix is None
        or not (role is Role.MENTIONS or is_test)
        or would_break_a_table(source, name, len(new) - len(old))
    ):
        return [Finding(Level.WARNING if is_test else Level.NOTE, start, end, message)]
    fix = Fix((respell(source, name, new),), safe=not is_test)
    return [Finding(Level.WARNING, start, end, message, fix, advice=found.advice)]
