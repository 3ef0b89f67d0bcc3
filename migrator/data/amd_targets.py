"""Every target of AMD's compiler, and the one parser of the ways to write one."""

import re
from functools import cache
from typing import NamedTuple

from migrator.data import rows

# These two name no GPU. SPIR-V is finished for whichever GPU runs it, and `native` is the builder's own.
SPIRV, NATIVE = "amdgcnspirv", "native"

# A pattern for one target, in lower case. Its only group is the target's name.
SPELLING = (
    r"(?:amdgcn-amd-amdhsa--?|amd_gpu_|hip:)?"  # a target ID, and the SYCL compilers' prefixes
    rf"(gfx(?:[6-9]|1\d)(?:\d[\da-f]|(?:[-_]\d)?[-_]generic)|{SPIRV}|{NATIVE})"
    r"(?:[:-](?:xnack|sram-?ecc)[+-]|\+(?:xnack|sram-ecc))*"  # features, as written now and before ROCm 4.1
)


class GpuTarget(NamedTuple):
    name: str  # as `--offload-arch` takes it, without features
    widths: tuple[int, ...]  # the lanes of a wave: one number, or both where the name does not tell
    family_macro: str = ""  # the device pass defines these two
    target_macro: str = ""


@cache
def amd_targets() -> frozendict[str, GpuTarget]:
    """By name, oldest first."""
    return frozendict(
        (row["target"], GpuTarget(row.pop("target"), (int(row.pop("lanes")),), **row))
        for row in rows("amd_targets")
    )


def parse_target(text: str) -> GpuTarget | None:
    """`gfx90a` for `gfx90a:xnack+` and the like. None for text that is no AMD target."""
    spelled = re.fullmatch(SPELLING, text.lower())
    if spelled is None:
        return None
    name = spelled[1].replace("_", "-")
    if name in (SPIRV, NATIVE):
        return GpuTarget(name, (64, 32))
    return amd_targets().get(name) or _newer_than_the_table(name)


def split_targets(text: str) -> list[str]:
    """The items of a list, whether it has commas, semicolons or blanks."""
    return re.findall(r"[^\s,;]+", text)


def _newer_than_the_table(name: str) -> GpuTarget:
    number = name.removeprefix("gfx")
    generation = int(number.partition("-")[0] if "-" in number else number[:-2])
    lanes = 64 if generation < 10 else 32
    return GpuTarget(name, (lanes,), f"__GFX{generation}__", f"__{name.replace('-', '_')}__")
