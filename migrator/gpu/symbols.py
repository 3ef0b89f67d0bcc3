"""Finds the definitions that a name may mean in one file."""

import re
from collections.abc import Iterator

from migrator.files.project import Project
from migrator.gpu.cpp_definitions import Definition, definitions, may_define
from migrator.gpu.gpu_macros import WAVEFRONT_MACROS
from migrator.gpu.includes import includes, is_header
from migrator.languages import Language
from migrator.memo import Memo, remembered
from migrator.source import Source, encode

KERNEL_SET_FOLDER = "gfx_wave/"

# A header often relies on what was included before it. Only such names are worth a search of the project.
_ABOUT_WAVES = re.compile(
    r"(?i)warp_?size|wave(?:front)?_?size|shfl|ballot|(?:active|lane|full|warp|final)_?mask"
)
# Each holds a rule's trigger, so a run on the whole tree has already ruled out most headers.
_WAVE_HEADER_WORDS = (
    *(b"WARP", b"warpSize", b"WarpSize", b"warp_size", b"WAVE", b"shfl", b"SHFL", b"allot"),
    *(b"FULL_MASK", b"FINAL_MASK", b"LANE_MASK", b"ACTIVE_MASK", b"lanemask"),
)
_SETS_KEPT = 16


class Included(Memo):
    """All that some includes bring in. Thousands of generated files may share one."""

    def __init__(self, project: Project, direct: tuple[Source, ...]) -> None:
        super().__init__()
        self.headers = list(dict.fromkeys(direct))
        seen = set(direct)
        for source in self.headers:
            for header in _included_by(project, source):
                if header not in seen:
                    seen.add(header)
                    self.headers.append(header)

    @remembered
    def definitions(self, name: str, is_called: bool) -> list[Definition]:
        return _among(self.headers, name, is_called)


def _included_by(project: Project, source: Source) -> tuple[Source, ...]:
    """The kernel set is known by name instead."""
    return tuple(header for _, header in includes(project, source) if KERNEL_SET_FOLDER not in header.path)


@remembered
def _recent(project: Project) -> dict[tuple[Source, ...], Included]:
    return {}


class Symbols(Memo):
    def __init__(self, project: Project, source: Source) -> None:
        super().__init__()
        self.project = project
        self.source = source

    @remembered
    def included(self) -> Included:
        recent, direct = _recent(self.project), _included_by(self.project, self.source)
        included = recent.pop(direct, None) or Included(self.project, direct)
        recent[direct] = included
        if len(recent) > _SETS_KEPT:
            del recent[next(iter(recent))]
        return included

    @remembered
    def headers(self) -> list[Source]:
        """All that the file includes, directly or not."""
        return [each for each in self.included().headers if each.path != self.source.path]

    def own(self, name: str) -> list[Definition]:
        return definitions(self.source, name)

    @remembered
    def elsewhere(self, name: str, is_called: bool = False) -> list[Definition]:
        """In the headers that the file includes; failing that, in any header of the project."""
        defined = self.included().definitions(name, is_called)
        found = [each for each in defined if each.source.path != self.source.path]
        if found or not _ABOUT_WAVES.search(name) or name in ("warpSize", *WAVEFRONT_MACROS):
            return found
        return [each for each in _in_any_header(self.project, name) if each.source.path != self.source.path]


def _among(headers: list[Source], name: str, is_called: bool) -> list[Definition]:
    return [
        definition
        for header in headers
        if may_define(header, name, is_called)
        for definition in definitions(header, name)
        if definition.kind != "parameter"
    ]


@remembered
def _in_any_header(project: Project, name: str) -> list[Definition]:
    written = name.encode()
    return _among([header for header in _wave_headers(project) if written in header.data], name, True)


@remembered
def _wave_headers(project: Project) -> list[Source]:
    return list(project.search_in(_WAVE_HEADER_WORDS, _headers(project)))


@remembered
def aliases_anywhere(project: Project, name: str) -> list[Definition]:
    """For a type that no visible header defines. Each call searches the project, so few are made."""
    headers = project.search_in([encode(name)], _headers(project))
    return [each for each in _among(list(headers), name, False) if each.kind == "alias"]


def _headers(project: Project) -> Iterator[str]:
    paths = project.paths_by_language().get(Language.CPP, ())
    return (path for path in paths if is_header(path) and KERNEL_SET_FOLDER not in path)
