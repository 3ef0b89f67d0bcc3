"""Comparisons in CMake."""

import re
from collections.abc import Iterator
from functools import partial

from migrator.findings import Edit
from migrator.source import Source
from migrator.syntax import cmake
from migrator.syntax.cmake import Command
from migrator.syntax.cmake_conditions import cmake_condition
from migrator.syntax.comparisons import Comparison, Kind, Renames, respelled
from migrator.syntax.conditions import Term

_OPERATORS = ("STREQUAL", "IN_LIST", "MATCHES")
_VARIABLE = r"(?:\$?(?:ENV|CACHE)?\{)?(\w+)\}?"


def comparisons_at(source: Source, offset: int) -> Iterator[Comparison]:
    """The comparisons in the command at this offset."""
    command = cmake.command_at(source, offset)
    if command and command.name in cmake.CONDITIONS:
        root = cmake_condition(command)
        for test in root.walk():
            if test.kind == "call" and test.name in _OPERATORS and len(test.operands) == 2:
                yield from _binary(source, test, _is_list_of_alternatives(root))
    elif command and len(command.arguments) > 3 and command.arguments[0].text == "FIND":
        _, subject, text = command.arguments[:3]
        kind: Kind = "equals" if command.name == "list" else "contains"
        if (name := _variable(subject.text, subject.quoted)) and "$" not in text.text:
            widen = partial(_find_again, source, command)
            yield Comparison(source, text.start, text.end, name, subject.start, kind, (text.text,), widen)


def truth_test_at(source: Source, offset: int) -> Comparison | None:
    """The test of whether the variable at this offset is on, or defined.

    Its pattern is the variable's name.
    """
    command = cmake.command_at(source, offset)
    if command is None or command.name not in cmake.CONDITIONS:
        return None
    root = cmake_condition(command)
    tests = (term for term in root.walk() if term.kind in ("call", "name", "string"))
    test = next((term for term in tests if term.start <= offset < term.end), None)
    if test is None:
        return None
    word = test.operands[0] if test.operands else test
    name = _variable(word.name, word.kind == "string")
    asks_whether_on = test.name in ("STREQUAL", "EQUAL") and test.operands[-1:] != (word,)
    asks_whether_on = asks_whether_on and test.operands[-1].name.upper() in ("ON", "TRUE", "1")
    if not name or offset >= word.end or not (test is word or test.name == "DEFINED" or asks_whether_on):
        return None
    widen = partial(_either, source, test, _is_list_of_alternatives(root), variable=name)
    return Comparison(source, word.start, word.end, name, word.start, "equals", (name,), widen)


def _variable(text: str, quoted: bool) -> str | None:
    found = re.fullmatch(_VARIABLE, text)
    return found[1] if found and ("$" in text or not quoted) else None


def _is_list_of_alternatives(root: Term) -> bool:
    """Whether one more `OR` can go anywhere in this condition without parentheses."""
    return all(term.kind not in ("&&", "!") for term in root.walk())


def _binary(source: Source, test: Term, is_plain: bool) -> Iterator[Comparison]:
    left, right = test.operands
    orders = {"MATCHES": [(left, right)], "IN_LIST": [(right, left)]}
    for subject, text in orders.get(test.name, [(left, right), (right, left)]):
        name = _variable(subject.name, subject.kind == "string")
        if not name or "${" in text.name:
            continue
        found = Comparison(source, text.start, text.end, name, subject.start, "equals", (text.name,))
        if test.name != "MATCHES":
            yield found._replace(widen=partial(_either, source, test, is_plain))
        elif b"CMAKE_MATCH_" in source.data[text.end : text.end + 400]:
            yield found._replace(kind="regex")  # a wider pattern would capture other text
        else:
            yield found._replace(kind="regex", widen=partial(_or_pattern, source, text))


def _either(source: Source, test: Term, is_plain: bool, renames: Renames, variable: str = "") -> Edit:
    old = source.text(test.start, test.end)
    # A variable that is not set would expand to no argument at all.
    if variable and old.startswith("${"):
        old = old.replace(f"${{{variable}}}", variable, 1)
    both = f"{respelled(old, renames)} OR {old}"
    return Edit(source.path, test.start, test.end, both if is_plain else f"({both})")


def _or_pattern(source: Source, pattern: Term, renames: Renames) -> Edit:
    return Edit(source.path, pattern.start, pattern.end, f'"{"|".join([pattern.name, *renames.values()])}"')


def _find_again(source: Source, command: Command, renames: Renames) -> Edit:
    text, result = command.arguments[2:4]
    indent = "\n" + source.indent(command.start)
    head, tail = source.text(command.start, text.start), source.text(text.end, command.end)
    retries = (
        f'{indent}if({result.text} EQUAL -1){indent}  {head}"{new}"{tail}{indent}endif()'
        for new in renames.values()
    )
    return Edit(source.path, command.end, command.end, "".join(retries))
