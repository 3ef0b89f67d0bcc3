"""Searches everything that a build could read, and not only the files that a run checks.

That includes submodules, excluded files, patches, CMake's user presets, which git ignores, and tracked files
that are not checked out. Copies of Kokkos, binary files, history and build output are left out.
"""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.files.git import git, is_work_tree
from migrator.files.listing import list_files
from migrator.files.project import Project
from migrator.files.reading import TooLarge, read_in_parts
from migrator.files.vendored import KOKKOS_MARKER, vendored_root
from migrator.languages import Language, is_patch, language_by_content, language_by_name
from migrator.memo import remembered
from migrator.search import Words, search_for
from migrator.source import Source, decode

_USER_PRESETS = "CMakeUserPresets.json"


class Matches(NamedTuple):
    sources: list[Source]
    unreadable: list[str]  # text files that may hold a word, and could not be read


class _Files(NamedTuple):
    own: frozenset[str]  # those that a fix may edit
    cpp: list[str]
    others: list[str]


@remembered
def search_everywhere(project: Project, words: tuple[bytes, ...], in_cpp: bool = False) -> Matches:
    """The files that hold one of the words. C++ is most of a tree, so it is searched only on request."""
    files, wanted = _files(project), search_for(*words)
    matches, missing = Matches([], []), set()
    for path in project.may_hold(wanted, [*files.others, *files.cpp] if in_cpp else files.others):
        try:
            data = project.read_and_keep(path)
        except OSError as error:
            if not isinstance(error, TooLarge) or _large_file_holds(project, path, wanted):
                matches.unreadable.append(path)
            continue
        if data is None and not project.exists(path):
            missing.add(path)
        elif data and wanted.found_in(data) and (source := _source(project, path, data)):
            matches.sources.append(source)
    if missing:
        _search_the_index(project, words, missing, matches)
    return matches


def is_own_file(project: Project, path: str) -> bool:
    """False for a file of a submodule, a user's ignored file, and one that is not checked out."""
    return path in _files(project).own and project.exists(path)


@remembered
def patches(project: Project) -> list[Source]:
    """The patches that apply to one of the project's own files."""
    found = search_everywhere(project, (b"\n+++ ",)).sources
    return [source for source in found if patched_files(project, source)]


@remembered
def patched_files(project: Project, patch: Source) -> frozenset[str]:
    """The project's files that a patch may apply to, in whichever folder it is applied."""
    if not is_patch(patch.path, patch.data):
        return frozenset()
    named = re.findall(rb"(?m)^\+\+\+ (?:[ab]/)?(\S+)", patch.data)
    endings = tuple("/" + decode(name).removeprefix("./") for name in named)
    return frozenset(
        path
        for ending in endings
        for path in _paths_by_name(project).get(ending.rpartition("/")[2], ())
        if f"/{path}".endswith(ending) or ending.endswith(f"/{path}" if "/" in path else _top(ending, path))
    )


def _top(ending: str, name: str) -> str:
    """A file at the project's top is meant only by a path with at most one folder, which `-p1` strips."""
    return f"/{name}" if ending.count("/") <= 2 else "\0"


@remembered
def _paths_by_name(project: Project) -> dict[str, list[str]]:
    by_name: dict[str, list[str]] = {}
    for path in project.paths():
        if not vendored_root(project, path):
            by_name.setdefault(path.rpartition("/")[2], []).append(path)
    return by_name


@remembered
def _files(project: Project) -> _Files:
    groups = project.paths_by_language()
    inner = [path for path in groups.get(Language.TEXT, ()) if _may_be_a_repository(project, path)]
    folders = tuple(f"{path.rstrip('/')}/" for path in inner)
    own = frozenset(path for path in project.paths() if not (folders and path.startswith(folders)))
    presets = (path for path in groups.get(Language.JSON, ()) if path.endswith("CMakePresets.json"))
    beside = (f"{path.removesuffix('CMakePresets.json')}{_USER_PRESETS}" for path in presets)
    more = {*filter(project.exists, (_USER_PRESETS, *beside))}
    more.update(path for folder in folders for path in _repository_files(project, folder))
    files = _Files(own, [], [])
    copies = tuple(
        path.removesuffix(KOKKOS_MARKER) for path in (*own, *more) if path.endswith(f"/{KOKKOS_MARKER}")
    )
    for path in sorted(more | own):
        language = language_by_name(path)
        if not (copies and path.startswith(copies)) and (language or is_patch(path)):
            is_plain_cpp = language is Language.CPP and not path.endswith((".in", ".cmake"))
            (files.cpp if is_plain_cpp else files.others).append(path)
    return files


def _may_be_a_repository(project: Project, path: str) -> bool:
    """Git lists a submodule as one entry, like a file."""
    return path.endswith("/") or path in _submodule_paths(project)


@remembered
def _submodule_paths(project: Project, folder: str = "") -> frozenset[str]:
    listing = project.source(f"{folder}.gitmodules")
    paths = re.findall(rb"(?m)^\s*path\s*=\s*(.*\S)", listing.data) if listing else []
    return frozenset(folder + decode(path) for path in paths)


def _repository_files(project: Project, folder: str) -> Iterator[str]:
    is_checked_out = is_work_tree(f"{project.root}/{folder}") and not project.is_behind_link(folder[:-1])
    if is_checked_out and not project.exists(folder + KOKKOS_MARKER):
        for path in list_files(f"{project.root}/{folder}").paths:
            if path.endswith("/") or folder + path in _submodule_paths(project, folder):
                yield from _repository_files(project, f"{folder}{path.rstrip('/')}/")
            else:
                yield folder + path


def _source(project: Project, path: str, data: bytes) -> Source | None:
    if b"\0" in data:
        return None
    return Source(path, data, Language.TEXT) if is_patch(path, data) else project.source(path, data)


def _large_file_holds(project: Project, path: str, wanted: Words) -> bool:
    return any(map(wanted.found_in, read_in_parts(f"{project.root}/{path}")))


def _search_the_index(
    project: Project, words: tuple[bytes, ...], missing: set[str], matches: Matches
) -> None:
    """A sparse checkout lacks some tracked files, which other clones of the project do have."""
    paths = sorted(path for path in missing & _skipped(project) if "\n" not in path)
    asked = b"".join(os.fsencode(f":./{path}\n") for path in paths)
    answer, position = git(project.root, "cat-file", "--batch", given=asked) if paths else b"", 0
    for path in paths:
        header = re.compile(rb"\w+ blob (\d+)\n").match(answer or b"", position)
        if answer is None or header is None:
            matches.unreadable.append(path)
            return
        data = answer[header.end() : header.end() + int(header[1])]
        position = header.end() + len(data) + 1
        language = language_by_content(path, data, language_by_name(path) or Language.TEXT)
        if b"\0" not in data and (language or is_patch(path, data)) and search_for(*words).found_in(data):
            matches.sources.append(Source(path, data, language or Language.TEXT))


@remembered
def _skipped(project: Project) -> set[str]:
    entries = os.fsdecode(project.git("ls-files", "-z", "-t", "--stage") or b"").split("\0")
    return {entry.partition("\t")[2] for entry in entries if entry.startswith("S 100")}
