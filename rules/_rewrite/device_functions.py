"""Rewrites a function that shuffles or votes, in one of two ways.

Code that never asks for the wave's size was written for 32 lanes. It keeps its groups of 32, and so does on
every GPU what it does on NVIDIA's. Code that asks for the size is made to follow it throughout.
"""

from migrator.data.builtins import CROSS_LANE, SHUFFLES, WIDTHS, Kind, builtins
from migrator.findings import Fix
from migrator.gpu.evaluator.tracing import trace_every_statement
from migrator.gpu.events import BuiltinCall, Conversion, Operation, Shuffle, Trace
from migrator.gpu.gpu_file import GpuFile
from migrator.gpu.heads import body
from migrator.gpu.values import Const, PerThread, numbers_of
from migrator.search import holds
from migrator.syntax.cpp.functions import Function
from migrator.syntax.cpp.snippets import descendants, text_at

from .builtin_calls import rewrite_call
from .editor import Editor
from .offering import NotRewritten
from .placing import OUTSIDE, require_kernel_set, with_kernel_set
from .whole_wave import follow_the_wave, require_no_fixed_width

_ASKS_THE_HARDWARE = WIDTHS | {Kind.LANE, Kind.COLLECTIVE, Kind.PASS_MACRO}
_CALLERS_DEEP = 3


def rewrite_functions(file: GpuFile, functions: tuple[Function, ...]) -> Fix:
    """All those in which one cause shows, or none."""
    if not functions:
        raise NotRewritten(OUTSIDE)
    fixes = [_rewrite(file, function) for function in functions]
    edits = dict.fromkeys(edit for fix in fixes for edit in fix.edits)
    return Fix(tuple(edits), safe=False, comments=tuple(each for fix in fixes for each in fix.comments))


def _rewrite(file: GpuFile, function: Function) -> Fix:
    require_kernel_set(file, function)
    trace = trace_every_statement(file.device(64), function)
    editor = Editor(body(file.device(64), function))
    in_groups = not _counts_by_64(trace) and not _asks_the_hardware(file, function, _CALLERS_DEEP)
    for call in trace.of(BuiltinCall):
        if call.builtin.kind not in CROSS_LANE | {Kind.WAVE_BARRIER} or call.builtin.name.startswith(
            "gfx_wave::"
        ):
            continue
        if call.context.calls:
            _require_fitting_helper(editor, call, in_groups)
        elif in_groups or call.mask or call.builtin.kind not in SHUFFLES | {Kind.VOTE}:
            _require_plain_value(file, editor, call)
            rewrite_call(editor, call, in_groups)
        else:
            editor.accept(call.code.node.named_children[0])
    if not in_groups:
        follow_the_wave(editor, trace)
        require_no_fixed_width(editor, trace)
    _require_nothing_unseen(editor, trace)
    if not editor.edits:
        raise NotRewritten(OUTSIDE)
    comment = (
        "Written for 32 lanes, so it works in groups of 32." if in_groups else "A wave has 32 or 64 lanes."
    )
    return with_kernel_set(file, list(editor.edits), comment)


def _require_nothing_unseen(editor: Editor, trace: Trace) -> None:
    """A builtin may stand in a branch that the evaluator skipped, and a mask may go to unknown callers."""
    for node in descendants(editor.snippet.root):
        builtin = builtins().get(text_at(node)) if node.type == "identifier" else None
        if builtin and builtin.kind in CROSS_LANE and not editor.is_accepted(node):
            raise editor.refusal(node.parent or node)
    for conversion in trace.of(Conversion):
        if conversion.how == "returned in" and conversion.type.bits < 64:
            raise editor.refusal(conversion.outermost.node)


def _counts_by_64(trace: Trace) -> bool:
    results = (each.result for each in trace.of(Operation))
    return (
        any(isinstance(each, PerThread) and 64 in (each.lane_group, each.wave_group) for each in results)
        or any(
            max(numbers_of(each.operand), default=0) >= 32
            for each in trace.of(Shuffle)
            if not isinstance(each.operand, PerThread)
        )
        or any(
            each.builtin.kind in (Kind.COUNT, Kind.FIND_BIT) and each.builtin.bits != 32
            for each in trace.of(BuiltinCall)
        )
    )


def _asks_the_hardware(file: GpuFile, function: Function, depth: int) -> bool:
    """The function itself, or one that calls it."""
    if not file.unit().kinds_of(function).isdisjoint(_ASKS_THE_HARDWARE):
        return True
    callers = file.users([function.name]) if depth else ()
    return any(_asks_the_hardware(user, caller, depth - 1) for user, caller in callers)


def _require_fitting_helper(editor: Editor, call: BuiltinCall, in_groups: bool) -> None:
    """A function that this one calls is left as it is, so it must already act on the same lanes."""
    reach = [call.operand, call.width] if isinstance(call, Shuffle) else []
    if in_groups:
        has_own_rewrite = call.mask is not None and call.mask.type.bits == 32
        has_own_width = isinstance(call, Shuffle) and isinstance(call.width, Const) and not call.width.builtin
        fits = has_own_rewrite or has_own_width or call.builtin.kind is Kind.SHUFFLE_XOR
    else:
        fits = all(each.builtin or not each.cause for each in reach if each)
    if not fits:
        raise editor.refusal(call.outermost.node)


def _require_plain_value(file: GpuFile, editor: Editor, call: BuiltinCall) -> None:
    """The kernel set copies a value's bytes, which HIP's 16-bit floats do not allow."""
    if (
        isinstance(call, Shuffle)
        and not call.arguments[0].type.bits
        and holds(file.source.data, b"half", b"float16")
    ):
        raise NotRewritten(f"{call.code.quoted} may shuffle a 16-bit float")
