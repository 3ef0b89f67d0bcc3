"""Reductions in shared memory that trust 64 threads to run in step."""

import re
from collections.abc import Iterator

from migrator.findings import Finding, Level

from .callers import is_spared
from .unit import Unit, gpus_with
from .values import is_tested_for_width, may_run

# `slots[t + 64]` and then `slots[t + 32]`, which another half of those threads may just have written.
_TWO_STEPS = re.compile(
    rb"\b(\w+)\[(\w+) ?\+ ?64\](?=((?s:.{1,600}?))\b\1\[\2 ?\+ ?32\](?s:.{1,600}?)\1\[\2 ?\+ ?16\])"
)
_BARRIER = re.compile(rb"(?i)sync|barrier|wait|\b(?-i:[A-Z_]{3,})(?:\(\))?;")  # a bare macro may be one


def missing_barriers(unit: Unit) -> Iterator[Finding]:
    places = (step.start() for step in re.finditer(rb"\+ ?64\]", unit.source.data))
    for scope in unit.scopes_at(places, 32) if 32 in unit.widths() else ():
        for steps in _TWO_STEPS.finditer(scope.text):
            array, thread, between = steps.groups()
            statement = scope.text[scope.text.rfind(b";", 0, steps.start()) + 1 : steps.start()]
            is_written = re.search(rb"\b%s\[%s\]\s*[-+*|&]?=[^=]" % (array, thread), statement + between)
            if not is_written or _BARRIER.search(between):
                continue
            first = scope.at(scope.span[0] + steps.start(), len(steps[0]))
            if may_run(first) and not is_tested_for_width(first) and not is_spared(unit, scope):
                message = (
                    f"No barrier lies between `{first.written}` and the next step, so 64 threads must run as "
                    f"one wave, and on {gpus_with(32)} the result is wrong. Add `__syncthreads()` after this "
                    "step, or use `gfx_wave::block_reduce`."
                )
                yield Finding(Level.WARNING, first.start, first.end, message)
