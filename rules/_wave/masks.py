"""Lane masks: where they come from, where they go, and where half of one is lost."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from migrator.gpu.cpp_functions import function_at, statement_start, statements
from migrator.gpu.cpp_words import vocabulary
from migrator.memo import remembered
from migrator.source import Source, decode, encode

from .callers import is_spared
from .calls import GIVE_MASKS, as_passed, wave_call, wave_calls
from .expressions import Expr
from .lanes import in_first_32, is_lane_of_wave, traced_split
from .lookup import callees, followed, meanings, result_type, returned, spelled_out
from .scope import Scope, Variable, arguments
from .unit import Unit
from .values import bits, is_tested_for_width, mask_type_bits, may_run, value

NARROW_COUNTS = {
    "__popc": "count",
    "__builtin_popcount": "count",
    "__ffs": "first_lane",
    "__builtin_ffs": "first_lane",
    "__builtin_ctz": "first_lane",
    "__clz": "last_lane",
    "__builtin_clz": "last_lane",
    "__brev": "",
    "__fns": "",
}
ALL_32 = 2**32 - 1
_SHIFT_OF_ONES = re.compile(rb"(?:[012fF][uU]?|MASK|[mM]ask)[)}\s]*(<<|>>)\s*(?!\d|<)")
_MASK_TYPE = re.compile(r"(?i)(?:lane|warp|wave|ballot)_?mask|gfx_wave::mask")


class Sink(NamedTuple):
    """What takes a mask, once the bit operations on it are done."""

    kind: Literal["variable", "store", "cast", "return", "count", "argument", "comparison", "shift", "test"]
    expr: Expr  # the declarator, assignment, call and so on
    mask: Expr
    bits: int | None = None  # of what the mask is converted to
    variable: Variable | None = None


def is_narrow(size: int | None) -> bool:
    return size is not None and 1 < size < 64


@followed
def is_mask(expr: Expr) -> bool:
    """Whether it holds a bit for every lane of the wave."""
    scope = expr.scope
    if cast := expr.cast:
        return not _loses_bits(cast[0], scope) and bool(is_mask(cast[1]))
    if expr.kind == "call_expression":
        call, own = wave_call(expr), callees(expr)
        if call and call.is_direct:
            return call.kind in GIVE_MASKS
        return bool(own) and all(
            not _loses_bits(result_type(each), each)
            and any(is_mask(result) and may_run(result) for result in returned(each))
            for each in own
        )
    if expr.op in ("&", "|", "^", "~") or expr.kind == "conditional_expression":
        return not _keeps_low_bits(expr) and any(is_mask(part) for part in expr.parts[-2:])
    variable = scope.variable(expr)
    if variable is None or variable.is_pointer or _loses_bits(variable.type, scope):
        return False
    return _has_mask_type(variable, scope) or any(is_mask(each) for each in scope.values(variable))


def _loses_bits(written_type: str, scope: Scope) -> bool:
    return (mask_type_bits(written_type, scope.compilation) or 64) < 64


def _has_mask_type(variable: Variable, scope: Scope) -> bool:
    return bool(_MASK_TYPE.search(variable.type)) and mask_type_bits(variable.type, scope.compilation) == 64


def _keeps_low_bits(expr: Expr) -> bool:
    """`mask & 0xffff` picks lanes on purpose."""
    return expr.op == "&" and any(0 <= (value(part) or -1) <= ALL_32 for part in expr.parts)


def sink_of(mask: Expr) -> Sink:
    scope, outer = mask.scope, mask.outer
    while outer != mask and _passes_on(outer, mask):
        mask, outer = outer, outer.outer
    if cast := outer.cast:
        return Sink("cast", outer, mask, mask_type_bits(cast[0], scope.compilation))
    if outer.kind in ("init_declarator", "assignment_expression") and not outer.parts[0].holds(mask):
        return _assigned(outer, mask)
    if outer.kind == "declaration" and (name := outer.field("declarator")):
        return _assigned(name.outer, mask, name)
    if outer.kind == "return_statement" and all(
        each.kind != "lambda_expression" for each in outer.ancestors()
    ):
        return Sink("return", outer, mask, mask_type_bits(result_type(scope), scope.compilation))
    if outer.kind == "call_expression":
        is_count = spelled_out(outer) in NARROW_COUNTS and not any(
            each.function and each.function.is_macro for each in callees(outer)
        )
        return Sink("count", outer, mask, 32) if is_count else Sink("argument", outer, mask)
    if outer.op in ("==", "!="):
        return Sink("comparison", outer, mask)
    return Sink("shift" if outer.op in (">>", "<<", ">>=", "<<=") else "test", outer, mask)


def _passes_on(outer: Expr, mask: Expr) -> bool:
    if cast := outer.cast:
        return not _loses_bits(cast[0], outer.scope)
    if outer.kind == "conditional_expression":
        return not outer.parts[0].holds(mask)
    if outer.callee.isupper() and (own := callees(outer)):
        return all(
            each.is_expression and as_passed(each.root) == mask for each in own
        )  # it picks an argument
    is_bitwise = outer.kind in ("binary_expression", "unary_expression") and outer.op in (
        "&",
        "|",
        "^",
        "~",
        "-",
    )
    return is_bitwise and not _keeps_low_bits(outer)


def _assigned(assignment: Expr, mask: Expr, declared: Expr | None = None) -> Sink:
    scope, target = mask.scope, declared or assignment.parts[0].bare
    name = target
    while name.kind in ("subscript_expression", "pointer_expression", "reference_declarator") and name.parts:
        name = name.parts[0].bare
    variable = scope.variable(name)
    written = variable.type if variable else _member_type(name)
    is_local = variable and not variable.is_pointer
    return Sink(
        "variable" if is_local else "store",
        assignment,
        mask,
        mask_type_bits(written, scope.compilation),
        variable,
    )


def _member_type(target: Expr) -> str:
    """The type of a field or global that this file, or else its headers, declare in one way."""
    scope, name = target.scope, (target.field("field") or target).text
    types = _declared_types(scope.source, name) or {
        each for header in scope.compilation.symbols.headers() for each in _declared_types(header, name)
    }
    return types.pop() if len(types) == 1 else ""


def _declared_types(source: Source, name: str) -> set[str]:
    places = vocabulary(source).places(name) if encode(name) in source.data else ()
    outside = (at for at in places if not function_at(source, at))
    return {decode(statements(source)[statement_start(source, at) : at]).strip(" *\t\n") for at in outside}


@remembered
def mask_sinks(scope: Scope) -> list[Sink]:
    """Where the function's masks go, followed through its variables, narrow or not."""
    pending = [call.expr for call in wave_calls(scope) if is_mask(call.expr)]
    for name in scope.words:
        if "mask" in name.lower() and not name.startswith("__"):
            pending += [call for call in scope.calls(name) if is_mask(call)]
    passed = [each for each in scope.parameters() if any(map(is_mask, scope.references(each)[:1]))]
    return sinks_from([*pending, *(use for variable in passed for use in scope.references(variable))])


def picks_a_part(scope: Scope) -> bool:
    """Whether it shifts a mask of the whole wave, to get at more than one bit."""
    shifts = (sink.expr for sink in mask_sinks(scope) if sink.kind == "shift" and is_mask(sink.mask))
    return any(shift.outer.op != "&" or value(shift.outer.parts[-1]) != 1 for shift in shifts)


def sinks_from(masks: list[Expr]) -> list[Sink]:
    pending, variables = list(masks), set()
    found: dict[Sink, None] = {}
    while pending:
        sink = sink_of(pending.pop())
        if sink in found:
            continue
        found[sink] = None
        if sink.kind == "cast" and is_narrow(sink.bits):
            pending.append(sink.expr)
        elif sink.kind == "variable" and sink.variable and sink.bits != 1 and sink.variable not in variables:
            variables.add(sink.variable)
            pending += sink.expr.scope.references(sink.variable)
    return sorted(found, key=lambda sink: sink.expr.start)


def truncations(unit: Unit, scope: Scope) -> Iterator[Sink]:
    """The places where a mask first loses lanes 32 to 63."""
    sinks = mask_sinks(scope)
    halved = {sink.mask.text for sink in sinks if sink.kind == "shift" and value(sink.expr.parts[-1]) == 32}
    for sink in sinks:
        if (
            _truncates(unit, sink)
            and is_mask(sink.mask)
            and sink.mask.text not in halved
            and not _is_never_read(sink)
            and _on_64(unit, sink.expr)
        ):
            yield sink


def _is_never_read(sink: Sink) -> bool:
    """As when it goes only to a macro that drops the mask on HIP."""
    uses = sink.expr.scope.references(sink.variable) if sink.kind == "variable" and sink.variable else []
    reads = [use for use in uses if use.outer.op != "=" or use.outer.parts[0] != use]
    return bool(reads) and not any(map(may_run, reads))


def _truncates(unit: Unit, sink: Sink) -> bool:
    if sink.kind == "comparison":
        return any(value(part) == ALL_32 for part in sink.expr.parts)
    if sink.kind != "argument" or wave_call(sink.expr):
        return is_narrow(sink.bits)
    index = next((index for index, each in enumerate(arguments(sink.expr)) if each.holds(sink.mask)), None)
    overloads = [each for each in callees(sink.expr) if index is not None and index < len(each.parameters())]
    return bool(overloads) and all(_truncates_parameter(unit, each, index or 0) for each in overloads)


def _truncates_parameter(unit: Unit, callee: Scope, index: int) -> bool:
    parameter = callee.parameters()[index]
    if is_narrow(mask_type_bits(parameter.type, callee.compilation)):
        return True
    uses = () if _has_mask_type(parameter, callee) else callee.references(parameter)
    # A template may pick its instruction by the size of its argument.
    return "sizeof" not in callee.words and any(
        sink.mask.holds(use) for use in uses for sink in truncations(unit, callee)
    )


def _on_64(unit: Unit, expr: Expr) -> bool:
    is_exempt = is_tested_for_width(expr) or in_first_32(unit, expr)
    return may_run(expr) and not is_exempt and not is_spared(unit, expr.scope)


def shifts_of_32_bits(scope: Scope) -> Iterator[Expr]:
    """Shifts that may make a mask, by a distance that is no literal."""
    for mark in _SHIFT_OF_ONES.finditer(scope.text):
        shift = scope.at(scope.span[0] + mark.start(1), 2).outer
        left, op, _ = shift.binary or (shift, "", shift)
        if op in ("<<", ">>") and value(left) in (1, 2, -1, ALL_32) and bits(left) == 32:
            yield shift


@remembered
def narrow_shifts(unit: Unit, scope: Scope) -> list[Expr]:
    """Those by a lane number that reaches 63."""
    found = []
    for shift in shifts_of_32_bits(scope):
        right = shift.parts[-1].bare
        is_lane = is_lane_of_wave(unit, right) or (_may_be_lane(unit, right) and meets_mask(shift))
        if is_lane and _on_64(unit, shift):
            found.append(shift)
    return found


def _may_be_lane(unit: Unit, count: Expr) -> bool:
    split = traced_split(unit, count)
    if split:
        return split.is_lane and split.width != 32
    origins = [each for _, each in meanings(count)] or [count]
    return value(count) is None and all(each.op not in ("&", "%") for each in origins)


def meets_mask(expr: Expr, depth: int = 2) -> bool:
    """Whether it is combined with a lane mask, at once or by way of a variable."""
    sink = sink_of(expr)
    if is_mask(sink.mask) or (sink.expr.op in ("&=", "|=", "^=") and is_mask(sink.expr.parts[0])):
        return True
    uses = expr.scope.references(sink.variable) if sink.kind == "variable" and sink.variable and depth else ()
    return any(meets_mask(use, depth - 1) for use in uses)
