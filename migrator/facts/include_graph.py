"""Which of a project's C++ files include which, and so which compile commands reach a header."""

import os
import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterator

from migrator.facts.build_folders import folders_above
from migrator.facts.compile_database import CompileCommand, compile_database
from migrator.facts.vendor_words import Vendor, vendor_of
from migrator.files.project import Project
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import BOM, Source, decode
from migrator.syntax.conditions import Term, integer, is_reached
from migrator.syntax.preprocessor import directive_at

_INCLUDE = re.compile(rb'include[ \t]*(["<])([^">\n\0]+)[">]')
# A project may have a file of such a name, or a stand-in that only some builds read.
_SYSTEM_HEADER = re.compile(
    rb"<(?:assert|complex|ctype|errno|float|limits|math|memory|signal|std\w+|string|time)\.h"
    rb'|[<"](?:hip/hip_|cuda\.h|cuda_(?:runtime|fp|bf)|cublas|mma\.h)'
)
# Unlike `__gfx90a__` or `USE_HIP_GRAPHS`, such a macro is defined in every AMD build.
_IS_ANY_AMD_BUILD = re.compile(
    r"(?:(?:USE|ENABLE|WITH|HAVE)_(?:HIP|ROCM)|__HIPCC__|__HIP__|PLATFORM_AMD__)\Z"
)
_COMPILED = (".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".hip", ".cl", ".py", ".pyx")


def is_header(path: str) -> bool:
    return not path.lower().endswith(_COMPILED)


def included_paths(project: Project, path: str) -> list[tuple[int, str]]:
    """The offset of each `#include` that names a file of the project, and that file's path."""
    command = next(iter(_amd_commands(project, path)), None)
    return _included_under(project, path, command.include_path if command else None)


def includers(project: Project, header: Source) -> Iterator[tuple[Source, int]]:
    """Each file that includes the header, and where. The first call reads all the project's C++."""
    for path in _may_include(project, header.path):
        offsets = [offset for offset, included in included_paths(project, path) if included == header.path]
        if offsets and (source := project.source(path)):
            yield from ((source, offset) for offset in offsets)


def includer_paths(project: Project, path: str) -> Iterator[str]:
    """All that include a file, directly or not, in whichever branch. This keeps no file in memory."""
    found, seen = [path], {path}
    for each in found:
        for includer in _may_include(project, each):
            if includer not in seen and any(
                header == each for _, header in included_paths(project, includer)
            ):
                seen.add(includer)
                found.append(includer)
                yield includer


def amd_includers(project: Project, file: Source) -> Iterator[Source]:
    """The file, and then all that include it, directly or not, in a branch that an AMD build may take."""
    found, seen = [file], {file.path}
    for each in found:
        yield each
        for includer, offset in includers(project, each):
            if includer.path not in seen and may_be_read_for_amd(includer, offset):
                seen.add(includer.path)
                found.append(includer)


def may_be_read_for_amd(source: Source, offset: int, command: CompileCommand | None = None) -> bool:
    """False for an `#include` that is commented out, or that the vendor or a `-D` rules out."""

    def macro(term: Term) -> int | None:
        if term.kind not in ("defined", "name"):
            return None
        if command and term.name in command.defines:
            return 1 if term.kind == "defined" else integer(command.defines[term.name])
        if vendor_of(term.name) is Vendor.NVIDIA:
            return 0
        return 1 if term.kind == "defined" and _IS_ANY_AMD_BUILD.search(term.name) else None

    return directive_at(source, offset) is not None and is_reached(source, offset, macro) is not False


def amd_commands(project: Project, source: Source) -> tuple[CompileCommand, ...]:
    """The compile database's commands for AMD that compile this file, or reach it by includes."""
    return _amd_commands(project, source.path) if project.settings.compile_commands else ()


@remembered
def _amd_commands(project: Project, path: str) -> tuple[CompileCommand, ...]:
    starts = _amd_commands_by_start(project)
    if not starts or (path in starts and not is_header(path)):
        return tuple(starts.get(path, ()))
    # Only the files that may lead to this one are followed, which are few beside all that a command reads.
    leading, may_lead = [path], {path}
    by_command: dict[CompileCommand, list[str]] = {}
    for file in leading:
        new = [each for each in _may_include(project, file) if each not in may_lead]
        may_lead.update(new)
        leading += new
        for command in starts.get(file, ()):
            by_command.setdefault(command, []).append(file)
    return tuple(each for each, files in by_command.items() if _reaches(project, each, files, path, may_lead))


def _reaches(
    project: Project, command: CompileCommand, starts: list[str], goal: str, among: set[str]
) -> bool:
    pending, seen = starts[::-1], set(starts)
    while pending and goal not in seen:
        if source := project.source(pending.pop()):
            for offset, header in _included_under(project, source.path, command.include_path):
                if header in among and header not in seen and may_be_read_for_amd(source, offset, command):
                    seen.add(header)
                    pending.append(header)
    return goal in seen


@remembered
def _amd_commands_by_start(project: Project) -> dict[str, dict[CompileCommand, None]]:
    """The project's files at which each command starts to read."""
    database = compile_database(project)
    own = set(project.paths()) if database else set()
    found: dict[str, dict[CompileCommand, None]] = {}
    for listed, commands in database.commands.items() if database else ():
        for command in (each for each in commands if each.is_for_amd):
            for path in (listed, *command.forced_includes):
                # A unity build or a precompiled header is a generated file that includes the real ones.
                is_generated = path not in own or "/CMakeFiles/" in path
                inside = _included_under(project, path, command.include_path) if is_generated else []
                for start in (path, *(header for _, header in inside)):
                    found.setdefault(start, {})[command] = None
    return found


@remembered
def _included_under(
    project: Project, path: str, include_path: tuple[str, ...] | None
) -> list[tuple[int, str]]:
    """With None, the include path is not known."""
    folder = posixpath.dirname(path)
    lines = _INCLUDE.finditer(project.contents(path).removeprefix(BOM))
    found = ((line.start(), _resolve(project, folder, line[1], line[2], include_path)) for line in lines)
    return [(offset, header) for offset, header in found if header]


@remembered
def _resolve(
    project: Project, folder: str, opener: bytes, name: bytes, include_path: tuple[str, ...] | None
) -> str | None:
    written = decode(name)
    if written.startswith("/"):
        folder, written, include_path = "", posixpath.relpath(written, project.root), ("",)
    searched = (folder, *(include_path or ())) if opener == b'"' or include_path is None else include_path
    for each in searched:
        path = posixpath.normpath(posixpath.join(each, written))
        if not path.startswith("../") and project.exists(path):
            is_linked = project.is_behind_link(path)  # as a build's `include/app -> ../src` is
            return (
                os.path.relpath(os.path.realpath(f"{project.root}/{path}"), project.root)
                if is_linked
                else path
            )
    is_guessed = include_path is None and "." in written and not _SYSTEM_HEADER.match(opener + name)
    return _nearest_ending_in(project, folder, written) if is_guessed else None


def _nearest_ending_in(project: Project, folder: str, written: str) -> str | None:
    """The include path is not known, so of the files that end like this the nearest is taken."""
    fitting = _ending_in(project, "/" + written.rpartition("../")[2])
    for above in folders_above(f"{folder}/"):
        inside = f"{above}/".lstrip("/")
        place = bisect_left(fitting, inside)
        if place < len(fitting) and fitting[place].startswith(inside):
            return fitting[place]
    return None


@remembered
def _ending_in(project: Project, ending: str) -> list[str]:
    candidates = _paths_by_name(project).get(ending.rpartition("/")[2], ())
    return [path for path in candidates if f"/{path}".removesuffix(".in").endswith(ending)]


@remembered
def _paths_by_name(project: Project) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in _cpp_paths(project):
        found.setdefault(_name_in_includes(path), []).append(path)
    return found


def _may_include(project: Project, path: str) -> list[str]:
    """The files that include some file of this name."""
    return _includers_by_name(project).get(_name_in_includes(path), [])


@remembered
def _includers_by_name(project: Project) -> dict[str, list[str]]:
    found: dict[bytes, list[str]] = {}
    for path in _cpp_paths(project):
        for name in {written.rpartition(b"/")[2] for _, written in _INCLUDE.findall(project.contents(path))}:
            found.setdefault(name, []).append(path)
    return {decode(name): paths for name, paths in found.items()}


def _cpp_paths(project: Project) -> list[str]:
    return project.paths_by_language().get(Language.CPP, [])


def _name_in_includes(path: str) -> str:
    """The build makes `config.h` from `config.h.in`."""
    return path.rpartition("/")[2].removesuffix(".in")
