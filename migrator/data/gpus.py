"""AMD GPUs: their wave size, and what Kokkos calls them."""

from functools import cache
from typing import NamedTuple

from migrator.data import rows


class Gpu(NamedTuple):
    target: str  # as the compiler names it
    lanes: int
    keyword: str  # each of the others is empty where Kokkos has none
    legacy_keyword: str
    family: str
    make_first: str  # the first release whose Makefile.kokkos takes `keyword`
    legacy_make_first: str


@cache
def gpus() -> tuple[Gpu, ...]:
    return tuple(Gpu(row.pop("target"), int(row.pop("lanes")), **row) for row in rows("gpus"))


@cache
def gpus_by_keyword() -> dict[str, Gpu]:
    """By upper-case keyword, old or new."""
    return {keyword: gpu for gpu in gpus() for keyword in (gpu.keyword, gpu.legacy_keyword) if keyword}


def family_members(family: str) -> list[Gpu]:
    return [gpu for gpu in gpus() if gpu.family == family]
