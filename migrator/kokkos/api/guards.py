"""Which Kokkos releases compile a place in a C++ file, by the `#if` lines around it."""

import re
from functools import partial
from itertools import islice

from migrator.data.kokkos_api import Lifetime, api_changes, kokkos_macros
from migrator.data.releases import Version, releases
from migrator.facts.versions.branches import version_macros
from migrator.files.project import Project
from migrator.findings import Edit
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, decode, encode
from migrator.syntax.conditionals import Branch
from migrator.syntax.conditions import Term, condition, evaluate
from migrator.syntax.preprocessor import Directive, branch_at, code
lazy from migrator.kokkos.api.own_macros import defines_macro

_MOST_BRANCHES = 50  # that are weighed for one place, so that a long chain of `#elif` stays cheap
_OTHER_VERSION = re.compile(rb"(?i)(?:kokkos|trilinos)\w*version")


def compiling_releases(project: Project, source: Source, offset: int) -> frozenset[Version]:
    branch = branch_at(source, offset) if source.language is Language.CPP else None
    if branch is None:
        return _all_releases(project)
    return _compiling(project, source, branch, min(offset, branch.opener.end))


@remembered
def _compiling(
    project: Project, source: Source, branch: Branch[Directive], offset: int
) -> frozenset[Version]:
    found = _all_releases(project)
    for guard, wanted in islice(branch.guards(), _MOST_BRANCHES):
        if guard.end <= offset:  # a condition does not guard itself
            found &= _taking(project, source, guard, wanted)
    return found


@remembered
def _all_releases(project: Project) -> frozenset[Version]:
    return frozenset(releases())


@remembered
def _taking(project: Project, source: Source, guard: Directive, wanted: bool) -> frozenset[Version]:
    text = code(source)[guard.body_start : guard.end]
    if not _may_depend_on_the_release(text):
        return _all_releases(project)
    term = condition(source, guard)
    values = ((release, evaluate(term, partial(_value, project, release))) for release in releases())
    return frozenset(release for release, value in values if value is None or bool(value) == wanted)


def _may_depend_on_the_release(condition_text: bytes) -> bool:
    """Most guards ask for a back end, or keep a header from being read twice. They need not be parsed."""
    if condition_text == b"0" or b"__has_include" in condition_text:
        return True
    names = map(decode, re.findall(rb"\w+", condition_text)) if b"KOKKOS" in condition_text else ()
    return any(
        "_VERSION" in name or (name in kokkos_macros() and kokkos_macros()[name].kind) for name in names
    )


def _value(project: Project, release: Version, leaf: Term) -> int | None:
    """0 for a macro or a header that the release lacks by default."""
    if leaf.name.startswith("__has_include"):
        headers = (each for each in api_changes() if each.kind == "header" and each.old in leaf.name)
        return 0 if any(_is_gone(each.lifetime, release) for each in headers) else None
    macro = kokkos_macros().get(leaf.name)
    if macro is None:
        return version_macros(release, leaf)
    is_undefined = _is_gone(macro.lifetime, release) or (macro.first is not None and release < macro.first)
    return 0 if is_undefined and (macro.kind == "switch" or not defines_macro(project, macro.name)) else None


def _is_gone(lifetime: Lifetime, release: Version) -> bool:
    return lifetime.gone_in is not None and release >= lifetime.gone_in


def unread_guard(source: Source, offset: int, edits: tuple[Edit, ...]) -> str:
    """An `#if` that seems to keep this place for an old Kokkos, though its value cannot be worked out.

    It tests a version macro of unknown meaning, or another of its branches has this line with the new name.
    """
    branch = branch_at(source, offset) if source.language is Language.CPP else None
    while branch:
        for each in islice(branch.chain(), _MOST_BRANCHES):
            if _tests_an_unknown_version(source, each.opener) or (
                each is not branch and _has_the_fixed_line(source, each, offset, edits)
            ):
                return source.cite(each.first.opener.start)
        branch = branch.parent
    return ""


@remembered
def _tests_an_unknown_version(source: Source, directive: Directive) -> bool:
    if not _OTHER_VERSION.search(code(source), directive.body_start, directive.end):
        return False
    leaves = (leaf for leaf in condition(source, directive).walk() if leaf.kind != "defined")
    return any(
        _OTHER_VERSION.search(encode(leaf.name)) and version_macros(releases()[-1], leaf) is None
        for leaf in leaves
    )


def _has_the_fixed_line(
    source: Source, other: Branch[Directive], offset: int, edits: tuple[Edit, ...]
) -> bool:
    start, end = source.line_start(offset), source.line_end(offset)
    if not edits or not all(start <= edit.start and edit.end <= end for edit in edits):
        return False
    line = code(source)[start:end]
    for edit in sorted(edits, reverse=True):
        line = line[: edit.start - start] + encode(edit.text) + line[edit.end - start :]
    return b"".join(line.split()) in _without_blanks(source, other)


@remembered
def _without_blanks(source: Source, branch: Branch[Directive]) -> bytes:
    return b"".join(code(source)[branch.opener.end : branch.end].split())
