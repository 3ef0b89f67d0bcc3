"""The rewrite of each preprocessor condition that tests legacy macros, taken on its own."""

import re
from bisect import bisect_left
from itertools import islice
from typing import NamedTuple

from migrator.data.macros import ANY_AMD_GPU, MACRO, RENAME, family_macros, successors
from migrator.data.options import architecture
from migrator.facts.versions.evidence import kokkos_at
from migrator.facts.versions.ranges import Basis, KokkosRange
from migrator.files.project import Project
from migrator.findings import Edit, Finding, Fix, Level
from migrator.kokkos.coverage import Coverage, coverage
from migrator.kokkos.definitions import Definition, definitions_in
from migrator.kokkos.rename.condition_check import Difference, differences
from migrator.kokkos.rename.condition_rewrite import (
    Splice,
    applied,
    missing_from,
    splices,
    tested_macros,
    unions,
)
from migrator.kokkos.rename.family_tests import other_handling
from migrator.kokkos.rename.legacy import KEPT, REPLACED, comments, held
from migrator.kokkos.rename.plans import Plan, hold
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax import preprocessor
from migrator.syntax.conditionals import Branch
from migrator.syntax.conditions import Term, condition, evaluate
from migrator.syntax.preprocessor import Directive

_BY_HAND = "Rewrite that condition by hand."


class MacroTest(NamedTuple):
    leaf: Term
    found: KokkosRange
    wanted: list[str]  # the macros to test in its place
    is_redundant: bool  # the new names are tested beside it already
    other_handling: str = ""  # for `VEGA || NAVI`: the place that keeps it from becoming `AMD_GPU`


class ConditionRewrite(NamedTuple):
    tests: list[MacroTest]
    plan: Plan
    changes: tuple[Difference, ...]

    @property
    def revived(self) -> frozenset[str]:
        """The old macros whose tests become true in a build that defines only the new ones."""
        return frozenset(test.leaf.name for test in self.tests if not test.is_redundant)


@remembered
def rewrites_in(
    project: Project, source: Source, macros: frozenset[str]
) -> tuple[list[ConditionRewrite], list[Finding]]:
    """The rewrites of a file's conditions, and notes on the tests that must stay as they are."""
    rewrites, notes = [], list[Finding]()
    for branch in preprocessor.branches_testing(source, MACRO):
        if tests := _tests_to_rewrite(project, source, branch, macros, notes):
            rewrites.append(_rewrite(source, branch.opener, tests))
    return rewrites, notes


def name_span(source: Source, leaf: Term) -> tuple[int, int]:
    start = source.data.index(leaf.name.encode(), leaf.start)
    return start, start + len(leaf.name)


def _tests_to_rewrite(
    project: Project, source: Source, branch: Branch[Directive], macros: frozenset[str], notes: list[Finding]
) -> list[MacroTest]:
    if not re.compile(rb"_ARCH_(?:VEGA|NAVI)").search(source.data, branch.opener.start, branch.opener.end):
        return []
    root = condition(source, branch.opener)
    written = unions(root)
    tested = {id(union): {leaf.name for leaf in union} for union in written.values()}
    tests = []
    for leaf in (leaf for leaf in tested_macros(root) if leaf.name in macros and leaf.start in written):
        start, end = name_span(source, leaf)
        if not successors()[leaf.name]:
            notes.append(
                Finding(
                    Level.NOTE, start, end, f"`{leaf.name}` has no successor: Kokkos 4.0 dropped that GPU."
                )
            )
            continue
        found, union = kokkos_at(project, source, leaf.start), written[leaf.start]
        keyword = successors()[leaf.name][0].removeprefix(MACRO)
        having = coverage(found, architecture(keyword))
        is_redundant = not missing_from({each.name for each in union}, leaf.name, may_widen=False)
        if is_redundant and (having is not Coverage.ALL or found.basis is Basis.ASSUMED):
            continue
        if not is_redundant and _is_handled_nearby(source, branch, leaf.name):
            continue
        if having in (Coverage.NONE, Coverage.UNKNOWN):
            notes += held(start, end, leaf.name, successors()[leaf.name][0], found, keyword)
            continue
        is_a_pair = leaf.name in family_macros() and family_macros() <= tested[id(union)] and not is_redundant
        obstacle = other_handling(project, source, branch) if is_a_pair else ""
        new = missing_from(tested[id(union)], leaf.name, may_widen=is_a_pair and not obstacle)
        tested[id(union)].update(new)
        wanted = new if having is Coverage.ALL else [*new, leaf.name]
        tests.append(MacroTest(leaf, found, wanted, is_redundant, obstacle))
    return tests


@remembered
def _chain_names(source: Source, first: Branch[Directive]) -> set[str]:
    return {name for branch in first.chain() for name in _named_in(source, branch.opener)}


def _named_in(source: Source, directive: Directive) -> list[str]:
    found = re.compile(rb"KOKKOS_ARCH_\w+").findall(preprocessor.code(source), directive.start, directive.end)
    return [name.decode() for name in found]


def _is_handled_nearby(source: Source, branch: Branch[Directive], macro: str) -> bool:
    """Whether the code gives the new names a branch of their own, or derives them from the old one."""
    near = set(_chain_names(source, branch.first))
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


def _rewrite(source: Source, directive: Directive, tests: list[MacroTest]) -> ConditionRewrite:
    old, new, edits = _rewritten(source, directive, tests)
    releases = tuple(sorted({release for test in tests for release in test.found.releases}))
    changes = differences(old, new, releases)
    place = source.cite(directive.start)
    if changes is None:
        return ConditionRewrite(tests, hold(f"a rewrite of {place} would select other GPUs", _BY_HAND), ())
    if not edits:
        return ConditionRewrite(
            tests, hold(f"{place} hands it to a macro, which may depend on its spelling", _BY_HAND), ()
        )
    wordings = ((KEPT if test.leaf.name in test.wanted else REPLACED, test.leaf.name) for test in tests)
    keeps_both = all(test.leaf.name in test.wanted for test in tests)
    remarks = comments(source, directive.start, *wordings)
    fix = Fix(edits, True, remarks, needs_kokkos=None if keeps_both else RENAME)
    return ConditionRewrite(tests, Plan(fix), changes)


def _rewritten(
    source: Source, directive: Directive, tests: list[MacroTest]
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
