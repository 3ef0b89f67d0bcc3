"""The condition of CMake's `if`, `elseif` or `while`, as the same tree that a preprocessor condition has.

A word is a "name", or a "string" if it is quoted. A test such as `DEFINED A` or `A STREQUAL B` is a "call"
that is named after its operator, and has the words as its operands.
"""

from migrator.errors import MigrateError
from migrator.syntax.cmake import Argument, Command
from migrator.syntax.conditions import MAX_NESTING, Term

_JOINERS = frozendict({"AND": "&&", "OR": "||"})
_STRUCTURE = ("AND", "OR", "NOT", "(", ")")


def cmake_condition(command: Command) -> Term:
    """A condition that CMake would refuse is opaque."""
    parser = _Parser(command.arguments)
    try:
        term = parser.expression(0)
    except ValueError:
        return Term("opaque", *command.arguments_span)
    return term if parser.is_done else Term("opaque", *command.arguments_span)


class _Parser:
    def __init__(self, arguments: list[Argument]) -> None:
        self._pending = arguments[::-1]

    @property
    def is_done(self) -> bool:
        return not self._pending

    def expression(self, depth: int) -> Term:
        """AND binds no tighter than OR: CMake takes them from left to right."""
        operands, kind = [self._operand(depth)], ""
        while (keyword := self._keyword()) in _JOINERS:
            self._pending.pop()
            if kind and kind != _JOINERS[keyword]:
                operands, depth = [_joined(kind, operands)], depth + 1
            kind = _JOINERS[keyword]
            operands.append(self._operand(depth))
        return _joined(kind, operands) if kind else operands[0]

    def _operand(self, depth: int) -> Term:
        if depth > MAX_NESTING:
            raise MigrateError(f"a condition is nested more than {MAX_NESTING} deep")
        if self._keyword() == "NOT":
            start = self._pending.pop().start
            negated = self._operand(depth + 1)
            return Term("!", start, negated.end, (negated,))
        if self._keyword() == "(":
            start = self._pending.pop().start
            inner = self.expression(depth + 1)
            if self._keyword() != ")":
                raise ValueError
            return Term("()", start, self._pending.pop().end, (inner,))
        return self._test()

    def _test(self) -> Term:
        words = []
        while self._pending and not self._keyword():
            word = self._pending.pop()
            words.append(Term("string" if word.quoted else "name", word.start, word.end, name=word.text))
        match words:
            case [only]:
                return only
            case [operator, operand]:
                return Term("call", operator.start, operand.end, (operand,), operator.name)
            case [left, operator, right]:
                return Term("call", left.start, right.end, (left, right), operator.name)
        raise ValueError

    def _keyword(self) -> str:
        """The next word, if it is a logical operator or a parenthesis."""
        word = self._pending[-1] if self._pending else None
        return word.text if word and not word.quoted and word.text in _STRUCTURE else ""


def _joined(kind: str, operands: list[Term]) -> Term:
    return Term(kind, operands[0].start, operands[-1].end, tuple(operands))
