"""Evaluates calls. The project's own functions are followed, if they touch the wave or are short."""

from functools import reduce

lazy from tree_sitter import Node

from migrator.data.builtins import CROSS_LANE, WIDTHS, Kind
from migrator.gpu import heads
from migrator.gpu.compilation import Compilation
from migrator.gpu.evaluator.arithmetic import binary, either
from migrator.gpu.evaluator.declarations import declare, shape_of
from migrator.gpu.evaluator.expressions import root_variable
from migrator.gpu.evaluator.frame import Frame, Handler
from migrator.gpu.evaluator.intrinsics import call_builtin, whole_wave
from migrator.gpu.evaluator.lookup import (
    COLLECTIVE,
    QualifiedName,
    name_of,
    read_type,
    template_arguments,
    type_of_words,
    variable_named,
)
from migrator.gpu.events import Call, Entered, Launch, Read
from migrator.gpu.units import SHORT_FUNCTION
from migrator.gpu.values import (
    UNKNOWN,
    Binding,
    Combined,
    Const,
    PerThread,
    Tag,
    Unknown,
    Value,
    fingerprint,
    tag_of,
)
from migrator.syntax.cpp.functions import Function
from migrator.syntax.cpp.snippets import LAUNCH_MARK, text_at
from migrator.syntax.cpp.types import OPAQUE, standard_type

_WORTH_FOLLOWING = CROSS_LANE | WIDTHS | {Kind.LANE, Kind.COUNT, Kind.FIND_BIT, Kind.WAVE_BARRIER}
_DEEPEST_CALL = 6
_MOST_STEPS = 5000  # after this many nodes, a trace follows no more calls
_MOST_OVERLOADS = 12
_CASTS = ("static_cast", "reinterpret_cast", "const_cast", "bit_cast")


def _call(frame: Frame, node: Node) -> Value:
    callee, listed = node.named_children[0], node.named_children[-1]
    parts = listed.named_children
    if callee.type == "call_expression" and (callee.named_children[-1].text or b"")[1:2] == LAUNCH_MARK:
        return _launch(frame, node, callee, parts)
    if callee.type == "field_expression":
        if tag_of(frame.field(callee, "argument")) is Tag.COLLECTIVE:
            frame.evaluate(listed)
            return whole_wave(frame)
        name = name_of(frame, callee.named_children[-1])._replace(scope=".")
    elif callee.type in ("identifier", "qualified_identifier", "template_function", "primitive_type"):
        name = name_of(frame, callee)
    else:
        # In `(uint32_t)(x)`, the grammar cannot know that the name is a type.
        name = QualifiedName(text_at(callee).strip("( )"))
        frame.evaluate(callee)
    return _recorded(frame, node, name, parts)


def _type_or_call(frame: Frame, node: Node) -> Value:
    """As a template argument, `size()` is parsed as the type of a function."""
    declarator, callee = node.child_by_field_name("declarator"), node.child_by_field_name("type")
    if callee and declarator and declarator.text == b"()":
        return _recorded(frame, node, name_of(frame, callee), [])
    return read_type(frame, node)


def _recorded(frame: Frame, node: Node, name: QualifiedName, parts: list[Node]) -> Value:
    value = _call_by_name(frame, node, name, parts)
    if isinstance(value, Combined) or (isinstance(value, Const) and value.origins and not parts):
        frame.trace.events.append(Read(frame.code(node), frame.context, value))
    return value


def _call_by_name(frame: Frame, node: Node, name: QualifiedName, parts: list[Node]) -> Value:
    given = template_arguments(frame, name.template_arguments)
    arguments = [frame.evaluate(part) for part in parts]
    builtin = name.builtin if name.last != "warpSize" else None  # HIP's is no function
    if (
        builtin
        and builtin.kind is Kind.COLLECTIVE
        and given
        and not functions_named(frame.compilation, name.last)
    ):
        return COLLECTIVE if len(given) == 1 else UNKNOWN
    if of_type := (given[0] if name.last in _CASTS and given else _type_named(frame, name)):
        is_cast = len(arguments) == 1 and tag_of(of_type) is not Tag.COLLECTIVE
        return frame.cast(arguments[0], of_type.type, node) if is_cast else of_type
    if name.last == "dim3":
        return shape_of(arguments)
    if name.last == "assert" and arguments:
        frame.assume(node, arguments[0])
    if name.last in ("min", "max") and len(arguments) == 2:
        return binary(name.last, *arguments)
    function = overload(frame, name.last, arguments) if name.scope != "gfx_wave" else None
    # A project may have its own shuffles or widths, as rocPRIM itself does.
    if builtin and (function is None or builtin.kind not in CROSS_LANE | WIDTHS):
        return call_builtin(frame, node, builtin, parts, given if builtin.kind is Kind.TILE else arguments)
    is_followed = function is not None and _is_worth_following(frame, function, name, arguments)
    frame.trace.events.append(Call(frame.code(node), frame.context, name.last, arguments, is_followed))
    if function and is_followed:
        return _follow(frame, node, function, given, arguments, parts)
    # An unknown function of two values, such as `fmaxf` or a functor, may be a reduction's operator.
    gathered = [each for each in arguments if isinstance(each, Combined) or tag_of(each) is Tag.WAVE_RESULTS]
    return reduce(either, gathered) if gathered and len(arguments) > 1 else UNKNOWN


def _type_named(frame: Frame, name: QualifiedName) -> Value | None:
    if type := standard_type(name.last):
        return Unknown(type, ())
    alias = (
        variable_named(frame, name)
        if name.scope != "." and not name.builtin
        else frame.variables.get(name.last)
    )
    return alias.value if alias and alias.is_type else None


def _launch(frame: Frame, node: Node, configured: Node, parts: list[Node]) -> Value:
    kernel = configured.named_children[0]
    while kernel.type == "parenthesized_expression":
        kernel = kernel.named_children[0]
    name = name_of(frame, kernel)
    given = template_arguments(frame, name.template_arguments)
    _, *configuration = map(frame.evaluate, configured.named_children[-1].named_children)
    arguments = [frame.evaluate(part) for part in parts]
    block = shape_of(configuration[1:2])
    frame.trace.events.append(Launch(frame.code(node), frame.context, name.last, given, arguments, block))
    return UNKNOWN


def functions_named(compilation: Compilation, name: str) -> list[Function]:
    definitions = compilation.unit.definitions(name) if compilation.unit.may_define(name) else []
    found = [each for each in definitions if isinstance(each, Function)]
    return compilation.readable(found) if len(found) <= _MOST_OVERLOADS else []


def overload(frame: Frame, name: str, arguments: list[Value]) -> Function | None:
    """The function that a call means. None if that is not clear, or if the call is recursive."""
    running = {frame.function, *(entered.function for entered in frame.context.calls)}
    candidates = functions_named(frame.compilation, name) if name not in frame.variables else []
    scores = {each: score for each in candidates if (score := _fit(frame, each, arguments)) is not None}
    best = [each for each, score in scores.items() if score == max(scores.values())]
    # Overloads for several types do the same. Templates that tie are told apart by what cannot be seen here.
    is_clear = len(best) == 1 or (best and not any(b"enable_if" in _head(each) for each in best))
    return best[0] if is_clear and best[0] not in running else None


def _head(function: Function) -> bytes:
    return function.source.data[function.start : function.body]


def _fit(frame: Frame, function: Function, arguments: list[Value]) -> int | None:
    """More for a better match of the types. None if the function cannot be the one that is called."""
    _, template_parameters, parameters = heads.signature(frame.compilation, function)
    required = [each for each in parameters if each.type == "parameter_declaration"]
    is_for_the_host = heads.is_host_only(frame.compilation, function)
    if not len(required) <= len(arguments) <= len(parameters):
        return None
    score = int(bool(template_parameters)) + 8 * (is_for_the_host == frame.trace.is_on_host)
    for parameter, argument in zip(parameters, arguments, strict=False):
        type = standard_type(text_at(parameter.child_by_field_name("type")))
        if type and argument.type.bits:
            score += 2 if (type.bits, type.is_float) == (argument.type.bits, argument.type.is_float) else -2
    return score


def _is_worth_following(
    frame: Frame, function: Function, name: QualifiedName, arguments: list[Value]
) -> bool:
    if len(frame.context.calls) >= _DEEPEST_CALL or frame.trace.steps > _MOST_STEPS:
        return False
    if any(map(_is_worth_passing_on, arguments)):
        return True
    is_short = function.end - function.body < SHORT_FUNCTION and name.scope != "."
    if is_short and not (arguments and all(isinstance(each, Unknown) for each in arguments)):
        return True
    if heads.is_host_only(frame.compilation, function) and not name.template_arguments:
        return False
    return not _WORTH_FOLLOWING.isdisjoint(frame.compilation.unit.kinds_of(function))


def _is_worth_passing_on(argument: Value) -> bool:
    is_an_index = isinstance(argument, PerThread) and not argument.has_offset
    return is_an_index or tag_of(argument) is Tag.FINE_GRAINED


def _follow(
    frame: Frame,
    node: Node,
    function: Function,
    given: list[Value],
    arguments: list[Value],
    parts: list[Node],
) -> Value:
    key = (function, frame.context.threads, *map(fingerprint, (*given, *arguments)))
    # Generated code may call one helper thousands of times, and nothing new would show.
    if key not in frame.trace.results:
        inner = frame.inner(heads.signature(frame.compilation, function)[0])
        calls = (*frame.context.calls, Entered(frame.code(node), function))
        inner.context = frame.context._replace(calls=calls, needs_constant="")
        parameters = bind(inner, function, given, len(arguments))
        for parameter, argument in zip(parameters, arguments, strict=False):
            parameter.value = frame.convert(argument, parameter.type, node, "passed as", parameter)
        frame.trace.results[key] = run_body(inner, function), parameters
    result, parameters = frame.trace.results[key]
    for parameter, part in zip(parameters, parts, strict=False):
        outer = root_variable(frame, part)
        if parameter.is_reference and outer and not outer.type.is_pointer and not outer.is_constant:
            frame.assign(
                outer, parameter.value if part.type == "identifier" else either(parameter.value, UNKNOWN)
            )
    return result


def bind(frame: Frame, function: Function, given: list[Value], passed: int | None = None) -> list[Binding]:
    """Declares the parameters. For a call with `passed` arguments, the others get their defaults."""
    frame.function = function
    frame.snippet, template_parameters, parameters = heads.signature(frame.compilation, function)
    for index, node in enumerate(template_parameters):
        default = node.child_by_field_name("default_value") if passed is not None else None
        value = given[index] if index < len(given) else frame.evaluate(default)
        if node.child_by_field_name("declarator"):
            variable = declare(frame, node.child_by_field_name("declarator"), UNKNOWN)
            variable.value = (
                value if isinstance(value, Const) else Unknown(OPAQUE, (), Tag.TEMPLATE_PARAMETER)
            )
        else:
            name = text_at(next(iter(node.named_children), None))
            variable = Binding(name, value.type, Unknown(value.type, ()), is_type=True)
        frame.variables[variable.name] = variable
    variables = []
    for index, node in enumerate(parameters):
        variable = declare(frame, node.child_by_field_name("declarator"), frame.field(node, "type"))
        variable.declaration = frame.code(node)
        default = node.child_by_field_name("default_value")
        if default and passed is not None and index >= passed:
            variable.value = frame.convert(frame.evaluate(default), variable.type, default, "passed as")
        variables.append(variable)
    frame.variables.update((variable.name, variable) for variable in variables)
    return variables


def run_body(frame: Frame, function: Function) -> Value:
    frame.result_type = type_of_words(frame, heads.specifiers(frame.compilation, function)).type
    frame.skips &= frame.compilation.unit.kinds_of(function, 0).isdisjoint((Kind.SWAP, Kind.LOCKSTEP))
    frame.snippet = heads.body(frame.compilation, function)
    frame.evaluate(frame.snippet.root)
    return reduce(either, frame.results) if frame.results else Unknown(frame.result_type, ())


CALLS: frozendict[str, Handler] = frozendict(call_expression=_call, type_descriptor=_type_or_call)
