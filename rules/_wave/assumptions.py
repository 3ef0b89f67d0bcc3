"""The findings of `assumed-wave-size` in GPU code, and their wording."""

import re
from collections.abc import Iterator

from migrator.findings import Finding, Level

from .fixed_widths import fixed_widths, is_reported_where_set
from .hints import may_mix, may_pass_64, may_set_64, may_trust_lockstep
from .instantiations import fixed_instantiations
from .lockstep import missing_barriers
from .mixing import Mix, mixes, mixing_scopes
from .unit import Unit, gpus_with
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
                yield Finding(level, mix.expr.start, mix.expr.end, _message(mix))


def _message(mix: Mix) -> str:
    code, other_gpus = f"`{mix.expr.written}`", gpus_with(96 - mix.assumed)
    return {
        "short ladder": f"These shuffles span 32 lanes, but {mix.other} counts whole waves, so on "
        f"{other_gpus} half of each wave is left out. Use `gfx_wave::reduce` or `gfx_wave::inclusive_scan`.",
        "unread ladder": f"These shuffles span 32 lanes, which is half a wave on {other_gpus}. If the whole "
        "wave is meant, use `gfx_wave::reduce`, and otherwise give them a width of 32.",
        "broadcast": f"{code} counts its source over the whole wave, in code that works in groups of "
        f"{mix.assumed}, so on {other_gpus} a group reads the wrong lane. Give it the group's width, as in "
        "`gfx_wave::broadcast(value, lane, 32)`.",
        "lane number": f"{code} takes a wave to have {mix.assumed} lanes, but {mix.other} spans the real "
        f"one, so the two disagree on {other_gpus}. Use `gfx_wave::lane_id()` and `gfx_wave::size()`.",
        "first thread": f"{code} multiplies by the real width, but {mix.other} counts groups of "
        f"{mix.assumed}, so on {other_gpus} it is not the group's first thread. Use one width in both.",
        "share": f"{code} gives each wave {mix.assumed} items, but {mix.other} counts the real wave's lanes, "
        f"so on {other_gpus} items are {'left out' if mix.assumed == 64 else 'taken twice'}. Multiply by "
        "`gfx_wave::size()`.",
        "last lane": f"{code} takes lane {mix.assumed - 1} for the last, but {mix.other} scans the whole "
        f"wave, so the total is elsewhere on {other_gpus}. Use `gfx_wave::size() - 1`.",
        "stride": f"{code} steps by {mix.assumed} from {mix.other}, which counts the real wave's lanes, so "
        f"on {other_gpus} items are {'left out' if mix.assumed == 64 else 'taken twice'}. Step by "
        "`gfx_wave::size()`.",
        "branch": f"{code} gives every AMD GPU 64 lanes, so it is wrong on {other_gpus}. Use "
        "`gfx_wave::lane_id()` and `gfx_wave::size()`.",
        "far shuffle": f"{code} makes a shuffle read lane 32 or above, which does not exist on {other_gpus}, "
        "so the result is wrong there. Use `gfx_wave::reduce` or `gfx_wave::size()`.",
    }[mix.kind]
