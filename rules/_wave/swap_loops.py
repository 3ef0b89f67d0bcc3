"""Compare-and-swap loops that add floats."""

import re
from typing import NamedTuple

from migrator.memo import remembered

from .expressions import LOOPS, Expr
from .lookup import definitions
from .scope import Scope, Variable

SWAP = r"atomicCAS(?:_block|_system)?|atom(?:ic)?_cmpxchg"
TO_FLOAT = re.compile(r"__u?(?:int|longlong)_as_(?:float|double)|as_(?:float|double)")
TO_BITS = re.compile(r"__(?:float|double)_as_u?(?:int|longlong)|as_u?(?:int|long)")


class SwapLoop(NamedTuple):
    loop: Expr
    swap: Expr
    addition: Expr
    float_test: Expr | None


@remembered
def swap_loops(scope: Scope) -> list[SwapLoop]:
    found = []
    for swap in (call for name in scope.words if re.fullmatch(SWAP, name) for call in scope.calls(name)):
        loop = next((each for each in swap.ancestors() if each.kind in LOOPS), None)
        addition = _addition(loop, swap.arguments[2]) if loop and len(swap.arguments) == 3 else None
        if loop and addition:
            tests = (each for each in _exit_tests(loop) if each.op in ("==", "!="))
            compared = (
                test
                for test in tests
                if all(is_float(part) and part.bare.kind != "number_literal" for part in test.parts)
            )
            found.append(SwapLoop(loop, swap, addition, next(compared, None)))
    return found


def _exit_tests(loop: Expr) -> list[Expr]:
    """The parts of the loop's condition, and of the conditions under which it is left."""
    exits = (each for each in loop.walk() if each.kind in ("break_statement", "return_statement"))
    holders = [
        loop,
        *(next((up for up in each.ancestors() if up.kind == "if_statement"), loop) for each in exits),
    ]
    tests = (holder.field("condition") for holder in holders if loop.holds(holder))
    return [part for test in tests if test for part in test.walk()]


def _addition(loop: Expr, new: Expr, depth: int = 4) -> Expr | None:
    """The float sum that a swap's new value comes from."""
    new = unconverted(new)
    if new.kind == "binary_expression" or not depth:
        return new if new.op == "+" and any(is_float(part) for part in new.parts) else None
    variable = root_variable(new)
    sums = [_addition(loop, each, depth - 1) for each in _values_in(loop, variable)] if variable else []
    return next((each for each in sums if each), None)


def _values_in(loop: Expr, variable: Variable) -> list[Expr]:
    """What the loop assigns to a variable, or to a member of it."""
    assignments = (
        each.binary for each in loop.walk() if each.kind == "assignment_expression" and each.op == "="
    )
    values = [parts[2] for parts in assignments if parts and root_variable(parts[0]) == variable]
    return values + ([variable.initial] if variable.initial and loop.holds(variable.initial) else [])


def unconverted(expr: Expr) -> Expr:
    """Past casts and reinterpretations of the bits."""
    expr = expr.uncast
    while True:
        if len(expr.arguments) == 1 and (
            TO_BITS.fullmatch(expr.callee) or TO_FLOAT.fullmatch(expr.callee) or expr.callee == "bit_cast"
        ):
            expr = expr.arguments[0].uncast
        elif expr.op == "*" and expr.kind == "pointer_expression" and expr.parts[0].uncast.op == "&":
            expr = expr.parts[0].uncast.parts[0].uncast
        else:
            return expr


def root_variable(expr: Expr) -> Variable | None:
    """The variable that an expression names, or whose member it is."""
    expr = expr.bare
    return expr.scope.variable(expr.parts[0] if expr.kind == "field_expression" else expr)


def is_float_type(written: str, place: Expr) -> bool:
    aliased = (each.source.text(*each.value) for each in definitions(place, "".join(written.split()[-1:])))
    return any(re.search(r"\b(?:float|double)\b", text) for text in (written, *aliased))


def is_float(expr: Expr, depth: int = 4) -> bool:
    expr = expr.bare
    if not depth or TO_FLOAT.fullmatch(expr.callee):
        return bool(depth)
    if cast := expr.cast:
        return is_float_type(cast[0], expr)
    if expr.kind == "assignment_expression" or (expr.op == "*" and expr.kind == "pointer_expression"):
        return is_float(expr.parts[0], depth - 1)
    variable = root_variable(expr)
    if variable is None:
        return False
    if member := expr.field("field"):
        return bool(re.search(rf"\b(?:float|double)\s+{re.escape(member.text)}\b", variable.type))
    if variable.type == "auto" and variable.initial:
        return is_float(variable.initial, depth - 1)
    return "{" not in variable.type and is_float_type(variable.type, expr)
