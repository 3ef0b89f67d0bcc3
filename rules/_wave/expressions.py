"""A node of the syntax tree, together with the scope that gives its names their meaning."""

import re
from collections.abc import Iterator

lazy from tree_sitter import Node

from migrator.errors import MigrateError
from migrator.source import decode

lazy from .scope import Scope

_MAX_NESTING = 1000  # the parser finds each parent by a walk from the root
LOOPS = ("for_statement", "while_statement", "do_statement")
_NAMED_CAST = re.compile(r"(?s)(?:static|reinterpret|const)_cast\s*<(.*)>")
_FUNCTIONAL_CAST = re.compile(
    r"(?:std::)?(?:u?int(?:\d+(?:_t)?)?|unsigned|u?long|float|double|bool|\w+_t(?:ype)?)"
)


class Expr:
    __slots__ = ("kind", "node", "scope")

    def __init__(self, node: Node, scope: Scope) -> None:
        self.node = node
        self.scope = scope
        self.kind = node.type

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Expr) and self.node == other.node and self.scope is other.scope

    def __hash__(self) -> int:
        return self.node.id

    @property
    def start(self) -> int:
        return self.node.start_byte + self.scope.shift

    @property
    def end(self) -> int:
        return self.node.end_byte + self.scope.shift

    @property
    def text(self) -> str:
        """As the parser saw it: without comments and GPU keywords."""
        return decode(self.node.text or b"")

    @property
    def written(self) -> str:
        """As it stands in the file, on one line."""
        return " ".join(self.scope.source.text(self.start, self.end).replace("\\\n", " ").split())

    def holds(self, other: Expr) -> bool:
        return self.start <= other.start and other.end <= self.end

    def field(self, name: str) -> Expr | None:
        child = self.node.child_by_field_name(name)
        return Expr(child, self.scope) if child else None

    @property
    def parts(self) -> list[Expr]:
        return [Expr(child, self.scope) for child in self.node.named_children]

    def walk(self) -> Iterator[Expr]:
        pending = [self]
        while pending:
            expr = pending.pop()
            yield expr
            pending += reversed(expr.parts)

    def ancestors(self) -> Iterator[Expr]:
        node = self.node.parent
        for _ in range(_MAX_NESTING):
            if node is None:
                return
            yield Expr(node, self.scope)
            node = node.parent
        raise MigrateError(f"an expression is nested more than {_MAX_NESTING} deep")

    @property
    def outer(self) -> Expr:
        """What this is an operand or argument of, past any parentheses."""
        skipped = ("parenthesized_expression", "argument_list", "subscript_argument_list", "initializer_list")
        return next((each for each in self.ancestors() if each.kind not in skipped), self)

    @property
    def statement(self) -> Expr:
        """The statement of a block that holds this."""
        inner = self
        for ancestor in self.ancestors():
            if ancestor.kind in ("compound_statement", "translation_unit"):
                break
            inner = ancestor
        return inner

    @property
    def bare(self) -> Expr:
        expr = self
        while expr.kind in (
            "parenthesized_expression",
            "condition_clause",
            "initializer_list",
            "argument_list",
        ):
            if expr.node.named_child_count != 1:
                break
            expr = expr.parts[0]
        return expr

    @property
    def enclosed(self) -> Expr:
        """With the parentheses that only bind it as an operand."""
        parent = next(self.ancestors(), self)
        is_operand = self.outer.kind in ("binary_expression", "unary_expression")
        return parent if parent.kind == "parenthesized_expression" and is_operand else self

    @property
    def uncast(self) -> Expr:
        expr = self.bare
        while cast := expr.cast:
            expr = cast[1].bare
        return expr

    @property
    def op(self) -> str:
        operator = self.node.child_by_field_name("operator")
        return operator.type if operator else ""

    @property
    def binary(self) -> tuple[Expr, str, Expr] | None:
        """The operands and operator of a binary expression or an assignment."""
        left, right = self.field("left"), self.field("right")
        return (left.bare, self.op, right.bare) if left and right else None

    @property
    def cast(self) -> tuple[str, Expr] | None:
        """The type and the operand, for a cast in any of its spellings."""
        if self.kind in ("cast_expression", "compound_literal_expression"):
            kind, operand = self.field("type"), self.field("value")
            return (kind.text, operand) if kind and operand else None
        function = self.field("function") if self.kind == "call_expression" else None
        if function is None or len(arguments := self.arguments) != 1:
            return None
        named = _NAMED_CAST.fullmatch(function.text)
        if named or _FUNCTIONAL_CAST.fullmatch(function.bare.text):
            return named[1] if named else function.bare.text, arguments[0]
        return None

    @property
    def name(self) -> str:
        """The last part of a name, without template arguments. Empty for anything else."""
        expr: Expr | None = self
        while expr and expr.kind in ("qualified_identifier", "template_function", "dependent_name"):
            expr = expr.field("name")
        return expr.text if expr and expr.kind in ("identifier", "type_identifier") else ""

    @property
    def callee(self) -> str:
        """The name of the free function or macro that this calls."""
        function = self.field("function") if self.kind == "call_expression" else None
        return function.name if function else ""

    @property
    def arguments(self) -> list[Expr]:
        listed = self.field("arguments")
        return [argument.bare for argument in listed.parts] if listed else []

    @property
    def whole(self) -> Expr:
        """For an identifier: the qualified name that ends in it, and the call if it is called."""
        expr = self
        for ancestor in self.ancestors():
            role = "function" if ancestor.kind == "call_expression" else "name"
            if ancestor.field(role) != expr or ancestor.kind == "namespace_definition":
                break
            expr = ancestor
            if role == "function":
                break
        return expr
