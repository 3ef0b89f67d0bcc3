"""What Kokkos calls each AMD GPU. `amd_targets` has all that compilers know."""

import re
from functools import cache
from typing import NamedTuple

from migrator.data import rows
from migrator.data.amd_targets import amd_targets


class Gpu(NamedTuple):
    target: str  # as the compiler names it
    lanes: int
    keyword: str  # each of the others is empty where Kokkos has none
    legacy_keyword: str
    family: str


@cache
def gpus() -> tuple[Gpu, ...]:
    return tuple(Gpu(lanes=amd_targets()[row["target"]].widths[0], **row) for row in rows("gpus"))


@cache
def gpus_by_keyword() -> dict[str, Gpu]:
    """By upper-case keyword, old or new."""
    return {keyword: gpu for gpu in gpus() for keyword in (gpu.keyword, gpu.legacy_keyword) if keyword}


def gpu_meant_by(keyword: str) -> Gpu | None:
    """The GPU of a keyword, also of one with the wrong prefix, such as `GFX90A` or `VEGA942`."""
    number = re.fullmatch(r"(?:AMD_?)?(?:GFX|VEGA|NAVI)_?(\w+)", keyword.upper())
    return gpus_by_keyword().get(f"AMD_GFX{number[1]}") if number else None


def renamed(keyword: str) -> str | None:
    """The new keyword for a legacy one, in any letter case, that has a successor."""
    gpu = gpus_by_keyword().get(keyword.upper())
    return gpu.keyword if gpu and gpu.keyword and gpu.legacy_keyword == keyword.upper() else None


def renames() -> dict[str, str]:
    return {gpu.legacy_keyword: gpu.keyword for gpu in gpus() if gpu.legacy_keyword and gpu.keyword}
