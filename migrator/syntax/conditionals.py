"""One record of a conditional, for CMake, Make, shell and the C preprocessor.

Each language's reader finds the statements that open, continue and close a conditional. This module
nests them.
"""

from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from functools import cached_property
from typing import Protocol

_NONE = -1


class Spanned(Protocol):
    """A statement, such as a preprocessor directive or a CMake command."""

    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


class Clause(Enum):
    """What a statement does in a conditional."""

    IF = auto()
    ELSE_IF = auto()
    ELSE = auto()
    END = auto()


class Branch[Opener: Spanned]:
    """The code under one `if`, `else if` or `else`. The branches of one conditional form a chain."""

    __slots__ = ("_number", "_table", "end", "is_else", "opener")

    def __init__(self, table: _Table[Opener], number: int) -> None:
        self._table, self._number = table, number
        self.opener = table.read(table.starts[number], table.opener_ends[number])
        self.is_else = bool(table.are_else[number])
        self.end = table.ends[number]  # where the next clause starts

    @property
    def parent(self) -> Branch[Opener] | None:
        return self._table.branch(self._table.parents[self._number])

    @property
    def previous(self) -> Branch[Opener] | None:
        return self._table.branch(self._table.previous[self._number])

    @property
    def next(self) -> Branch[Opener] | None:
        return self._table.branch(self._table.next[self._number])

    @property
    def first(self) -> Branch[Opener]:
        return self._table.branch(self._table.firsts[self._number]) or self

    @property
    def closer(self) -> Opener | None:
        """The statement that ends the conditional. Only the first branch of a chain has it."""
        table, number = self._table, self._number
        start = table.closer_starts[number]
        return table.read(start, table.closer_ends[number]) if start != _NONE else None

    def chain(self) -> Iterator[Branch[Opener]]:
        """All the branches of this conditional, in order."""
        branch: Branch[Opener] | None = self.first
        while branch:
            yield branch
            branch = branch.next

    def guards(self) -> Iterator[tuple[Opener, bool]]:
        """Each condition on the way to this branch, innermost first, and the value that it must have."""
        branch: Branch[Opener] | None = self
        while branch:
            if not branch.is_else:
                yield branch.opener, True
            earlier = branch.previous
            while earlier:
                yield earlier.opener, False
                earlier = earlier.previous
            branch = branch.parent


class _Table[Opener: Spanned]:
    """One array for each field of a branch. A file may have a million branches, and few are asked about."""

    def __init__(self, read: Callable[[int, int], Opener]) -> None:
        self.read = read
        self.starts, self.opener_ends, self.ends = array("i"), array("i"), array("i")
        self.parents, self.previous, self.next, self.firsts = array("i"), array("i"), array("i"), array("i")
        self.closer_starts, self.closer_ends = array("i"), array("i")
        self.are_else = bytearray()
        self._made: dict[int, Branch[Opener]] = {}

    def add(self, opener: Opener, is_else: bool, parent: int, previous: int, end: int) -> int:
        number = len(self.starts)
        self.starts.append(opener.start)
        self.opener_ends.append(opener.end)
        self.ends.append(end)
        self.are_else.append(is_else)
        self.parents.append(parent)
        self.previous.append(previous)
        self.firsts.append(number if previous == _NONE else self.firsts[previous])
        for column in (self.next, self.closer_starts, self.closer_ends):
            column.append(_NONE)
        if previous != _NONE:
            self.next[previous] = number
        return number

    def branch(self, number: int) -> Branch[Opener] | None:
        """Always the same object for one number."""
        if number != _NONE and number not in self._made:
            self._made[number] = Branch(self, number)
        return self._made.get(number)


class Conditionals[Opener: Spanned]:
    """All the branches of one file. A stray `else` is passed over, and an open `if` runs to the end.

    `read` gives a statement again from its start and its end.
    """

    def __init__(
        self, clauses: Iterable[tuple[Clause, Opener]], read: Callable[[int, int], Opener], file_size: int
    ) -> None:
        table = self._table = _Table(read)
        # From each of these offsets on, another branch, or none, is the innermost.
        self._offsets, self._innermost = array("i", [0]), array("i", [_NONE])
        current = _NONE
        for clause, statement in clauses:
            if clause is Clause.IF:
                current = table.add(statement, False, current, _NONE, file_size)
            elif current == _NONE:
                continue
            elif clause is Clause.END:
                table.ends[current], first = statement.start, table.firsts[current]
                table.closer_starts[first], table.closer_ends[first] = statement.start, statement.end
                current = table.parents[current]
            else:
                table.ends[current] = statement.start
                current = table.add(
                    statement, clause is Clause.ELSE, table.parents[current], current, file_size
                )
            self._offsets.append(statement.start)
            self._innermost.append(current)

    @cached_property
    def branches(self) -> list[Branch[Opener]]:
        return [branch for number in range(len(self._table.starts)) if (branch := self._table.branch(number))]

    def opened_at(self, offsets: Iterable[int]) -> list[Branch[Opener]]:
        """The branches that have one of these offsets in their opening statement, each once."""
        found = ((self.branch_at(offset), offset) for offset in offsets)
        return list({branch: None for branch, offset in found if branch and offset < branch.opener.end})

    def branch_at(self, offset: int) -> Branch[Opener] | None:
        """The innermost branch that holds the offset. A branch holds the statement that opens it."""
        return self._table.branch(self._innermost[bisect_right(self._offsets, offset) - 1])

    def guards_at(self, offset: int) -> Iterator[tuple[Opener, bool]]:
        """The conditions that decide whether this place is reached. A condition does not guard itself."""
        branch = self.branch_at(offset)
        if branch:
            yield from ((opener, value) for opener, value in branch.guards() if opener.end <= offset)
