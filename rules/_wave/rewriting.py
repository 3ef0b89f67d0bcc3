"""Rewrites a function onto the kernel set: whole, or not at all."""

import re

from migrator.findings import Finding, Fix, Level
from migrator.gpu.cpp_functions import (
    Function,
    function_at,
    is_device_only,
    is_host_only,
    is_kernel,
    statements,
)
from migrator.gpu.gpu_build import build_says
from migrator.gpu.gpu_macros import WAVEFRONT_MACROS, Pass
from migrator.languages import Language
from migrator.memo import remembered
from migrator.syntax.preprocessor import directive_at

from .calls import wave_calls
from .constant_uses import builtin_aliases, constant_uses
from .counting import callers_widths, hardware_use, lane_splits
from .expressions import Expr
from .ladders import own_span
from .lanes import has_rows, splits
from .masks import mask_sinks
from .mixing import mixes, mixing_scopes
from .plan import CONSTANT, SIZE, Plan, Unsound
from .rewrite_calls import keep_groups, rewrite_sync_calls
from .rewrite_checks import (
    callers_plans,
    check_slots,
    helpers_splits,
    refuse_fixed_surroundings,
    refuse_whole_wave,
)
from .rewrite_lanes import local_widths, refuse_leftovers, widen
from .rewrite_masks import widen_masks
from .scope import scope_of
from .shipping import why_out_of_reach
from .unit import HARDWARE, Unit


def with_rewrite(unit: Unit, finding: Finding) -> Finding:
    """The finding with its function's rewrite, or with the reason why there is none."""
    function = function_at(unit.source, finding.start)
    if finding.level is Level.NOTE or function is None or directive_at(unit.source, finding.start):
        return finding
    return with_outcome(finding, _rewrite(unit, function))


def with_outcome(finding: Finding, outcome: Fix | str | None) -> Finding:
    if isinstance(outcome, str):
        message = f"{finding.message} It is not rewritten: {outcome}."
        held = "" if finding.level is Level.NOTE else "no sound rewrite of the function is known"
        return finding._replace(message=message, held=held)
    return finding._replace(fix=outcome)


def begin(unit: Unit, function: Function, needs_device: bool = True) -> Plan:
    """An empty plan for a function that can call the kernel set. Raises Unsound for any other."""
    source = unit.source
    if unit.file.language is not Language.CPP or source.name.endswith((".c", ".cl", ".clh", ".in")):
        raise Unsound("this file cannot include the kernel set")
    if _is_before_cpp17(unit):
        raise Unsound("the build asks for a C++ older than 17, which the kernel set needs")
    if function.is_macro:
        raise Unsound("the code is in a macro")
    if is_host_only(source, function) and not _is_in_device_pass(unit, function):
        raise Unsound("the function is not marked `__device__` or `__global__`")
    if needs_device and not is_device_only(source, function) and not _is_in_device_pass(unit, function):
        raise Unsound("the host compiles this function too")
    if reason := why_out_of_reach(unit):
        raise Unsound(reason)
    plan = Plan(unit, scope_of(unit.device(64), source, function))
    if plan.scope.root.node.has_error:
        raise Unsound("part of the function could not be parsed")
    return plan


def _is_before_cpp17(unit: Unit) -> bool:
    """CMake's standard for the GPU's language goes before any other."""
    for standard in (rb"(?:HIP|CUDA)_STANDARD\s+", rb"(?:std=(?:c|gnu)\+\+|CXX_STANDARD\s+|_std_)"):
        old, new = (
            build_says(unit.project, unit.file.path, standard + year) for year in (rb"1[14]", rb"(?:17|2)")
        )
        if old or new:
            return not new
    return False


def _is_in_device_pass(unit: Unit, function: Function) -> bool:
    host = unit.compilation(Pass(unit.device(64).run.gpu, device=False))
    words = re.compile(rb"(?i)shfl|ballot|warp_?size|atomicCAS|lane").finditer(
        statements(unit.source), function.body, function.end
    )
    places = [word.start() for word in words] or [function.body]
    return all(host.reaches(unit.source, at) is False or not unit.reaches(at, 64) for at in places)


@remembered
def _rewrite(unit: Unit, function: Function) -> Fix | str | None:
    try:
        plan = begin(unit, function)
        _refuse_branches(plan)
        _fill(plan)
        return plan.fix()
    except Unsound as reason:
        return str(reason)


def _refuse_branches(plan: Plan) -> None:
    unit, scope = plan.unit, plan.scope
    if scope.text != scope.under(unit.device(32)).text:
        raise Unsound("the function has branches for single targets")


def _fill(plan: Plan) -> None:
    unit, scope = plan.unit, plan.scope
    callers = callers_widths(unit, scope) if wave_calls(scope) else {}
    uses_hardware = bool(hardware_use(unit, scope))
    if len(callers) > 1 and not uses_hardware:
        raise Unsound(f"its callers disagree on the width: {' and '.join(callers.values())}")
    assumed = _assumed_widths(plan)
    is_whole = uses_hardware or HARDWARE in callers or 64 in assumed
    if not is_whole and (32 in callers or _has_groups(plan) or _is_helper_among_groups(plan)):
        keep_groups(plan)
        refuse_whole_wave(plan)
    else:
        if (assumed or mask_sinks(scope)) and (fixed := callers.get(32) or callers.get(64)):
            raise Unsound(f"a caller counts by a fixed width: {fixed}")
        if has_rows(scope) and (assumed or (wave_calls(scope) and not uses_hardware)):
            raise Unsound("the shape of its blocks may rest on the width")
        _take_whole_wave(plan, assumed)
    _constants(plan)


def _has_groups(plan: Plan) -> bool:
    """Whether it counts in groups of 32. With a ballot, a 32 that may be a tile's column is too little."""
    unit, scope = plan.unit, plan.scope
    if own_span(unit, scope) == 32 or lane_splits(unit, scope, 32):
        return True
    own = [] if mask_sinks(scope) else splits(unit, scope)
    return any(split.width == 32 for split in (*own, *helpers_splits(plan)))


def _is_helper_among_groups(plan: Plan) -> bool:
    """A helper that shows no width of its own must agree with the functions beside it."""
    function = plan.scope.function
    return bool(function and not is_kernel(plan.unit.source, function) and _counts_in_groups(plan.unit))


@remembered
def _counts_in_groups(unit: Unit) -> bool:
    scopes = list(mixing_scopes(unit, 64))
    has_groups = any(lane_splits(unit, scope, 32) for scope in scopes)
    return has_groups and not any(hardware_use(unit, scope) for scope in scopes)


def _assumed_widths(plan: Plan) -> set[int]:
    """The fixed widths by which the function wrongly counts the wave."""
    unit, scope = plan.unit, plan.scope
    assumed = {mix.assumed for lanes in unit.widths() for mix in mixes(unit, scope.under(unit.device(lanes)))}
    if mask_sinks(scope) and (lane_splits(unit, scope, 32) or own_span(unit, scope) == 32):
        assumed.add(32)
    return assumed | local_widths(plan)


def _take_whole_wave(plan: Plan, assumed: set[int]) -> None:
    if len(assumed) > 1:
        raise Unsound("the function counts by both 32 and 64")
    for width in assumed:
        widen(plan, width)
    has_new_masks = widen_masks(plan)
    rewrite_sync_calls(plan)
    if assumed or has_new_masks:
        refuse_leftovers(plan, max(assumed, default=32), is_recounted=bool(assumed))
        refuse_fixed_surroundings(plan, assumed)
    for caller in callers_plans(plan) if plan.changes(plan.scope.root) else ():
        for width in assumed or {32}:
            refuse_leftovers(caller, width, is_recounted=False)
            check_slots(caller, width)


def _constants(plan: Plan) -> None:
    scope = plan.scope
    function = scope.function
    for use in constant_uses(plan.unit):
        if function and function.start <= use.start < function.body:
            raise Unsound("its signature needs a constant that the host shares")
        if scope.span[0] <= use.start < scope.span[1]:
            _constant(plan, scope.at(use.start, len(use.name)))
    for name in WAVEFRONT_MACROS:
        for word in scope.uses(name):
            plan.replace(word, SIZE, CONSTANT)


def _constant(plan: Plan, word: Expr) -> None:
    """A local constant is mended where it is set."""
    pending, seen = [word], set()
    for each in pending:
        variable = plan.scope.variable(each)
        if variable and variable.initial and variable not in seen:
            seen.add(variable)
            pending += (part for part in variable.initial.walk() if part.kind == "identifier")
        elif not variable and each.text in builtin_aliases(plan.unit):
            if plan.unit.width(each) != HARDWARE:
                raise Unsound(f"`{each.text}` is computed from `warpSize` outside the function")
            plan.replace(each, SIZE, CONSTANT)
