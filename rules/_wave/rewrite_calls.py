"""Turns calls of wave builtins into calls of the kernel set."""

import re

from migrator.gpu import cpp_functions

from .callers import callers
from .calls import SHUFFLES, WaveCall, as_passed, wave_calls
from .expressions import Expr
from .ladders import spans_wave
from .masks import is_mask, picks_a_part
from .plan import FULL_MASK, GROUPS, MASK64, MASK_WIDTH, Plan, Unsound
from .scope import Scope
from .sync_masks import is_macro_argument, is_meant_full, narrow_masks
from .values import bits, value

_NAMES = {
    "shfl": "shuffle",
    "shfl_up": "shuffle_up",
    "shfl_down": "shuffle_down",
    "shfl_xor": "shuffle_xor",
    "ballot": "ballot",
    "any": "any",
    "all": "all",
    "activemask": "active_mask",
}
_REDUCTIONS = {"add": "", "min": ", gfx_wave::minimum{}", "max": ", gfx_wave::maximum{}"}
_GROUP_MASK = "gfx_wave::group_mask(32)"


def rewrite_sync_calls(plan: Plan) -> None:
    for call, mask, _ in narrow_masks(plan.unit, plan.scope):
        if call.is_direct:
            rewrite_call(plan, call, MASK_WIDTH)
        if plan.covers(mask.start) or plan.scope.variable(mask):
            continue
        if not is_meant_full(plan.unit, mask):
            raise Unsound(f"`{mask.written}` names some lanes of 32")
        plan.replace(mask, FULL_MASK if call.is_from_kernel_set else f"{MASK64}({FULL_MASK})", MASK_WIDTH)


def pass_new_masks(plan: Plan) -> None:
    """HIP's own functions take 64 bits at either width, so none can be given a `mask_t`."""
    for call in wave_calls(plan.scope):
        mask = as_passed(call.mask) if call.mask else None
        is_new = mask and mask.scope is plan.scope and value(mask) is None and _is_local_mask(mask)
        if call.is_from_kernel_set or not call.builtin.callee.startswith("__"):
            continue
        if call.is_direct and (is_new or call.kind in ("ballot", "activemask")):
            rewrite_call(plan, call, MASK_WIDTH)
        elif is_new and call.mask and mask and is_macro_argument(call.mask):
            plan.enclose(mask, f"{MASK64}(", ")")


def _is_local_mask(mask: Expr) -> bool:
    """Or else it is a 64-bit variable, which stays as it is."""
    variable = mask.scope.variable(mask)
    return not variable or "auto" in variable.type or bits(mask) != 64


def keep_groups(plan: Plan) -> None:
    """Give each call the groups of 32 that the function counts in. Its masks keep their 32 bits."""
    if picks_a_part(plan.scope):
        raise Unsound("it picks a part of the wave's mask by itself")
    faulty = {found.call for found in narrow_masks(plan.unit, plan.scope)}
    for call in wave_calls(plan.scope):
        is_whole = (call.kind != "syncwarp" or call.mask) and spans_wave(plan.unit, call)
        if not is_whole and call not in faulty:
            continue
        if not call.is_direct:
            raise Unsound(f"`{call.expr.callee}` is a wrapper that takes no width")
        if call.width and is_whole:
            plan.replace(call.width, "32", GROUPS)
        rewrite_call(plan, call, GROUPS if is_whole else MASK_WIDTH, in_groups=True)


def rewrite_call(plan: Plan, call: WaveCall, why: str, in_groups: bool = False) -> None:
    expr, mask = call.expr, call.mask
    if plan.covers(expr.start) or call.is_from_kernel_set:
        return
    is_full = mask is None or (
        is_meant_full(plan.unit, mask) and (in_groups or not plan.scope.variable(mask))
    )
    if mask and not is_full and not _may_stay(mask, in_groups):
        raise Unsound(f"`{mask.written}` names some lanes of 32")
    if len(expr.arguments) > 3 + bool(mask):
        raise Unsound(f"`{expr.callee}` takes more than a shuffle does")
    if call.kind in SHUFFLES and _may_shuffle_pairs(plan):
        raise Unsound("the kernel set does not shuffle pairs of halves")
    head, tail = _spelling(call, is_full, in_groups)
    if in_groups and call.kind in ("ballot", "activemask"):
        head, tail = f"gfx_wave::to_group32({head}", f"{tail})"
    kept = expr.arguments[1 if mask and is_full else 0 :]
    listed = expr.field("arguments")
    parts = listed.parts[-len(kept) :] if listed and kept else []
    plan.explain(expr.start, f"{expr.callee}({mask.written}, ...)" if mask and kept else expr.callee, why)
    if not parts:
        plan.splice(expr.start, expr.end, head + tail + ")")
        return
    if in_groups and not is_full:
        head += "gfx_wave::from_group32("
        plan.splice(parts[0].end, parts[0].end, ")")
    plan.splice(expr.start, parts[0].start, head)
    plan.splice(expr.end - 1, expr.end, tail + ")")


def _may_shuffle_pairs(plan: Plan) -> bool:
    """A template may be given them by any caller."""
    scope = plan.scope
    is_template = scope.function and b"template" in cpp_functions.head(scope.source, scope.function)
    users = callers(plan.unit, scope.function, 64) if scope.function and is_template else []
    return any(
        re.search(rb"half2|bfloat162", _whole_text(each)) for each in (scope, *(user for _, user in users))
    )


def _whole_text(scope: Scope) -> bytes:
    return (cpp_functions.head(scope.source, scope.function) if scope.function else b"") + scope.text


def _may_stay(mask: Expr, in_groups: bool) -> bool:
    """Whether a mask that is not full names the right lanes, once the function is rewritten."""
    if in_groups:
        return bits(mask) == 32 or bool(is_mask(mask))
    return bool(mask.scope.variable(mask) or is_mask(mask) or bits(mask) == 64)


def _spelling(call: WaveCall, is_full: bool, in_groups: bool) -> tuple[str, str]:
    """What goes before the arguments that are kept, and what goes after."""
    if call.kind == "syncwarp":
        return ("__syncwarp(", "") if is_full else (f"__syncwarp({MASK64}(", ")")
    operation = _REDUCTIONS.get(call.expr.callee.split("_")[3]) if call.kind == "reduce" and is_full else None
    if operation is not None:
        return f"gfx_wave::reduce{'<32>' * in_groups}(", operation
    if call.kind not in _NAMES:
        raise Unsound(f"the kernel set has nothing for `{call.expr.callee}` here")
    name = f"gfx_wave::{_NAMES[call.kind]}"
    if call.kind in SHUFFLES:
        return f"{name}(" if is_full else f"{name}_sync(", ", 32" * (in_groups and call.width is None)
    if is_full and (call.mask or (in_groups and call.kind in ("any", "all"))):
        return f"{name}_sync({_GROUP_MASK if in_groups else FULL_MASK}, ", ""
    return f"{name}_sync(" if call.mask else f"{name}(", ""
