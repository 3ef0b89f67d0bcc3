"""Code that reads the chosen architecture by its old name, and the fix that makes it take both."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.data.gpus import renames
from migrator.data.options import ARCH, architecture
from migrator.facts.versions.evidence import kokkos_at
from migrator.facts.versions.ranges import Basis
from migrator.files.project import Project
from migrator.findings import Edit, Fix
from migrator.kokkos.flow import follow_variable
from migrator.kokkos.steps import MAKE_VARIABLE, variable_at
from migrator.kokkos.uses import Role, uses
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, decode
from migrator.syntax import cmake
from migrator.syntax.comparisons import ANY_ARCH_OPTION, Comparison, respelled
from migrator.syntax.dispatch import comparisons
from migrator.syntax.variables import references

from .legacy import KEPT, REPLACED, Coverage, comments, coverage

CHECK = "kokkos_check"
_INSTALLED_LIST = "Kokkos_ARCH"


class Reader(NamedTuple):
    source: Source
    start: int
    end: int
    missed: dict[str, str]  # the new keyword for each old one that is read, as that is written
    fix: Fix | None
    subject: str = ANY_ARCH_OPTION
    is_of_the_option: bool = True  # it sees what Kokkos was configured with, not a variable on the way there

    def reads(self, keyword: str) -> bool:
        return keyword in map(str.upper, self.missed)


@remembered
def _chains(source: Source) -> dict[tuple[int, str], list[Comparison]]:
    chains: dict[tuple[int, str], list[Comparison]] = {}
    for test in comparisons(source):
        chains.setdefault((test.chain, test.subject), []).append(test)
    return chains


@remembered
def chain_matches(source: Source, chain: int, subject: str, keyword: str) -> bool:
    return any(test.matches(keyword) for test in _chains(source)[chain, subject])


def missed_by(test: Comparison) -> dict[str, str]:
    """The renames after which this test, and the others of its `if` or `case`, would stop matching."""
    missed: dict[str, str] = {}
    if not re.search(r"(?i)veg|nav", " ".join(test.patterns)):
        return missed
    for old, new in renames().items():
        written = re.findall(f"(?i){old}", " ".join(test.patterns))
        spelling = next(
            (each for each in (*written, old, old.title(), old.lower()) if test.matches(each)), None
        )
        if spelling and not chain_matches(test.source, test.chain, test.subject, new):
            missed[spelling] = new
    return {} if has_a_twin(test, missed) or _is_a_shim(test, missed) else missed


def has_a_twin(test: Comparison, missed: dict[str, str]) -> bool:
    """Whether the new spelling has a branch of its own, with the same test."""
    if not missed or len(line := test.source.line(test.start)) > 400:
        return False
    return _shape(respelled(decode(line), missed)) in _shapes(test.source) - {_shape(decode(line))}


def _shape(line: str) -> str:
    return re.sub(r"^\W*(?:else|el)\s*|\s+", "", line.lower())


@remembered
def _shapes(source: Source) -> frozenset[str]:
    lines = {source.line_start(test.start) for test in comparisons(source)}
    return frozenset(_shape(decode(source.line(start))) for start in lines)


def _is_a_shim(test: Comparison, missed: dict[str, str]) -> bool:
    """Whether the branch turns the old option into the new one, or tells the user to."""
    command = cmake.command_at(test.source, test.start) if test.source.language is Language.CMAKE else None
    if command is None or command.name not in cmake.CONDITIONS:
        return False
    body = re.split(rb"(?i)\b(?:else|elseif|endif)\s*\(", test.source.data[command.end : command.end + 2000])[
        0
    ]
    verb = rb"(?i:message|set)" if test.subject == ANY_ARCH_OPTION else rb"(?i:message)"
    is_default = any(argument.text == "NOT" for argument in command.arguments)
    return not is_default and any(
        re.search(verb + rb"\s*\([^)]*" + new.encode(), body) for new in missed.values()
    )


def accept_both(test: Comparison, missed: dict[str, str]) -> Fix | None:
    if test.widen is None:
        return None
    prefix = ARCH if test.subject == ANY_ARCH_OPTION else ""
    remarks = comments(test.source, test.start, *((KEPT, prefix + old) for old in missed))
    source = test.source
    repeated = cmake.repeated_condition(source, test.start) if source.language is Language.CMAKE else None
    edits = [test.widen(missed), *([Edit(source.path, *repeated, "")] if repeated else [])]
    return Fix(tuple(edits), safe=True, comments=remarks)


@remembered
def readers_in(project: Project, source: Source) -> list[Reader]:
    if not re.search(rb"(?:vega|navi)(?:[91]|\b)", source.data.lower()):
        return []
    found = [
        Reader(source, test.start, test.end, missed, accept_both(test, missed), test.subject, is_result)
        for test in comparisons(source)
        if (missed := missed_by(test))
        and ((is_result := _is_of_the_result(project, test)) or _is_of_an_input(project, test))
    ]
    if source.language is Language.CMAKE:
        found += [*_checks(source), *_expansions(source)]
    return [reader for reader in found if not _is_for_old_releases(project, reader)]


def _is_for_old_releases(project: Project, reader: Reader) -> bool:
    found = kokkos_at(project, reader.source, reader.start)
    option = architecture(next(iter(reader.missed.values())))
    return found.basis is Basis.BRANCH and coverage(found, option) is Coverage.NONE


def _is_of_the_result(project: Project, test: Comparison) -> bool:
    return test.subject == ANY_ARCH_OPTION or _comes_from(project, test, _INSTALLED_LIST)


def _is_of_an_input(project: Project, test: Comparison) -> bool:
    variable = variable_at(test.source, test.start, test.subject)
    return _comes_from(project, test, MAKE_VARIABLE) or bool(follow_variable(project, variable).sinks)


def _comes_from(project: Project, test: Comparison, name: str) -> bool:
    if test.subject == name or not references(test.source, name):
        return test.subject == name
    flow = follow_variable(project, variable_at(test.source, test.start, name))
    return any(test.start == each.start and test.source is each.source for each in flow.tests)


def _checks(source: Source) -> Iterator[Reader]:
    for command in cmake.commands(source):
        words = [argument.text.upper() for argument in command.arguments] if command.name == CHECK else []
        for argument in command.arguments[words.index("ARCH") :] if "ARCH" in words else ():
            new = renames().get(argument.text.upper())
            if new and not re.search(rb"(?i)kokkos_check\s*\([^)]*\b%s\b" % new.encode(), source.data):
                start = argument.start + argument.quoted
                end = start + len(argument.text)
                fix = Fix(
                    (Edit(source.path, start, end, new),),
                    False,
                    comments(source, start, (REPLACED, argument.text)),
                )
                yield Reader(source, start, end, {argument.text: new}, fix, CHECK)


def _expansions(source: Source) -> Iterator[Reader]:
    """Reads that are no plain test: the option's value is copied, or its name is put together."""
    tested = {test.start for test in comparisons(source)}
    is_assembled = (
        re.search(rb"(?:(?i:if) ?\([^)]{0,200}|\$\{)Kokkos_ARCH_\$\{", source.data)
        if b"Kokkos_ARCH_${" in source.data
        else None
    )
    for old, new in renames().items():
        for use in uses(source, ARCH + old):
            command = cmake.command_at(source, use.name.start)
            if (
                use.role is Role.TESTS
                and command
                and source.data.find(new.encode(), command.start, command.end) < 0
            ):
                argument = command.arguments[cmake.argument_index(command, use.name.start)]
                if argument.start not in tested:
                    yield Reader(source, use.name.start, use.name.end, {old: new}, None)
        listed = re.search(rb"\b%s\b" % old.encode(), source.data) if is_assembled else None
        if listed and new.encode() not in source.data and not cmake.in_comment(source, listed.start()):
            yield Reader(source, *listed.span(), {old: new}, None)
