"""CMake's `if` chains, with their tests of GPU targets."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from migrator.data.gpus import Gpu, gpus
from migrator.findings import Edit
from migrator.gpu.gpu_macros import TARGET_MACRO, Pass, builtin_value, names_gpu
from migrator.source import Source, encode
from migrator.syntax import cmake
from migrator.syntax.cmake import Argument, Command
from migrator.syntax.conditions import Term, evaluate, parse_condition

from .target_lists import Arm, Entry, spelled_like

_OPERATORS = {"AND": "&&", "OR": "||", "NOT": "!", "(": "(", ")": ")"}
_Test = tuple[Callable[[Gpu], bool], Callable[[list[Gpu]], Edit | None]]


def chains(source: Source) -> Iterator[list[Arm]]:
    for first in cmake.conditionals(source).branches:
        is_whole = first.previous is None and first.opener.name == "if" and first.closer
        openers = [branch.opener for branch in first.chain()] if is_whole else []
        stops = [branch.end for branch in first.chain()] if is_whole else []
        if openers and re.search(
            rb"gfx|_ARCH_|IN_LIST|MATCHES", source.data[openers[0].start : openers[-1].end]
        ):
            yield [_arm(source, opener, stop) for opener, stop in zip(openers, stops, strict=True)]


def _arm(source: Source, opener: Command, stop: int) -> Arm:
    test, body = (opener.start, opener.end), (opener.end, stop)
    if opener.name == "else":
        return Arm(test, lambda _: True, [], body)
    words: list[str] = []
    operands: list[list[Argument]] = []
    for argument in opener.arguments:
        if not argument.quoted and argument.text in _OPERATORS:
            words.append(_OPERATORS[argument.text])
        elif words and words[-1].startswith("_"):
            operands[-1].append(argument)
        else:
            words.append(f"_{len(operands)}")
            operands.append([argument])
    is_list = set(words) & {"&&", "!"} == set()
    slot = cmake.statement_at(source, opener.start).slot
    tests = [_test(source, operand, is_list) for operand in operands]
    entries = [
        Entry(*each, len(operand) == 1, slot) for operand, each in zip(operands, tests, strict=True) if each
    ]

    def holds(gpu: Gpu) -> bool | None:
        def leaf(term: Term) -> int | None:
            index = int(term.name[1:]) if term.kind == "name" else None
            if index is None:
                return None
            known = tests[index]
            return known[0](gpu) if known else builtin_value(operands[index][-1].text.upper(), Pass(gpu))

        result = evaluate(parse_condition(encode(" ".join(words))), leaf)
        return None if result is None else bool(result)

    return Arm(test, holds, entries, body)


def _test(source: Source, operand: list[Argument], is_list: bool) -> _Test | None:
    texts = [argument.text for argument in operand]
    start, end = operand[0].start, operand[-1].end

    def alternatives(spell: Callable[[Gpu], list[str]], added: list[Gpu]) -> Edit:
        more = "".join(f" OR {each}" for each in dict.fromkeys(each for gpu in added for each in spell(gpu)))
        whole = f"({source.text(start, end)}{more})"
        return Edit(source.path, end, end, more) if is_list else Edit(source.path, start, end, whole)

    if len(texts) == 1 and TARGET_MACRO.fullmatch(texts[0]):
        prefix = texts[0].partition("_ARCH_")[0] + "_ARCH_"
        return partial(names_gpu, texts[0]), partial(alternatives, partial(_options, prefix))
    if len(texts) != 3:
        return None
    if texts[1] == "MATCHES" and "gfx" in texts[2] and "${" not in texts[2]:
        return _pattern_test(source, operand[2])
    named = next((text for text in texts[::2] if text.startswith("gfx")), None)
    if named and texts[1] in ("STREQUAL", "IN_LIST"):
        written = source.text(start, end)
        return (lambda gpu: gpu.target == named), partial(
            alternatives, lambda gpu: [written.replace(named, gpu.target)]
        )
    return _list_test(source, texts[2]) if texts[1] == "IN_LIST" else None


def _options(prefix: str, gpu: Gpu) -> list[str]:
    return [prefix + each.keyword for each in gpus() if each.target == gpu.target]


def _pattern_test(source: Source, argument: Argument) -> _Test | None:
    try:
        pattern = re.compile(argument.text.replace("\\\\", "\\"))
    except re.error:
        return None

    def matches(gpu: Gpu) -> bool:
        return bool(pattern.search(gpu.target))

    def extended(added: list[Gpu]) -> Edit:
        anchor = "^" if argument.text.startswith("^") else ""
        more = "".join(f"|{anchor}{name}" for name in spelled_like(matches, added, ""))
        return Edit(source.path, argument.start, argument.end, f'"{argument.text}{more}"')

    return matches, extended


def _list_test(source: Source, variable: str) -> _Test | None:
    settings = [
        command.arguments
        for command in cmake.commands(source)
        if command.name in ("set", "list") and variable in (each.text for each in command.arguments[:2])
    ]
    items = [each for arguments in settings for each in arguments if each.text.startswith("gfx")]
    targets = {target for item in items for target in item.text.split(";")}

    def extended(added: list[Gpu]) -> Edit:
        last, names = items[-1], dict.fromkeys(gpu.target for gpu in added)
        if ";" in last.text:
            return Edit(source.path, last.end - last.quoted, last.end - last.quoted, ";" + ";".join(names))
        return Edit(
            source.path,
            last.end,
            last.end,
            "".join(f' "{name}"' if last.quoted else f" {name}" for name in names),
        )

    return ((lambda gpu: gpu.target in targets), extended) if items else None
