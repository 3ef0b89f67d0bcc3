"""Follows a value through variables, and across files, to Kokkos and to every other use."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from migrator.data.options import BuildSystem
from migrator.facts.build_files import BUILD_LANGUAGES, names
from migrator.facts.text_uses import is_in_a_pattern
from migrator.files.everywhere import search_everywhere
from migrator.files.project import Project
from migrator.kokkos.steps import MAKE_VARIABLE, Payload, Place, Sink, Variable, destinations, steps_from
from migrator.languages import Language, is_patch, is_prose_file
from migrator.memo import remembered
from migrator.source import Source, encode
from migrator.syntax import cmake, yaml
from migrator.syntax.comparisons import Comparison
from migrator.syntax.prose import is_a_label, is_in_running_text, is_prose
from migrator.syntax.statements import after, before
from migrator.syntax.variables import Reference, assignments, occurrences, references

_TEMPLATES = (".in", ".cmake", ".template", ".tmpl", ".j2")
# The text before a variable's name, where the name alone reads nothing.
_DECLARATION = (
    rb"(?:\b(?:export|unset|local|readonly|ARG|ENV|ifn?def|unexport|override|for)\s+(?:\w+\s+)*"
    rb"|\$\(origin )$"
)


class VariableFlow:
    """Where the value of one variable goes, directly or by way of other variables."""

    def __init__(self) -> None:
        self.sinks: list[Sink] = []
        self.tests: list[Comparison] = []
        self.other_uses: list[Place] = []
        self.is_read = False

    @cached_property
    def systems(self) -> frozenset[BuildSystem]:
        return frozenset(sink.system for sink in self.sinks)

    @cached_property
    def is_used_only_as_a_label(self) -> bool:
        """Whether the value is only tested, printed or made into a name, and never reaches Kokkos."""
        are_labels = all(
            is_a_label(source, start, _reference_end(source, start)) for source, start in self.other_uses
        )
        return self.is_read and not self.sinks and are_labels

    def has_other_use(self, source: Source, start: int, end: int) -> bool:
        offsets = self._other_use_offsets.get(source, [])
        return bisect_left(offsets, start) < bisect_left(offsets, end)

    @cached_property
    def _other_use_offsets(self) -> dict[Source, list[int]]:
        by_source: dict[Source, list[int]] = {}
        for source, offset in sorted(self.other_uses, key=lambda place: place.offset):
            by_source.setdefault(source, []).append(offset)
        return by_source

    def has_test(self, test: Comparison) -> bool:
        return (test.source, test.start) in self._test_places

    @cached_property
    def _test_places(self) -> set[tuple[Source, int]]:
        return {(test.source, test.start) for test in self.tests}


_NOWHERE = VariableFlow()


class Flow(NamedTuple):
    """Where the text at one place goes."""

    variable: str  # the first that holds the value, or empty
    own_sinks: tuple[Sink, ...]  # those that the place itself is
    own_other_uses: tuple[Place, ...]
    shared: VariableFlow  # that of the variable, which all its assignments have in common

    @property
    def systems(self) -> frozenset[BuildSystem]:
        """The build systems through which the value reaches Kokkos."""
        return self.shared.systems | {sink.system for sink in self.own_sinks}

    @property
    def first_sink(self) -> Sink:
        return (self.own_sinks or self.shared.sinks)[0]

    @property
    def first_other_use(self) -> Place | None:
        return next(iter(self.own_other_uses or self.shared.other_uses), None)


def follow(
    project: Project, source: Source, start: int, end: int, payload: Payload = Payload.KEYWORD
) -> Flow:
    steps = list(destinations(source, start, end, payload))
    variable = next((step for step in steps if isinstance(step, Variable)), None)
    shared = follow_variable(project, variable) if variable else _NOWHERE
    sinks = tuple(step for step in steps if isinstance(step, Sink))
    # A script may have a KOKKOS_ARCH of its own, which it turns into an option for CMake.
    is_for_make = source.language is Language.MAKE or re.search(rb"\bg?make\b", before(source, start))
    if shared.sinks and not is_for_make and variable and variable.name == MAKE_VARIABLE:
        sinks = ()
    others = tuple(step for step in steps if isinstance(step, Place) and (variable or sinks))
    return Flow(variable.name if variable else "", sinks, others, shared)


@remembered
def follow_variable(project: Project, first: Variable) -> VariableFlow:
    flow = VariableFlow()
    pending: list[tuple[Variable, Place | None]] = [(first, None)]
    seen = {first}
    while pending:
        variable, origin = pending.pop()
        found = list(_references_to(project, variable))
        flow.is_read |= bool(found)
        # A copy that nothing here reads is for some other program.
        if origin and not found and variable.name != MAKE_VARIABLE:
            flow.other_uses.append(origin)
        for source, reference in found:
            for step in steps_from(source, reference, variable.payload):
                if isinstance(step, Sink):
                    flow.sinks.append(step)
                elif isinstance(step, Comparison):
                    flow.tests.append(step)
                elif isinstance(step, Place):
                    flow.other_uses += [] if is_in_running_text(*step) else [step]
                elif step not in seen:
                    seen.add(step)
                    pending.append((step, Place(source, reference.start)))
    return flow


def _reference_end(source: Source, start: int) -> int:
    reference = re.compile(rb"\$*(?:\{\{[^{}]*\}\}|[{(]\w+[})]|\w+)").match(source.data, start)
    return reference.end() if reference else start


def _references_to(project: Project, variable: Variable) -> Iterator[tuple[Source, Reference]]:
    origin = variable.source
    others = search_everywhere(project, (encode(variable.name),)).sources
    for source in dict.fromkeys([origin, *others]):
        if source is origin or (source.language in BUILD_LANGUAGES and _sees(source, variable)):
            found = _every_use(source, variable.name)
        else:
            found = _reads_by_other_programs(source, variable)
        for reference in found:
            if source is not origin or not variable.job or variable.job.holds(reference.start):
                yield source, reference


@remembered
def _every_use(source: Source, name: str) -> list[Reference]:
    """The references to a variable. Any other use of its name counts as a reference that may do anything."""
    found = references(source, name)
    if source.language not in (*BUILD_LANGUAGES, Language.DOC):
        return found
    starts = [reference.start for reference in found]
    assigned = {assignment.start for assignment in assignments(source, name)}
    unexplained = []
    for start, end in occurrences(source, name):
        index = bisect_right(starts, start) - 1
        is_a_reference = index >= 0 and start < found[index].end
        if not is_a_reference and start not in assigned and not _is_only_named(source, start, end):
            unexplained.append(Reference(start, end, is_changed=True))
    return found + unexplained


def _is_only_named(source: Source, start: int, end: int) -> bool:
    """Whether a variable's name stands here without its value being read."""
    left, right = before(source, start), after(source, end)
    if re.search(_DECLARATION, left[-80:]) or re.match(rb"""(?::\w+)?["']?\s*[:?+]*[=:]""", right):
        return True
    if is_in_a_pattern(source, start):
        return False
    if source.language is Language.CMAKE and not cmake.in_comment(source, start):
        return True  # `references` has found each argument that is the name, and the others are text
    return is_prose(source, start) or is_a_label(source, start, end) or left.endswith(b"-")


def _reads_by_other_programs(source: Source, variable: Variable) -> list[Reference]:
    """In a template, or in a language that has no reader: the name as an expansion or as a key."""
    if (
        source.language in BUILD_LANGUAGES
        or is_prose_file(source.path, source.language)
        or is_patch(source.path, source.data)
    ):
        return []
    name = re.escape(encode(variable.name))
    forms = (
        [rb"@%b@|\$[{(]?%b\b|#cmakedefine\w* +%b\b" % (name, name, name)]
        if source.name.endswith(_TEMPLATES) or _may_be_exported(variable)
        else []
    )
    if variable.source.language is not Language.CMAKE:
        forms.append(rb"""(?i:env\w*)(?:\.get|\.fetch)?[\[({.]["']?%b\b(?!["']?[\]}]\s*=[^=~])""" % name)
    if names(source, variable.source):
        forms.append(rb"""["']%b["']""" % name)
    found = re.finditer(b"|".join(forms), source.data) if forms else ()
    return [Reference(*each.span(), is_changed=True) for each in found]


def _may_be_exported(variable: Variable) -> bool:
    return variable.name.isupper() and variable.source.language is not Language.CMAKE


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
