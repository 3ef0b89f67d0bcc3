"""Turns calls of wave builtins into calls of the kernel set."""

import re

from .calls import SHUFFLES, WaveCall, wave_calls
from .ladders import spans_wave
from .masks import is_mask
from .plan import FULL_MASK, GROUPS, MASK_WIDTH, Plan, Unsound
from .sync_masks import is_meant_full, narrow_masks
from .values import bits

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
        if call.is_direct and not call.is_from_kernel_set:
            rewrite_call(plan, call, MASK_WIDTH)
        elif plan.covers(mask.start) or plan.scope.variable(mask):
            continue
        elif is_meant_full(mask):
            plan.replace(mask, FULL_MASK, MASK_WIDTH)
        else:
            raise Unsound(f"`{mask.written}` names some lanes of 32")


def keep_groups(plan: Plan) -> None:
    """Give each call the groups of 32 that the function counts in."""
    faulty = {found.call for found in narrow_masks(plan.unit, plan.scope)}
    for call in wave_calls(plan.scope):
        is_whole = call.kind != "syncwarp" and spans_wave(plan.unit, call)
        if not is_whole and call not in faulty:
            continue
        if not call.is_direct:
            raise Unsound(f"`{call.expr.callee}` is a wrapper that takes no width")
        if call.width and is_whole:
            plan.replace(call.width, "32", GROUPS)
        rewrite_call(plan, call, GROUPS if is_whole else MASK_WIDTH, group=is_whole)


def rewrite_call(plan: Plan, call: WaveCall, why: str, group: bool = False) -> None:
    expr, mask = call.expr, call.mask
    if plan.covers(expr.start) or call.is_from_kernel_set:
        return
    is_full = mask is None or (is_meant_full(mask) and (group or not plan.scope.variable(mask)))
    is_widened = mask and (plan.scope.variable(mask) or is_mask(mask) or bits(mask) == 64)
    if mask and not is_full and (group or not is_widened):
        raise Unsound(f"`{mask.written}` names some lanes of 32")
    if call.kind in SHUFFLES and re.search(rb"half2|bfloat162", plan.scope.text):
        raise Unsound("the kernel set does not shuffle pairs of halves")
    head, tail = _spelling(call, is_full, group)
    kept = expr.arguments[1 if mask and is_full else 0 :]
    listed = expr.field("arguments")
    parts = listed.parts[-len(kept) :] if listed and kept else []
    plan.explain(expr.start, f"{expr.callee}({mask.written}, ...)" if mask and kept else expr.callee, why)
    if parts:
        plan.splice(expr.start, parts[0].start, head)
        plan.splice(expr.end - 1, expr.end, tail + ")")
    else:
        plan.splice(expr.start, expr.end, head + tail + ")")


def _spelling(call: WaveCall, is_full: bool, group: bool) -> tuple[str, str]:
    """What goes before the arguments that are kept, and what goes after."""
    if call.kind == "syncwarp":
        return "__syncwarp(", ""
    operation = _REDUCTIONS.get(call.expr.callee.split("_")[3]) if call.kind == "reduce" and is_full else None
    if operation is not None:
        return f"gfx_wave::reduce{'<32>' * group}(", operation
    if call.kind not in _NAMES or (group and call.kind in ("ballot", "activemask")):
        raise Unsound(f"the kernel set has nothing for `{call.expr.callee}` here")
    name = f"gfx_wave::{_NAMES[call.kind]}"
    if call.kind in SHUFFLES:
        return f"{name}(" if is_full else f"{name}_sync(", ", 32" * (group and call.width is None)
    if group or (call.mask and is_full):
        return f"{name}_sync({_GROUP_MASK if group else FULL_MASK}, ", ""
    return f"{name}_sync(" if call.mask else f"{name}(", ""
