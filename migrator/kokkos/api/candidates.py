"""Picks the rows of the table that a file may use, and hands each word to the finder of its kind."""

from collections.abc import Iterator
from functools import cache

from migrator.data.kokkos_api import ApiChange, ChangeKind, api_changes
from migrator.data.releases import releases
from migrator.facts.versions.ranges import KokkosRange
from migrator.files.project import Project
from migrator.files.vendored import KOKKOS_MARKER
from migrator.kokkos.api.old_use import OldUse
from migrator.kokkos.api.verdicts import deciding_range, level_of
from migrator.languages import Language
from migrator.memo import remembered
from migrator.search import Words
from migrator.source import Source, encode
lazy from migrator.kokkos.api.call_shapes import call_uses
lazy from migrator.kokkos.api.guards import compiling_releases
lazy from migrator.kokkos.api.headers import header_uses, implied_header_use
lazy from migrator.kokkos.api.members import member_uses
lazy from migrator.kokkos.api.qualified_names import macro_uses, name_uses
lazy from migrator.kokkos.api.run_time import run_time_uses
lazy from migrator.syntax.cpp_names.tokens import words_in

_RUN_TIME = ("argument", "environment")
_EVERY_ROW = b""  # the trigger that every file holds

# The rows of one kind that have the same word.
type _Key = tuple[ChangeKind, str]


def old_uses(project: Project, source: Source, target: KokkosRange | None = None) -> Iterator[OldUse]:
    """At least the uses that fail in the target, or else in the releases that the file meets."""
    if _is_kokkos_itself(project):
        return
    is_cpp = source.language is Language.CPP
    # A hook asks for the project's releases only once it has found a use, since that lists the whole tree.
    found = target or (deciding_range(project, source, 0) if is_cpp and project.is_listed else None)

    def is_compiled(file: Source, offset: int) -> bool:
        met = (found or deciding_range(project, source, 0)).releases
        return not compiling_releases(project, file, offset).isdisjoint(met)

    for kind, word in _keys_in(project, source, found):
        changes = _rows()[kind, word]
        if kind in _RUN_TIME:
            yield from run_time_uses(project, source, changes[0])
        elif not is_cpp:
            continue
        elif kind == "name":
            yield from name_uses(project, source, changes, is_compiled)
        elif kind == "member":
            yield from member_uses(project, source, changes)
        elif kind == "call":
            yield from call_uses(project, source, changes[0], is_compiled)
        elif kind == "header":
            yield from header_uses(project, source, changes)
        elif kind == "implied":
            yield from implied_header_use(project, source, changes, is_compiled)
        else:
            yield from macro_uses(project, source, changes[0])


@remembered
def _is_kokkos_itself(project: Project) -> bool:
    return project.exists(KOKKOS_MARKER)


def _keys_in(project: Project, source: Source, found: KokkosRange | None) -> list[_Key]:
    triggers = _triggers().found_in(source.data)
    if project.settings.to.kokkos:
        triggers.add(_EVERY_ROW)
    tables = [table for trigger in triggers if (table := _failing(project, found, trigger))]
    if not tables:
        return []
    words = words_in(source) | triggers
    return sorted({key for table in tables for word in words & table.keys() for key in table[word]})


@remembered
def _failing(project: Project, found: KokkosRange | None, trigger: bytes) -> dict[bytes, set[_Key]]:
    """The rows with this trigger that can fail in these releases, by a word that the file must hold."""
    table: dict[bytes, set[_Key]] = {}
    for change in _by_trigger()[trigger]:
        if found is None or level_of(project, change.lifetime, found, releases()):
            word = change.trigger if change.kind in ("header", *_RUN_TIME) else change.word
            table.setdefault(encode(word), set()).add(_key(change))
    return table


def _key(change: ApiChange) -> _Key:
    """A file's includes are judged together."""
    return change.kind, "" if change.kind in ("header", "implied") else change.word


@cache
def _rows() -> dict[_Key, list[ApiChange]]:
    table: dict[_Key, list[ApiChange]] = {}
    for change in api_changes():
        table.setdefault(_key(change), []).append(change)
    return table


@cache
def _by_trigger() -> dict[bytes, list[ApiChange]]:
    table: dict[bytes, list[ApiChange]] = {_EVERY_ROW: list(api_changes())}
    for change in api_changes():
        if change.trigger:
            table.setdefault(encode(change.trigger), []).append(change)
    return table


@cache
def _triggers() -> Words:
    return Words(filter(None, _by_trigger()))
