"""Choices that are made when code runs: an `if` with its `else` branches, or a conditional expression.

One record serves CMake, Make, Python and the functions of C++.
"""

import ast
import warnings
from collections.abc import Iterator
from typing import NamedTuple

lazy from tree_sitter import Node

from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax import cmake, make
from migrator.syntax.cpp.functions import function_at, statements
from migrator.syntax.grammars import parse

type Extent = tuple[int, int]

_AS_ASCII = bytes(byte if byte < 128 else ord("_") for byte in range(256))  # so that columns count bytes


class Arm(NamedTuple):
    test: Extent | None  # None for the `else`
    body: Extent


def choice_at(source: Source, offset: int) -> list[Arm]:
    """The arms of the choice that has this offset in one of its tests. Empty if there is none."""
    if source.language is Language.CPP:
        choices = [_in_cpp(source, offset)]
    else:
        choices = (
            _in_python(source) if source.language is Language.PYTHON else [_in_build_file(source, offset)]
        )
    return next((arms for arms in choices for test, _ in arms if test and test[0] <= offset < test[1]), [])


def _in_build_file(source: Source, offset: int) -> list[Arm]:
    reader = cmake if source.language is Language.CMAKE else make
    branch = reader.conditionals(source).branch_at(offset)
    return [
        Arm(None if each.is_else else (each.opener.start, each.opener.end), (each.opener.end, each.end))
        for each in (branch.chain() if branch else ())
    ]


def _in_cpp(source: Source, offset: int) -> list[Arm]:
    function = function_at(source, offset)
    if function is None or offset < function.body:
        return []

    def span(node: Node) -> Extent:
        return function.body + node.start_byte, function.body + node.end_byte

    inside = offset - function.body
    node = _parsed(source, function.body, function.end).descendant_for_byte_range(inside, inside + 1)
    while node and node.type not in ("if_statement", "conditional_expression"):
        node = node.parent
    while node and node.parent and node.parent.type == "else_clause":
        node = node.parent.parent
    arms: list[Arm] = []
    while node:
        test, body, other = map(node.child_by_field_name, ("condition", "consequence", "alternative"))
        if test is None or body is None:
            return [*arms, Arm(None, span(node))]
        arms.append(Arm(span(test), span(body)))
        # What follows a branch that returns is its `else`.
        node = other or (node.next_named_sibling if b"return" in (body.text or b"") else None)
        node = node.named_children[-1] if node and node.type == "else_clause" else node
    return arms


@remembered
def _parsed(source: Source, start: int, end: int) -> Node:
    return parse("cpp", statements(source)[start:end])


@remembered
def _in_python(source: Source) -> list[list[Arm]]:
    """With the standard parser, since libcst is slow to import. An `elif` comes after its whole chain."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source.data.translate(_AS_ASCII))
    except SyntaxError, RecursionError, ValueError:
        return []
    choices = []
    for node in ast.walk(module):
        if isinstance(node, ast.IfExp):
            test, body, other = (_span(source, each) for each in (node.test, node.body, node.orelse))
            choices.append([Arm(test, body), Arm(None, other)])
        elif isinstance(block := getattr(node, "body", None), list):
            starts = (index for index, each in enumerate(block) if isinstance(each, ast.If))
            choices += (list(_python_arms(source, block[index:])) for index in starts)
    return choices


def _python_arms(source: Source, rest: list[ast.stmt]) -> Iterator[Arm]:
    while rest and isinstance(branch := rest[0], ast.If):
        yield Arm(_span(source, branch.test), _span(source, *branch.body))
        rest = branch.orelse or (rest[1:] if isinstance(branch.body[-1], ast.Return) else [])
    if rest:
        yield Arm(None, _span(source, *rest))


def _span(source: Source, *nodes: ast.stmt | ast.expr) -> Extent:
    lines, first, last = source.line_starts(), nodes[0], nodes[-1]
    end = lines[(last.end_lineno or last.lineno) - 1] + (last.end_col_offset or 0)
    return lines[first.lineno - 1] + first.col_offset, end
