"""Instructions that only GPUs with 64 lanes have, in code that those with 32 compile."""

import re
from collections.abc import Iterator

from migrator.findings import Finding, Level
from migrator.search import holds
from migrator.source import decode
from migrator.syntax.cpp_functions import function_at, head
from migrator.syntax.preprocessor import code

from .callers import is_spared
from .expressions import Expr
from .scope import scope_of
from .unit import Unit, gpus_with
from .values import conditions

# In assembly, in a helper's name, or as the control word of a DPP move.
_ONLY_ON_64 = re.compile(
    rb"row_bcast(?=[:(])|wave_(?:sh|ro)[lr]:1|s_\w+_b64[^\"\n]*\bexec\b|0x1(?:3[048cC]|4[23])\b"
)
_DEPENDS_ON_WIDTH = re.compile(rb"(?i)wa(?:rp|ve)(?:front)?_?size|wf_?size|enable_if")


def wide_instructions(unit: Unit) -> Iterator[Finding]:
    source = unit.source
    if 32 not in unit.widths() or not holds(source.data, b"dpp", b"Dpp", b"asm"):
        return
    for found in _ONLY_ON_64.finditer(source.data):
        function = function_at(source, found.start())
        if function is None or function.is_macro or found.start() < function.body:
            continue
        if not unit.device(32).reaches(source, found.start()):
            continue
        scope = scope_of(unit.device(32), source, function)
        place = scope.at(found.start())
        if _is_an_instruction(place) and not any(conditions(place)) and not is_spared(unit, scope):
            message = (
                f"`{decode(found[0])}` needs a wave of 64 lanes, so this does not build for {gpus_with(32)}. "
                "Keep it for `__GFX9__`, or use `gfx_wave::reduce`, `shuffle` or `active_mask`."
            )
            may_be_unused = _DEPENDS_ON_WIDTH.search(head(source, function))
            yield Finding(Level.NOTE if may_be_unused else Level.WARNING, *found.span(), message)


def _is_an_instruction(place: Expr) -> bool:
    """And no comment, message or plain number."""
    text = code(place.scope.source)[place.statement.start : place.statement.end]
    if place.kind in ("number_literal", "identifier"):
        return b"dpp" in text.lower()
    return place.kind.startswith("string") and b"asm" in text
