"""Findings for the preprocessor conditions that test legacy macros, specific or family."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from migrator.data.macros import ANY_AMD_GPU, MACRO, RENAME, family_macros, successors
from migrator.data.options import architecture
from migrator.facts.versions.evidence import kokkos_at
from migrator.facts.versions.ranges import Basis, KokkosRange
from migrator.files.project import Project
from migrator.findings import Edit, Finding, Fix, Level
from migrator.kokkos.definitions import Definition, definitions, definitions_in
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax import preprocessor
from migrator.syntax.conditionals import Branch
from migrator.syntax.conditions import Term, condition, evaluate
from migrator.syntax.preprocessor import Directive

from .condition_check import differences
from .condition_rewrite import Splice, applied, missing_from, splices, tested_macros, unions
from .definers import define_both, is_done
from .legacy import KEPT, REPLACED, Coverage, comments, coverage, held
from .plans import NO_CHANGE, Plan, combined


class _Test(NamedTuple):
    leaf: Term
    found: KokkosRange
    wanted: list[str]  # the macros to test in its place
    is_redundant: bool  # the new names are tested beside it already


def check_conditions(source: Source, project: Project, macros: frozenset[str]) -> Iterator[Finding]:
    for branch in preprocessor.branches(source):
        directive = branch.opener
        if re.compile(rb"_ARCH_(?:VEGA|NAVI)").search(
            preprocessor.code(source), directive.start, directive.end
        ):
            yield from _check_branch(source, project, branch, macros) if directive.keyword != "else" else ()


def _name_span(source: Source, leaf: Term) -> tuple[int, int]:
    start = source.data.index(leaf.name.encode(), leaf.start)
    return start, start + len(leaf.name)


def _check_branch(
    source: Source, project: Project, branch: Branch[Directive], macros: frozenset[str]
) -> Iterator[Finding]:
    root = condition(source, branch.opener)
    written = unions(root)
    tested = {id(union): {leaf.name for leaf in union} for union in written.values()}
    tests = []
    for leaf in (leaf for leaf in tested_macros(root) if leaf.name in macros and leaf.start in written):
        start, end = _name_span(source, leaf)
        if not successors()[leaf.name]:
            yield Finding(
                Level.NOTE, start, end, f"`{leaf.name}` has no successor: Kokkos 4.0 dropped that GPU."
            )
            continue
        found, union = kokkos_at(project, source, leaf.start), written[leaf.start]
        keyword = successors()[leaf.name][0].removeprefix(MACRO)
        having = coverage(found, architecture(keyword))
        is_redundant = not missing_from({each.name for each in union}, leaf.name)
        if is_redundant and (having is not Coverage.ALL or found.basis is Basis.ASSUMED):
            continue
        if not is_redundant and _is_handled_nearby(source, branch, leaf.name):
            continue
        if having in (Coverage.NONE, Coverage.UNKNOWN):
            yield from held(start, end, leaf.name, successors()[leaf.name][0], found, keyword)
            continue
        # The other rule's fix renames the specific macros of the same union.
        coming = {
            new for name in tested[id(union)] - family_macros() - macros for new in successors().get(name, ())
        }
        new = missing_from(tested[id(union)] | coming, leaf.name)
        tested[id(union)].update(new)
        tests.append(_Test(leaf, found, new if having is Coverage.ALL else [*new, leaf.name], is_redundant))
    if tests:
        yield from _findings(source, project, branch.opener, tests)


@remembered
def _chain_names(source: Source, first: Branch[Directive]) -> set[str]:
    names, branch = set[str](), first
    while True:
        names.update(_named_in(source, branch.opener))
        if branch.next is None:
            return names
        branch = branch.next


def _named_in(source: Source, directive: Directive) -> list[str]:
    found = re.compile(rb"KOKKOS_ARCH_\w+").findall(preprocessor.code(source), directive.start, directive.end)
    return [name.decode() for name in found]


@remembered
def _first_of_chain(source: Source) -> dict[Branch[Directive], Branch[Directive]]:
    firsts: dict[Branch[Directive], Branch[Directive]] = {}
    for branch in preprocessor.branches(source):
        firsts[branch] = firsts[branch.previous] if branch.previous else branch
    return firsts


def _is_handled_nearby(source: Source, branch: Branch[Directive], macro: str) -> bool:
    """Whether the code gives the new names a branch of their own, or derives them from the old one."""
    near = set(_chain_names(source, _first_of_chain(source)[branch]))
    derived = {each.name for each in _definitions_under(source, branch)}
    excluded = _excluded_by(source, branch)
    return (near | derived | excluded).issuperset(successors()[macro]) or ANY_AMD_GPU in derived | excluded


def _definitions_under(source: Source, branch: Branch[Directive]) -> list[Definition]:
    every = definitions_in(source)
    first, last = (
        bisect_left(every, at, key=lambda each: each.start) for at in (branch.opener.end, branch.end)
    )
    return every[first:last]


def _excluded_by(source: Source, branch: Branch[Directive]) -> set[str]:
    """The new macros under which this branch is never taken: it is the fallback for an old Kokkos."""
    if b"_ARCH_AMD_" not in source.data:
        return set()
    guards = [(condition(source, guard), holds) for guard, holds in islice(branch.guards(), 50)]
    named = {leaf.name for term, _ in guards for leaf in tested_macros(term) if "_ARCH_AMD_" in leaf.name}

    def excludes(name: str) -> bool:
        values = ((evaluate(term, lambda leaf: leaf.name == name or None), holds) for term, holds in guards)
        return any(value is not None and bool(value) != holds for value, holds in values)

    return set(filter(excludes, named))


def _findings(
    source: Source, project: Project, directive: Directive, tests: list[_Test]
) -> Iterator[Finding]:
    old, new, edits = _rewritten(source, directive, tests)
    releases = tuple(sorted({release for test in tests for release in test.found.releases}))
    changes = differences(old, new, releases)
    wordings = ((KEPT if test.leaf.name in test.wanted else REPLACED, test.leaf.name) for test in tests)
    own = Plan(Fix(edits, True, comments(source, directive.start, *wordings)))
    if changes is None:
        own = Plan(risk="the rewritten condition would select other GPUs")
    elif not edits:
        own = Plan(risk="it is an argument of a macro, which may depend on its spelling")
    planned = combined(
        [own, *(_for_definitions(project, source, test.leaf.name) for test in tests if not test.is_redundant)]
    )
    for test in tests:
        start, end = _name_span(source, test.leaf)
        problem = (
            f"`{test.leaf.name}` is deprecated: Kokkos {RENAME.series} renamed it, and this test "
            "will be false once it is removed."
        )
        if planned.fix is None:
            yield Finding(
                Level.NOTE, start, end, f"{problem} It stays for now: {planned.risk}.", held=planned.risk
            )
            continue
        message = f"{problem} {_advice(test)}"
        message += f" After the fix, {'; '.join(change.value for change in changes)}." if changes else ""
        yield Finding(Level.WARNING, start, end, message, planned.fix, advice=test.found.advice)


def _advice(test: _Test) -> str:
    new = ", ".join(f"`{name}`" for name in test.wanted if name != test.leaf.name)
    if not new:
        return "Drop it: the rest of the condition covers its GPUs."
    return f"Test {new} too: {test.found.evidence}." if test.leaf.name in test.wanted else f"Test {new}."


def _rewritten(
    source: Source, directive: Directive, tests: list[_Test]
) -> tuple[bytes, bytes, tuple[Edit, ...]]:
    """The condition before and after, and the edits between them."""
    root, start = condition(source, directive), directive.body_start
    if directive.keyword.endswith("def"):
        leaf, wanted = tests[0].leaf, tests[0].wanted
        union = " || ".join(f"defined({name})" for name in wanted)
        old, new = (f"!({each})" if root.kind == "!" else each for each in (f"defined({leaf.name})", union))
        keyword = directive.keyword.removesuffix("def").removesuffix("n")
        change = Splice(
            directive.keyword_end - len(directive.keyword), start + len(leaf.name), f"{keyword} {new}"
        )
        change = Splice(start, change.end, wanted[0]) if len(wanted) == 1 else change
        return old.encode(), new.encode(), (Edit(source.path, *change),)
    text = preprocessor.code(source)[start : directive.end]
    changes = splices(root, text, start, {test.leaf.start: test.wanted for test in tests})
    return text, applied(text, start, changes), tuple(Edit(source.path, *change) for change in changes)


@remembered
def _for_definitions(project: Project, source: Source, macro: str) -> Plan:
    """Where the project defines the old macro itself, it must define the new ones too."""
    parts = [Plan(NO_CHANGE)]
    for definition in definitions(project, source, macro):
        risk = f"{definition.source.cite(definition.start)} defines the old macro, and no new one with it"
        own = {each.name for each in definitions_in(definition.source)}
        if macro in family_macros():
            members = [
                old
                for old, new in successors().items()
                if old != macro and set(new) & set(successors()[macro])
            ]
            if own.isdisjoint([*members, *successors()[macro]]):
                parts.append(Plan(risk=risk))
            parts += [_for_definitions(project, source, member) for member in members]
        if not is_done(definition):
            fix = define_both(definition)
            parts.append(Plan(fix, "" if fix else risk))
    return combined(parts)
