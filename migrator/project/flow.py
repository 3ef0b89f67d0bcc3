"""Follows a value through variables, and across files, to Kokkos and to every other use."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from migrator.data.options import BuildSystem
from migrator.languages import Language
from migrator.memo import remembered
from migrator.project.jobs import Job, job_at
from migrator.project.scripts import BUILD_LANGUAGES, holding, names
from migrator.project.tree import Project
from migrator.source import Source, encode
from migrator.syntax import cmake, yaml
from migrator.syntax.comparisons import Comparison
from migrator.syntax.layout import command_at, comparisons, in_comment
from migrator.syntax.statements import after, before
from migrator.syntax.uses import is_printed
from migrator.syntax.variables import Reference, assignments, holder_of, references

MAKE_VARIABLE = "KOKKOS_ARCH"


class Cargo(Enum):
    KEYWORD = auto()  # VEGA90A
    ARGUMENT = auto()  # --arch=VEGA90A
    OPTION = auto()  # Kokkos_ARCH_VEGA90A


class Place(NamedTuple):
    source: Source
    offset: int

    def cite(self) -> str:
        return self.source.cite(self.offset)


class Sink(NamedTuple):
    """A place that hands the value to Kokkos."""

    place: Place
    system: BuildSystem


class Variable(NamedTuple):
    name: str
    cargo: Cargo
    source: Source  # the file that sets it
    job: Job | None = None  # set for a variable that no other CI job sees


class Flow(NamedTuple):
    variable: str  # the first that holds the value
    sinks: list[Sink]
    tests: list[Comparison]
    other_uses: list[Place]


Step = Sink | Variable | Comparison | Place


def follow(project: Project, source: Source, start: int, end: int, cargo: Cargo = Cargo.KEYWORD) -> Flow:
    steps = list(_destinations(source, start, end, cargo))
    variable = next((step for step in steps if isinstance(step, Variable)), None)
    flow = follow_variable(project, variable) if variable else Flow("", [], [], [])
    sinks = [step for step in steps if isinstance(step, Sink)]
    # A script may have a KOKKOS_ARCH of its own, which it turns into an option for CMake.
    if (
        flow.sinks
        and source.language is not Language.MAKE
        and not re.search(rb"\bg?make\b", before(source, start))
    ):
        sinks = [] if variable and variable.name == MAKE_VARIABLE else sinks
    others = [step for step in steps if isinstance(step, Place) and (variable or sinks)]
    return flow._replace(sinks=sinks + flow.sinks, other_uses=others + flow.other_uses)


def variable_at(source: Source, offset: int, name: str, cargo: Cargo = Cargo.KEYWORD) -> Variable:
    job = job_at(source, offset) if source.language is Language.YAML else None
    return Variable(
        name, cargo, source, job if job and job.entry.parent and job.entry.parent.key == "jobs" else None
    )


@remembered
def follow_variable(project: Project, first: Variable) -> Flow:
    flow = Flow(first.name, [], [], [])
    pending: list[tuple[Variable, Place | None]] = [(first, None)]
    seen = {first}
    while pending:
        variable, origin = pending.pop()
        found = list(_references_to(project, variable))
        # A copy that nothing here reads is for some other program.
        if origin and not found and variable.name != MAKE_VARIABLE:
            flow.other_uses.append(origin)
        for source, reference in found:
            for step in _steps(source, reference, variable.cargo):
                if isinstance(step, Sink):
                    flow.sinks.append(step)
                elif isinstance(step, Comparison):
                    flow.tests.append(step)
                elif isinstance(step, Place):
                    flow.other_uses.append(step)
                elif step not in seen:
                    seen.add(step)
                    pending.append((step, Place(source, reference.start)))
    flow.other_uses[:] = [place for place in flow.other_uses if place.source.language is not Language.DOC]
    return flow


def _references_to(project: Project, variable: Variable) -> Iterator[tuple[Source, Reference]]:
    for source in _readers(project, variable):
        for reference in references(source, variable.name):
            if source is not variable.source or not variable.job or variable.job.holds(reference.start):
                yield source, reference


def _readers(project: Project, variable: Variable) -> list[Source]:
    origin = variable.source
    others = holding(project, (encode(variable.name),), BUILD_LANGUAGES)
    others = [other for other in others if _sees(other, variable)]
    if origin.language is not Language.CMAKE:
        others += holding(
            project, (encode(f'"{variable.name}"'), encode(f"'{variable.name}'")), (Language.PYTHON,)
        )
    return [origin, *(other for other in others if other is not origin)]


def _sees(reader: Source, variable: Variable) -> bool:
    """Whether a name in another file may be this variable, and not one of that file's own."""
    origin = variable.source
    if names(reader, origin) or names(origin, reader):
        return True
    if reader.language in (Language.YAML, Language.DOCKER, Language.JENKINS):
        is_template = reader.language is origin.language is Language.YAML and not variable.job
        return is_template and re.search(rb"(?m)^\.[\w-]", reader.data) is not None
    if origin.language is Language.CMAKE and reader.language is not Language.CMAKE:
        return reader.name.endswith(".in")
    if variable.job and origin.language is Language.YAML and _is_in_the_matrix(variable):
        return False
    own = assignments(reader, variable.name)
    if reader.language is Language.MAKE:
        # Make's command line overrides any assignment.
        return not own or origin.language is not Language.MAKE
    return all(assignment.is_default for assignment in own)


def _is_in_the_matrix(variable: Variable) -> bool:
    own = [
        each
        for each in assignments(variable.source, variable.name)
        if variable.job and variable.job.holds(each.start)
    ]
    return bool(own) and all(
        "matrix" in yaml.entry_at(variable.source, each.start).key_path() for each in own
    )


@remembered
def _tests_by_offset(source: Source) -> dict[int, list[Comparison]]:
    found: dict[int, list[Comparison]] = {}
    for test in comparisons(source):
        found.setdefault(test.subject_at + source.data.startswith(b'"', test.subject_at), []).append(test)
    return found


def _steps(source: Source, reference: Reference, cargo: Cargo) -> list[Step]:
    start, end, is_changed = reference
    if tests := _tests_by_offset(source).get(start):
        return list(tests) if cargo is Cargo.KEYWORD else [Place(source, start)]
    steps = [] if is_changed else list(_destinations(source, start, end, cargo))
    if (
        not is_changed
        and not any(isinstance(step, Sink) for step in steps)
        and _is_harmless(source, start, end)
    ):
        return []
    return steps or [Place(source, start)]


def _destinations(source: Source, start: int, end: int, cargo: Cargo) -> Iterator[Step]:
    """Where text at this place goes next."""
    left, right, here = before(source, start), after(source, end), Place(source, start)
    command = cmake.command_at(source, start) if source.language is Language.CMAKE else None
    is_read = command is not None and command.name in cmake.CONDITIONS
    if cargo is Cargo.KEYWORD and re.search(rb"""Kokkos_ARCH_["']*$""", left) and not re.match(rb"\w", right):
        is_read |= re.search(rb"""(?:\$\{|-U)Kokkos_ARCH_["']?$""", left) is not None
        yield here if is_read else Sink(here, BuildSystem.CMAKE)
        return
    if cargo is Cargo.OPTION and re.search(rb"""(?:-D ?|\b(?i:set|option) ?\()["']?$""", left):
        yield Sink(here, BuildSystem.CMAKE)
        return
    if cargo is Cargo.KEYWORD and (argument := re.search(rb"""--arch=["']?[\w,${}-]*$""", left[-200:])):
        start, cargo = start - len(argument[0]), Cargo.ARGUMENT
    script = re.search(rb"(gnu_)?generate_makefile\.(?:ba)?sh\b[^;&|]*$", left)
    if cargo is Cargo.ARGUMENT and (script := script or _generator_of(source, start)):
        yield Sink(here, BuildSystem.MAKE if script[1] else BuildSystem.CMAKE)
        return
    # Upper-casing, or splitting a list, leaves each keyword whole.
    piped = re.search(rb"""(?:\$\(|`)echo "?$""", left)
    if piped and (rest := re.match(rb""""? *\| *tr (?:\S*(?:a-z|lower)|["'],["'])[^|)`]*[)`]""", right)):
        start, end = start - len(piped[0]), end + rest.end()
    elif (
        piped
        and (rest := re.match(rb""""? *\| *cut -d ?["']?=["']? -f ?2-?[)`]""", right))
        and cargo is Cargo.ARGUMENT
    ):
        start, end, cargo = start - len(piped[0]), end + rest.end(), Cargo.KEYWORD
    if name := holder_of(source, start, end):
        yield variable_at(source, start, name, cargo)
        if name == MAKE_VARIABLE and cargo is Cargo.KEYWORD and not is_for_cmake(source, start):
            yield Sink(here, BuildSystem.MAKE)
        if default := re.search(rb"\$\{\w+:?[-=][\w,\"']*$", left):
            closer = source.data.find(b"}", end, end + 200) + 1
            yield from _steps(source, Reference(start - len(default[0]), closer or end), cargo)


def _generator_of(source: Source, offset: int) -> re.Match[bytes] | None:
    """The script that a long or folded command starts with."""
    start = command_at(source, offset)[0]
    return re.compile(rb"(gnu_)?generate_makefile\.(?:ba)?sh\b").search(
        source.data, max(start, offset - 4000), offset
    )


def is_for_cmake(source: Source, offset: int) -> bool:
    left = before(source, offset)
    is_flag = re.search(rb"(?i:-D ?|\bset ?\( ?)\w+(?::\w+)?[= ][^=\s]*$", left[-200:]) is not None
    is_make_argument = re.search(rb"KOKKOS_ARCH=[^=\s]*$", left) is not None and not is_flag
    is_cmake = source.language is Language.JSON or (
        source.language is Language.CMAKE and not in_comment(source, offset)
    )
    return is_flag or (is_cmake and not is_make_argument)


def _is_harmless(source: Source, start: int, end: int) -> bool:
    """Whether the value is only shown, or tested for being there."""
    left, right = before(source, start), after(source, end)
    if source.language is Language.CMAKE and (command := cmake.command_at(source, start)):
        index = cmake.argument_index(command, start)
        neighbours = {argument.text for argument in command.arguments[max(0, index - 1) : index + 2]}
        is_compared = neighbours & {"IN_LIST", "STREQUAL", "MATCHES"} or b"_" in left[-1:]
        return command.name == "message" or (command.name in cmake.CONDITIONS and not is_compared)
    if source.language is Language.YAML and yaml.entry_at(source, start).key_path()[:2] == ["name", "steps"]:
        return True
    is_operand = (
        re.search(rb"(?:\$\{\w+\[|\$\((?!info |warning |error |shell echo )[^()]*|\w)$", left) is not None
    )
    return bool(re.search(rb"""(?:\s-[zn] +"?|^\s*: +"?)$""", left)) or (
        is_printed(left, right) and not is_operand
    )
