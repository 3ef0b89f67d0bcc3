"""Whether a test of `VEGA || NAVI` may become a test of `AMD_GPU`, which newer GPUs match too."""

import re
from collections.abc import Iterator
from itertools import dropwhile, islice

from migrator.data.gpus import gpus
from migrator.data.macros import MACRO, amd_macros, family_macros, successors
from migrator.files.everywhere import search_everywhere
from migrator.files.project import Project
from migrator.kokkos.rename.condition_rewrite import tested_macros, unions
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, decode, encode
from migrator.syntax import preprocessor
from migrator.syntax.conditionals import Branch
from migrator.syntax.conditions import condition
from migrator.syntax.preprocessor import Directive

MACRO_WORDS = (b"_ARCH_VEGA", b"_ARCH_NAVI", b"_ARCH_AMD_")
_OTHER_VENDORS = r"KOKKOS_ARCH_(?!AMD_G|VEGA|NAVI)|KOKKOS_ENABLE_(?:CUDA|SYCL)|__(?:CUDA|NVCC|SYCL)"
_DEFINED_NAME = rb"#\s*define\s+(\w+)|(\w+)\s*=(?!=)"


@remembered
def other_handling(project: Project, source: Source, branch: Branch[Directive]) -> str:
    """A place that gives newer GPUs code of their own, which `AMD_GPU` could take them from.

    Empty if none.
    """
    if place := _first_test_of_a_newer_gpu(project):
        return place
    if place := _in_chain(source, branch.first):
        return place
    body = preprocessor.code(source)[branch.opener.end : min(branch.end, branch.opener.end + 20_000)]
    # Newer GPUs would reach code that uses a name which only the older ones get.
    for name in re.findall(rb"\w+", body):
        if place := _defined_for_older_gpus(project).get(name, ""):
            return place
    # A macro that the branch defines would lead them to a test of one family.
    macros = re.findall(rb"#\s*define\s+(\w+)", body)
    guarded = (_guards_of_lone_tests(project).get(name) for name in macros)
    return next(filter(None, guarded), "") or _after_tests_of(project, tuple(sorted(set(macros))))


@remembered
def _after_tests_of(project: Project, macros: tuple[bytes, ...]) -> str:
    """A branch that newer GPUs take today, because an earlier one tests a macro that they do not get."""
    for source in search_everywhere(project, macros, True).sources if macros else ():
        for macro in map(decode, macros if source.language is Language.CPP else ()):
            for branch in preprocessor.branches_testing(source, macro):
                if macro in _tested_by(source, branch) and (place := _later_branch(source, branch, macro)):
                    return place
    return ""


def _later_branch(source: Source, branch: Branch[Directive], macro: str) -> str:
    """A branch after this one that AMD GPUs may take, or a test for them inside a branch."""
    for other in dropwhile(lambda each: each is not branch, branch.chain()):
        if not (other.is_else or macro in _tested_by(source, other) or _is_for_another_vendor(source, other)):
            return source.cite(other.opener.start)
        if place := _test_for_amd_inside(source, other):
            return place
    return ""


def _test_for_amd_inside(source: Source, branch: Branch[Directive]) -> str:
    nested = re.compile(rb"(?m)^[ \t]*#\s*(?:el)?if.*(?:HIP|ROCM|AMDG|(?i:gfx))")
    test = nested.search(preprocessor.code(source), source.line_start(branch.opener.start), branch.end)
    return source.cite(test.end()) if test else ""


def _tested_by(source: Source, branch: Branch[Directive]) -> set[str]:
    return {leaf.name for leaf in tested_macros(condition(source, branch.opener))}


@remembered
def _guards_of_lone_tests(project: Project) -> dict[bytes, str]:
    return {
        name: source.cite(branch.opener.start)
        for source, branch, _ in _lone_tests_of(project)
        for guard, _ in islice(branch.guards(), 50)
        for name in re.findall(rb"\w+", source.data[guard.body_start : guard.end])
    }


@remembered
def _in_chain(source: Source, first: Branch[Directive]) -> str:
    """A later branch of the same conditional that a newer GPU may take, or a test of one family inside it."""
    for other in dropwhile(lambda each: not _is_a_pair(source, each), first.chain()):
        if not other.is_else and not _is_a_pair(source, other) and not _is_for_another_vendor(source, other):
            return source.cite(other.opener.start)
        if other.is_else and (place := _test_for_amd_inside(source, other)):
            return place
    start, end = first.opener.start, [*first.chain()][-1].end
    return next(
        (
            source.cite(each.opener.start)
            for each, _ in _lone_tests(source)
            if start <= each.opener.start < end
        ),
        "",
    )


def _is_for_another_vendor(source: Source, branch: Branch[Directive]) -> bool:
    tested = _tested_by(source, branch)
    return bool(tested) and all(re.match(_OTHER_VENDORS, name) for name in tested)


def _is_a_pair(source: Source, branch: Branch[Directive]) -> bool:
    return family_macros() <= _tested_by(source, branch)


@remembered
def _lone_tests(source: Source) -> list[tuple[Branch[Directive], str]]:
    """Each test of an AMD macro that is not OR-ed with both families, with the macro."""
    found = []
    for branch in preprocessor.branches_testing(source, MACRO):
        root = condition(source, branch.opener)
        together = unions(root)
        for leaf in tested_macros(root):
            union = {each.name for each in together.get(leaf.start, ())}
            if leaf.name in amd_macros() and not family_macros() <= union:
                found.append((branch, leaf.name))
    return found


def _lone_tests_of(project: Project) -> Iterator[tuple[Source, Branch[Directive], str]]:
    for source in search_everywhere(project, MACRO_WORDS, True).sources:
        if source.language is Language.CPP:
            yield from ((source, branch, macro) for branch, macro in _lone_tests(source))


def _is_for_an_older_gpu(macro: str) -> bool:
    return macro in successors() or any(macro in new for new in successors().values())


@remembered
def _first_test_of_a_newer_gpu(project: Project) -> str:
    """By Kokkos's macro for it, or by the compiler's."""
    for source, branch, macro in _lone_tests_of(project):
        if not _is_for_an_older_gpu(macro):
            return source.cite(branch.opener.start)
    newer = [f"__{gpu.target}__" for gpu in gpus() if not gpu.family]
    for source in search_everywhere(project, tuple(map(encode, newer)), True).sources:
        for macro in newer if source.language is Language.CPP else ():
            for branch in preprocessor.branches_testing(source, macro):
                return source.cite(branch.opener.start)
    return ""


@remembered
def _defined_for_older_gpus(project: Project) -> dict[bytes, str]:
    """The names that are defined under a test of an older GPU, with no `#else` for the other GPUs."""
    defined = {}
    for source, branch, _ in _lone_tests_of(project):
        last = branch
        while last.next:
            last = last.next
        if not last.is_else or b"error" in source.data[last.opener.end : last.end][:200]:
            for name in re.compile(_DEFINED_NAME).finditer(
                preprocessor.code(source), branch.opener.end, branch.end
            ):
                defined[name[1] or name[2]] = source.cite(branch.opener.start)
    return defined
