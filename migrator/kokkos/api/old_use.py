"""The record that the finder of each kind of row gives."""

from typing import NamedTuple

from migrator.data.kokkos_api import ApiChange
from migrator.findings import Edit


class OldUse(NamedTuple):
    change: ApiChange
    start: int
    end: int
    edits: tuple[Edit, ...] = ()  # none if the user must rewrite it
    advice: str = ""  # what to write, where the row does not say it
    risk: str = ""  # a clause that says why the edits are unsafe
    doubt: str = ""  # a sentence that says why the name may not be Kokkos's
