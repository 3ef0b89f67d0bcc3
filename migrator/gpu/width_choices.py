"""Places that choose between 32 and 64. If the GPU or its vendor decides, that is a wave size."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from migrator.data.builtins import CROSS_LANE, Kind
from migrator.facts.build_folders import uncommented
from migrator.facts.vendor_words import vendor_of
from migrator.gpu.compiler_passes import WAVEFRONT_MACROS, is_target_macro
from migrator.gpu.gpu_file import GpuFile
from migrator.gpu.guesses import depends_on_the_gpu
from migrator.languages import Language
from migrator.memo import remembered
from migrator.search import search_for
from migrator.source import Source, decode
from migrator.syntax.choices import Arm, Extent, choice_at
from migrator.syntax.conditionals import Branch
from migrator.syntax.conditions import integer
from migrator.syntax.cpp.functions import function_at, words_of
from migrator.syntax.cpp.symbols import macros
from migrator.syntax.cpp.types import literal_pattern
from migrator.syntax.preprocessor import (
    CONDITIONALS,
    Directive,
    branch_at,
    branches,
    code,
    directive_at,
    guards_at,
)

# A width may also be written as a mask or as a shift.
_LANES_BY_NUMBER = frozendict({32: 32, 64: 64, 31: 32, 63: 64, 5: 32, 6: 64})
_NUMBER = re.compile(literal_pattern(*_LANES_BY_NUMBER))
# The last name before a number that is assigned, returned, passed or divided by.
_SUBJECT = re.compile(rb"(?:-D|\b)([A-Za-z_]\w*+)(?:\s*:\s*\w+)?[\s\"'({,/%&]*+(?:[:?]?=(?!=))?[\s\"'({]*\Z")
_COMPILER_FLAG = re.compile(rb"wavefrontsize(32|64)")
_WIDTH = re.compile(b"%b|%b" % (_NUMBER.pattern, _COMPILER_FLAG.pattern))
_TEST = re.compile(rb"\b(?:el(?:se)?)?if(?:n?eq)?\b|\?")
_CONDITION = re.compile(rb"#[ \t]*(?:el)?if.*")
_GPU_WORDS = re.compile(rb"HIP|ROCM|AMD|CUDA|NV|gfx|GFX|VEGA|NAVI")
_NEAR = 200  # bytes
_ON_THE_WAVE = CROSS_LANE | {Kind.REQUIRED_WIDTH}


class WidthSetting(NamedTuple):
    """A 32 or 64 in the text, such as `WARP_SIZE = 64` or `return 32`."""

    subject: str  # `WARP_SIZE` or `return`; empty for a number that stands alone
    lanes: int
    start: int
    end: int


def settings_in(source: Source, span: Extent) -> Iterator[WidthSetting]:
    text = code(source) if source.language is Language.CPP else uncommented(source)
    for number in _NUMBER.finditer(text, *span):
        before = text[max(span[0], number.start() - 100) : number.start()]
        found = _SUBJECT.search(before)
        subject, value = found[1] if found else b"", integer(decode(number[0])) or 0
        # A 5 or a 6 is too common to mean a width, unless something is shifted by it.
        if value in (5, 6) and not (subject and re.search(rb"(?:<<|>>)[\s(]*%b\b" % subject, text)):
            continue
        if subject or not before.strip(b"( "):
            yield WidthSetting(decode(subject), _LANES_BY_NUMBER[value], *number.span())


def run_time_choices(source: Source, tested: tuple[bytes, ...]) -> list[list[Arm]]:
    """The choices with one of these words in a test, and a 32 or 64 near it. Only those are worth parsing."""
    choices: list[list[Arm]] = []
    for offset in search_for(*tested).starts_in(source.data):
        start, end = source.data.rfind(b"\n", 0, offset) + 1, offset + _NEAR
        # A test may go on over several lines, but the first is enough to find it.
        line = source.data[start:end].partition(b"\n")[0]
        if (
            not line.lstrip().startswith(b"#")
            and _TEST.search(line)
            and _WIDTH.search(source.data, start, end)
        ):
            arms = choice_at(source, offset)
            if arms and arms not in choices:
                choices.append(arms)
    return choices


def chosen_by(source: Source, arms: list[Arm]) -> list[list[WidthSetting]]:
    """For each arm of a run-time choice, its settings that have a counterpart with the other number."""
    by_arm = [list(settings_in(source, arm.body)) for arm in arms]
    # Without an `else`, the counterpart is a default that was set before.
    start = (arms[0].test or arms[0].body)[0] if arms else 0
    defaults = list(settings_in(source, (max(0, start - 400), start))) if arms and arms[-1].test else []
    every = {(each.subject, each.lanes) for settings in (*by_arm, defaults) for each in settings}
    chosen = [[each for each in settings if _counterpart(each) in every] for settings in by_arm]
    for arm, settings in zip(arms, chosen, strict=True):
        flags = _COMPILER_FLAG.finditer(source.data, *arm.body)
        settings += (WidthSetting("wavefrontsize", int(flag[1]), *flag.span()) for flag in flags)
    return chosen


def _counterpart(setting: WidthSetting) -> tuple[str, int]:
    return setting.subject, 32 if setting.lanes == 64 else 64


@remembered
def preprocessor_choices(source: Source) -> list[list[WidthSetting]]:
    """Each group of settings of one subject that has 32 in one `#if` branch and 64 in another."""
    if not any(_GPU_WORDS.search(test) for test in _CONDITION.findall(source.data)):
        return []

    def key(setting: WidthSetting) -> tuple[str, str]:
        function = function_at(source, setting.start)
        return function.name if function else "", setting.subject

    spans = [(each.opener.end, each.end) for each in branches(source) if _is_about_gpus(source, each)]
    settings = {
        each: None for span in spans for each in settings_in(source, span) if not _is_tested(source, each)
    }
    groups = (list(group) for _, group in groupby(sorted(settings, key=key), key))
    return [
        group
        for group in groups
        if len({each.lanes for each in group}) > 1
        and len({branch_at(source, each.start) for each in group}) > 1
    ]


def _is_about_gpus(source: Source, branch: Branch[Directive]) -> bool:
    """Whether a test in its chain names a vendor, a target or one of this file's own switches."""
    tests = (code(source)[each.opener.body_start : each.opener.end] for each in branch.chain())
    names = [name for test in tests for name in words_of(test)]
    has_own_switch = branch.first.next is not None and not macros(source).keys().isdisjoint(names)
    return has_own_switch or any(vendor_of(name) or depends_on_the_gpu(name) for name in names)


def _is_tested(source: Source, setting: WidthSetting) -> bool:
    directive = directive_at(source, setting.start)
    return directive is not None and directive.keyword in CONDITIONALS


def target_tests(source: Source, offset: int, steps: int = 2) -> Iterator[Directive]:
    """The tests of GPU targets that decide whether a place is read, also through this file's switches."""
    for directive, _ in guards_at(source, offset):
        names = words_of(code(source)[directive.body_start : directive.end])
        if any(map(is_target_macro, names)):
            yield directive
        elif steps:
            for macro in (each for name in names for each in macros(source).get(name, ())):
                yield from target_tests(source, macro.start, steps - 1)


def is_chosen_by_gpu(source: Source, offset: int) -> bool:
    """Whether a test of the target or of the wavefront macro picks this place. If it picks wrongly, the test
    is at fault, and not the code."""
    tests = (code(source)[directive.body_start : directive.end] for directive, _ in guards_at(source, offset))
    return any(target_tests(source, offset)) or any(WAVEFRONT_MACROS[0].encode() in test for test in tests)


def is_harmless(file: GpuFile, setting: WidthSetting) -> bool:
    """True if the setting is used, and only in files that do nothing across lanes: to shape a launch, say."""
    function = function_at(file.code, setting.start)
    if function and setting.subject != "return":
        return not file.may_use(_ON_THE_WAVE)
    users = {user for user, _ in file.users([function.name if function else setting.subject])}
    return bool(users) and not any(user.may_use(_ON_THE_WAVE) for user in users)
