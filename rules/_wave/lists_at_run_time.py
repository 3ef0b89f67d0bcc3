"""C++ and Python that pick the wave size by the device's name, as in `name.startswith("gfx10")`."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from migrator.data.gpus import Gpu
from migrator.findings import Edit, Finding
from migrator.languages import Language
from migrator.project.gpu_build import uncommented
from migrator.source import Source, decode, encode
from migrator.syntax.choices import Choice, Span, choice_at
from migrator.syntax.conditions import Term, evaluate, parse_condition

from .hints import QUOTED_TARGET
from .target_lists import WIDTH_FLAG, Arm, Entry, judge, spelled_like, widths_set
from .unit import Unit

_NAME = r"""(?:[\w.:]|->|\((?:[^()"']|\(\))*\)|\[[^\[\]]*\])+"""
_TARGET = r"""["']gfx\w+["']"""
_TARGETS = rf"(?:{_TARGET}|[(\[{{](?:\s*{_TARGET}\s*,?)+\s*[)\]}}])"
# Each with whether it asks only for the start of the name.
_TESTS = (
    (re.compile(rf"{_NAME}\.starts_?with\({_TARGETS}\)"), True),
    (re.compile(rf"[\w:]*(?i:starts_?with|strstr)\({_NAME},\s*{_TARGET}\)"), True),
    (re.compile(rf"{_TARGET} (?P<no>not )?in {_NAME}"), True),
    (re.compile(rf"{_NAME}\.r?find\({_TARGET}(?:, 0)?\)\s*(?:== 0|(?:!=|(?P<no>==))\s*[\w:]*npos)"), True),
    (re.compile(rf"[\w:]*strncmp\({_NAME},\s*{_TARGET},\s*\d+\)\s*(?:==|(?P<no>!=))\s*0"), True),
    (re.compile(rf"{_NAME}\s*(?:==|(?P<no>!=))\s*{_TARGET}|{_NAME} in {_TARGETS}"), False),
)


def stale_run_time_lists(unit: Unit) -> Iterator[Finding]:
    file = unit.file
    choices = (choice_at(file, target.start()) for target in QUOTED_TARGET.finditer(file.data))
    for choice in filter(None, dict.fromkeys(choices)):
        arms = [_arm(file, choice, test, body) for test, body in choice.branches]
        entries = [entry for arm in arms for entry in arm.entries]
        widths = [_widths(file, choice, arm) for arm in arms]
        if entries and any(widths):
            test = next(arm.test for arm in arms if arm.entries)
            if finding := judge(test, entries, partial(_picks, file, arms, widths), unit.targets()):
                yield finding


def _widths(file: Source, choice: Choice, arm: Arm) -> set[int]:
    text = decode(uncommented(file)[slice(*arm.body)])
    text = re.sub(r"//.*", "", arm.assigns + text)
    widths = widths_set(re.sub(r"\breturn\b", choice.function, text))
    return set() if re.search(r"\bif\b|\?", text) else widths  # it asks for more


def _picks(file: Source, arms: list[Arm], widths: list[set[int]], gpu: Gpu) -> set[int] | None:
    for arm, chosen in zip(arms, widths, strict=True):
        holds = arm.holds(gpu)
        if holds is not False:
            return chosen if holds and chosen else None
    # To go without a flag is to get the other width.
    flags = {int(width) for arm in arms for width in WIDTH_FLAG.findall(file.text(*arm.body))}
    return {96 - lanes for lanes in flags} or None


def _arm(file: Source, choice: Choice, test: Span | None, body: Span) -> Arm:
    assigns = re.sub(r"[\s(]+\Z|:\s*int\b", "", file.text(*choice.lead)) + " " if choice.lead else ""
    if test is None:
        return Arm(body, lambda _: True, [], body, assigns)
    # One character for each byte, so that positions in it are offsets.
    text = file.data[slice(*test)].decode("latin-1")
    entries: list[Entry] = []
    for pattern, is_prefix in _TESTS:
        for found in list(pattern.finditer(text)):
            matches = partial(_matches, tuple(re.findall(r"gfx\d\w*", found[0])), is_prefix)
            is_negated = bool(found.groupdict().get("no"))
            stand_in = f"{'!' * is_negated}_{len(entries)}".ljust(len(found[0]))
            span = (test[0] + found.start(), test[0] + found.end())
            entries.append(Entry(matches, partial(_extended, file, span, matches, is_negated)))
            text = text[: found.start()] + stand_in + text[found.end() :]
    condition = parse_condition(encode(text))

    def holds(gpu: Gpu) -> bool | None:
        def leaf(term: Term) -> int | None:
            if re.fullmatch(r"_\d+", term.name):
                return entries[int(term.name[1:])].matches(gpu)
            return 0 if WIDTH_FLAG.search(term.name) else None  # a switch that forces a width is off

        result = evaluate(condition, leaf)
        return None if result is None else bool(result)

    return Arm(test, holds, entries, body, assigns)


def _matches(names: tuple[str, ...], is_prefix: bool, gpu: Gpu) -> bool:
    return gpu.target.startswith(names) if is_prefix else gpu.target in names


def _extended(
    file: Source, span: Span, matches: Callable[[Gpu], bool], is_negated: bool, added: list[Gpu]
) -> Edit | None:
    written, names = file.text(*span), spelled_like(matches, added, "")
    last = list(re.finditer(r"""(["'])gfx\w+\1""", written))[-1]
    if "strncmp" in written:
        return None  # its length would have to follow each name
    spellings = [f"{last[1]}{name}{last[1]}" for name in names]
    before, after = written[: last.start()], written[last.end() :]
    if file.language is Language.PYTHON and re.search(r"(?:,|\(\(|\(\[| in [(\[{])\s*\Z", before):
        return Edit(file.path, *span, before + ", ".join((last[0], *spellings)) + after)
    joint = (" or ", " and ") if file.language is Language.PYTHON else (" || ", " && ")
    tests = joint[is_negated].join(before + spelling + after for spelling in (last[0], *spellings))
    return Edit(file.path, *span, f"({tests})")
