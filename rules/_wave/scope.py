"""One function, macro or initializer as one compiler pass sees it: its variables, and what its names mean."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, wraps
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from migrator.memo import Memo, remembered
from migrator.project.compilation import Compilation
from migrator.source import Source, decode
from migrator.syntax import cpp_functions
from migrator.syntax.cpp_definitions import Definition
from migrator.syntax.cpp_functions import Function, statements
from migrator.syntax.cpp_snippets import PREFIX, parse_expression, parse_statements
from migrator.syntax.cpp_words import Vocabulary
from migrator.syntax.preprocessor import code

from .expressions import Expr

if TYPE_CHECKING:
    from tree_sitter import Node

# A value is followed through this many operators and names, and wrappers. Beyond that it is unknown.
MAX_STEPS = 60
MAX_WRAPPERS = 4

_DECLARATORS = ("init_declarator", "pointer_declarator", "reference_declarator", "array_declarator")
_DECLARATIONS = ("declaration", "parameter_declaration", "for_range_loop")

Answer = TypeVar("Answer")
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
        self.text, self._vocabulary = _read(source, function, span, compilation.unread(source, *span))
        self.words = self._vocabulary.words  # like `text`, only of the branches that this pass reads

    @cached_property
    def is_expression(self) -> bool:
        return _parsed(self.source, self.function, self.span)[1]

    @cached_property
    def shift(self) -> int:
        return self.span[0] - (len(PREFIX) if self.is_expression else 0)

    @cached_property
    def root(self) -> Expr:
        """Most functions are dismissed by their words, and never parsed."""
        return Expr(_parsed(self.source, self.function, self.span)[0], self)

    def at(self, start: int, length: int = 1) -> Expr:
        first = start - self.shift
        return Expr(self.root.node.descendant_for_byte_range(first, first + length) or self.root.node, self)

    @remembered
    def uses(self, word: str) -> list[Expr]:
        return [self.at(start, len(word)) for start in self._vocabulary.places(word)]

    def calls(self, name: str) -> Iterator[Expr]:
        return (call for use in self.uses(name) if (call := use.whole).callee == name)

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

    def under(self, compilation: Compilation) -> "Scope":
        """The same code, as another pass sees it."""
        if self.call and self.function:
            return _bound(self.call.scope.under(compilation), self.call.node, self.source, self.function)
        return _unbound(compilation, self.source, self.function, self.span)


def _text(source: Source, function: Function | None, span: _Span) -> bytes:
    return (statements(source) if function and not function.is_macro else code(source))[span[0] : span[1]]


@remembered
def _read(
    source: Source, function: Function | None, span: _Span, unread: tuple[_Span, ...]
) -> tuple[bytes, Vocabulary]:
    text = bytearray(_text(source, function, span))
    for start, end in unread:
        text[start - span[0] : end - span[0]] = b" " * (end - start)
    return bytes(text), Vocabulary(bytes(text), span[0])


@remembered
def _parsed(source: Source, function: Function | None, span: _Span) -> tuple["Node", bool]:
    text = _text(source, function, span)
    expression = None if function and not function.is_macro else parse_expression(text)
    return (expression, True) if expression else (parse_statements(text), False)


@remembered
def _unbound(compilation: Compilation, source: Source, function: Function | None, span: _Span) -> Scope:
    return Scope(compilation, source, function, span)


@remembered
def _bound(caller: Scope, call: "Node", source: Source, function: Function) -> Scope:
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


def followed(ask: Callable[[Expr], Answer | None]) -> Callable[[Expr], Answer | None]:
    """Remember a recursive question's answer. A cycle, or a chain of more than MAX_STEPS, gives None."""

    @wraps(ask)
    def bounded(expr: Expr) -> Answer | None:
        expr = expr.bare
        answers, key, steps = expr.scope.answers, (ask, expr.node.id), _steps(expr.scope.compilation)
        if key not in answers and len(steps) < MAX_STEPS:
            answers[key] = None
            steps.append(key)
            answers[key] = ask(expr)
            steps.pop()
        answer: Answer | None = answers.get(key)
        return answer

    return bounded


@remembered
def _steps(compilation: Compilation) -> list[object]:
    return []


def arguments(call: Expr) -> list[Expr]:
    """The call's arguments, with `__VA_ARGS__` replaced by what it stands for."""
    passed, scope = call.arguments, call.scope
    if passed and passed[-1].text == "__VA_ARGS__" and scope.call:
        return passed[:-1] + arguments(scope.call)[len(scope.parameters()) - 1 :]
    return passed


def definitions(expr: Expr, name: str) -> list[Definition]:
    scope = expr.scope
    if name in _template_parameters(scope):
        return []
    found = scope.compilation.definitions(name, expr.kind == "call_expression")
    # A macro does not expand inside itself.
    return [each for each in found if not (each.kind == "macro" and each.function == scope.function)]


@remembered
def _template_parameters(scope: Scope) -> set[str]:
    function = scope.function
    written = decode(statements(scope.source)[function.start : function.name_start]) if function else ""
    return set(re.findall(r"\b\w+\s+(\w+)\s*[,>=]", written))


def meanings(name: Expr) -> list[tuple[str, Expr]]:
    """The declared type and the value of each thing that a name may stand for. Empty if any is unknown."""
    scope = name.scope
    if variable := scope.variable(name):
        values = scope.values(variable)
        is_set_once = len(scope.changes(variable)) + bool(variable.initial or not variable.declaration) == 1
        is_plain = all(change.op == "=" for change in scope.changes(variable))
        return [(variable.type, values[0])] if is_set_once and is_plain and values else []
    found = []
    for each in definitions(name, name.name) if name.name else ():
        takes_arguments = each.function and each.function.parameters
        value = None if takes_arguments else expression_at(scope.compilation, each.source, each.value)
        if value is None or each.kind not in ("macro", "constant"):
            return []
        found.append((each.type, value))
    return found


def callees(call: Expr) -> list[Scope]:
    """The project's own macros or functions that a call may mean, with its arguments bound."""
    if not call.callee or call.scope.wrappers >= MAX_WRAPPERS:
        return []
    found, count = [], len(arguments(call))
    for each in definitions(call, spelled_out(call)):
        if each.function and each.function.parameters:
            listed = cpp_functions.parameters(each.source, each.function)
            needed = sum(not parameter.default and parameter.name != "..." for parameter in listed)
            if needed <= count and (count <= len(listed) or (listed and listed[-1].name == "...")):
                found.append(_bound(call.scope, call.node, each.source, each.function))
    return [scope for scope in found if scope.function and scope.function.is_macro] or found


def spelled_out(call: Expr) -> str:
    """The called name, after macros such as `#define SHUFFLE __shfl`."""
    name = call.callee
    for _ in range(MAX_WRAPPERS):
        plain = [each for each in definitions(call, name) if each.function and not each.function.parameters]
        other = plain and re.fullmatch(rb"[:\s]*(\w+)", code(plain[0].source)[slice(*plain[0].value)])
        if not other:
            break
        name = decode(other[1])
    return name


def returned(scope: Scope) -> list[Expr]:
    if scope.is_expression:
        return [scope.root.bare]
    statements_ = (word.outer for word in scope.uses("return"))
    own = (each for each in statements_ if all(up.kind != "lambda_expression" for up in each.ancestors()))
    return [each.parts[0].bare for each in own if each.parts]


def result_type(scope: Scope) -> str:
    function = scope.function
    return cpp_functions.result_type(scope.source, function) if function and not function.is_macro else ""


def readers(expr: Expr) -> list[Expr]:
    """The uses of the variable that the expression initializes, or else the expression itself."""
    outer = expr.outer
    while outer.cast:
        outer = outer.outer
    variable = expr.scope.variable(outer.parts[0]) if outer.kind == "init_declarator" else None
    return expr.scope.references(variable) if variable else [expr]
