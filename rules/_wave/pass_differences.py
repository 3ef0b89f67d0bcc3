"""Constants that the host pass gets differently from the device pass, because a width does."""

import re
from typing import NamedTuple

from migrator.data.gpus import Gpu
from migrator.files.project import Project
from migrator.gpu.compilation import Compilation
from migrator.gpu.cpp_definitions import defined_names, wave_functions
from migrator.gpu.cpp_functions import Function, function_at, is_host_only, macros
from migrator.gpu.cpp_words import vocabulary, words_of
from migrator.gpu.gpu_macros import Pass
from migrator.gpu.symbols import Included
from migrator.memo import remembered
from migrator.search import holds
from migrator.source import Source, decode, encode
from migrator.syntax.preprocessor import branch_at, code

from .lookup import MAX_MEANINGS, returned
from .scope import expression_at, scope_of
from .unit import Unit
from .values import value
from .width_settings import width_settings

_DEVICE_ONLY = (b"__GFX", b"__gfx", b"__HIP_DEVICE_COMPILE__", b"__HIP_ARCH_HAS")
_LAUNCH = re.compile(rb"<<<|Launch(?:Cooperative)?Kernel|LAUNCH_\w*KERNEL|dim3\b|Malloc")


class Difference(NamedTuple):
    on_device: int
    on_host: int
    needs_old_macro: bool


def differences(unit: Unit, gpu: Gpu | None) -> dict[str, Difference]:
    """For the names that host code in this file may read."""
    return {name: found for name in _suspects(unit) if (found := _difference(unit, gpu, name))}


def launches(source: Source, function: Function) -> bool:
    return bool(_LAUNCH.search(code(source), function.body, function.end))


@remembered
def _seeds(source: Source) -> frozenset[str]:
    """The widths that a file may pick by a device-only macro."""
    if not holds(source.data, *_DEVICE_ONLY, b"__AMDGCN_WAVEFRONT", b"= warpSize", b"return warpSize"):
        return frozenset()
    return frozenset(
        setting.name
        for setting in width_settings(source)
        if setting.role != "limit"
        and (setting.name in defined_names(source) or setting.name in wave_functions(source))
    )


@remembered
def _made_from(source: Source, seed: str) -> set[str]:
    """The constants and macros that are defined on a line with this name, or with one of those."""
    found: set[str] = set()
    pending = [seed] if encode(seed) in source.data else []
    for name in pending:
        for at in vocabulary(source).places(name):
            function = function_at(source, at)
            line = words_of(code(source)[source.line_start(at) : at])
            new = (
                set()
                if function and not function.is_macro
                else defined_names(source).intersection(line) - found
            )
            found |= new
            pending += new
    return found


@remembered
def _seeds_in(included: Included) -> frozenset[str]:
    return frozenset(name for header in included.headers for name in _seeds(header))


@remembered
def _made_in(included: Included, seed: str) -> set[str]:
    return {name for header in included.headers for name in _made_from(header, seed)}


def _in_target_branches(source: Source) -> set[str]:
    """The constants that are 32 or 64 under a condition, whatever their names."""
    pattern = re.compile(rb"(\w+)[ \t=]+\Z")
    places = (
        at for number in ("32", "64") for at in vocabulary(source).places(number) if branch_at(source, at)
    )
    names = (pattern.search(code(source)[source.line_start(at) : at]) for at in places)
    return {decode(name[1]) for name in names if name} & defined_names(source)


@remembered
def _suspects(unit: Unit) -> list[str]:
    """By the text alone: the widths, and what is made from them, that host code here may read."""
    source, included = unit.source, unit.symbols.included()
    seeds = _seeds(source) | _seeds_in(included)
    if holds(source.data, *_DEVICE_ONLY):
        seeds |= _in_target_branches(source)
    made = (_made_from(source, seed) | _made_in(included, seed) for seed in seeds)
    names = seeds.union(*made).intersection(vocabulary(source).words) if seeds else ()
    holders = ((name, function_at(source, at)) for name in names for at in vocabulary(source).places(name))
    return sorted({name for name, function in holders if function and may_be_host(source, function)})


def macro_users(source: Source, macro: Function) -> set[Function | None]:
    return {function_at(source, at) for at in vocabulary(source).places(macro.name)} - {macro}


def may_be_host(source: Source, function: Function) -> bool:
    if not function.is_macro:
        return is_host_only(source, function)
    if launches(source, function):
        return True
    users = macro_users(source, function) if function.parameters else ()
    return bool(users) and all(each and is_host_only(source, each) for each in users)


def _difference(unit: Unit, gpu: Gpu | None, name: str) -> Difference | None:
    if unit.symbols.own(name) or macros(unit.source):
        return _in_both_passes(unit, gpu, name)
    # Nothing here can change the value, so each header answers once for its thousands of includers.
    homes = {each.source for each in unit.symbols.elsewhere(name, True)}
    found = {_in_header(unit.project, home, gpu, name) for home in homes if len(homes) <= MAX_MEANINGS}
    return found.pop() if len(found) == 1 else _in_both_passes(unit, gpu, name) if any(found) else None


@remembered
def _in_header(project: Project, header: Source, gpu: Gpu | None, name: str) -> Difference | None:
    return _in_both_passes(Unit(project, header), gpu, name)


def _in_both_passes(unit: Unit, gpu: Gpu | None, name: str) -> Difference | None:
    """Under today's compiler, or else the one before."""
    for is_older in (False, True):
        device, host = (_value(unit.compilation(Pass(gpu, side, is_older)), name) for side in (True, False))
        if device is not None and host is not None and device != host and max(device, host) > 1:
            return Difference(device, host, is_older)
    return None


def _value(compilation: Compilation, name: str) -> int | None:
    values: set[int | None] = set()
    candidates = compilation.definitions(name, True)
    for each in candidates if len(candidates) <= MAX_MEANINGS else ():
        if each.kind == "function" and each.function:
            values |= {
                value(result) for result in returned(scope_of(compilation, each.source, each.function))
            }
        else:
            expr = expression_at(compilation, each.source, each.value)
            values.add(value(expr) if expr else None)
    return values.pop() if len(values) == 1 else None
