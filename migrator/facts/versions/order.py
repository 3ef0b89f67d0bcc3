"""The order in which a script's pins and builds run, so that a later pin can replace an earlier one."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax.conditionals import Branch
from migrator.syntax.dispatch import branch_at, command_at
from migrator.syntax.prose import is_only_shown
from migrator.syntax.statements import before

# Files in these languages run from top to bottom.
IN_SEQUENCE = (Language.SHELL, Language.DOCKER, Language.DOC)

# An option, a folder or a variable must follow CMake's name, since lists of packages to install have it too.
_RUNS_A_BUILD = (
    rb"""(?<![\w.-])(?:cmake3?\}?(?:["'],(?!\s*["']--(?:build|install|version))|[\s\\]++(?:-[BCDGSUW]|--(?:preset|fresh))"""
    rb"""|[ \t]++"?(?:[$.~]|\w*/))"""
    rb"|g?make\s[^\n]*=|generate_makefile)"
)


def may_reach(source: Source, place: int, offset: int, pins: list[int]) -> bool:
    """Whether a version at one place may be in force at the offset.

    `pins` are where the file's pins stand.
    """
    if _are_alternatives(source, place, offset):
        return False
    start, end = command_at(source, offset)
    if source.language not in IN_SEQUENCE or start <= place < end:
        return True
    if place > offset:
        runs_here = _has_any(build_commands(source), start, end)
        may_run_later = _has_any(_block_ends(source), offset, place)
        return may_run_later or not runs_here or not any(always_precedes(source, pin, offset) for pin in pins)
    later = (pin for pin in pins if place < pin < end and always_precedes(source, pin, offset))
    return not any(_replaces(source, place, pin, end) for pin in later)


def always_precedes(source: Source, place: int, offset: int) -> bool:
    """Whether the command at a place has surely run by the time that the one at the offset does."""
    if place >= command_at(source, offset)[1] or _has_any(_function_ends(source), place, offset):
        return False
    is_conditional = re.search(rb"\|\||(?:\]|\btest\s[^&]*)\s*&&", before(source, place)) is not None
    return not is_conditional and branch_at(source, place) in (None, *_branches_around(source, offset))


@remembered
def build_commands(source: Source) -> list[int]:
    """Where a script runs CMake to configure, or runs Make with settings."""
    found = (command.start() for command in re.finditer(_RUNS_A_BUILD, source.data))
    return [offset for offset in found if not is_only_shown(source, offset)]


def _replaces(source: Source, earlier: int, later: int, end: int) -> bool:
    """Whether the earlier pin has had its build, and the text up to `end` uses the later one in its place."""
    if not _has_any(build_commands(source), earlier, later):
        return False
    old, new = (_words(source, *command_at(source, pin)) for pin in (earlier, later))
    used = _words(source, max(command_at(source, later)[1], end - 4000), end)
    # Two commands that differ in more than the version put their Kokkos in different folders.
    return old == new or (used.isdisjoint(old - new) and not used.isdisjoint(new - old))


def _words(source: Source, start: int, end: int) -> set[bytes]:
    """The words of a command, but for those of its versions."""
    text = re.sub(rb"(?:stable|patch)_\w+|\d+", b"", source.data[start : min(end, start + 4000)])
    return set(re.findall(rb"[A-Za-z_]+", text))


def _are_alternatives(source: Source, first: int, second: int) -> bool:
    """Whether two places lie in different branches of one conditional."""
    taken = {branch.first: branch for branch in _branches_around(source, first)}
    return any(taken.get(branch.first, branch) is not branch for branch in _branches_around(source, second))


def _branches_around(source: Source, offset: int) -> Iterator[Branch[Any]]:
    branch = branch_at(source, offset)
    while branch:
        yield branch
        branch = branch.parent


def _has_any(offsets: list[int], start: int, end: int) -> bool:
    return bisect_left(offsets, start) < bisect_left(offsets, end)


@remembered
def _function_ends(source: Source) -> list[int]:
    return [brace.end() for brace in re.finditer(rb"(?m)(?:^|;)[ \t]*\}", source.data)]


@remembered
def _block_ends(source: Source) -> list[int]:
    """The ends of functions and loops, whose lines may run after the text that follows them."""
    loops = (word.end() for word in re.finditer(rb"(?m)(?:^|;)[ \t]*done\b", source.data))
    return sorted([*_function_ends(source), *loops])
