"""A list of GPU targets picks the wave size, and misses later GPUs.

## What it finds
An `#if` in C++, an `if()` in CMake, an `ifeq` in Make, or a test of the device's name in C++ or Python, that
chooses between 32 and 64 by target, and gives some GPU the wrong number. Also a list that lets a 32-lane GPU
read an instruction that only gfx9 has.

It is a warning for a GPU that the project names. If it names none, it is a warning for a gfx9 GPU that is
later than those on the list. For other GPUs it is a note.

## Why it matters
A list of gfx906, gfx908 and gfx90a gives an MI300 the `#else`, which is 32 lanes. It compiles, and is wrong.

## Example
```cpp
#if defined(__gfx908__) || defined(__gfx90a__)                       // before
#if defined(__gfx908__) || defined(__gfx90a__) || defined(__GFX9__)  // after
constexpr int warp_size = 64;
```

## Fix safety
Unsafe, since it changes how kernels are built for the added GPUs. It extends an `#if` whose branches have
one line each, CMake's `MATCHES`, and Make's `$(filter)`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.data.builtins import Kind
from migrator.files.project import Project
from migrator.findings import Finding, Level
from migrator.languages import Language
from migrator.source import Source, decode
lazy from migrator.data.amd_targets import NATIVE, GpuTarget, amd_targets
lazy from migrator.data.gpus import gpus
lazy from migrator.facts.fact import Standing
lazy from migrator.facts.gpu_targets import gpus_for
lazy from migrator.gpu.compilation import Compilation
lazy from migrator.gpu.compiler_passes import defines_target_macro, is_target_macro
lazy from migrator.gpu.evaluator.tracing import trace_function
lazy from migrator.gpu.gpu_file import GpuFile, gpu_file
lazy from migrator.gpu.guesses import is_named_like_a_width
lazy from migrator.gpu.width_choices import (
    WidthSetting,
    chosen_by,
    is_harmless,
    preprocessor_choices,
    run_time_choices,
    settings_in,
    target_tests,
)
lazy from migrator.syntax.choices import Arm
lazy from migrator.syntax.conditions import integer
lazy from migrator.syntax.cpp.functions import words_of
lazy from migrator.syntax.preprocessor import Directive, code, directives, guards_at

from ._triggers import TARGET_WORDS, in_cmake_and_make, in_cpp, in_python
lazy from ._gate import gated, is_ruled_out
lazy from ._rewrite.offering import with_rewrite
lazy from ._rewrite.target_lists import Extension, extend_list
lazy from .assumed_wave_size import wide_instructions

TRIGGERS = in_cpp(*TARGET_WORDS) | in_python(b"gfx") | in_cmake_and_make(*TARGET_WORDS)

_TARGET_PATTERN = re.compile(rb"(?i)(?:gfx|vega(?=\d)|navi(?=\d))(?:[\w.*+?%]|\[[\w-]+\]|\([\w|]+\))+")
_NEGATED = re.compile(rb"(?i)\bnot\b|!|npos|\bifn?eq\b|cmp\b")


class _StaleList(NamedTuple):
    start: int
    end: int
    listed: list[GpuTarget]
    missed: list[GpuTarget]
    is_a_width: bool  # or else only its name says so


def check(source: Source, project: Project) -> Iterator[Finding]:
    file = gpu_file(project, source)
    lists = list(_at_run_time(file))
    if source.language is Language.CPP:
        lists += _in_preprocessor(file)
    for stale in {each.start: each for each in reversed(lists)}.values():
        if not is_ruled_out(file) and (finding := _finding(file, stale)):
            yield finding


def _candidates(file: GpuFile) -> list[GpuTarget]:
    """The GPUs that the file is built for, and then those that HPC sites have."""
    usual = (amd_targets()[gpu.target] for gpu in gpus())
    named = (each for each in gpus_for(file.project, file.source).value if each.name != NATIVE)
    return list(dict.fromkeys((*named, *usual)))


def _finding(file: GpuFile, stale: _StaleList) -> Finding | None:
    """Where no GPU is named, only one that is later than those on the list is surely an oversight."""
    fact, order = gpus_for(file.project, file.source), list(amd_targets().values())
    later = [
        each
        for each in stale.missed
        if each in order
        and all(
            order.index(each) > order.index(old)
            for old in stale.listed
            if old in order and old.widths == each.widths
        )
    ]
    built = [
        each for each in (later if fact.standing is Standing.ASSUMED else stale.missed) if each in fact.value
    ]
    if not built and not later:
        return None
    names = ", ".join(each.name for each in built or later)
    message = (
        f"This list of targets picks the wave size, and gives the wrong one to {names}. "
        "Add them, or use `gfx_wave::size()` in device code."
    )
    finding = gated(
        file, Finding(Level.WARNING if stale.is_a_width else Level.NOTE, stale.start, stale.end, message)
    )
    doubt = "None of these GPUs is named: if you build for one, add it to --gpu-targets."
    if not built and not finding.doubt:
        finding = finding.in_doubt(doubt)
    extension = Extension(stale.start, stale.end, tuple(dict.fromkeys((*built, *later))))
    return with_rewrite(file, "incomplete-wave-list", finding, extend_list, extension)


def _in_preprocessor(file: GpuFile) -> Iterator[_StaleList]:
    source = file.source
    for settings in preprocessor_choices(source):
        tests = [test for each in settings for test in target_tests(source, each.start)]
        if tests and (missed := _given_another_width(file, settings, tests)):
            is_a_width = not is_harmless(file, settings[0])
            if is_a_width or is_named_like_a_width(settings[0].subject):
                yield _stale(file, tests[0], missed, is_a_width)
    narrow = [each for each in _candidates(file) if each.widths == (32,)]
    for offset in _only_for_64(file, _pass(file, narrow[-1], 32)):
        if test := next(target_tests(source, offset), None):
            missed = [each for each in narrow if _pass(file, each, 32).reads(source, offset) is not False]
            yield _stale(file, test, missed, True)


def _pass(file: GpuFile, target: GpuTarget, lanes: int) -> Compilation:
    return file.compilation(file.pass_for(target, lanes))


def _listed(file: GpuFile, tests: list[Directive]) -> list[GpuTarget]:
    names = [name for test in tests for name in words_of(code(file.source)[test.body_start : test.end])]
    macros = list(filter(is_target_macro, names))
    return [
        each for each in amd_targets().values() if any(defines_target_macro(each, name) for name in macros)
    ]


def _stale(file: GpuFile, test: Directive, missed: list[GpuTarget], is_a_width: bool) -> _StaleList:
    return _StaleList(test.start, test.end, _listed(file, [test]), missed, is_a_width)


def _given_another_width(
    file: GpuFile, settings: list[WidthSetting], tests: list[Directive]
) -> list[GpuTarget]:
    """Empty if a GPU on the list gets the other number, since then the choice is not about the width."""

    def is_wrong(target: GpuTarget, lanes: int) -> bool:
        compilation = _pass(file, target, lanes)
        chosen = {each.lanes for each in settings if compilation.reads(file.source, each.start) is not False}
        return len(chosen) == 1 and lanes not in chosen

    missed = [each for each in _candidates(file) if any(is_wrong(each, lanes) for lanes in each.widths)]
    return missed if set(missed).isdisjoint(_listed(file, tests)) else []


def _only_for_64(file: GpuFile, newest: Compilation) -> Iterator[int]:
    """The places that a 32-lane GPU must not read: gfx9's instructions, and an `#error` for other widths."""
    source = file.source
    for function in newest.readable(file.functions_using((Kind.DPP, Kind.WIDE_ASSEMBLY))):
        faults = wide_instructions(trace_function(newest, function))
        yield from (fault.blamed.start for fault in faults if fault.blamed.source is source)
    for error in (each for each in directives(source) if each.keyword == "error"):
        test, _ = next(guards_at(source, error.start), (error, True))
        if 64 in map(integer, words_of(code(source)[test.body_start : test.end])):
            yield error.start


def _at_run_time(file: GpuFile) -> Iterator[_StaleList]:
    """Tests of a GPU's name. Several that set one thing, as `if` after `if`, make one list."""
    source = file.source
    by_subject: dict[str, list[tuple[Arm, WidthSetting]]] = {}
    for arms in run_time_choices(source, TARGET_WORDS):
        for arm, settings in zip(arms, chosen_by(source, arms), strict=True):
            for setting in settings[:1] or _lone_defines(file, arms):
                by_subject.setdefault(setting.subject, []).append((arm, setting))
    for chosen in by_subject.values():
        tests = [(arm.test, setting) for arm, setting in chosen if arm.test and _matched(file, arm.test)]
        listed = [target for test, _ in tests for target in _matched(file, test)]
        widths = {lanes for target in listed for lanes in target.widths}
        if not tests or not all(_agrees(file, *each) for each in tests):
            continue
        # The GPUs that no test names get the `else`, or else the width that is not listed.
        others = (
            {setting.lanes for arm, setting in chosen if arm.test is None}
            if len(widths) > 1
            else {32, 64} - widths
        )
        missed = [
            each
            for each in _candidates(file)
            if each.family_macro and each not in listed and others and set(each.widths) != others
        ]
        # A program also picks tiles of 64 for single GPUs of gfx9.
        is_a_width = source.language in (Language.CMAKE, Language.MAKE) or 32 in widths
        if is_a_width or is_named_like_a_width(decode(source.line(tests[0][1].start))):
            yield _StaleList(*tests[-1][0], listed, missed, is_a_width)


def _matched(file: GpuFile, test: tuple[int, int]) -> list[GpuTarget]:
    """A test may compare with a name, a prefix, a pattern of Make's or a regular expression."""
    patterns = (
        b"gfx" + each.lower().lstrip(b"gfxvenai") for each in _TARGET_PATTERN.findall(file.source.data, *test)
    )
    either = "|".join(decode(each).replace("%", ".*") for each in patterns)
    try:
        return [each for each in _candidates(file) if either and re.match(either, each.name)]
    except re.PatternError:
        return []


def _agrees(file: GpuFile, test: tuple[int, int], setting: WidthSetting) -> bool:
    """Whether the GPUs that a test names all have one width, and get it."""
    widths = {target.widths for target in _matched(file, test)}
    return widths == {(setting.lanes,)} or (
        len(widths) == 1 and bool(_NEGATED.search(file.source.data, *test))
    )


def _lone_defines(file: GpuFile, arms: list[Arm]) -> list[WidthSetting]:
    """A build that defines 32 for some GPUs, and nothing for the rest, leaves 64 to the sources."""
    if file.source.language not in (Language.CMAKE, Language.MAKE) or len(arms) > 1:
        return []
    return [each for each in settings_in(file.source, arms[0].body) if each.lanes == 32][:1]
