"""Which of a project's C++ files include which."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile

from migrator.files.project import Project
from migrator.languages import Language
from migrator.memo import is_answered, remembered
from migrator.source import Source, decode

_INCLUDE = re.compile(rb'include[ \t]*["<]([^">\n]+)[">]')


@remembered
def _paths_by_name(project: Project) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in project.paths_by_language().get(Language.CPP, ()):
        found.setdefault(path.rpartition("/")[2].removesuffix(".in"), []).append(path)
    return found


@remembered
def _resolve(project: Project, folder: str, written: str) -> str | None:
    """The include path is not known, so of the files that end like this the nearest is taken."""
    if "." not in written or written.startswith(("hip/hip_", "/")):
        return None
    beside = posixpath.normpath(posixpath.join(folder, written))
    if not beside.startswith("..") and project.exists(beside):
        return beside
    fitting, inside = _ending_in(project, "/" + written.rpartition("../")[2]), f"{folder}/"
    # In sorted order, the path that shares most with this folder is next to it.
    place = bisect_left(fitting, inside)
    shared = (_common_start(path, inside) for path in fitting[max(0, place - 1) : place + 1])
    return fitting[bisect_left(fitting, max(shared, key=len))] if fitting else None


def _common_start(first: str, second: str) -> str:
    pairs = takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))
    return "".join(character for character, _ in pairs)


@remembered
def _ending_in(project: Project, ending: str) -> list[str]:
    candidates = _paths_by_name(project).get(ending.rpartition("/")[2], ())
    return [path for path in candidates if f"/{path}".removesuffix(".in").endswith(ending)]


@remembered
def includes(project: Project, source: Source) -> list[tuple[int, Source]]:
    """The place of each `#include` that names a file of the project, and that file."""
    folder = posixpath.dirname(source.path)
    paths = (
        (line.start(), _resolve(project, folder, decode(line[1]))) for line in _INCLUDE.finditer(source.data)
    )
    return [(at, header) for at, path in paths if path and (header := project.source(path))]


@remembered
def _includers_by_name(project: Project) -> dict[bytes, list[str]]:
    found: dict[bytes, list[str]] = {}
    for path in project.paths_by_language().get(Language.CPP, ()):
        with suppress(OSError):
            for written in set(_INCLUDE.findall(project.read(path) or b"")):
                found.setdefault(written.rpartition(b"/")[2], []).append(path)
    return found


def knows_includers(project: Project) -> bool:
    """Whether the index, which is costly to make, is there already."""
    return is_answered(project, _includers_by_name)


def includers(project: Project, header: Source) -> Iterator[tuple[Source, int]]:
    """Each file that includes the header, and where."""
    for path in _includers_by_name(project).get(header.name.removesuffix(".in").encode(errors="replace"), ()):
        if source := project.source(path):
            yield from ((source, at) for at, each in includes(project, source) if each.path == header.path)


def is_header(path: str) -> bool:
    return not path.endswith((".c", ".cc", ".cpp", ".cxx", ".cu", ".hip", ".cl", ".py", ".pyx"))
