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
lazy from migrator.syntax.cpp_names.tokens import qualifiers_of, words_in
lazy from migrator.syntax.preprocessor import code

_RUN_TIME = ("argument", "environment")
_JOINTS = (b".", b"->", b"::")
_EVERY_ROW = b""  # the trigger that every file holds

# The rows of one kind that have the same word.
type _Key = tuple[ChangeKind, str]


def old_uses(project: Project, source: Source, target: KokkosRange | None = None) -> Iterator[OldUse]:
    """At least the uses that fail in the target, or else in the releases that the file meets."""
    if _is_kokkos_itself(project):
        return
    is_cpp = source.language is Language.CPP
    # To find the project's releases lists the whole tree. A hook does so only for code that may be old.
    if is_cpp and not project.is_listed and not _has_a_word_in_its_code(project, source):
        return
    found = target or (deciding_range(project, source, 0) if is_cpp else None)

    def is_compiled(file: Source, offset: int) -> bool:
        return not compiling_releases(project, file, offset).isdisjoint(found.releases if found else ())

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


def _has_a_word_in_its_code(project: Project, source: Source) -> bool:
    """False where only comments have one, as the comments of earlier fixes do."""
    keys = _keys_in(project, source, None)
    return any(kind not in ("name", "member") or encode(word) in code(source) for kind, word in keys)


def _keys_in(project: Project, source: Source, found: KokkosRange | None) -> list[_Key]:
    """The rows that can fail, and whose word the file holds."""
    is_a_move = bool(project.settings.to.kokkos)
    triggers = _triggers().found_in(source.data) | ({_EVERY_ROW} if is_a_move else set())
    tables = [table for trigger in triggers if (table := _failing(project, found, trigger))]
    words = words_in(source) | triggers if tables else set()
    changes = (change for table in tables for word in words & table.keys() for change in table[word])
    return sorted({_key(change) for change in changes if _may_be_qualified(source, change, is_a_move)})


def _may_be_qualified(source: Source, change: ApiChange, is_a_move: bool) -> bool:
    """Spares most files a closer look: words such as `abs` and `min` count only behind their namespace."""
    if change.kind == "member":
        return any(joint + encode(change.word) in source.data for joint in _JOINTS) or change.is_distinctive
    if change.kind not in ("name", "call") or change.is_distinctive:
        return True
    namespace = encode(change.old.split("::")[-2])
    qualifiers = qualifiers_of(source, change.word) - {b"std"}
    may_have_an_alias = is_a_move or b"%b;" % namespace in source.data
    return namespace in qualifiers or (may_have_an_alias and bool(qualifiers))


@remembered
def _failing(project: Project, found: KokkosRange | None, trigger: bytes) -> dict[bytes, list[ApiChange]]:
    """The rows with this trigger that can fail in these releases, by a word that the file must hold."""
    changes = _by_trigger()[trigger]
    lifetimes = {change.lifetime for change in changes}
    failing = {each for each in lifetimes if found is None or level_of(project, each, found, releases())}
    table: dict[bytes, list[ApiChange]] = {}
    for change in changes:
        if change.lifetime in failing:
            word = change.trigger if change.kind in ("header", *_RUN_TIME) else change.word
            table.setdefault(encode(word), []).append(change)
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
