"""Evaluates statements. Each branch and each loop's body is evaluated once, for all that may run it."""

import re

lazy from tree_sitter import Node

from migrator.data.builtins import Kind, builtins
from migrator.gpu.evaluator.arithmetic import binary, joined_origins, truth_of
from migrator.gpu.evaluator.declarations import declare
from migrator.gpu.evaluator.expressions import operate
from migrator.gpu.evaluator.frame import Frame, Handler, evaluate_parts
from migrator.gpu.evaluator.relevance import matters
from migrator.gpu.events import BuiltinCall, Loop
from migrator.gpu.values import (
    EVERY_THREAD,
    NO_THREAD,
    UNKNOWN,
    Binding,
    Const,
    PerThread,
    Series,
    Unknown,
    Value,
)
from migrator.syntax.cpp.snippets import text_at
from migrator.syntax.cpp.types import INT

_ASSIGNED = re.compile(r"\b(\w++)\s*(?:(?:[-+*/%&|^]|<<|>>)?=(?!=)|\+\+|--)|(?:\+\+|--)\s*(\w+)")
# A loop's header is evaluated once, with all these numbers for its counter at the same time.
_ANY_COUNT = Series(INT, (), tuple(range(129)))
# An `if` with one of these may end some threads, or pick the leader of a group.
_PICKS_THREADS = re.compile(rb"return|break|continue|%|&(?<!&&)(?!&)")
_MOST_ROUNDS = 64


def _unless_idle(handler: Handler) -> Handler:
    def evaluate(frame: Frame, node: Node) -> Value:
        return handler(frame, node) if matters(frame, node) else _pass_over(frame, node)

    return evaluate


def _pass_over(frame: Frame, node: Node) -> Value:
    _forget(frame, _assigned_in(frame, node))
    return UNKNOWN


def _block(frame: Frame, node: Node) -> Value:
    with frame.scope():
        return evaluate_parts(frame, node)


def _if(frame: Frame, node: Node) -> Value:
    if not _PICKS_THREADS.search(node.text or b"") and not matters(frame, node):
        return _pass_over(frame, node)
    condition = node.child_by_field_name("condition")
    is_constexpr = node.children[1].type == "constexpr"
    test = truth_of(
        frame.constant(condition, "an `if constexpr`") if is_constexpr else frame.evaluate(condition)
    )
    consequence, alternative = map(node.child_by_field_name, ("consequence", "alternative"))
    outer = frame.context
    if is_constexpr and alternative and test.may_hold & test.may_fail:
        frame.context = outer._replace(is_dependent=True)
    _, after_first = frame.branch(consequence, test.may_hold, test.origins, is_certain=not test.may_fail)
    _, after_second = frame.branch(alternative, test.may_fail, test.origins, is_certain=not test.may_hold)
    through = after_first | after_second
    frame.context = (
        outer._replace(threads=through, guards=test.origins) if through != outer.threads else outer
    )
    return UNKNOWN


def _switch(frame: Frame, node: Node) -> Value:
    subject, cases = frame.field(node, "condition"), node.child_by_field_name("body")
    for case in cases.named_children if cases else ():
        label = frame.constant(case.child_by_field_name("value"), "a `case` label")
        frame.branch(case, truth_of(operate(frame, case, "==", subject, label)).may_hold, ())
    return UNKNOWN


def _leave(frame: Frame, node: Node) -> Value:
    """`return`, `break` and their kin."""
    if node.type == "return_statement" and node.named_children:
        returned = node.named_children[0]
        frame.results.append(frame.convert(frame.evaluate(returned), frame.result_type, node, "returned in"))
    frame.keep_only(NO_THREAD)
    return UNKNOWN


def _static_assert(frame: Frame, node: Node) -> Value:
    frame.assume(node, frame.constant(node.child_by_field_name("condition"), "a `static_assert`"))
    return UNKNOWN


def _loop(frame: Frame, node: Node) -> Value:
    condition, update, body = map(node.child_by_field_name, ("condition", "update", "body"))
    outer = frame.context
    with frame.scope():
        frame.field(node, "initializer")
        assigned = _assigned_in(frame, condition, update, body)
        if node.type == "while_statement" and body and body.named_children:
            update = body.named_children[-1]
        counter = next(iter(_assigned_in(frame, update)), None)
        start = counter.value if counter and assigned.count(counter) == 1 else UNKNOWN
        _forget(frame, assigned)
        frame.context = outer._replace(loop=frame.code(node))
        if counter and isinstance(start, Const | PerThread):
            counter.value = _count(frame, node, counter, start, condition, update)
            is_entered = not isinstance(counter.value, Series) or counter.value.numbers
            frame.branch(body, EVERY_THREAD if is_entered else NO_THREAD, ())
        elif node.type == "do_statement":
            frame.branch(body, EVERY_THREAD, (), is_certain=True)
            frame.evaluate(condition)
        else:
            test = truth_of(frame.evaluate(condition))
            frame.branch(body, test.may_hold, test.origins)
            frame.field(node, "update")
        _forget(frame, assigned)
    frame.context = outer
    return UNKNOWN


def _assigned_in(frame: Frame, *nodes: Node | None) -> list[Binding]:
    names = (first or second for node in nodes for first, second in _ASSIGNED.findall(text_at(node)))
    return [frame.variables[name] for name in names if name in frame.variables]


def _forget(frame: Frame, variables: list[Binding]) -> None:
    """A number that a loop changes is not known in its later rounds."""
    for variable in variables:
        if isinstance(variable.value, Const | Series | PerThread):
            frame.assign(variable, Unknown(variable.type, ()))


def _count(
    frame: Frame, loop: Node, counter: Binding, start: Value, condition: Node | None, update: Node | None
) -> Value:
    """The values that a loop's counter takes, however its header is written."""
    counter.value = _ANY_COUNT
    goes_on = frame.evaluate(condition)
    frame.evaluate(update)
    following = counter.value
    if not isinstance(following, Series):
        return binary("+", start, UNKNOWN)
    if isinstance(start, PerThread):
        step = following.numbers[0]
        if following.numbers[1] == step + 1:
            event = Loop(frame.code(loop), frame.context, start, Const(INT, following.origins, step))
            frame.trace.events.append(event)
        return binary("+", start, UNKNOWN)
    if not isinstance(start, Const) or not isinstance(goes_on, Series):
        return Unknown(counter.type, ())
    numbers: list[int] = []
    number = start.number
    while number in _ANY_COUNT.numbers and goes_on.numbers[number] and len(numbers) <= _MOST_ROUNDS:
        numbers.append(number)
        number = following.numbers[number]
    if len(numbers) > _MOST_ROUNDS or number > _ANY_COUNT.numbers[-1]:
        return Unknown(counter.type, ())
    return Series(counter.type, joined_origins(start, goes_on), tuple(numbers))


def _range_loop(frame: Frame, node: Node) -> Value:
    with frame.scope():
        frame.field(node, "right")
        variable = declare(frame, node.child_by_field_name("declarator"), frame.field(node, "type"))
        frame.variables[variable.name] = variable
        _forget(frame, _assigned_in(frame, node))
        frame.branch(node.child_by_field_name("body"), EVERY_THREAD, ())
    return UNKNOWN


def _lambda(frame: Frame, node: Node) -> Value:
    """Its body is evaluated where it is written. One that captures by reference runs where its owner does."""
    outer, result_type, results = frame.context, frame.result_type, frame.results
    by_reference = text_at(node.child_by_field_name("captures")).replace(" ", "") == "[&]"
    frame.context = outer._replace(is_in_lambda=outer.is_in_lambda or not by_reference, needs_constant="")
    frame.result_type, frame.results = UNKNOWN.type, []
    with frame.scope():
        for part in node.named_children:
            frame.branch(part, EVERY_THREAD, ())
    frame.context, frame.result_type, frame.results = outer, result_type, results
    return UNKNOWN


def _parameter(frame: Frame, node: Node) -> Value:
    variable = declare(frame, node.child_by_field_name("declarator"), frame.field(node, "type"))
    frame.variables[variable.name] = variable
    return UNKNOWN


def _attribute(frame: Frame, node: Node) -> Value:
    builtin = builtins().get(text_at(node.child_by_field_name("name")))
    if builtin and builtin.kind is Kind.REQUIRED_WIDTH:
        arguments = [frame.evaluate(each) for each in node.named_children[-1].named_children]
        frame.trace.events.append(BuiltinCall(frame.code(node), frame.context, builtin, None, arguments))
    return UNKNOWN


STATEMENTS: frozendict[str, Handler] = frozendict(
    compound_statement=_block,
    if_statement=_if,
    switch_statement=_unless_idle(_switch),
    return_statement=_leave,
    break_statement=_leave,
    continue_statement=_leave,
    throw_statement=_leave,
    static_assert_declaration=_static_assert,
    expression_statement=_unless_idle(evaluate_parts),
    for_statement=_unless_idle(_loop),
    while_statement=_unless_idle(_loop),
    do_statement=_unless_idle(_loop),
    for_range_loop=_unless_idle(_range_loop),
    lambda_expression=_lambda,
    parameter_declaration=_parameter,
    attribute=_attribute,
)
