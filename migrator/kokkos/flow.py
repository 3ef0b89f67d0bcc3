"""Follows a value through variables, and across files, to Kokkos and to every other use."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.facts.build_files import BUILD_LANGUAGES, holding, names
from migrator.files.project import Project
from migrator.kokkos.steps import (
    MAKE_VARIABLE,
    Cargo,
    Place,
    Sink,
    Variable,
    destinations,
    steps_from,
)
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, encode
from migrator.syntax import yaml
from migrator.syntax.comparisons import Comparison
from migrator.syntax.statements import before
from migrator.syntax.variables import Reference, assignments, references


class Flow(NamedTuple):
    variable: str  # the first that holds the value
    sinks: list[Sink]
    tests: list[Comparison]
    other_uses: list[Place]


def follow(project: Project, source: Source, start: int, end: int, cargo: Cargo = Cargo.KEYWORD) -> Flow:
    steps = list(destinations(source, start, end, cargo))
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
            for step in steps_from(source, reference, variable.cargo):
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
