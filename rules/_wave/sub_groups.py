"""SYCL kernels that require a sub-group size which some AMD target lacks."""

import re
from collections.abc import Iterator

from migrator.findings import Finding, Level
from migrator.gpu.amd_code import shows_amd
from migrator.gpu.gpu_build import build_says
from migrator.gpu.gpu_macros import Pass
from migrator.source import decode

from .unit import Unit, gpus_with
from .values import value
from .width_settings import follows_target, lanes_set, setting_value, sub_group_sizes, width_settings

_SYCL_FOR_AMD = rb"amdgcn-amd|amd_gpu_gfx|hip:gfx|(?i:hipsycl|(?:acpp|sycl)\w*targets.*(?:hip|gfx))"


def required_sizes(unit: Unit) -> Iterator[Finding]:
    """A named size of 64 is reported like any other width constant."""
    source = unit.source
    for size in sub_group_sizes(source):
        if not shows_amd(unit.file) and not build_says(unit.project, unit.file.path, _SYCL_FOR_AMD):
            return
        places = [(size.span(), 96 - int(size[1]))] if size[1] in (b"32", b"64") else []
        places += [
            ((each.start, each.value[1]), 64)
            for each in width_settings(source)
            if each.name == decode(size[1]) and lanes_set(unit.device(64), source, each) == 32
            if unit.device(64).reaches(source, each.start) and not follows_target(source, each)
        ]
        yield from _one_size_for_amd(unit, decode(size[1]))
        for span, lanes in places:
            if lanes in unit.widths() and unit.device(lanes).reaches(source, size.start()):
                message = (
                    f"A kernel requires sub-groups of {96 - lanes}, so it cannot be built or launched on "
                    f"{gpus_with(lanes)}. Choose the size by target, or read it from the sub-group."
                )
                yield Finding(Level.WARNING, *span, message)


def _one_size_for_amd(unit: Unit, name: str) -> Iterator[Finding]:
    """Whatever a ROCm branch computes from other constants, it cannot be both 32 and 64."""
    source = unit.source
    for each in width_settings(source) if len(unit.widths()) == 2 else ():
        is_amd_only = (
            unit.reaches(each.start, 32) and unit.compilation(Pass(None)).reaches(source, each.start) is False
        )
        expr = setting_value(unit.device(32), source, each) if each.name == name and is_amd_only else None
        is_chosen = follows_target(source, each) or re.search(
            r"(?i)wa(?:ve|rp)|group|[(<]", source.text(*each.value)
        )
        if expr and value(expr) is None and not is_chosen:
            message = (
                f"`{name}` requires one sub-group size of every AMD GPU, so the kernel is wrong either on "
                f"{gpus_with(64)} or on {gpus_with(32)}. Choose it by target."
            )
            yield Finding(Level.WARNING, each.start, each.value[1], message)
