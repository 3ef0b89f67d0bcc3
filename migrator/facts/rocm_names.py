"""What surrounds one of ROCm's old names: a guard that keeps it for an old release, or its successor."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from migrator.data.releases import Version
from migrator.data.rocm_releases import rocm_releases, rocm_version_macros
from migrator.facts.build_folders import is_in_a_copy, uncommented
from migrator.facts.rocm import doubt_about_release, rocm_for
from migrator.facts.text_uses import checksum_list_of, depends_on_text
from migrator.files.everywhere import search_everywhere
from migrator.files.project import Project
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, encode
from migrator.syntax.conditionals import Branch
from migrator.syntax.conditions import Term, deciding_tests, evaluate
from migrator.syntax.dispatch import branch_at, guard_texts
from migrator.syntax.statements import logical_line
lazy from migrator.facts.amd_sources import Doubt, built_for_amd

# A project's own name for ROCm's version, such as `APP_HIP_VERSION_GE` or `rocm_ver`.
_VERSION = re.compile(rb"(?i)(?:hip|rocm)\w*?_(?:ver|major)|(?:hip|rocm)ver")
_UNDER_A_TEST = "It stands under a test of ROCm's version: check that only older releases reach it."


def is_switched_off(
    project: Project, source: Source, offset: int, since: Version, macros: Mapping[str, int] = frozendict()
) -> bool:
    """Whether `#if` keeps this place from every release in play from `since` on, given some macros."""
    if source.language is not Language.CPP:
        return False
    rocm = rocm_for(project, source, offset).value
    newer = (release for release in rocm_releases() if release >= since)
    in_play = [release for release in newer if release[:2] >= rocm.oldest[:2] and rocm.reaches(release)]
    tests = deciding_tests(source, offset)
    return all(
        any(
            _value(term, {**rocm_version_macros(release), **macros}) == (not wanted) for term, wanted in tests
        )
        for release in in_play or [max(since, rocm.oldest)]
    )


def _value(term: Term, macros: Mapping[str, int]) -> bool | None:
    def leaf_value(leaf: Term) -> int | None:
        value = macros.get(leaf.name)
        return value if value is None or leaf.kind != "defined" else int(bool(value))

    value = evaluate(term, leaf_value)
    return None if value is None else bool(value)


def doubt_about_name(project: Project, source: Source, offset: int, since: Version) -> str:
    """Why a name that is wrong from this release on is only a note. Empty if nothing is in doubt."""
    if doubt := doubt_about_release(project, source, offset, since):
        return doubt
    if any(map(_VERSION.search, _unevaluated_guards(source, offset))):
        return _UNDER_A_TEST
    if source.language is Language.CPP:
        return built_for_amd(project, source).doubt
    return Doubt.COPY if is_in_a_copy(project, source.path) else ""


def _unevaluated_guards(source: Source, offset: int) -> Iterator[bytes]:
    if source.language is Language.CPP:
        known = rocm_version_macros(rocm_releases()[-1])
        leaves = (leaf for term, _ in deciding_tests(source, offset) for leaf in term.walk())
        yield from (encode(leaf.name) for leaf in leaves if leaf.name not in known)
    else:
        yield from guard_texts(source, offset)


def is_in_another_branch(source: Source, offset: int, word: str) -> bool:
    """Whether the innermost conditional around this place chooses between it and the word."""
    branch: Branch[Any] | None = branch_at(source, offset)
    others = (other for other in branch.chain() if other is not branch) if branch else ()
    return any(source.data.find(encode(word), other.opener.start, other.end) >= 0 for other in others)


def stands_with(source: Source, offset: int, word: str) -> bool:
    """Whether the word is in this statement, on a line next to it, or in another branch."""
    start, end, _ = logical_line(source, offset)
    above = source.line_start(max(0, start - 1))
    line_break = source.data.find(b"\n", end)
    below = source.line_end(line_break + 1) if line_break >= 0 else end
    text = source.data if source.language is Language.CPP else uncommented(source)
    return text.find(encode(word), above, below) >= 0 or is_in_another_branch(source, offset, word)


def obstacle_to_editing(project: Project, source: Source, word: str) -> str:
    """A clause that cites what depends on how this file spells the word. Empty if nothing does."""
    if listing := checksum_list_of(project, source.path):
        return f"{listing} has the file's checksum"
    return _patch_or_pattern(project, word)


@remembered
def _patch_or_pattern(project: Project, word: str) -> str:
    matches = search_everywhere(project, (encode(word),))
    for source in matches.sources:
        for offset in source.offsets_of(word):
            if kind := depends_on_text(project, source, offset):
                return f"{source.cite(offset)} has `{word}` in a {kind}"
    return f"{matches.unreadable[0]} cannot be read" if matches.unreadable else ""
