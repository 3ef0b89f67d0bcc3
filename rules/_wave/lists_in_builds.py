"""Conditions in CMake and Make that pick the wave size by target."""

import re
from collections.abc import Iterator
from functools import partial

from migrator.data.gpus import Gpu
from migrator.files.project import Project
from migrator.findings import Finding
from migrator.gpu.gpu_build import targets_of, uncommented
from migrator.languages import Language
from migrator.source import Source, decode

from . import lists_in_cmake, lists_in_make
from .names import role_of
from .target_lists import SETTING, Arm, judge, widths_set


def stale_build_lists(source: Source, project: Project) -> Iterator[Finding]:
    reader = lists_in_cmake if source.language is Language.CMAKE else lists_in_make
    chains = list(reader.chains(source))
    by_target = [arm for arms in chains if any(arm.entries for arm in arms) for arm in arms]
    for arms in chains:
        entries = [entry for arm in arms for entry in arm.entries]
        if entries and any(widths_set(arm.assigns + _text(source, arm.body)) for arm in arms):
            test = next(arm.test for arm in arms if arm.entries)
            picks = partial(_picks, source, arms, by_target)
            bodies = (_text(source, arm.body) for arm in arms)
            if finding := judge(test, entries, picks, targets_of(project, source.path), bodies):
                yield finding


def _text(source: Source, span: tuple[int, int]) -> str:
    return decode(uncommented(source)[slice(*span)])


def _picks(source: Source, arms: list[Arm], by_target: list[Arm], gpu: Gpu) -> set[int] | None:
    """`by_target` has the arms of all the file's tests of the target."""
    for arm in arms:
        holds = arm.holds(gpu)
        if holds is None:
            return None
        if holds:
            text = arm.assigns + _text(source, arm.body)
            return widths_set(text) or (set() if re.search(r"FATAL_ERROR|\$\(error", text) else None)
    # With no `else`, a default that was set above stays, and a flag stays down.
    bodies = " ".join(_text(source, arm.body) for arm in arms)
    names = {name for name, _ in SETTING.findall(bodies) if role_of(name)}
    # A list may be written in pieces, each of which sets the width for some GPUs.
    pieces = {arm.body: arm for arm in by_target if any(name in _text(source, arm.body) for name in names)}
    if any(arm.entries and arm.holds(gpu) for arm in pieces.values()):
        return None
    above = SETTING.finditer(_text(source, (0, arms[0].test[0])))
    plain = (each for each in above if not any(start <= each.start() < end for start, end in pieces))
    defaults = [setting[0] for setting in plain if setting[1] in names]
    if defaults:
        return widths_set(defaults[-1])
    if not names:
        return {96 - lanes for lanes in widths_set(bodies)}
    # Where only one width is ever set, the sources must have the other as their default.
    ever_set = widths_set(" ".join(_text(source, body) for body in pieces))
    if gpu.lanes not in widths_set(bodies):
        return None
    return {96 - gpu.lanes} if len(ever_set) == 1 else set()
