"""Code that reads the chosen architecture by its old name, and the fix that makes it take both."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.data.gpus import gpus_by_keyword, renames
from migrator.data.options import ARCH
from migrator.facts.versions.evidence import established_at
from migrator.files.project import Project
from migrator.findings import Edit, Fix
from migrator.kokkos.flow import follow_variable
from migrator.kokkos.rename.comparisons import (
    ANY_ARCH_OPTION,
    body_of,
    comparison_of,
    family_pair,
    is_negated,
    missed_by,
)
from migrator.kokkos.rename.legacy import KEPT, REPLACED, comments, is_kept_for_old_releases
from migrator.kokkos.rename.mentions import Mention, mentioning_files, mentions_in
from migrator.kokkos.steps import MAKE_VARIABLE, variable_at
from migrator.kokkos.uses import Role, uses
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax import cmake
from migrator.syntax.comparisons import Comparison
from migrator.syntax.variables import references

CHECK = "kokkos_check"
_INSTALLED_LIST = "Kokkos_ARCH"


class Reader(NamedTuple):
    source: Source
    start: int
    end: int
    missed: dict[str, str]  # the new keyword for each old one that is read, as that is written
    fix: Fix | None
    is_a_check: bool = False  # an argument of `kokkos_check`


@remembered
def readers_in(project: Project, source: Source) -> list[Reader]:
    tests = (comparison_of(mention) for mention in mentions_in(source) if mention.kind == "old")
    found = [
        Reader(source, test.start, test.end, missed, accept_both(project, test))
        for test in {test.start: test for test in tests if test}.values()
        if (missed := missed_by(test)) and (reads_the_result(project, test) or reads_an_input(project, test))
    ]
    if source.language is Language.CMAKE:
        found += [*checks_in(source), *_expansions(source)]
    return [
        reader
        for reader in found
        if not is_kept_for_old_releases(
            established_at(project, source, reader.start), next(iter(reader.missed.values()))
        )
    ]


def accept_both(project: Project, test: Comparison) -> Fix | None:
    """Makes a test take the new keywords that it misses. None if no edit does that."""
    source, missed = test.source, missed_by(test)
    if test.widen is None or _sets_what_it_tests(test):
        return None
    prefix = ARCH if test.subject == ANY_ARCH_OPTION else ""
    pair = family_pair(test)
    if pair and pair[0].widen and not _has_other_gpu_tests(project, pair):
        edits, subjects = [pair[0].widen({"VEGA": "AMD_GFX"})], ["VEGA", "NAVI"]
    else:
        edits, subjects = [test.widen(missed)], [prefix + old for old in missed]
    if source.language is Language.CMAKE and (repeated := cmake.repeated_condition(source, test.start)):
        edits.append(Edit(source.path, *repeated, ""))
    return Fix(
        tuple(edits),
        not _may_fail_on_the_new_name(project, test),
        comments(source, test.start, *((KEPT, subject) for subject in subjects)),
    )


def _may_fail_on_the_new_name(project: Project, test: Comparison) -> bool:
    """Whether the branch stops the build, or takes the value apart, so that a working build may fail."""
    start, end = body_of(test)
    if not is_negated(test) and re.search(rb"_ERROR\b|\$\(error|\bexit +[1-9]", test.source.data[start:end]):
        return True
    if test.subject == ANY_ARCH_OPTION:
        return False
    flow = follow_variable(project, variable_at(test.source, test.start, test.subject))
    return flow.has_other_use(test.source, start, end)


def _has_other_gpu_tests(project: Project, pair: list[Comparison]) -> bool:
    """Whether newer GPUs may have handling of their own, which a test for `AMD_GFX` would take them from."""
    own = {(test.source, test.start) for test in pair}
    if any(place not in own for place in _tests_of_amd_gpus(project)[: len(own) + 1]):
        return True
    flow = follow_variable(project, variable_at(pair[0].source, pair[0].start, pair[0].subject))
    others = (test for test in flow.tests if (test.source, test.start) not in own)
    return any(test.matches(keyword) for test in others for keyword in gpus_by_keyword())


@remembered
def _tests_of_amd_gpus(project: Project) -> list[tuple[Source, int]]:
    mentions = (mention for source in mentioning_files(project, None) for mention in mentions_in(source))
    return list({(test.source, test.start): None for mention in mentions if (test := comparison_of(mention))})


def _sets_what_it_tests(test: Comparison) -> bool:
    """If the test took the new name too, its branch would switch the old one on beside it: that is fatal."""
    source = test.source
    branch = cmake.branch_at(source, test.start) if test.subject == ANY_ARCH_OPTION else None
    if branch is None:
        return False
    is_a_default = re.search(rb"\bNOT\s+(?:DEFINED\s+)?$", source.data[branch.opener.start : test.start])
    start, end = (branch.end, [*branch.chain()][-1].end) if is_a_default else (branch.opener.end, branch.end)
    setting = re.compile(rb"(?i:set|option)\s*\(\s*%b\s+(?!OFF\b)" % (ARCH + test.patterns[0]).encode())
    return setting.search(source.data, start, min(end, start + 20_000)) is not None


def reads_the_result(project: Project, test: Comparison) -> bool:
    """Whether a test sees what Kokkos was configured with."""
    return test.subject == ANY_ARCH_OPTION or _comes_from(project, test, _INSTALLED_LIST)


def reads_an_input(project: Project, test: Comparison) -> bool:
    """Whether a test sees a variable on its way to Kokkos."""
    variable = variable_at(test.source, test.start, test.subject)
    return _comes_from(project, test, MAKE_VARIABLE) or bool(follow_variable(project, variable).sinks)


def _comes_from(project: Project, test: Comparison, name: str) -> bool:
    if test.subject == name or not references(test.source, name):
        return test.subject == name
    return follow_variable(project, variable_at(test.source, test.start, name)).has_test(test)


def check_at(mention: Mention) -> Reader | None:
    """The argument of `kokkos_check` that this mention is, if the new name is checked nowhere in its file."""
    is_cmake = mention.source.language is Language.CMAKE
    return (
        next((each for each in checks_in(mention.source) if each.start == mention.start), None)
        if is_cmake
        else None
    )


@remembered
def checks_in(source: Source) -> list[Reader]:
    checks = [command.arguments for command in cmake.commands(source, CHECK)]
    checked = {argument.text.upper() for arguments in checks for argument in arguments}
    found = []
    for arguments in checks:
        words = [argument.text.upper() for argument in arguments]
        for argument in arguments[words.index("ARCH") :] if "ARCH" in words else ():
            new = renames().get(argument.text.upper())
            if new and new not in checked:
                start = argument.start + argument.quoted
                end = start + len(argument.text)
                fix = Fix(
                    (Edit(source.path, start, end, new),),
                    False,
                    comments(source, start, (REPLACED, argument.text)),
                )
                found.append(Reader(source, start, end, {argument.text: new}, fix, is_a_check=True))
    return found


def _expansions(source: Source) -> Iterator[Reader]:
    """Reads that are no plain test: the option's value is copied, or its name is put together."""
    is_assembled = b"Kokkos_ARCH_${" in source.data and re.search(
        rb"(?:(?i:if) ?\([^)]{0,200}|\$\{)Kokkos_ARCH_\$\{", source.data
    )
    for old, new in renames().items():
        for use in uses(source, ARCH + old):
            keyword = Mention(source, use.name.end - len(old), use.name.end, "old")
            if use.role is Role.TESTS and not comparison_of(keyword) and not keyword.stands_with(new):
                yield Reader(source, use.name.start, use.name.end, {old: new}, None)
        listed = re.search(rb"\b%s\b" % old.encode(), source.data) if is_assembled else None
        if listed and new.encode() not in source.data and not cmake.in_comment(source, listed.start()):
            yield Reader(source, *listed.span(), {old: new}, None)
