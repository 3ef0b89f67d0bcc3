"""What has changed in Kokkos's API: names, members, calls, headers, macros and run-time arguments."""

from functools import cache
from typing import Literal, NamedTuple, cast

from migrator.data import rows
from migrator.data.releases import Version, version

type ChangeKind = Literal["name", "member", "call", "header", "implied", "macro", "argument", "environment"]
type MacroKind = Literal["", "renamed", "replaced", "dropped", "switch"]


class Lifetime(NamedTuple):
    """From `off_in` until `removed_in`, only a `Kokkos_ENABLE_DEPRECATED_CODE*` option keeps a name."""

    deprecated_in: Version | None
    off_in: Version | None
    removed_in: Version | None
    back_in: Version | None = None

    @property
    def gone_in(self) -> Version | None:
        """With the default options."""
        return self.off_in or self.removed_in


class ApiChange(NamedTuple):
    """A row of `kokkos_api.csv`. docs/contributing.md explains the columns."""

    kind: ChangeKind
    old: str
    new: str  # empty where no plain successor exists
    new_since: Version | None
    lifetime: Lifetime
    advice: str
    owners: tuple[str, ...]
    marks: tuple[str, ...]
    also_in: tuple[str, ...]
    trigger: str

    @property
    def word(self) -> str:
        """The last word of the old name."""
        return self.old.rpartition("::")[2].removesuffix("()")

    @property
    def is_distinctive(self) -> bool:
        """False for a word that means nothing without its namespace or class, such as `sqrt` or `init`."""
        if self.kind == "name":
            return self.trigger in (self.word, f"Experimental::{self.word}")
        return "common" not in self.marks


class KokkosMacro(NamedTuple):
    """A row of `kokkos_macros.csv`: a macro that tells how Kokkos was built."""

    name: str
    kind: MacroKind
    first: Version | None
    lifetime: Lifetime
    successor: str
    successor_since: Version | None
    advice: str


@cache
def _release(text: str) -> Version | None:
    return version(text) if text else None


def _lifetime(row: dict[str, str]) -> Lifetime:
    return Lifetime(*(_release(row.get(column, "")) for column in Lifetime._fields))


@cache
def api_changes() -> tuple[ApiChange, ...]:
    return tuple(
        ApiChange(
            cast("ChangeKind", row["kind"]),
            row["old"],
            row["new"],
            _release(row["new_since"]),
            _lifetime(row),
            row["advice"],
            tuple(row["owners"].split()),
            tuple(row["marks"].split()),
            tuple(row["also_in"].split()),
            row["trigger"],
        )
        for row in rows("kokkos_api")
    )


@cache
def kokkos_macros() -> dict[str, KokkosMacro]:
    """The VEGA and NAVI macros are in `gpus.csv`."""
    return {
        row["macro"]: KokkosMacro(
            row["macro"],
            cast("MacroKind", row["kind"]),
            _release(row["first"]),
            _lifetime(row),
            row["successor"],
            _release(row["successor_since"]),
            row["advice"],
        )
        for row in rows("kokkos_macros")
    }


@cache
def classes_by_name() -> dict[str, str]:
    """The class that one of Kokkos's types, functions or members gives. `same` is the member's own class."""
    return {name: row["class"] for row in rows("kokkos_classes") for name in row["names"].split()}
