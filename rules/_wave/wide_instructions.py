"""Instructions that only GPUs with 64 lanes have, in code that those with 32 compile."""

import re
from collections.abc import Iterator

from migrator.findings import Finding, Level
from migrator.gpu.cpp_functions import Function, function_at, head
from migrator.memo import remembered
from migrator.syntax.preprocessor import code

from .callers import is_spared
from .expressions import Expr
from .hints import ONLY_ON_64, may_need_gfx9
from .scope import scope_of
from .unit import Unit, gpus_with
from .values import conditions

_DEPENDS_ON_WIDTH = re.compile(rb"(?i)wa(?:rp|ve)(?:front)?_?size|wf_?size|enable_if")
_AT_ANY_WIDTH = re.compile(rb"==\s*warpSize\b")


@remembered
def wide_instructions(unit: Unit) -> list[tuple[tuple[int, int], Function]]:
    """In whichever branch."""
    source, found = unit.source, []
    for each in ONLY_ON_64.finditer(source.data) if may_need_gfx9(source) else ():
        function = function_at(source, each.start())
        is_in_body = function and not function.is_macro and each.start() >= function.body
        if function and is_in_body and _is_an_instruction(_place(unit, function, each.start())):
            found.append((each.span(), function))
    return found


def missing_instructions(unit: Unit) -> Iterator[Finding]:
    source = unit.source
    for span, function in wide_instructions(unit) if 32 in unit.widths() else ():
        place = _place(unit, function, span[0])
        if not unit.device(32).reaches(source, span[0]) or any(conditions(place)):
            continue
        if not is_spared(unit, place.scope):
            message = (
                f"`{source.text(*span)}` needs a wave of 64 lanes, so this does not build for "
                f"{gpus_with(32)}. Keep it for `__GFX9__`, or use `gfx_wave::reduce`, `shuffle` or "
                "`active_mask`."
            )
            written = head(source, function)
            may_be_unused = _DEPENDS_ON_WIDTH.search(written) and not _AT_ANY_WIDTH.search(written)
            yield Finding(Level.NOTE if may_be_unused else Level.WARNING, *span, message)


def _place(unit: Unit, function: Function, offset: int) -> Expr:
    return scope_of(unit.device(32), unit.source, function).at(offset)


def _is_an_instruction(place: Expr) -> bool:
    """And no comment, message or plain number."""
    text = code(place.scope.source)[place.statement.start : place.statement.end]
    if place.kind in ("number_literal", "identifier"):
        return b"dpp" in text.lower()
    return place.kind.startswith("string") and b"asm" in text
