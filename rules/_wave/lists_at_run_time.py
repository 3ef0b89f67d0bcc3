"""C++ and Python that pick the wave size by the device's name, as in `name.startswith("gfx10")`."""

import re
from collections.abc import Iterator
from functools import partial

from migrator.data.gpus import Gpu
from migrator.findings import Finding
from migrator.gpu.choices import Choice, Span, choice_at
from migrator.gpu.gpu_build import uncommented
from migrator.source import Source, decode
from migrator.syntax.conditions import Term, evaluate, parse_condition

from .hints import QUOTED_TARGET
from .name_tests import name_tests
from .target_lists import WIDTH_FLAG, Arm, judge, widths_set
from .unit import Unit


def stale_run_time_lists(unit: Unit) -> Iterator[Finding]:
    file = unit.file
    choices = (choice_at(file, target.start()) for target in QUOTED_TARGET.finditer(file.data))
    for choice in filter(None, dict.fromkeys(choices)):
        arms = [_arm(file, choice, test, body) for test, body in choice.branches]
        entries = [entry for arm in arms for entry in arm.entries]
        widths = [_widths(file, choice, arm.assigns, arm.body) for arm in arms]
        # An earlier test in the function may have dealt with the GPUs that this one misses.
        is_first = not QUOTED_TARGET.search(file.data, *choice.earlier)
        if entries and any(widths) and is_first:
            test = next(arm.test for arm in arms if arm.entries)
            bodies = (file.text(*arm.body) for arm in arms)
            if finding := judge(
                test, entries, partial(_picks, file, choice, arms, widths), unit.targets(), bodies
            ):
                yield finding


def _widths(file: Source, choice: Choice, assigns: str, body: Span) -> set[int]:
    text = re.sub(r"//.*", "", assigns + decode(uncommented(file)[slice(*body)]))
    widths = widths_set(re.sub(r"\breturn\b", choice.function, text))
    return set() if re.search(r"\bif\b|\?", text) else widths  # it asks for more


def _picks(
    file: Source, choice: Choice, arms: list[Arm], widths: list[set[int]], gpu: Gpu
) -> set[int] | None:
    for arm, chosen in zip(arms, widths, strict=True):
        holds = arm.holds(gpu)
        if holds is not False:
            return chosen if holds and chosen else None
    # With no `else`, a default that was set above stays, and a flag stays down.
    flags = {int(width) for arm in arms for width in WIDTH_FLAG.findall(file.text(*arm.body))}
    return {96 - lanes for lanes in flags} or _widths(file, choice, "", choice.earlier) or None


def _arm(file: Source, choice: Choice, test: Span | None, body: Span) -> Arm:
    assigns = re.sub(r"[\s(]+\Z|:\s*int\b", "", file.text(*choice.lead)) + " " if choice.lead else ""
    if test is None:
        return Arm(body, lambda _: True, [], body, assigns)
    tests, text = list(name_tests(file, *test)), bytearray(file.data[slice(*test)])
    for index, each in enumerate(tests):
        stand_in = b"%s_%d" % (b"!" * each.is_negated, index)
        text[each.start - test[0] : each.end - test[0]] = stand_in.ljust(each.end - each.start)
    condition = parse_condition(bytes(text))

    def holds(gpu: Gpu) -> bool | None:
        def leaf(term: Term) -> int | None:
            if re.fullmatch(r"_\d+", term.name):
                return tests[int(term.name[1:])].matches(gpu)
            if tests and re.fullmatch(r"(?i)_?is_(?:hip|rocm|amd)", term.name):
                return 1
            return 0 if WIDTH_FLAG.search(term.name) else None  # a switch that forces a width is off

        result = evaluate(condition, leaf)
        return None if result is None else bool(result)

    return Arm(test, holds, [each.entry(file) for each in tests], body, assigns)
