"""The `if` chains and conditional expressions of C++ and Python, which choose at run time."""

import ast
import warnings
from collections.abc import Iterator
from typing import NamedTuple

lazy from tree_sitter import Node

from migrator.gpu.cpp_functions import Function, function_at, statement_start, statements
from migrator.gpu.cpp_snippets import parse_statements
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source

Span = tuple[int, int]
_AS_ASCII = bytes(byte if byte < 128 else ord("_") for byte in range(256))  # so columns count bytes


class Choice(NamedTuple):
    branches: tuple[tuple[Span | None, Span], ...]  # each test, or None for the `else`, and its body
    function: str
    earlier: Span  # what comes before it in its function
    lead: Span | None = None  # for an expression: its statement, up to it


def choice_at(source: Source, offset: int) -> Choice | None:
    """The choice that has the offset in one of its tests."""
    candidates = _in_cpp(source, offset) if source.language is Language.CPP else _in_python(source)
    return next(
        (each for each in candidates for test, _ in each.branches if test and test[0] <= offset < test[1]),
        None,
    )


def _in_cpp(source: Source, offset: int) -> Iterator[Choice]:
    function = function_at(source, offset)
    if function is None or function.is_macro or offset < function.body:
        return
    origin = function.body

    def span(node: Node) -> Span:
        return origin + node.start_byte, origin + node.end_byte

    node = _parsed_body(source, function).descendant_for_byte_range(offset - origin, offset - origin + 1)
    while node and node.type not in ("if_statement", "conditional_expression"):
        node = node.parent
    while node and node.parent and node.parent.type == "else_clause":
        node = node.parent.parent
    if node is None:
        return
    first, branches = node, []
    while node and node.type == first.type:
        test, body, other = map(node.child_by_field_name, ("condition", "consequence", "alternative"))
        if test is None or body is None:
            return
        branches.append((span(test), span(body)))
        returns = statements(source).find(b"return", *span(body)) >= 0
        node = other or (node.next_named_sibling if returns else None)
        node = node.named_children[-1] if node and node.type == "else_clause" else node
    start = span(first)[0]
    lead = None if first.type == "if_statement" else (statement_start(source, start), start)
    otherwise = [(None, span(node))] if node else []
    yield Choice((*branches, *otherwise), function.name, (origin, lead[0] if lead else start), lead)


@remembered
def _parsed_body(source: Source, function: Function) -> Node:
    return parse_statements(statements(source)[function.body : function.end])


@remembered
def _in_python(source: Source) -> list[Choice]:
    """With the standard parser, since nothing is rewritten by the tree and libcst is slow to import."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            module = ast.parse(source.data.translate(_AS_ASCII))
    except SyntaxError, RecursionError:
        return []
    return list(_in_block(source, module.body, None))


def _in_block(source: Source, block: list[ast.stmt], function: ast.FunctionDef | None) -> Iterator[Choice]:
    for index, statement in enumerate(block):
        value = getattr(statement, "value", None)
        if isinstance(statement, ast.If) or isinstance(value, ast.IfExp):
            name, start = function.name if function else "", _span(source, statement)[0]
            earlier = (_span(source, function.body[0])[0] if function else start, start)
            if isinstance(statement, ast.If):
                yield Choice(tuple(_branches(source, statement, block[index + 1 :])), name, earlier)
            elif isinstance(value, ast.IfExp):
                test, body, other = (_span(source, each) for each in (value.test, value.body, value.orelse))
                yield Choice(((test, body), (None, other)), name, earlier, (start, body[0]))
        owner = statement if isinstance(statement, ast.FunctionDef) else function
        for field in ("body", "orelse", "handlers", "finalbody"):
            yield from _in_block(source, getattr(statement, field, []), owner)


def _branches(source: Source, first: ast.If, after: list[ast.stmt]) -> Iterator[tuple[Span | None, Span]]:
    rest: list[ast.stmt] = [first, *after]
    while rest and isinstance(branch := rest[0], ast.If):
        yield _span(source, branch.test), _span(source, *branch.body)
        rest = branch.orelse or (rest[1:] if isinstance(branch.body[-1], ast.Return) else [])
    if rest:
        yield None, _span(source, *rest)


def _span(source: Source, *nodes: ast.stmt | ast.expr) -> Span:
    lines, first, last = source.line_starts(), nodes[0], nodes[-1]
    end = lines[(last.end_lineno or last.lineno) - 1] + (last.end_col_offset or 0)
    return lines[first.lineno - 1] + first.col_offset, end
