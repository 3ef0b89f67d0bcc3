"""The one record of a fact of the build."""

from enum import StrEnum, auto
from typing import NamedTuple


class Standing(StrEnum):
    GIVEN = auto()  # by a flag, a setting or the compile database
    READ = auto()  # from a plain statement in the project
    ASSUMED = auto()


class Fact[Value](NamedTuple):
    value: Value
    place: str  # a flag, a settings file or `path:line`; empty for an assumption
    standing: Standing
