"""The edits that rewrite one function onto the kernel set, with their comments."""

import re
from bisect import bisect_left, bisect_right, insort

from migrator.findings import Comment, Edit, Fix
from migrator.syntax.statements import slot_above

from .expressions import Expr
from .installing import installation
from .scope import Scope
from .unit import Unit

SIZE = "gfx_wave::size()"
MASK = "gfx_wave::mask_t"
MASK64 = "gfx_wave::mask64_t"
FULL_MASK = "gfx_wave::full_mask()"

# Why something was replaced: each ends its comment.
MASK_WIDTH = "a lane mask has 32 or 64 bits, as the wave does"
WAVE_WIDTH = "a wave has 32 or 64 lanes"
GROUPS = "this code counts in groups of 32, and a wave may hold two"
CONSTANT = "ROCm 7 has no other constant for the wave size"

_LONGEST_QUOTE = 70


class Unsound(Exception):
    """No rewrite of this function is known to be right. The message says why."""


class Plan:
    def __init__(self, unit: Unit, scope: Scope) -> None:
        self.unit = unit
        self.scope = scope
        self._edits: list[Edit] = []
        self._comments: list[Comment] = []
        self.callers: list[str] = []  # files that call a function whose signature changes

    def covers(self, offset: int) -> bool:
        index = bisect_right(self._edits, offset, key=lambda edit: edit.start)
        return any(offset < edit.end for edit in self._edits[max(0, index - 2) : index])

    def splice(self, start: int, end: int, text: str) -> None:
        """What an earlier, larger edit has replaced is left to that edit."""
        edit = Edit(self.scope.source.path, start, end, text)
        at = bisect_left(self._edits, edit)
        if (start == end or not self.covers(start)) and edit not in self._edits[at : at + 1]:
            insort(self._edits, edit)

    def explain(self, start: int, old: str, why: str) -> None:
        source = self.scope.source
        quoted = old if len(old) <= _LONGEST_QUOTE else old[: _LONGEST_QUOTE - 4].rpartition(" ")[0] + " ..."
        self._comments.append(
            Comment(source.path, slot_above(source, start, "//"), f"Was {{}}: {why}.", f"`{quoted}`")
        )

    def replace(self, expr: Expr, text: str, why: str) -> None:
        if not self.covers(expr.start):
            self.explain(expr.start, expr.written, why)
            self.splice(expr.start, expr.end, text)

    def wrap(self, expr: Expr, kept: Expr, before: str, after: str, why: str) -> None:
        """Replace all of an expression but one part, which later edits may still change."""
        if not self.covers(expr.start):
            self.explain(expr.start, expr.written, why)
            self.splice(expr.start, kept.start, before)
            self.splice(kept.end, expr.end, after)

    def enclose(self, expr: Expr, before: str, after: str) -> None:
        self.splice(expr.start, expr.start, before)
        self.splice(expr.end, expr.end, after)

    def changes(self, expr: Expr) -> bool:
        return any(edit.start < expr.end and expr.start < edit.end for edit in self._edits)

    def replace_statements(self, first: Expr, last: Expr, text: str, why: str) -> None:
        """With any `#pragma unroll` above, which would have no loop left."""
        source, start = self.scope.source, first.start
        above = source.line_start(max(0, source.line_start(start) - 1))
        if source.line(above).split()[:2] == [b"#pragma", b"unroll"]:
            self.splice(above, source.line_start(start), "")
        self.explain(start, " ".join(source.text(start, last.end).split()), why)
        self.splice(start, last.end, text)

    def delete_statement(self, statement: Expr) -> None:
        source = self.scope.source
        start, end = source.line_start(statement.start), source.line_end(statement.end - 1)
        if source.data[start : statement.start].strip() or source.data[statement.end : end].strip():
            self.splice(statement.start, statement.end, "")
        else:
            self.splice(start, source.data.index(b"\n", end) + 1, "")

    def fix(self) -> Fix | None:
        if not self._edits:
            return None
        self._mark_unused()
        self._drop_static()
        # An empty edit ties a file to the fix, so that it is checked again with the new signature.
        ties = (Edit(path, 0, 0, "") for path in self.callers)
        edits = (*self._edits, *ties, *installation(self.unit.project, self.scope.source))
        return Fix(edits, False, tuple(self._comments))

    def _mark_unused(self) -> None:
        """A variable that only replaced code read must not break a build with -Werror."""
        scope = self.scope
        new_words = {word for edit in self._edits for word in re.findall(r"\w+", edit.text)}
        old_words = {
            word
            for edit in self._edits
            for word in re.findall(r"\w+", scope.source.text(edit.start, edit.end))
        }
        for variable in {scope.variable(use) for word in old_words - new_words for use in scope.uses(word)}:
            declaration = variable.declaration if variable and not self.covers(variable.start) else None
            if variable and declaration and all(self.covers(use.start) for use in scope.references(variable)):
                self.splice(declaration.start, declaration.start, "[[maybe_unused]] ")

    def _drop_static(self) -> None:
        """HIP initializes a static variable as it does a global one, where no device function is allowed."""
        for word in self.scope.uses("static"):
            declaration = word.statement
            values = (each.field("value") for each in declaration.parts)
            if not any(value and self.changes(value) for value in values):
                continue
            if not re.search(r"\bconst", declaration.text):
                raise Unsound(f"`{declaration.written}` is static")
            self.splice(word.start, word.end + (self.scope.source.data[word.end] == ord(" ")), "")
