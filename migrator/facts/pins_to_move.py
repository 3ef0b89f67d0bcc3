"""The pins that are older than the target of `--to`, and the text that must change to move each."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.data.releases import Version, named, releases, version
from migrator.facts import rocm
from migrator.facts.versions.bounds import lower_bounds
from migrator.facts.versions.fetches import FETCHERS, Fetch, cmake_fetch, fetches
from migrator.facts.versions.literals import WrittenVersion, literals_of
from migrator.facts.versions.own_kokkos import own_kokkos
from migrator.facts.versions.recipes import is_recipe
from migrator.facts.versions.refs import range_of
from migrator.files.everywhere import search_everywhere
from migrator.files.project import Project
from migrator.languages import Language, is_prose_file
from migrator.memo import remembered
from migrator.source import Source, encode
from migrator.syntax import cmake
from migrator.syntax.dispatch import command_at
from migrator.syntax.prose import is_prose
from migrator.syntax.statements import before

_CHECKSUM = rb"(?i)URL_HASH|URL_MD5|(?:sha\d+|md5)sum|checksum|sha256\W+[0-9a-f]{64}"
# The text before a name that someone else has installed under that version.
_INSTALLED = rb"""\b(?:module|ml|spack load)\s[^;&|]*$|(?<![^\s="'])/(?!tmp/)[\w/.-]*$"""
_NAME_AN_INSTALLATION = "Name a module or an installation of the target yourself."


class OldPin(NamedTuple):
    start: int
    end: int
    release: Version | None  # None if it cannot be told
    target: str  # as it must be written here
    literals: tuple[WrittenVersion, ...] = ()  # the text that the fix replaces
    left_to_user: str = ""  # what to do, where no edit can


def old_kokkos_pins(project: Project, source: Source) -> Iterator[OldPin]:
    wanted = project.settings.to.kokkos
    if wanted and not is_recipe(source):
        oldest, target = named(wanted)[0], str(named(wanted)[-1])
        yield from _written_pins(project, source, oldest, target)
        for offset, release, instruction in _other_pins(project, source):
            if release is None or release < oldest:
                yield OldPin(offset, source.line_end(offset), release, target, left_to_user=instruction)


def old_rocm_pins(project: Project, source: Source) -> Iterator[OldPin]:
    target = project.settings.to.rocm
    for pin in rocm.pins_in(source) if target and not is_recipe(source) else ():
        if not pin.releases.reaches(version(target)):
            found = OldPin(pin.start, pin.end, pin.releases.oldest, target)
            literal = WrittenVersion(source, pin.start, pin.end)
            # Only these forms are known to exist for every release, under the version as the user wrote it.
            is_plain = re.search(rb"""rocm/dev-[\w.-]+:$|[=:]\s*["']?$""", before(source, pin.start))
            if _is_in_a_list(literal):
                yield found._replace(left_to_user="Change this list of releases yourself.")
            elif is_plain and not re.search(rb"(?:\bmodule\s.*|/opt/)rocm[-/]\$", source.data):
                yield found._replace(literals=(literal,))
            else:
                yield found._replace(left_to_user="Name the target's image, module or path yourself.")


def _kokkos_fetches(source: Source) -> list[Fetch]:
    if source.language is Language.CMAKE:
        found = [fetch for command in cmake.commands(source, *FETCHERS) if (fetch := cmake_fetch(command))]
    else:
        found = fetches(source)
    return [fetch for fetch in found if fetch.package == "kokkos"]


def _written_pins(project: Project, source: Source, oldest: Version, target: str) -> Iterator[OldPin]:
    """A version that a variable holds is one pin, however many commands read it."""
    readers: dict[WrittenVersion, list[Fetch]] = {}
    for fetch in _kokkos_fetches(source):
        is_a_lower_bound = fetch.ref.endswith(":")
        for literal in () if is_a_lower_bound else literals_of(project, source, fetch.offset, fetch.ref):
            if named(literal.text)[-1] < oldest:
                readers.setdefault(literal, []).append(fetch)
    for literal, own in readers.items():
        start, end = (
            literal[1:] if literal.source is source else (own[0].offset, source.line_end(own[0].offset))
        )
        instruction = _instruction(project, source, literal, own)
        literals = (
            () if instruction else tuple(dict.fromkeys([literal, *_in_folder_names(source, literal.text)]))
        )
        yield OldPin(start, end, version(literal.text), target, literals, instruction)


def _instruction(project: Project, source: Source, literal: WrittenVersion, readers: list[Fetch]) -> str:
    """What the user must do, if the version is not plain text to replace."""
    if _is_in_a_list(literal) or any(re.search(r"(?<!\w)[\d.]*:[\d.]+$", fetch.ref) for fetch in readers):
        return "Change this list or range of releases yourself."
    is_cmake = source.language is Language.CMAKE
    texts = [
        source.data[slice(*command_at(source, fetch.offset))] if is_cmake else source.data
        for fetch in readers
    ]
    if any(re.search(_CHECKSUM, text) for text in texts):
        return "Change the version and its checksum yourself."
    if any(re.search(_INSTALLED, before(source, fetch.offset)) for fetch in readers) and not _downloads(
        source
    ):
        return _NAME_AN_INSTALLATION
    is_only_a_folder = not _downloads(source) and all("$" not in fetch.ref for fetch in readers)
    if is_only_a_folder or any(b"module" in before(source, fetch.offset) for fetch in readers):
        return _NAME_AN_INSTALLATION
    for other in search_everywhere(project, (encode(literal.text),)).sources:
        folder = next(_in_folder_names(other, literal.text), None) if other is not source else None
        if folder and not _downloads(other) and not is_prose(other, folder.start):
            return f"Change it yourself, together with {other.cite(folder.start)}."
    return ""


@remembered
def _downloads(source: Source) -> bool:
    """Whether a file gets Kokkos itself, so that it decides which folders and archives exist."""
    getting = re.compile(rb"clone|checkout|wget|curl|://|kokkos ?@|repository:")
    commands = (command_at(source, fetch.offset) for fetch in _kokkos_fetches(source))
    return any(source.language is Language.CMAKE or getting.search(source.data, *span) for span in commands)


def _in_folder_names(source: Source, text: str) -> Iterator[WrittenVersion]:
    """The version in the names of the folders and archives that a download of Kokkos leaves."""
    number = re.escape(encode(text))
    names = rb"(?i:kokkos)[-_/]v?(%b)(?!\.?\d)|(?<![^\s/])(%b)\.(?:tar|tgz|zip)" % (number, number)
    for name in re.finditer(names, source.data):
        if not re.search(rb"module|kernels|tools", before(source, name.start())):
            yield WrittenVersion(source, *name.span(name.lastindex or 0))


def _is_in_a_list(literal: WrittenVersion) -> bool:
    """Whether another version stands right beside this one, as in a CI matrix."""
    source, start, end = literal
    between = rb"""["']?(?:,|\s+-)?\s*["']?"""
    follows = re.search(rb"\d\.\d+" + between + rb"\Z", source.data[max(0, start - 60) : start])
    return bool(follows or re.compile(between + rb"(?:\d\.\d|develop|master)").match(source.data, end))


def _other_pins(project: Project, source: Source) -> Iterator[tuple[int, Version | None, str]]:
    """The pins that are no version in the text: each with its release, and what the user must do."""
    for fetch in {fetch.ref: fetch for fetch in _kokkos_fetches(source)}.values():
        found = range_of("kokkos", fetch.ref, "") if re.fullmatch(r"[0-9a-f]{7,40}", fetch.ref) else None
        if found:
            release = found.releases[0] if found.is_decided else None
            yield fetch.offset, release, "Name the commit or the tag of the target yourself."
    for path, found, offset in lower_bounds(project) if source.language is Language.CMAKE else ():
        if path == source.path and found.releases[-1] < releases()[-1]:
            yield offset, found.releases[-1], "Make this command accept the target."
    for path, found, _ in own_kokkos(project):
        shown_in, offset = _where_shown(project, path)
        if shown_in is source and not found.is_foreign and project.source(path) is None:
            yield offset, found.releases[-1] if found.is_decided else None, f"Update {path} yourself."


@remembered
def _where_shown(project: Project, folder: str) -> tuple[Source | None, int]:
    """A copy of Kokkos is never checked, so its finding goes to the project's first line that names it."""
    naming = search_everywhere(project, (b"kokkos", b"Kokkos", b"KOKKOS")).sources
    ranked = sorted(
        naming,
        key=lambda each: (
            each.name != ".gitmodules",
            each.language is not Language.CMAKE,
            each.path.count("/"),
        ),
    )
    for word in (encode(folder), b"kokkos", b"Kokkos", b"KOKKOS"):
        for source in ranked:
            if word in source.data and not is_prose_file(source.path, source.language):
                return source, source.data.find(word)
    return None, 0
