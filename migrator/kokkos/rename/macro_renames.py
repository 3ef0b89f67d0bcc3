"""Findings for the conditions that test legacy macros. All the tests of one macro change in one fix.

In a Make build, and from Kokkos 5.3, only the new macro is defined. A test that stayed behind would then
disagree with those that were renamed.
"""

import re
from collections.abc import Iterator

from migrator.data.macros import (
    ANY_AMD_GPU,
    FIRST_WITHOUT_LEGACY_MACROS,
    MACRO,
    family_macros,
    successors,
)
from migrator.facts.text_uses import depends_on_text
from migrator.files.everywhere import search_everywhere
from migrator.files.project import Project
from migrator.findings import Finding, Level
from migrator.kokkos.definitions import definitions_in
from migrator.kokkos.names import name_at
from migrator.kokkos.rename.definers import define_both, is_done
from migrator.kokkos.rename.family_tests import MACRO_WORDS
from migrator.kokkos.rename.legacy import held_note
from migrator.kokkos.rename.macro_tests import ConditionRewrite, MacroTest, name_span, rewrites_in
from migrator.kokkos.rename.mentions import (
    Mention,
    for_text,
    for_unreadable_files,
    mentioning_files,
    mentions_in,
)
from migrator.kokkos.rename.plans import NO_CHANGE, Plan, combined, hold, named_by_the_user, where_allowed
from migrator.kokkos.uses import Role, use_of
from migrator.languages import Language, is_patch
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax import preprocessor
from migrator.syntax.conditions import condition
from migrator.syntax.prose import is_prose
from migrator.syntax.statements import after, before
from migrator.wording import listed

RULES = ("legacy-arch-macro", "legacy-family-macro")
# The prefix alone, unless it is only read, as in `if(KOKKOS_ARCH_${name})`.
_ASSEMBLED = rb"(?<![({])(?<!NOT )(?<!DEFINED )KOKKOS_ARCH_(?:(?![\w*<.\[])|(?:VEGA|NAVI)\w*(?=[$%{@]))"
_NO_CPP_FILE = rb"CMakeCache|Makefile|Kokkos_ARCH|KOKKOS_ARCH(?!_)|\.(?:log|sh|cmake|mk|json|ya?ml)\b"


def check_conditions(source: Source, project: Project, reported: frozenset[str]) -> Iterator[Finding]:
    """The findings for these macros. A condition is rewritten whole, with the other rule's macros too."""
    macros = _selected_macros(project)
    rewrites, notes = rewrites_in(project, source, macros)
    yield from (note for note in notes if source.text(note.start, note.end) in reported)
    named = named_by_the_user(project, source) if rewrites else None
    for rewrite in rewrites:
        plan = rewrite.plan
        if plan.fix and rewrite.revived:
            plan = _for_group(project, macros, named, _groups(project, macros, named)[min(rewrite.revived)])
        elif plan.fix:
            plan = combined([plan, *(_for_text(project, test.leaf.name) for test in rewrite.tests)])
        for test in rewrite.tests:
            if test.leaf.name in reported:
                yield _finding(source, test, rewrite, plan)


def _selected_macros(project: Project) -> frozenset[str]:
    of_one_gpu, of_a_family = (project.settings.selects(rule) for rule in RULES)
    return frozenset(
        macro for macro in successors() if (of_a_family if macro in family_macros() else of_one_gpu)
    )


def _finding(source: Source, test: MacroTest, rewrite: ConditionRewrite, plan: Plan) -> Finding:
    old, (start, end) = test.leaf.name, name_span(source, test.leaf)
    oldest = (test.found.pinned or test.found).releases[0]
    is_gone = oldest >= FIRST_WITHOUT_LEGACY_MACROS and not test.is_redundant
    level = Level.ERROR if is_gone else Level.WARNING
    if plan.fix is None:
        new = ANY_AMD_GPU if old in family_macros() else successors()[old][0]
        note = held_note(start, end, old, new, plan)
        return note._replace(level=level) if is_gone else note
    message = f"`{old}` is deprecated: Kokkos {FIRST_WITHOUT_LEGACY_MACROS.series} and later never define it."
    if rewrite.changes:
        message += f" The new test also matches {listed([change.value for change in rewrite.changes])}."
    return Finding(level, start, end, f"{message} {_advice(test)}", plan.fix, advice=test.found.advice)


def _advice(test: MacroTest) -> str:
    new = ", ".join(f"`{name}`" for name in test.wanted if name != test.leaf.name)
    if not new:
        return "Drop it: the rest of the condition covers its GPUs."
    if test.other_handling:
        return f"Test {new}, or `{ANY_AMD_GPU}` if newer GPUs belong here and not at {test.other_handling}."
    return (
        f"Test {new} beside it, since {test.found.evidence}."
        if test.leaf.name in test.wanted
        else f"Test {new}."
    )


@remembered
def _sources(project: Project, named: Source | None) -> list[Source]:
    """The files in any language that have an AMD macro."""
    sources = search_everywhere(project, MACRO_WORDS, True).sources
    return sources if named is None or named in sources else [*sources, named]


def _reviving(project: Project, macros: frozenset[str], named: Source | None) -> Iterator[ConditionRewrite]:
    for source in _sources(project, named):
        if source.language is Language.CPP:
            yield from (rewrite for rewrite in rewrites_in(project, source, macros)[0] if rewrite.revived)


@remembered
def _groups(project: Project, macros: frozenset[str], named: Source | None) -> dict[str, frozenset[str]]:
    """For each macro, all those that conditions tie it to."""
    groups = {macro: frozenset([macro]) for macro in macros}
    for rewrite in _reviving(project, macros, named):
        joined = frozenset().union(*(groups[macro] for macro in rewrite.revived))
        groups.update(dict.fromkeys(joined, joined))
    return groups


@remembered
def _for_group(project: Project, macros: frozenset[str], named: Source | None, group: frozenset[str]) -> Plan:
    parts = [rewrite.plan for rewrite in _reviving(project, macros, named) if rewrite.revived <= group]
    parts += [for_unreadable_files(project, True), _for_assembled_macros(project)]
    for macro in sorted(group):
        parts += [
            for_definitions(project, named, macro),
            _for_text(project, macro),
            _for_other_uses(project, named, macro),
        ]
    return where_allowed(project, combined(parts), tuple(filter(project.settings.selects, RULES)), named)


@remembered
def for_definitions(project: Project, named: Source | None, macro: str) -> Plan:
    """Where the project defines the old macro itself, it must define the new ones too."""
    members = [
        old for old, new in successors().items() if old != macro and set(new) & set(successors()[macro])
    ]
    parts = []
    for source in _sources(project, named):
        defined = {definition.name for definition in definitions_in(source)}
        for definition in (each for each in definitions_in(source) if each.name == macro):
            held = hold(
                f"{source.cite(definition.start)} defines or undefines the old macro",
                "Do the same for the new one.",
            )
            if macro in family_macros():
                parts += [held] if defined.isdisjoint([*members, *successors()[macro]]) else []
                parts += [for_definitions(project, named, member) for member in members]
            if not is_done(definition):
                fix = define_both(definition)
                parts.append(Plan(fix) if fix else held)
    return combined(parts)


@remembered
def _for_text(project: Project, macro: str) -> Plan:
    """Patches and search patterns that may meet the macro in a C++ file."""
    keyword = macro.removeprefix(MACRO)
    for source in mentioning_files(project, None):
        for mention in mentions_in(source):
            fits = mention.kind == "old" and keyword.startswith(mention.text)
            plan = for_text(project, mention, keyword) if fits and _may_read_cpp(mention) else None
            if plan and plan.fix is None:
                return plan
    return NO_CHANGE


def _may_read_cpp(mention: Mention) -> bool:
    source, start, end, _ = mention
    if source.data.endswith(MACRO.encode(), 0, start):
        return True
    return not is_patch(source.path, source.data) and not re.search(
        _NO_CPP_FILE, before(source, start) + after(source, end)
    )


@remembered
def _for_other_uses(project: Project, named: Source | None, macro: str) -> Plan:
    """The macro where it is no test and no plain definition, so that nothing can be done about it."""
    for source in _sources(project, named):
        defined = {definition.start for definition in definitions_in(source)}
        for offset in source.offsets_of(macro) if not is_patch(source.path, source.data) else ():
            name = name_at(source, offset)
            if (
                name
                and name.text == macro
                and offset not in defined
                and _is_unexplained(project, source, offset)
            ):
                return hold(f"{source.cite(offset)} uses the old macro in a way that is not understood")
    return NO_CHANGE


def _is_unexplained(project: Project, source: Source, offset: int) -> bool:
    if source.language is Language.CPP:
        directive = preprocessor.directive_at(source, offset)
        if directive and directive.keyword in preprocessor.CONDITIONALS:
            return condition(source, directive).kind == "opaque"
        is_text = preprocessor.code(source)[offset] == ord(" ")
        return not is_text and not (directive and directive.keyword in ("error", "warning", "endif", "else"))
    name = name_at(source, offset)
    role = use_of(source, name).role if name else Role.IGNORED
    return role in (Role.UNSETS, Role.STORES) and not depends_on_text(project, source, offset)


@remembered
def _for_assembled_macros(project: Project) -> Plan:
    for source in mentioning_files(project, None):
        for found in re.finditer(_ASSEMBLED, source.data) if MACRO.encode() in source.data else ():
            if source.language is Language.CPP or not is_prose(source, found.end()):
                obstacle = f"{source.cite(found.end())} puts the name of a macro together"
                return hold(obstacle, "Give it the new keywords, and rename the tests by hand.")
    return NO_CHANGE
