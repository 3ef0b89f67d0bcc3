"""One step of a value's way: from a place in a file to Kokkos, a variable, a test or some other use."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from migrator.data.options import BuildSystem
from migrator.facts.versions.jobs import Job, job_at
from migrator.languages import Language
from migrator.source import Source
from migrator.syntax import cmake, yaml
from migrator.syntax.comparisons import Comparison
from migrator.syntax.dispatch import command_at, comparisons_at, in_comment
from migrator.syntax.prose import is_printed
from migrator.syntax.statements import after, before
from migrator.syntax.variables import Reference, holder_of

MAKE_VARIABLE = "KOKKOS_ARCH"


class Payload(Enum):
    """What kind of text a variable carries."""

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
    payload: Payload
    source: Source  # the file that sets it
    job: Job | None = None  # set for a variable that no other CI job sees


type Step = Sink | Variable | Comparison | Place


def variable_at(source: Source, offset: int, name: str, payload: Payload = Payload.KEYWORD) -> Variable:
    job = job_at(source, offset) if source.language is Language.YAML else None
    return Variable(
        name, payload, source, job if job and job.entry.parent and job.entry.parent.key == "jobs" else None
    )


def steps_from(source: Source, reference: Reference, payload: Payload) -> list[Step]:
    start, end, is_changed = reference
    if tests := [test for test in comparisons_at(source, start) if not test.start <= start < test.end]:
        return list(tests) if payload is Payload.KEYWORD else [Place(source, start)]
    steps = [] if is_changed else list(destinations(source, start, end, payload))
    if (
        not is_changed
        and not any(isinstance(step, Sink) for step in steps)
        and _is_harmless(source, start, end)
    ):
        return []
    return steps or [Place(source, start)]


def destinations(source: Source, start: int, end: int, payload: Payload) -> Iterator[Step]:
    """Where text at this place goes next."""
    left, right, here = before(source, start), after(source, end), Place(source, start)
    command = cmake.command_at(source, start) if source.language is Language.CMAKE else None
    is_read = command is not None and command.name in cmake.CONDITIONS
    if (
        payload is Payload.KEYWORD
        and re.search(rb"""Kokkos_ARCH_["']*$""", left)
        and not re.match(rb"\w", right)
    ):
        is_read |= re.search(rb"""(?:\$\{|-U)Kokkos_ARCH_["']?$""", left) is not None
        yield here if is_read else Sink(here, BuildSystem.CMAKE)
        return
    if payload is Payload.OPTION and re.search(rb"""(?:-D ?|\b(?i:set|option) ?\()["']?$""", left):
        yield Sink(here, BuildSystem.CMAKE)
        return
    if payload is Payload.KEYWORD and (argument := re.search(rb"""--arch=["']?[\w,${}-]*$""", left[-200:])):
        start, payload = start - len(argument[0]), Payload.ARGUMENT
    script = re.search(rb"(gnu_)?generate_makefile\.(?:ba)?sh\b[^;&|]*$", left)
    if payload is Payload.ARGUMENT and (script := script or _generator_of(source, start)):
        yield Sink(here, BuildSystem.MAKE if script[1] else BuildSystem.CMAKE)
        return
    # Upper-casing, or splitting a list, leaves each keyword whole.
    piped = re.search(rb"""(?:\$\(|`)echo "?$""", left)
    if piped and (rest := re.match(rb""""? *\| *tr (?:\S*(?:a-z|lower)|["'],["'])[^|)`]*[)`]""", right)):
        start, end = start - len(piped[0]), end + rest.end()
    elif (
        piped
        and (rest := re.match(rb""""? *\| *cut -d ?["']?=["']? -f ?2-?[)`]""", right))
        and payload is Payload.ARGUMENT
    ):
        start, end, payload = start - len(piped[0]), end + rest.end(), Payload.KEYWORD
    if source.language is Language.YAML and re.search(rb"""&[\w.-]+ +["'\[]?[\w, ]*$""", left):
        yield here  # an alias of this anchor may use the value for anything
    if name := holder_of(source, start, end):
        yield variable_at(source, start, name, payload)
        if name == MAKE_VARIABLE and payload is Payload.KEYWORD and not _is_for_cmake(source, start):
            yield Sink(here, BuildSystem.MAKE)
        if default := re.search(rb"\$\{\w+:?[-=][\w,\"']*$", left):
            closer = source.data.find(b"}", end, end + 200) + 1
            yield from steps_from(source, Reference(start - len(default[0]), closer or end), payload)


def _generator_of(source: Source, offset: int) -> re.Match[bytes] | None:
    """The script that a long or folded command starts with."""
    start = command_at(source, offset)[0]
    return re.compile(rb"(gnu_)?generate_makefile\.(?:ba)?sh\b").search(
        source.data, max(start, offset - 4000), offset
    )


def _is_for_cmake(source: Source, offset: int) -> bool:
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
