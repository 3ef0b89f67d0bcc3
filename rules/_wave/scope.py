"""One function, macro or initializer as one compiler pass sees it, with its variables."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

lazy from tree_sitter import Node

from migrator.gpu import cpp_functions
from migrator.gpu.compilation import Compilation
from migrator.gpu.cpp_functions import Function, statements
from migrator.gpu.cpp_snippets import PREFIX, parse_expression, parse_statements
from migrator.gpu.cpp_words import Vocabulary
from migrator.gpu.symbols import Symbols
from migrator.memo import Memo, remembered
from migrator.source import Source
from migrator.syntax.preprocessor import code

from .expressions import Expr

_DECLARATORS = ("init_declarator", "pointer_declarator", "reference_declarator", "array_declarator")
_DECLARATIONS = ("declaration", "parameter_declaration", "for_range_loop")
_CALLED = re.compile(rb"[\s\\]*[(<]")

_Span = tuple[int, int]


class Variable(NamedTuple):
    name: str
    type: str  # of an element, for a pointer or an array
    start: int
    declaration: Expr | None = None  # None for a parameter of the function
    initial: Expr | None = None
    bounds: tuple[Expr, ...] = ()
    is_pointer: bool = False


class Scope(Memo):
    def __init__(
        self,
        compilation: Compilation,
        source: Source,
        function: Function | None,
        span: _Span,
        call: Expr | None = None,
    ) -> None:
        """`span` is the function's body, or an expression. `call` is what binds the parameters."""
        super().__init__()
        self.compilation = compilation
        self.source = source
        self.function = function
        self.span = span
        self.call = call
        self.wrappers: int = call.scope.wrappers + 1 if call else 0
        self.text, self.vocabulary = _read(
            compilation.symbols, source, function, span, compilation.unread(source, *span)
        )
        self.words = self.vocabulary.words  # like `text`, only of the branches that this pass reads

    @cached_property
    def is_expression(self) -> bool:
        return _parsed(self.compilation.symbols, self.source, self.function, self.span)[1]

    @cached_property
    def shift(self) -> int:
        return self.span[0] - (len(PREFIX) if self.is_expression else 0)

    @cached_property
    def root(self) -> Expr:
        """Most functions are dismissed by their words, and never parsed."""
        return Expr(_parsed(self.compilation.symbols, self.source, self.function, self.span)[0], self)

    def at(self, start: int, length: int = 1) -> Expr:
        first = start - self.shift
        return Expr(self.root.node.descendant_for_byte_range(first, first + length) or self.root.node, self)

    @remembered
    def uses(self, word: str) -> list[Expr]:
        return [self.at(start, len(word)) for start in self.vocabulary.places(word)]

    def calls(self, name: str) -> Iterator[Expr]:
        # A name that no bracket follows is not called, and is no reason to parse.
        ahead = len(name) - self.span[0]
        places = (at for at in self.vocabulary.places(name) if _CALLED.match(self.text, at + ahead))
        return (call for at in places if (call := self.at(at, len(name)).whole).callee == name)

    @remembered
    def parameters(self) -> list[Variable]:
        listed = cpp_functions.parameters(self.source, self.function) if self.function else []
        return [
            Variable(each.name, re.sub(r"[*&]", " ", each.type), each.start, is_pointer="*" in each.type)
            for each in listed
        ]

    @remembered
    def _declared(self, name: str) -> list[Variable]:
        return [variable for use in self.uses(name) if (variable := _declared_by(use))]

    def variable(self, use: Expr) -> Variable | None:
        """The local variable or parameter that an identifier names."""
        if use.kind not in ("identifier", "type_identifier"):  # a template argument may be parsed as a type
            return None
        for variable in reversed(self._declared(use.text)):
            if (
                variable.start <= use.start
                and variable.declaration
                and _block_of(variable.declaration).holds(use)
            ):
                return variable
        return next((each for each in self.parameters() if each.name == use.text), None)

    @remembered
    def references(self, variable: Variable) -> list[Expr]:
        uses = self.uses(variable.name)
        return [use for use in uses if use.start != variable.start and self.variable(use) == variable]

    @remembered
    def changes(self, variable: Variable) -> list[Expr]:
        """The assignments, increments and takings of its address."""
        return [
            outer
            for use in self.references(variable)
            if ((outer := use.outer).kind == "assignment_expression" and outer.field("left") == use)
            or outer.kind == "update_expression"
            or (outer.kind == "pointer_expression" and outer.op == "&")
        ]

    def values(self, variable: Variable) -> list[Expr]:
        """All that flows into the variable."""
        assigned = (change.field("right") for change in self.changes(variable))
        return [value.bare for value in (variable.initial or self.argument(variable), *assigned) if value]

    def argument(self, parameter: Variable) -> Expr | None:
        """What the call that this scope was made for passes, or else the default."""
        if not self.call or not self.function or parameter not in self.parameters():
            return None
        index, passed = self.parameters().index(parameter), arguments(self.call)
        if index < len(passed):
            return passed[index]
        declared = cpp_functions.parameters(self.source, self.function)[index]
        start = code(self.source).find(declared.default.encode(errors="replace"), declared.start)
        span = (start, start + len(declared.default))
        return expression_at(self.compilation, self.source, span) if declared.default else None

    def under(self, compilation: Compilation) -> Scope:
        """The same code, as another pass sees it."""
        if self.call and self.function:
            return bound_scope(self.call.scope.under(compilation), self.call.node, self.source, self.function)
        return _unbound(compilation, self.source, self.function, self.span)


def _text(source: Source, function: Function | None, span: _Span) -> bytes:
    return (statements(source) if function and not function.is_macro else code(source))[span[0] : span[1]]


# These two are kept for as long as one file is examined, and not with the source: trees are large.
@remembered
def _read(
    _owner: Symbols, source: Source, function: Function | None, span: _Span, unread: tuple[_Span, ...]
) -> tuple[bytes, Vocabulary]:
    text = bytearray(_text(source, function, span))
    for start, end in unread:
        text[start - span[0] : end - span[0]] = b" " * (end - start)
    return bytes(text), Vocabulary(bytes(text), span[0])


@remembered
def _parsed(_owner: Symbols, source: Source, function: Function | None, span: _Span) -> tuple[Node, bool]:
    text = _text(source, function, span)
    expression = None if function and not function.is_macro else parse_expression(text)
    return (expression, True) if expression else (parse_statements(text), False)


@remembered
def _unbound(compilation: Compilation, source: Source, function: Function | None, span: _Span) -> Scope:
    return Scope(compilation, source, function, span)


@remembered
def bound_scope(caller: Scope, call: Node, source: Source, function: Function) -> Scope:
    return Scope(caller.compilation, source, function, (function.body, function.end), Expr(call, caller))


def scope_of(compilation: Compilation, source: Source, function: Function) -> Scope:
    return _unbound(compilation, source, function, (function.body, function.end))


def expression_at(compilation: Compilation, source: Source, span: _Span) -> Expr | None:
    """An expression outside any function."""
    scope = _unbound(compilation, source, None, span)
    return scope.root.bare if scope.is_expression else None


def _declared_by(name: Expr) -> Variable | None:
    inner, initial, is_pointer = name, None, False
    bounds: list[Expr] = []
    for outer in name.ancestors() if name.kind == "identifier" else ():
        kind = outer.field("type")
        if outer.kind in _DECLARATIONS and kind and kind != inner and inner != outer.field("right"):
            initial = initial or outer.field("value")
            return Variable(name.text, kind.text, name.start, outer, initial, tuple(bounds), is_pointer)
        if outer.kind not in _DECLARATORS or inner != (outer.field("declarator") or outer.parts[0]):
            break
        initial = outer.field("value")
        bounds += [size] if (size := outer.field("size")) else []
        is_pointer |= outer.kind in ("pointer_declarator", "array_declarator")
        inner = outer
    return None


def _block_of(declaration: Expr) -> Expr:
    if declaration.kind == "for_range_loop":
        return declaration
    inner = ("parameter_list", "abstract_function_declarator", "condition_clause", "init_statement", "ERROR")
    return next((each for each in declaration.ancestors() if each.kind not in inner), declaration.scope.root)


def arguments(call: Expr) -> list[Expr]:
    """The call's arguments, with `__VA_ARGS__` replaced by what it stands for."""
    passed, scope = call.arguments, call.scope
    if passed and passed[-1].text == "__VA_ARGS__" and scope.call:
        return passed[:-1] + arguments(scope.call)[len(scope.parameters()) - 1 :]
    return passed
