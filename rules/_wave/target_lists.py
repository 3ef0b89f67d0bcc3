"""Judges a list of targets that picks the wave size, in whatever language it is written."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from migrator.data.gpus import Gpu, gpus
from migrator.findings import Comment, CommentSlot, Edit, Finding, Fix, Level
from migrator.gpu.gpu_build import Targets
from migrator.gpu.gpu_macros import generation

from .names import lanes_meant, role_of

SETTING = re.compile(r"(?:-D|\b)([A-Za-z_]\w*)\"?\s*(?:[:?]?=|\s)\s*\"?(\d+)\b")
WIDTH_FLAG = re.compile(r"(?i)(?<!no-)(?<!no_)(?:wave(?:front)?|warp)_?(?:size_?)?(32|64)(?!\d)")
_OWN_TARGET = r"""["'=]gfx\d"""  # a branch that sets one target's flags is not for the added GPUs


class Entry(NamedTuple):
    """One test in a list."""

    matches: Callable[[Gpu], bool]
    extended: Callable[[list[Gpu]], Edit | None]  # so that these GPUs match too
    needs_keyword: bool = False  # it tests one of Kokkos's names
    slot: CommentSlot | None = None


class Arm(NamedTuple):
    """One branch of a conditional."""

    test: tuple[int, int]
    holds: Callable[[Gpu], bool | None]
    entries: list[Entry]
    body: tuple[int, int]
    assigns: str = ""  # "NAME = ", where the body is only a value


def widths_set(text: str) -> set[int]:
    settings = ((role_of(name), int(number)) for name, number in SETTING.findall(text))
    widths = {lanes_meant(role, number) for role, number in settings if role and role != "limit"}
    raised = (
        flag
        for flag in WIDTH_FLAG.finditer(text)
        if not re.match(r"\w*[\s:=]+(?:OFF|FALSE|0)\b", text[flag.end() :])
    )
    return {lanes for lanes in widths if lanes} | {int(flag[1]) for flag in raised}


def judge(
    span: tuple[int, int],
    entries: Sequence[Entry],
    picks: Callable[[Gpu], set[int] | None],
    targets: Targets,
    bodies: Iterable[str],
) -> Finding | None:
    """`picks` gives the widths that a GPU gets: empty for none, and None if the list does not apply to it."""
    declared = targets.gpus
    known = [
        gpu for gpu in dict.fromkeys((*gpus(), *declared)) if gpu.keyword or not entries[0].needs_keyword
    ]
    got = {gpu: widths for gpu in known if (widths := picks(gpu)) is not None and len(widths) < 2}
    listed = [gpu for gpu in got if any(entry.matches(gpu) for entry in entries)]
    right = [gpu for gpu in listed if got[gpu] == {gpu.lanes}]
    if not right:
        return None
    order = {gpu: index for index, gpu in enumerate(known)}
    spans = {lanes: [order[gpu] for gpu in right if gpu.lanes == lanes] or [-1] for lanes in (32, 64)}
    missed = [
        gpu
        for gpu in got
        if got[gpu] != {gpu.lanes} and (order[gpu] > min(spans[gpu.lanes]) or gpu in declared)
    ]
    missed = [gpu for gpu in missed if got[gpu] or gpu in declared or spans[gpu.lanes] != [-1]]
    later = [gpu for gpu in missed if order[gpu] > max(spans[gpu.lanes]) or gpu in listed]
    harmed = [gpu for gpu in missed if gpu in declared]
    harmed += [gpu for gpu in later if got[gpu] and targets.leave_room_for(gpu)]
    if not harmed and not later:
        return None
    first = (harmed or later)[0]
    effect = f"gets {96 - first.lanes} lanes and has {first.lanes}" if got[first] else "gets no width"
    message = (
        f"This list of targets picks the wave size and misses {_names(missed)}, so {first.target} {effect}. "
        "Add them, or use `gfx_wave::size()` in device code."
    )
    fix = _completion(entries, right, missed) if harmed and not set(missed) & set(listed) else None
    if fix and any(re.search(_OWN_TARGET, body) for body in bodies):
        reason = "a branch also names a target of its own"
        return Finding(Level.WARNING, *span, f"{message} It is not rewritten: {reason}.", held=reason)
    return Finding(Level.WARNING if harmed else Level.NOTE, *span, message, fix)


def _names(some: Sequence[Gpu]) -> str:
    return ", ".join(dict.fromkeys(gpu.target for gpu in some))


def _completion(entries: Sequence[Entry], right: list[Gpu], missed: list[Gpu]) -> Fix | None:
    """Each missed GPU joins the last test that a GPU of its width passes."""
    edits, comments = [], []
    for lanes in sorted({gpu.lanes for gpu in missed}):
        added = [gpu for gpu in missed if gpu.lanes == lanes]
        fitting = [
            entry for entry in entries if {gpu.lanes for gpu in right if entry.matches(gpu)} == {lanes}
        ]
        edit = fitting[-1].extended(added) if fitting else None
        if edit is None:
            return None
        edits.append(edit)
        if slot := fitting[-1].slot:
            wording = f"Added {{}}: they have {lanes} lanes, and this list gave them another width."
            comments.append(Comment(edit.path, slot, wording, _names(added)))
    return Fix(tuple(edits), False, tuple(comments))


def spelled_like(listed: Callable[[Gpu], bool], added: list[Gpu], wildcard: str) -> list[str]:
    """The added GPUs: by generation if the test takes in a whole generation, and otherwise by name."""
    unreleased = (gpu._replace(target=f"gfx{generation(gpu)}ff") for gpu in gpus())
    if any(listed(gpu) for gpu in unreleased):
        return list(dict.fromkeys(f"gfx{generation(gpu)}{wildcard}" for gpu in added))
    return list(dict.fromkeys(gpu.target for gpu in added))
