"""Turns one call of a shuffle, a vote or a reduction into a call of the kernel set."""

lazy from tree_sitter import Node

from migrator.data.builtins import MASKS, Kind
from migrator.gpu.events import BuiltinCall, Shuffle
from migrator.gpu.values import Const, Mask, numbers_of

from .editor import Editor

_GROUP = "gfx_wave::group_mask(32)"
_WAVE = "gfx_wave::full_mask()"
_32_ONES = 0xFFFFFFFF


def rewrite_call(editor: Editor, call: BuiltinCall, in_groups: bool) -> None:
    """With `in_groups`, it acts on each 32 lanes by themselves, as it does on a GPU with 32."""
    callee, listed = call.code.node.named_children
    kind, replacement = call.builtin.kind, call.builtin.replacement
    if kind is Kind.WAVE_BARRIER and (call.mask is None or _names_every_lane(editor, call)):
        editor.replace(listed, "()")
        return
    if not replacement or (kind is Kind.REDUCTION and not _names_every_lane(editor, call)):
        raise editor.refusal(call.code.node)
    name = f"gfx_wave::{replacement}{'_sync' if _rewrite_mask(editor, call, in_groups) else ''}"
    closing = _added_width(editor, call, in_groups) if isinstance(call, Shuffle) else ""
    if kind is Kind.REDUCTION:
        name = "gfx_wave::reduce<32>" if in_groups else "gfx_wave::reduce"
        closing = f", gfx_wave::{replacement}{{}}"
    elif kind in MASKS and in_groups:
        name, closing = f"gfx_wave::to_group32({name}", ")"
    editor.replace(callee, name)
    if closing:
        _, end = editor.span(listed)
        editor.splice(end - 1, end, f"{closing})")


def _arguments(call: BuiltinCall) -> list[Node]:
    return call.code.node.named_children[-1].named_children


def _names_every_lane(editor: Editor, call: BuiltinCall) -> bool:
    """Such a mask can be dropped. But not a local variable, which might then be unused."""
    mask = call.mask
    if not isinstance(mask, Const) or mask.number & _32_ONES != _32_ONES:
        return False
    is_local = any(origin.code.snippet is editor.snippet for origin in mask.origins)
    return not (is_local and _arguments(call)[0].type == "identifier")


def _rewrite_mask(editor: Editor, call: BuiltinCall, in_groups: bool) -> bool:
    """Returns whether the new call takes a mask."""
    arguments = _arguments(call)
    if call.mask is None:
        if call.builtin.kind is not Kind.VOTE or not in_groups:
            return False
        editor.enclose(arguments[0], f"{_GROUP}, ", "")
    elif not _names_every_lane(editor, call):
        if in_groups and call.mask.type.bits == 32:
            editor.enclose(arguments[0], "gfx_wave::from_group32(", ")")
        elif not isinstance(call.mask, Mask):
            raise editor.refusal(arguments[0])
    elif call.builtin.kind in (Kind.BALLOT, Kind.VOTE):
        # On NVIDIA's GPUs, a vote without a mask counts only the lanes that happen to run together.
        editor.replace(arguments[0], _GROUP if in_groups else _WAVE)
    else:
        editor.splice(editor.span(arguments[0])[0], editor.span(arguments[1])[0], "")
        editor.accept(arguments[0])
        return False
    return True


def _added_width(editor: Editor, shuffle: Shuffle, in_groups: bool) -> str:
    if shuffle.width is None:
        return ", 32" if in_groups else ""
    if max(numbers_of(shuffle.width), default=0) > 32 and not shuffle.width.builtin:
        raise editor.refusal(_arguments(shuffle)[-1])
    return ""
