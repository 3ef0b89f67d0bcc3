"""What a test in CMake, Make or shell does with the old and the new keyword of one GPU."""

import re
from collections.abc import Iterator
from typing import Any

from migrator.data.gpus import renames
from migrator.kokkos.names import name_at
from migrator.kokkos.rename.mentions import Mention, mentions_in
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, decode
from migrator.syntax import cmake
from migrator.syntax.cmake_comparisons import truth_test_at
from migrator.syntax.cmake_conditions import cmake_condition
from migrator.syntax.comparisons import Comparison, respelled
from migrator.syntax.conditionals import Branch
from migrator.syntax.dispatch import branch_at, comparisons_at
from migrator.syntax.statements import logical_line

# The subject of a test such as `if(Kokkos_ARCH_VEGA90A)`, whose pattern is the keyword.
ANY_ARCH_OPTION = "Kokkos_ARCH_*"
_LONGEST_COMPARED = 4000  # bytes of a branch


def comparison_of(mention: Mention) -> Comparison | None:
    """The test that has this mention in its fixed text, or in the name of the option that it tests."""
    return _comparison_at(mention.source, mention.start)


@remembered
def _comparison_at(source: Source, offset: int) -> Comparison | None:
    name = name_at(source, offset) if source.language is Language.CMAKE else None
    if name and (test := truth_test_at(source, offset)) and test.subject == name.text:
        return test._replace(subject=ANY_ARCH_OPTION, patterns=(name.text.split("_", 2)[2],))
    return next((test for test in comparisons_at(source, offset) if test.start <= offset < test.end), None)


def _branch_of(test: Comparison) -> Branch[Any] | None:
    """The branch whose condition has this test."""
    branch = branch_at(test.source, test.start)
    return branch if branch and test.start < branch.opener.end else None


def _statement_of(test: Comparison) -> int:
    """Where the condition, or else the line, that has this test starts."""
    branch = _branch_of(test)
    return int(branch.opener.start) if branch else logical_line(test.source, test.start).start


class _Tests:
    """The tests of AMD keywords in one file, by their condition, by their chain, and by their wording."""

    def __init__(self, source: Source) -> None:
        self.by_statement: dict[tuple[int, str], list[Comparison]] = {}
        self.by_chain: dict[tuple[int, str], list[Comparison]] = {}
        self.by_wording: dict[str, Comparison] = {}
        for test in {each.start: each for each in map(comparison_of, mentions_in(source)) if each}.values():
            self.by_statement.setdefault((_statement_of(test), test.subject), []).append(test)
            self.by_chain.setdefault((_chain_of(test), test.subject), []).append(test)
            self.by_wording.setdefault(_wording(test), test)


@remembered
def _tests(source: Source) -> _Tests:
    return _Tests(source)


def _chain_of(test: Comparison) -> int:
    branch = _branch_of(test)
    return int(branch.first.opener.start) if branch else _statement_of(test)


def _wording(test: Comparison) -> str:
    """A test's line, without its blanks, quotes, letter case and any `else`."""
    line = test.source.line(test.start)
    return (
        re.sub(r'^\W*(?:else|el)\s*|[\s"]+', "", decode(line).lower())
        if len(line) <= 400
        else str(test.start)
    )


def beside(test: Comparison) -> list[Comparison]:
    """The tests of the same subject in one condition, this one included."""
    return _tests(test.source).by_statement.get((_statement_of(test), test.subject), [test])


@remembered
def _first_match(source: Source, chain: int, subject: str, keyword: str) -> Comparison | None:
    return next(
        (each for each in _tests(source).by_chain.get((chain, subject), ()) if each.matches(keyword)), None
    )


def counterpart(test: Comparison, spelled: str, other: str) -> Comparison | None:
    """The test that takes the other spelling of a keyword: in the same chain, or with the same wording."""
    if in_chain := _first_match(test.source, _chain_of(test), test.subject, other):
        return in_chain
    wanted = _wording(test).replace(spelled.lower(), other.lower())
    return _tests(test.source).by_wording.get(wanted) if wanted != _wording(test) else None


def missed_by(test: Comparison) -> dict[str, str]:
    """The old keywords that this test takes, as they are written, and whose new ones no code here takes."""
    missed = {}
    for old, new in renames().items():
        written = re.findall(f"(?i){old}", " ".join(test.patterns))
        spellings = (*written, old, old.title(), old.lower())
        spelling = next(filter(test.matches, spellings), None)
        if spelling and not test.matches(new) and not counterpart(test, spelling, new):
            missed[spelling] = new
    return {} if is_a_shim(test, list(missed.values())) else missed


def is_a_shim(test: Comparison, new_keywords: list[str]) -> bool:
    """Whether the branch only turns the old option into the new one, or tells the user to."""
    branch = _branch_of(test) if test.source.language is Language.CMAKE else None
    if branch is None or is_negated(test):
        return False
    body = Source("", _body(test), Language.CMAKE)
    allowed = (
        rb"(?i)message\b|(?:un)?set\s*\(\s*Kokkos_ARCH_"
        if test.subject == ANY_ARCH_OPTION
        else rb"(?i)message\b"
    )
    is_harmless = all(re.compile(allowed).match(body.data, command.start) for command in cmake.commands(body))
    return is_harmless and any(new.encode() in body.data for new in new_keywords)


def acts_alike(test: Comparison, other: Comparison, old: str, new: str) -> bool:
    """Whether a test of the old keyword and a test of the new one lead to the same code."""
    if _statement_of(test) == _statement_of(other):
        return is_negated(test) == is_negated(other)
    return respelled(decode(_body(test)), {old: new}).split() == decode(_body(other)).split()


def body_of(test: Comparison) -> tuple[int, int]:
    """The span of the code that a test leads to: its branch, or the rest of its line."""
    branch = _branch_of(test)
    start, end = (
        (branch.opener.end, branch.end) if branch else (test.end, logical_line(test.source, test.end).end)
    )
    return start, min(end, start + _LONGEST_COMPARED)


def _body(test: Comparison) -> bytes:
    return test.source.data[slice(*body_of(test))]


def is_negated(test: Comparison) -> bool:
    source = test.source
    command = cmake.command_at(source, test.start) if source.language is Language.CMAKE else None
    if source.language is Language.MAKE:
        # `ifneq (,$(filter ...))` and `ifeq (A,B)` both take their branch on a match.
        line = source.line(test.start)
        return (b"ifneq" in line) != (test.kind != "equals") and re.match(
            rb"\s*(?:else\s+)?if", line
        ) is not None
    if command is None:
        return b"!=" in source.data[min(test.subject_at, test.start) : max(test.subject_at, test.start)][-40:]
    terms = cmake_condition(command).walk()
    return sum(term.kind == "!" and term.start <= test.start < term.end for term in terms) % 2 == 1


def family_pair(test: Comparison) -> list[Comparison]:
    """The tests of `VEGA*` and `NAVI*` that together mean any AMD GPU, with VEGA's first. Otherwise empty."""
    tests = beside(test)
    branch = _branch_of(test)
    text = (
        test.source.data[branch.opener.start : branch.opener.end] if branch else test.source.line(test.start)
    )
    if test.source.language is Language.MAKE or (len(tests) > 1 and re.search(rb"\bAND\b|&&|\bNOT\b", text)):
        return []
    patterns = [pattern for each in tests for pattern in _alternatives(each)]
    families = {
        match[1] for pattern in patterns if (match := re.fullmatch(r"[\^*(]*(VEGA|NAVI)[.*)]*", pattern))
    }
    is_pair = len(families) == 2 and len(tests) <= 2 and all(each.kind in ("glob", "regex") for each in tests)
    return sorted(tests, key=lambda each: not each.matches("VEGA906")) if is_pair else []


def _alternatives(test: Comparison) -> Iterator[str]:
    return (alternative for pattern in test.patterns for alternative in pattern.split("|"))
