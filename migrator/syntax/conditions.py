"""Preprocessor conditions: their syntax trees, and their value when only some macros are known."""

import operator
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

lazy from tree_sitter import Node

from migrator.errors import MigrateError
from migrator.memo import remembered
from migrator.source import Source, decode
from migrator.syntax.grammars import parse
from migrator.syntax.preprocessor import CONDITIONALS, Directive, code, directive_at, guards_at

MAX_NESTING = 200


class Term(NamedTuple):
    """A node of a condition.

    The leaves are "defined", "name", "number", "call" (whose operands are its arguments) and "opaque".
    Any other `kind` is an operator, "()" or "?:". A chain of `&&` or of `||` is one term.
    """

    kind: str
    start: int
    end: int
    operands: tuple[Term, ...] = ()
    name: str = ""  # of the macro or function; the text of a number or of something opaque

    def walk(self) -> Iterator[Term]:
        pending = [self]
        while pending:
            term = pending.pop()
            yield term
            pending += reversed(term.operands)


# Gives the value of a "defined", "name", "call" or "opaque" leaf, or None if it may be anything.
type Macros = Callable[[Term], int | None]

_DEFINED = rb"\bdefined\s*(?:\(\s*(\w+)\s*\)|\s(\w+))"
_FOREIGN = rb"\b__has_\w+\s*\([^()]*\)|@\w+@|\$\{\w+\}"
_SPELLED_OUT = frozendict({b"or": b"||", b"and": b"&& ", b"not": b"!  "})
_PREFIX = b"int _="


@remembered
def condition(source: Source, directive: Directive) -> Term:
    """The condition of an `#if`, `#ifdef` or the like. One that cannot be parsed is opaque."""
    start, end = directive.body_start, directive.end
    text = code(source)[start:end]
    if not directive.keyword.endswith("def"):
        return parse_condition(text, start)
    tested = Term("defined", start, end, name=decode(text).partition(" ")[0])
    return Term("!", start, end, (tested,)) if directive.keyword.endswith("ndef") else tested


def parse_condition(text: bytes, offset: int = 0) -> Term:
    """Parse text that has no comments, and that stands at `offset` in its file.

    The grammar's own `#if` knows no `or`, `?:` or `__has_include`. So the condition is parsed as a C++
    initializer, with a plain name of the same length for each leaf that C++ does not have.
    """
    leaves: dict[int, Term] = {}

    def stand_in(found: re.Match[bytes]) -> bytes:
        macro = found[1] or found[2]
        kind, name = ("defined", macro) if macro else ("opaque", found[0])
        leaves[found.start()] = Term(kind, offset + found.start(), offset + found.end(), name=decode(name))
        return b"_" * len(found[0])

    def convert(node: Node, depth: int) -> Term:
        if depth > MAX_NESTING:
            raise MigrateError(f"a condition is nested more than {MAX_NESTING} deep")
        first, last = node.start_byte - len(_PREFIX), node.end_byte - len(_PREFIX)
        if node.type == "identifier" and first in leaves:
            return leaves[first]
        kind, parts, name = _shape(node)
        operands = tuple(convert(part, depth + 1) for part in parts)
        label = (
            ""
            if name is None
            else decode(text[name.start_byte - len(_PREFIX) : name.end_byte - len(_PREFIX)])
        )
        return Term(kind, offset + first, offset + last, operands, label)

    plain = re.sub(rb"\\(?=[ \t\r]*\n)", b" ", text)
    plain = re.sub(_DEFINED + b"|" + _FOREIGN, stand_in, plain)
    plain = re.sub(rb"\b(?:or|and|not)\b", lambda word: _SPELLED_OUT[word[0]], plain)
    # A `<` could be taken for the bracket of a template; `>` binds just as tightly.
    plain = re.sub(rb"(?<!<)<(?![<=])", b">", plain)
    root = parse("cpp", _PREFIX + plain + b";")
    declarator = root.children[0].child_by_field_name("declarator") if root.child_count == 1 else None
    value = declarator.child_by_field_name("value") if declarator and not root.has_error else None
    if value is None:
        return Term("opaque", offset, offset + len(text), name=decode(text))
    return _with_written_operators(convert(value, 0), text, offset)


def _shape(node: Node) -> tuple[str, list[Node], Node | None]:
    """A node's kind, its operands, and the node that holds its name."""
    parts = node.named_children
    match node.type:
        case "identifier":
            return "name", [], node
        case "number_literal":
            return "number", [], node
        case "parenthesized_expression":
            return "()", parts, None
        case "conditional_expression" if len(parts) == 3:
            return "?:", parts, None
        case "unary_expression":
            return node.children[0].type, parts, None
        case "call_expression":
            return "call", parts[1].named_children, parts[0]
        case "binary_expression":
            kind = node.children[1].type
            chain = [parts[1]]
            while kind in ("&&", "||") and parts[0].type == node.type and parts[0].children[1].type == kind:
                parts = parts[0].named_children
                chain.append(parts[1])
            return kind, [parts[0], *reversed(chain)], None
    return "opaque", [], node


def _with_written_operators(term: Term, text: bytes, offset: int) -> Term:
    """Give back the `<` that was parsed as `>`."""
    if b"<" not in text:
        return term
    operands = tuple(_with_written_operators(operand, text, offset) for operand in term.operands)
    less = term.kind == ">" and b"<" in text[operands[0].end - offset : operands[1].start - offset]
    return term._replace(kind="<" if less else term.kind, operands=operands)


_UNARY: frozendict[str, Callable[[int], int]] = frozendict(
    {
        "()": operator.pos,
        "+": operator.pos,
        "-": operator.neg,
        "~": operator.inv,
        "!": operator.not_,
    }
)
_BINARY: frozendict[str, Callable[[int, int], int | None]] = frozendict(
    {
        "==": operator.eq,
        "!=": operator.ne,
        "<": operator.lt,
        "<=": operator.le,
        ">": operator.gt,
        ">=": operator.ge,
        "+": operator.add,
        "-": operator.sub,
        "*": operator.mul,
        "&": operator.and_,
        "|": operator.or_,
        "^": operator.xor,
        "/": lambda left, right: left // right if left >= 0 and right > 0 else None,
        "%": lambda left, right: left % right if left >= 0 and right > 0 else None,
        "<<": lambda left, right: left << right if 0 <= right < 64 else None,
        ">>": lambda left, right: left >> right if 0 <= right < 64 else None,
    }
)


def evaluate(term: Term, macros: Macros) -> int | None:
    """The condition's value, or None where it depends on something unknown."""
    if term.kind == "number":
        return integer(term.name)
    if term.kind in ("defined", "name", "call", "opaque"):
        return macros(term)
    values = [evaluate(operand, macros) for operand in term.operands]
    if term.kind == "||":
        return 1 if any(values) else None if None in values else 0
    if term.kind == "&&":
        return 0 if 0 in values else None if None in values else 1
    if term.kind == "?:":
        test, then, otherwise = values
        return (then if then == otherwise else None) if test is None else then if test else otherwise
    known = [value for value in values if value is not None]
    if len(known) == len(values) == 1 and term.kind in _UNARY:
        return _UNARY[term.kind](known[0])
    if len(known) == len(values) == 2 and term.kind in _BINARY:
        return _BINARY[term.kind](*known)
    return None


def integer(literal: str) -> int | None:
    digits = literal.replace("'", "").rstrip("uUlL")
    try:
        return int(digits, 8 if digits.isdigit() and digits.startswith("0") else 0)
    except ValueError:
        return None


def is_reached(source: Source, offset: int, macros: Macros) -> bool | None:
    """Whether the compiler reads this place: None if that depends on something unknown."""
    certain = True
    for directive, wanted in guards_at(source, offset):
        value = evaluate(condition(source, directive), macros)
        if value is None:
            certain = False
        elif bool(value) != wanted:
            return False
    return True if certain else None


def deciding_tests(source: Source, offset: int) -> list[tuple[Term, bool]]:
    """What must be true or false for this place to matter: its guards, and in a condition, its neighbours."""
    tests = [(condition(source, guard), value) for guard, value in guards_at(source, offset)]
    directive = directive_at(source, offset)
    if directive and directive.keyword in CONDITIONALS:
        tests += _beside(condition(source, directive), offset)
    return tests


def _beside(term: Term, offset: int) -> Iterator[tuple[Term, bool]]:
    """The operands that decide whether the one at the offset matters."""
    while inner := next((each for each in term.operands if each.start <= offset < each.end), None):
        if term.kind in ("&&", "||"):
            yield from ((each, term.kind == "&&") for each in term.operands if each is not inner)
        term = inner
