"""One record of a conditional, for CMake, Make, shell and the C preprocessor.

Each language's reader finds the statements that open, continue and close a conditional. This module
nests them.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import Protocol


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

    __slots__ = ("closer", "end", "first", "is_else", "next", "opener", "parent", "previous")

    def __init__(
        self, opener: Opener, is_else: bool, parent: Branch[Opener] | None, previous: Branch[Opener] | None
    ) -> None:
        self.opener = opener
        self.is_else = is_else
        self.parent = parent
        self.previous = previous
        self.first: Branch[Opener] = previous.first if previous else self
        self.next: Branch[Opener] | None = None
        self.end = -1  # where the next clause starts
        self.closer: Opener | None = None  # only the first branch of a chain has it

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


class Conditionals[Opener: Spanned]:
    """All the branches of one file. A stray `else` is passed over, and an open `if` runs to the end."""

    def __init__(self, clauses: Iterable[tuple[Clause, Opener]], file_size: int) -> None:
        self.branches: list[Branch[Opener]] = []
        # From each of these offsets on, another branch, or none, is the innermost.
        self._offsets = [0]
        self._innermost: list[Branch[Opener] | None] = [None]
        current: Branch[Opener] | None = None
        for clause, statement in clauses:
            if clause is Clause.IF:
                current = Branch(statement, False, current, None)
            elif current is None:
                continue
            elif clause is Clause.END:
                current.end, current.first.closer = statement.start, statement
                current = current.parent
            else:
                current.end = statement.start
                current.next = Branch(statement, clause is Clause.ELSE, current.parent, current)
                current = current.next
            if current and clause is not Clause.END:
                self.branches.append(current)
            self._offsets.append(statement.start)
            self._innermost.append(current)
        while current:
            current.end, current = file_size, current.parent

    def branch_at(self, offset: int) -> Branch[Opener] | None:
        """The innermost branch that holds the offset. A branch holds the statement that opens it."""
        return self._innermost[bisect_right(self._offsets, offset) - 1]

    def guards_at(self, offset: int) -> Iterator[tuple[Opener, bool]]:
        """The conditions that decide whether this place is reached. A condition does not guard itself."""
        branch = self.branch_at(offset)
        if branch:
            yield from ((opener, value) for opener, value in branch.guards() if opener.end <= offset)
