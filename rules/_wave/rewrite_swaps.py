"""Replaces a hand-written float atomic add, or an unsafe one, by the kernel set's."""

import re

from migrator.findings import Fix

from .expressions import Expr
from .plan import Plan, Unsound
from .rewriting import begin
from .scope import Variable
from .swap_loops import SwapLoop, is_float_type, root_variable, unconverted
from .unit import Unit

_WHY = "the kernel set compares bits, so NaN ends its loop, and uses the hardware's add where that is safe"
_PLAIN = re.compile(r"__\w+_as_\w+|atomicCAS|\w+_cast|bit_cast")


def rewrite_unsafe_add(unit: Unit, call: Expr) -> Fix | str | None:
    name, function = call.field("function"), call.scope.function
    if name is None or function is None:
        return None
    try:
        plan = begin(unit, function, needs_device=False)
        _address(call.arguments[0] if call.arguments else call)  # refuses all but floats and doubles
        plan.replace(name, "gfx_wave::atomic_add", "that loses updates to managed and pinned memory")
        return plan.fix()
    except Unsound as reason:
        return str(reason)


def rewrite_swap_loop(unit: Unit, found: SwapLoop) -> Fix | str | None:
    function = found.loop.scope.function
    try:
        if function is None or function.name == "atomicAdd":
            raise Unsound("it stands in for `atomicAdd`, which the kernel set calls")
        plan = begin(unit, function, needs_device=False)
        if found.swap.callee != "atomicCAS":
            raise Unsound("the kernel set's add has device scope")
        _replace(plan, found)
        return plan.fix()
    except Unsound as reason:
        return str(reason)


def _replace(plan: Plan, found: SwapLoop) -> None:
    loop, scope = found.loop, found.loop.scope
    state = _state(found)
    address, aliases = _address(found.swap.arguments[0])
    addends = [
        part for part in found.addition.parts if not any(root_variable(each) in state for each in part.walk())
    ]
    if len(addends) != 1 or any(not _is_plain(each) for each in (*loop.walk(), *address.walk())):
        raise Unsound("the loop does more than add")
    call = f"gfx_wave::atomic_add({address.written}, {addends[0].bare.written});"
    outside = [each for each in (*state, *aliases) if each.declaration and not loop.holds(each.declaration)]
    setup = {each.declaration for each in outside if each.declaration}
    earlier = [use for each in outside for use in scope.references(each) if use.start < loop.start]
    setup |= {
        use.statement
        for use in earlier
        if root_variable(use.statement.parts[0].parts[0] if use.statement.parts[0].op == "=" else use)
        in state
    }
    later = {use.statement for each in outside for use in scope.references(each) if use.start >= loop.end}
    last = _returned_old_value(found, state, later) or loop
    block = loop.outer
    for statement in setup:
        declared = statement.node.children_by_field_name("declarator")
        is_shared = len(declared) > sum(each.declaration == statement for each in outside)
        if is_shared or statement.outer != block or not all(_is_plain(each) for each in statement.walk()):
            raise Unsound(f"`{statement.written}` does more than set up the loop")
        plan.delete_statement(statement)
    if any(use.statement not in setup for use in earlier):
        raise Unsound("the loop's variables are used before it")
    plan.replace_statements(loop, last, call if last == loop else f"return {call}", _WHY)


def _state(found: SwapLoop) -> set[Variable]:
    """The variables that the loop sets."""
    scope, state = found.loop.scope, set()
    for each in found.loop.walk():
        if each.kind in ("assignment_expression", "init_declarator"):
            variable = root_variable(each.parts[0])
            if variable is None or variable.declaration is None or each.op not in ("", "="):
                raise Unsound("the loop does more than add")
            state.add(variable)
        elif each.kind == "return_statement":
            raise Unsound("the loop returns from the function")
    tests = [each for each in found.loop.walk() if each.kind == "if_statement"]
    is_conditional = any(each.op in ("&&", "||", "<", ">") for each in found.loop.walk())
    if is_conditional or any("break" not in test.text for test in tests) or scope.function is None:
        raise Unsound("the loop adds only under a condition")
    return state


def _is_plain(expr: Expr) -> bool:
    if expr.kind == "call_expression":
        return bool(expr.cast or _PLAIN.fullmatch(expr.callee))
    return expr.kind != "update_expression"


def _address(pointer: Expr) -> tuple[Expr, list[Variable]]:
    """The float pointer behind the casts, and the variables that only hold it under another type."""
    aliases = []
    pointer = pointer.uncast
    while (variable := pointer.scope.variable(pointer)) and variable.initial and variable not in aliases:
        if is_float_type(variable.type, pointer) or pointer.scope.changes(variable):
            break
        aliases.append(variable)
        pointer = variable.initial.uncast
    roots = (pointer.scope.variable(each) for each in pointer.walk())
    if not any(root and root.is_pointer and is_float_type(root.type, pointer) for root in roots):
        raise Unsound(f"`{pointer.written}` is not known to point to a float or double")
    return pointer, aliases


def _returned_old_value(found: SwapLoop, state: set[Variable], later: set[Expr]) -> Expr | None:
    """The `return` after the loop, if that is all that reads the loop's variables."""
    if not later:
        return None
    statement = next(iter(later))
    is_next = len(later) == 1 and found.loop.node.next_named_sibling == statement.node
    result = root_variable(unconverted(statement.parts[0])) if statement.kind == "return_statement" else None
    sums = {
        root_variable(each.parts[0])
        for each in found.addition.ancestors()
        if each.kind in ("assignment_expression", "init_declarator") and not each.holds(found.swap)
    }
    if not is_next or result not in state - sums:
        raise Unsound("the loop's variables are used after it")
    return statement
