"""The masks that `_sync` functions are given."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.findings import Finding, Level
from migrator.gpu.cpp_definitions import Definition

from .callers import is_spared
from .calls import WaveCall, as_passed, wave_calls, wave_names
from .expressions import Expr
from .lanes import in_first_32
from .lookup import definitions
from .masks import is_mask, is_narrow
from .names import role_of
from .scope import Scope
from .unit import Unit
from .values import bits, is_tested_for_width, may_run, value
from .width_settings import Setting, setting_value, width_settings

_REMEDY = "Call the `gfx_wave::` function that takes no mask, or pass `gfx_wave::full_mask()` as a `mask64_t`"


class NarrowMask(NamedTuple):
    call: WaveCall
    mask: Expr  # as this function writes it
    lanes: int | None  # how many a 64-bit "full" mask covers; None for a type that is too small


def mask_findings(unit: Unit) -> Iterator[Finding]:
    for setting, covered in short_full_masks(unit):
        yield Finding(Level.WARNING, *setting.value, _too_short(setting.name, covered))
    for scope in unit.scopes(names_that_take_masks(unit), 64):
        for call, mask, lanes in narrow_masks(unit, scope):
            if lanes:
                yield Finding(Level.WARNING, mask.start, mask.end, _too_short(mask.written, lanes))
                continue
            message = (
                f"`{mask.written}` is a 32-bit mask, and HIP's `{call.builtin.callee}` needs 64 bits at "
                f"either width, so this does not compile for AMD. {_REMEDY}."
            )
            yield Finding(Level.ERROR, mask.start, mask.end, message)
            for each in own_constants(mask):
                message = (
                    f"`{mask.name}` has 32 bits, so its use as a `_sync` mask at "
                    f"{unit.source.cite(mask.start)} does not compile for AMD. Make it 64 ones under HIP, or "
                    "call the `gfx_wave::` function that takes no mask."
                )
                yield Finding(Level.WARNING, each.start, each.value[1], message)


def _too_short(mask: str, lanes: int) -> str:
    return (
        f"`{mask}` names only {lanes} lanes, and a `_sync` mask must equal the active lanes, so it is wrong "
        f"on a 64-lane GPU (MI50 to MI350). {_REMEDY}."
    )


def lanes_of_short_mask(number: int | None) -> int | None:
    """For a run of ones that is meant to be full, and is not on 64 lanes."""
    is_run = number is not None and number > 0 and number & (number + 1) == 0
    return number.bit_length() if number and is_run and 32 <= number.bit_length() < 64 else None


def is_meant_full(unit: Unit, mask: Expr) -> bool:
    """Not so for half a wave, which is 32 ones on 64 lanes and 16 on 32."""
    here, on_32 = value(mask), unit.value_at(mask, 32)
    return _is_run_of_ones(here) and (on_32 is None or _is_run_of_ones(on_32))


def _is_run_of_ones(number: int | None) -> bool:
    return number in (-1, 2**64 - 1) or lanes_of_short_mask(number) is not None


def narrow_masks(unit: Unit, scope: Scope) -> Iterator[NarrowMask]:
    for call in wave_calls(scope):
        if call.mask is None or is_tested_for_width(call.expr):
            continue
        written = as_passed(call.mask)
        if written.scope is not scope:
            continue  # the wrapper chooses the mask, and is judged where it is defined
        is_narrow_here = is_narrow(bits(call.mask))
        if not call.is_from_kernel_set and (is_narrow_here or _is_narrow_elsewhere(unit, call.mask, written)):
            # A narrow parameter is the wrapper's fault, and a truncated ballot is reported where it is cut.
            is_cut = is_narrow_here and _is_truncated_ballot(unit, written)
            if (call.is_direct or is_macro_argument(call.mask)) and not is_cut:
                yield NarrowMask(call, written, None)
        elif scope.compilation.lanes == 64 and 64 in unit.widths() and not in_first_32(unit, call.expr):
            lanes = lanes_of_short_mask(value(call.mask)) if is_meant_full(unit, call.mask) else None
            if lanes and (lanes <= 48 or role_of(written.name) != "mask") and not is_spared(unit, scope):
                yield NarrowMask(call, written, lanes)


def _is_narrow_elsewhere(unit: Unit, mask: Expr, written: Expr) -> bool:
    """A type that follows the target may have 32 bits for 32 lanes, or in the host pass."""
    if not written.name or mask.scope.source is not unit.source:
        return False
    passes = [unit.device(32)] if 32 in unit.widths() else []
    if unit.file is unit.source:  # a kernel in a string is compiled for the device alone
        passes.append(unit.compilation(mask.scope.compilation.run._replace(device=False)))
    for compilation in passes:
        if all(compilation.reaches(unit.source, each.start) for each in (mask, written)):
            there = Expr(mask.node, mask.scope.under(compilation))
            if is_narrow(bits(there)) and may_run(there):
                return True
    return False


def is_macro_argument(mask: Expr) -> bool:
    """Whether it reaches the builtin through macros alone, and so with the type that the caller gave it."""
    while (variable := mask.scope.variable(mask.bare)) and (argument := mask.scope.argument(variable)):
        if variable.type:
            return False
        mask = argument
    return True


def _is_truncated_ballot(unit: Unit, mask: Expr) -> bool:
    variable = mask.scope.variable(mask)
    return bool(variable and 64 in unit.widths() and any(map(is_mask, mask.scope.values(variable))))


def short_full_masks(unit: Unit) -> Iterator[tuple[Setting, int]]:
    """Named masks that have lost a digit. No use of one can be right, so the definition is reported."""
    has_long_number = re.search(rb"0[xX][fF']{12}", unit.source.data)
    for setting in width_settings(unit.source) if has_long_number and 64 in unit.widths() else ():
        if setting.role == "mask" and unit.reaches(setting.start, 64):
            expr = setting_value(unit.device(64), unit.source, setting)
            lanes = (
                lanes_of_short_mask(value(expr))
                if expr and expr.bare.uncast.kind == "number_literal"
                else None
            )
            if lanes and lanes > 48:
                yield setting, lanes


def names_that_take_masks(unit: Unit) -> Iterator[str]:
    """Less those for which the project has a macro that drops the mask."""
    for name in wave_names(unit.symbols, "sync"):
        own = [each for each in unit.device(64).definitions(name) if each.kind == "macro"]
        if not own or any("sync" in each.source.text(*each.value).lower() for each in own):
            yield name


def own_constants(mask: Expr) -> list[Definition]:
    """Where this file defines the macro or constant that a mask names."""
    found = definitions(mask, mask.name) if mask.name and not mask.scope.variable(mask) else []
    return [each for each in found if each.source is mask.scope.source]
