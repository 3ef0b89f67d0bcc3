"""Follows a name or a call to what it stands for: a value, a macro or a function of the project."""

import re
from collections.abc import Callable
from functools import wraps
from typing import TypeVar

from migrator.gpu import cpp_functions
from migrator.gpu.compilation import Compilation
from migrator.gpu.cpp_definitions import Definition
from migrator.gpu.cpp_functions import statements
from migrator.memo import remembered
from migrator.source import decode
from migrator.syntax.preprocessor import code

from .expressions import Expr
from .scope import Scope, arguments, bound_scope, expression_at

# A value is followed through this many operators and names, and wrappers. Beyond that it is unknown.
MAX_STEPS = 60
MAX_WRAPPERS = 4
MAX_MEANINGS = 8  # a name with more is a member of many classes

Answer = TypeVar("Answer")


def followed[Answer](ask: Callable[[Expr], Answer | None]) -> Callable[[Expr], Answer | None]:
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
    candidates = definitions(name, name.name) if name.name else []
    for each in candidates if len(candidates) <= MAX_MEANINGS else ():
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
                found.append(bound_scope(call.scope, call.node, each.source, each.function))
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
    exits = (word.outer for word in scope.uses("return"))
    own = (each for each in exits if all(up.kind != "lambda_expression" for up in each.ancestors()))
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
