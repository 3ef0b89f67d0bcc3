"""Branches that only some Kokkos releases take: `#if KOKKOS_VERSION`, and CMake's `if(Kokkos_VERSION)`."""

import operator
import re
from collections.abc import Callable
from functools import partial

from migrator.data.releases import Version, version
from migrator.facts.versions.cmake_files import cmake_lookup
from migrator.facts.versions.pins import expand
from migrator.files.project import Project
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax import cmake
from migrator.syntax.cmake_conditions import cmake_condition
from migrator.syntax.conditions import Term, deciding_tests, evaluate

# Whether a release can reach a place.
type Gate = Callable[[Version], bool]

_ORDERS = frozendict(
    {
        "LESS": operator.lt,
        "LESS_EQUAL": operator.le,
        "GREATER": operator.gt,
        "GREATER_EQUAL": operator.ge,
        "EQUAL": operator.eq,
    }
)
_SHORT_ORDERS = frozendict(
    LT="LESS", LE="LESS_EQUAL", GT="GREATER", GE="GREATER_EQUAL", GTE="GREATER_EQUAL", EQ="EQUAL"
)
# As in PETSC_PKG_KOKKOS_VERSION_GE. Kokkos Kernels numbers its releases as Kokkos does.
_VERSION_MACRO = re.compile(r"(?:\w+_)?KOKKOS(?:_?KERNELS)?_VERSION(?:_(\w+))?")
_FIRST_WITH_VERSION_PARTS = Version(4)


def gates_at(project: Project, source: Source, offset: int) -> list[tuple[int, Gate]]:
    """Each test of the version on the way to this place, with its offset."""
    if not _tests_the_version(source):
        return []
    if source.language is Language.CPP:
        return [
            (term.start, partial(_cpp_allows, term, value))
            for term, value in deciding_tests(source, offset)
            if any(_VERSION_MACRO.fullmatch(leaf.name) for leaf in term.walk())
        ]
    if source.language is not Language.CMAKE:
        return []
    return [
        (command.start, partial(_cmake_allows, cmake_test(project, source, command), value))
        for command, value in cmake.conditionals(source).guards_at(offset)
        if b"kokkos_version" in source.data[command.start : command.end].lower()
    ]


@remembered
def _tests_the_version(source: Source) -> bool:
    return b"KOKKOS_VERSION" in source.data or b"Kokkos_VERSION" in source.data


def version_macros(release: Version, leaf: Term) -> int | None:
    """Kokkos's version macros, and those of other projects that are named after them."""
    named = _VERSION_MACRO.fullmatch(leaf.name)
    if named is None:
        return None
    is_of_kokkos, suffix = leaf.name.startswith("KOKKOS_VERSION"), named[1] or ""
    if leaf.kind == "defined":
        return (not suffix or release >= _FIRST_WITH_VERSION_PARTS) if is_of_kokkos else None
    numbers = [evaluate(argument, lambda _: None) for argument in leaf.operands]
    order = _ORDERS.get(_SHORT_ORDERS.get(suffix, suffix))
    if order and len(numbers) in (2, 3) and None not in numbers:
        return bool(order(list(release[: len(numbers)]), numbers))
    if not suffix:  # another project may put the number together in any way
        return release.number if leaf.name in ("KOKKOS_VERSION", "KOKKOSKERNELS_VERSION") else None
    return dict(zip(("MAJOR", "MINOR", "PATCH"), release, strict=True)).get(suffix)


def _cpp_allows(term: Term, wanted: bool, release: Version) -> bool:
    value = evaluate(term, partial(version_macros, release))
    return value is None or bool(value) == wanted


def _cmake_allows(test: Callable[[Version], bool | None], wanted: bool, release: Version) -> bool:
    return test(release) in (None, wanted)


def cmake_test(project: Project, source: Source, command: cmake.Command) -> Callable[[Version], bool | None]:
    """An `if` as a function of the release; it gives None where the rest of the condition decides."""
    lookup = cmake_lookup(project, source, command.start)
    root = cmake_condition(command)

    def compare(release: Version, test: Term) -> bool | None:
        order = _ORDERS.get(test.name.removeprefix("VERSION_"))
        if order is None or len(test.operands) != 2:
            return None
        variable, bound = (word.name for word in test.operands)
        tested = re.fullmatch(r"(?i)(?:\$\{)?kokkos_version(_major)?\}?", variable)
        numbers = expand(f"${{{bound}}}" if bound.isidentifier() else bound, lookup) if tested else []
        try:
            return bool(
                order(Version(release.major) if tested and tested[1] else release, version(numbers[0]))
            )
        except IndexError, ValueError:
            return None

    def value(release: Version) -> bool | None:
        result = evaluate(root, partial(compare, release))
        return None if result is None else bool(result)

    return value
