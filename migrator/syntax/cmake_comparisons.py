"""Comparisons in CMake."""

import re
from collections.abc import Iterator
from functools import partial

from migrator.findings import Edit
from migrator.source import Source
from migrator.syntax import cmake
from migrator.syntax.cmake import Argument, Command
from migrator.syntax.comparisons import ANY_ARCH_OPTION, Comparison, Kind, Renames, respelled

_OPERATORS = ("STREQUAL", "IN_LIST", "MATCHES")
_VARIABLE = r"(?:\$?(?:ENV|CACHE)?\{)?(\w+)\}?"


def comparisons(source: Source) -> Iterator[Comparison]:
    for command in cmake.commands(source):
        if command.name in cmake.CONDITIONS:
            yield from _in_condition(source, command)
        elif len(command.arguments) > 3 and command.arguments[0].text == "FIND":
            _, subject, text = command.arguments[:3]
            kind: Kind = "equals" if command.name == "list" else "contains"
            if (name := _variable(subject)) and "$" not in text.text:
                widen = partial(_find_again, source, command)
                yield Comparison(
                    source, text.start, text.end, name, subject.start, kind, (text.text,), -1, widen
                )


def _variable(argument: Argument) -> str | None:
    found = re.fullmatch(_VARIABLE, argument.text)
    return found[1] if found and ("$" in argument.text or not argument.quoted) else None


def _in_condition(source: Source, command: Command) -> Iterator[Comparison]:
    block = cmake.branch_at(source, command.start)
    chain = block.first.opener.start if block else command.start
    arguments = command.arguments
    # AND binds no tighter than OR in CMake, so only a plain list of ORs needs no parentheses.
    is_plain = not any(argument.text in ("AND", "NOT") for argument in arguments)
    words = ["", *(argument.text for argument in arguments), ""]
    for index, argument in enumerate(arguments):
        previous, following = words[index], words[index + 2]
        if argument.text in _OPERATORS and 0 < index < len(arguments) - 1:
            left, right = arguments[index - 1], arguments[index + 1]
            yield from _binary(source, argument.text, left, right, chain, is_plain)
        elif previous not in _OPERATORS and (
            option := re.match(r"(?i)kokkos_arch_(\w+)", _variable(argument) or "")
        ):
            first = arguments[index - 1] if previous == "DEFINED" else argument
            # `OPTION STREQUAL ON` asks whether it is on; what any other comparison asks is unclear.
            is_compared = following in (*_OPERATORS, "EQUAL")
            last = arguments[index + 2] if is_compared and index + 2 < len(arguments) else argument
            is_clear = not is_compared or last.text.upper() in ("ON", "TRUE", "1")
            widen = partial(_either, source, first.start, last.end, is_plain) if is_clear else None
            yield Comparison(
                source, *argument[:2], ANY_ARCH_OPTION, argument.start, "equals", (option[1],), chain, widen
            )


def _binary(
    source: Source, operator: str, left: Argument, right: Argument, chain: int, is_plain: bool
) -> Iterator[Comparison]:
    orders = {"MATCHES": [(left, right)], "IN_LIST": [(right, left)]}.get(
        operator, [(left, right), (right, left)]
    )
    for subject, text in orders:
        name = _variable(subject)
        if name and "${" not in text.text:
            widen = partial(_either, source, left.start, right.end, is_plain)
            if operator == "MATCHES":
                widen = partial(_or_pattern, source, text)
            uses_groups = operator == "MATCHES" and b"CMAKE_MATCH_" in source.data[text.end : text.end + 400]
            kind: Kind = "regex" if operator == "MATCHES" else "equals"
            test = Comparison(source, text.start, text.end, name, subject.start, kind, (text.text,), chain)
            yield test if uses_groups else test._replace(widen=widen)


def _either(source: Source, start: int, end: int, is_plain: bool, renames: Renames) -> Edit:
    # An option that is not set would expand to no argument at all.
    old = re.sub(r"^\$\{((?i:kokkos_arch_)\w+)\}", r"\1", source.text(start, end))
    both = f"{respelled(old, renames)} OR {old}"
    return Edit(source.path, start, end, both if is_plain else f"({both})")


def _or_pattern(source: Source, pattern: Argument, renames: Renames) -> Edit:
    return Edit(source.path, pattern.start, pattern.end, f'"{"|".join([pattern.text, *renames.values()])}"')


def _find_again(source: Source, command: Command, renames: Renames) -> Edit:
    text, result = command.arguments[2:4]
    indent = "\n" + source.indent(command.start)
    head, tail = source.text(command.start, text.start), source.text(text.end, command.end)
    retries = (
        f'{indent}if({result.text} EQUAL -1){indent}  {head}"{new}"{tail}{indent}endif()'
        for new in renames.values()
    )
    return Edit(source.path, command.end, command.end, "".join(retries))
