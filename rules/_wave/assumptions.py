"""The findings of `assumed-wave-size` in GPU code."""

import re
from collections.abc import Iterator

from migrator.findings import Finding, Level

from .fixed_widths import fixed_widths, is_reported_where_set
from .hints import may_mix, may_pass_64, may_set_64, may_trust_lockstep
from .instantiations import fixed_instantiations
from .lockstep import missing_barriers
from .mix import message
from .mixing import mixes, mixing_scopes
from .unit import Unit
from .wide_instructions import missing_instructions

_NAMED_FOR_GFX9 = r"(?i)(?<![a-z])(?:gfx9\d|mi[1-3]\d0|cdna|wave_?64)"


def assumptions(unit: Unit) -> Iterator[Finding]:
    is_for_gfx9 = not unit.declared() and re.search(_NAMED_FOR_GFX9, unit.file.path)
    for finding in _on_32_lanes(unit):
        yield finding._replace(level=Level.NOTE) if is_for_gfx9 else finding
    yield from _mixes(unit, 64)


def _on_32_lanes(unit: Unit) -> Iterator[Finding]:
    yield from fixed_widths(unit) if may_set_64(unit.file) else ()
    yield from fixed_instantiations(unit) if may_pass_64(unit.file) else ()
    yield from _mixes(unit, 32)
    yield from missing_instructions(unit)
    yield from missing_barriers(unit) if may_trust_lockstep(unit.file) else ()


def _mixes(unit: Unit, lanes: int) -> Iterator[Finding]:
    for scope in mixing_scopes(unit, lanes) if may_mix(unit.file) and lanes in unit.widths() else ():
        for mix in mixes(unit, scope):
            if not is_reported_where_set(mix):
                level = Level.NOTE if mix.kind == "unread ladder" else Level.WARNING
                yield Finding(level, mix.expr.start, mix.expr.end, message(mix))
