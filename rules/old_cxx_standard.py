"""A build asks for a C++ standard that is too old for its Kokkos.

## What it finds
`CMAKE_CXX_STANDARD` in a run of CMake that builds Kokkos, and `cxxstd` in a Spack spec of Kokkos, where every
release in range needs a newer standard. Also `Kokkos_CXX_STANDARD`, which Kokkos refuses from 4.0.
An installed Kokkos raises the standard of the targets that link it, so a project that only calls
`find_package` still builds. That is a warning with `--to kokkos@X`, and quiet without it.

## Why it matters
Kokkos 4 needs C++17, and Kokkos 5 needs C++20. With an older standard, Kokkos refuses to configure.

## Example
```cmake
set(CMAKE_CXX_STANDARD 17)    # Kokkos 5 stops here; write 20
FetchContent_Declare(Kokkos GIT_REPOSITORY https://github.com/kokkos/kokkos.git GIT_TAG 5.0.2)
FetchContent_MakeAvailable(Kokkos)
```

## Fix safety
Unsafe, since the setting also applies to your own code and needs a compiler that has the new standard.
"""

import math
import posixpath
import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from migrator.files.project import Project
from migrator.findings import Edit, Finding, Fix, Level
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, decode
lazy from migrator.data.releases import Version, releases
lazy from migrator.data.requirements import requirements_of
lazy from migrator.facts.text_uses import is_in_a_pattern
lazy from migrator.facts.versions.cmake_files import cmake_files, project_folder
lazy from migrator.facts.versions.evidence import established_at, pins_beside
lazy from migrator.facts.versions.fetches import fetches
lazy from migrator.facts.versions.pins import expand, values_at
lazy from migrator.facts.versions.ranges import Basis, KokkosRange
lazy from migrator.kokkos.build_sites import (
    KOKKOS_FOLDER,
    commands_building_kokkos,
    deciding_range,
    fetches_kokkos,
    kokkos_specs,
    uses_kokkos,
)
lazy from migrator.syntax import cmake
lazy from migrator.syntax.dispatch import command_at, guard_texts
lazy from migrator.syntax.prose import is_in_running_text, is_only_shown
lazy from migrator.syntax.variables import assignments

from ._triggers import outside_cpp

TRIGGERS = outside_cpp(b"CMAKE_CXX_STANDARD", b"Kokkos_CXX_STANDARD") | dict.fromkeys(
    (Language.YAML, Language.SHELL, Language.DOCKER),
    (b"CMAKE_CXX_STANDARD", b"Kokkos_CXX_STANDARD", b"cxxstd=1"),
)

_KOKKOS = (b"Kokkos", b"kokkos", b"KOKKOS")
_KOKKOS_VARIABLE = "Kokkos_CXX_STANDARD"
_FIRST_TO_REFUSE_ITS_VARIABLE = (4, 0)
# A `-D` flag, CMake's `set`, or an entry of a preset.
_SETTING = (
    rb"""(?:-D ?["']?|(?P<set>(?i:\bset)\s*\(\s*)|")(?P<name>(?:CMAKE|Kokkos)_CXX_STANDARD)"""
    rb"""(?(set)\s+|(?::\w+)?(?:=|"\s*:\s*(?:\{[^{}]*?"value"\s*:\s*)?))\\?["']?"""
    rb"""(?P<value>\d\d\b|\$\{\{.*?\}\}|\$\{[^{}]*\}|\$\(\w+\)|\$\w+)"""
)
_IS_UNSET = rb'NOT[\s(]+(?:DEFINED\s+)?CMAKE_CXX_STANDARD\s*\)|STANDARD\W*\s+STREQUAL\s+""'
_SETS_AN_OPTION = rb"Kokkos_(?:ENABLE|ARCH)_"
_NAMES_AN_INSTALLATION = rb"Kokkos_(?:ROOT|DIR)\b(?::\w+)?[=\"]"


class _Reach(Enum):
    """Whether a setting gets to Kokkos's own CMake code."""

    SURELY = auto()
    PERHAPS = auto()
    OVERRULED = auto()  # the project takes an installed Kokkos, which raises the standard by itself
    NEVER = auto()


class _Standard(NamedTuple):
    """A place that sets the C++ standard."""

    name: str
    start: int  # of the name
    value_span: tuple[int, int]
    years: list[int]  # each value that it may have; empty if that is not known
    is_a_command: bool  # CMake's `set`

    def is_older_than(self, standard: int) -> bool:
        return any(_rank(year) < standard for year in self.years)


def check(source: Source, project: Project) -> Iterator[Finding]:
    if not _names_kokkos(source.data) and not _has_kokkos_in_cmake(project):
        return
    newest = requirements_of(releases()[-1]).cxx_standard
    for setting in _standards(source):
        if setting.name == _KOKKOS_VARIABLE or setting.is_older_than(newest):
            yield from _judge(project, source, setting)
    for package, found in kokkos_specs(project, source) if b"cxxstd=" in source.data else ():
        variant, deciding = package.variants.get("cxxstd"), deciding_range(found)
        if variant and variant.value.isdigit() and deciding:
            span = (variant.end - len(variant.value), variant.end)
            setting = _Standard("cxxstd", variant.start, span, [int(variant.value)], False)
            if setting.is_older_than(_needed(deciding)):
                yield _too_old(source, setting, deciding, Level.ERROR, "so Spack refuses this spec")


def _names_kokkos(data: bytes) -> bool:
    return any(word in data for word in _KOKKOS)


@remembered
def _has_kokkos_in_cmake(project: Project) -> bool:
    """Most projects that set a standard have no Kokkos, and this is the quickest way to tell."""
    return any(project.search(_KOKKOS, (Language.CMAKE,)))


@remembered
def _standards(source: Source) -> list[_Standard]:
    found = []
    for setting in re.finditer(_SETTING, source.data):
        start = setting.start("name")
        if (
            is_only_shown(source, start)
            or is_in_a_pattern(source, start)
            or is_in_running_text(source, start)
        ):
            continue
        years = _years(source, decode(setting["value"]), start)
        found.append(
            _Standard(decode(setting["name"]), start, setting.span("value"), years, bool(setting["set"]))
        )
    return found


def _years(source: Source, written: str, offset: int) -> list[int]:
    def lookup(name: str) -> list[str]:
        if written.startswith("${{"):  # each entry of a CI matrix is a job
            return [value for assignment in assignments(source, name) for value in assignment.values]
        return values_at(source, name, offset)

    values = expand(written, lookup)
    return [int(value) for value in values if re.fullmatch(r"[0-9]{2}", value)]


def _needed(found: KokkosRange) -> int:
    return requirements_of(found.releases[0]).cxx_standard


def _judge(project: Project, source: Source, setting: _Standard) -> Iterator[Finding]:
    is_in_a_build_file = setting.is_a_command and source.language is Language.CMAKE
    reach = (_reach_of_command if is_in_a_build_file else _reach_of_flag)(project, source, setting)
    found = (
        deciding_range(established_at(project, source, setting.start)) if reach is not _Reach.NEVER else None
    )
    # A project that bundles Kokkos, as LAMMPS does, chooses the standard for it.
    if found is None or found.is_foreign:
        return
    is_moving, needed = found.basis is Basis.TARGET, _needed(found)
    if setting.name == _KOKKOS_VARIABLE and found.releases[0] >= _FIRST_TO_REFUSE_ITS_VARIABLE:
        if reach is _Reach.SURELY:
            yield _refused_variable(source, setting, found)
    elif not setting.is_older_than(needed):
        return
    elif reach is _Reach.OVERRULED:
        if is_moving:
            effect = "so CMake overrules this setting for each target that links Kokkos"
            yield _too_old(source, setting, found, Level.WARNING, effect)
    elif reach is _Reach.SURELY and needed not in setting.years and len(set(setting.years)) == 1:
        yield _too_old(source, setting, found, Level.ERROR, "so it refuses to configure")
    else:
        effect = "so it refuses to configure if an older standard from here reaches it"
        yield _too_old(source, setting, found, Level.WARNING if is_moving else Level.NOTE, effect)


def _too_old(source: Source, setting: _Standard, found: KokkosRange, level: Level, effect: str) -> Finding:
    needed, (start, end) = _needed(found), setting.value_span
    message = (
        f"Kokkos {found.releases[0].series} needs C++{needed}, {effect}; {found.evidence}. Write `{needed}`."
    )
    is_literal = source.data[start:end].isdigit() and level is not Level.NOTE
    fix = Fix((Edit(source.path, start, end, str(needed)),), safe=False) if is_literal else None
    return Finding(level, setting.start, end, message, fix)


def _refused_variable(source: Source, setting: _Standard, found: KokkosRange) -> Finding:
    end = setting.start + len(setting.name)
    message = (
        f"Since {Version(*_FIRST_TO_REFUSE_ITS_VARIABLE).series}, Kokkos stops at `{setting.name}`; "
        f"{found.evidence}. Set `CMAKE_CXX_STANDARD`, to {_needed(found)} or later."
    )
    fix = Fix((Edit(source.path, setting.start, end, "CMAKE_CXX_STANDARD"),), safe=False)
    return Finding(Level.ERROR, setting.start, end, message, fix)


def _reach_of_flag(project: Project, source: Source, setting: _Standard) -> _Reach:
    """For a command line or a preset."""
    around = cmake.command_at(source, setting.start) if source.language is Language.CMAKE else None
    if around and fetches_kokkos(around):
        return _Reach.SURELY
    command = source.data[slice(*command_at(source, setting.start))]
    if re.search(_NAMES_AN_INSTALLATION, command):
        return _Reach.OVERRULED
    sets_options = setting.name == _KOKKOS_VARIABLE or re.search(_SETS_AN_OPTION, command) is not None
    names_its_sources = re.search(
        rf"""(?:-S ?|\s)["']?(?:[^\s=]*/)?{KOKKOS_FOLDER}/?["']?(?:\s|\Z)""", decode(command)
    )
    if names_its_sources or (sets_options and any(pins_beside(project, source, setting.start))):
        return _Reach.SURELY
    top = project_folder(project, posixpath.dirname(source.path))
    if setting.name != _KOKKOS_VARIABLE and _sets_its_own_standard(project, top):
        return _Reach.NEVER
    if sets_options:
        return _Reach.SURELY
    if source.language is Language.DOC or not _kokkos_builds(project, top):
        return _Reach.NEVER
    if source.name.endswith("Presets.json"):
        return _Reach.SURELY
    # A script that fetches something may be configuring that.
    return _Reach.NEVER if fetches(source) else _Reach.PERHAPS


@remembered
def _sets_its_own_standard(project: Project, top: str) -> bool:
    """Whether the project's top file may hide the value that a command line or a cache file gives."""
    lists = project.source(posixpath.join(top, "CMakeLists.txt"))
    if lists is None:
        return False
    for setting in _standards(lists):
        command = cmake.command_at(lists, setting.start)
        is_a_default = any(re.search(_IS_UNSET, guard) for guard in guard_texts(lists, setting.start))
        if setting.is_a_command and command and len(command.arguments) == 2 and not is_a_default:
            return True
    return False


@remembered
def _kokkos_builds(project: Project, top: str) -> list[tuple[Source, cmake.Command]]:
    """The commands that build Kokkos in the CMake project at this folder."""
    own = (file for file in cmake_files(project) if not top or file.path.startswith(f"{top}/"))
    return [(file, command) for file in own for command in commands_building_kokkos(project, file)]


def _reach_of_command(project: Project, source: Source, setting: _Standard) -> _Reach:
    """For a `set` in a CMake file."""
    folder = posixpath.dirname(source.path)
    is_a_list_file = source.name == "CMakeLists.txt"
    # A `CMakeLists.txt` speaks for its own folder. Any other file may be included from the top.
    scope = folder if is_a_list_file else project_folder(project, folder)
    builds = _kokkos_builds(project, scope)
    files = (source, *(file for file, _ in builds))
    # A project that also sets a newer standard chooses between the two, as by `if(USE_KOKKOS)`.
    if setting.name != _KOKKOS_VARIABLE and any(
        _newest_set_in(file) > _rank(max(setting.years)) for file in files
    ):
        return _Reach.NEVER
    ways = (command if file is source else _command_reading(source, file) for file, command in builds)
    entries = [entry for entry in ways if entry]
    if not is_a_list_file and not entries:
        return _reach_of_module(project, source, scope)
    if not builds:
        return _Reach.OVERRULED if uses_kokkos(project, scope) else _Reach.NEVER
    if not entries:
        return _Reach.PERHAPS
    later = [entry for entry in entries if entry.start > setting.start]
    if not later:
        return _Reach.OVERRULED
    return _Reach.SURELY if any(_is_in_force(source, setting, entry) for entry in later) else _Reach.PERHAPS


@remembered
def _newest_set_in(source: Source) -> float:
    """The rank of the newest standard that a `set` gives. A value that is not known may be any."""
    commands = (setting for setting in _standards(source) if setting.is_a_command)
    return max((max(map(_rank, setting.years), default=math.inf) for setting in commands), default=0)


def _rank(year: int) -> int:
    """C++98 comes before C++11."""
    return 0 if year == 98 else year


def _reach_of_module(project: Project, source: Source, top: str) -> _Reach:
    """For a file that does not lead to Kokkos itself: a cache file, or a module of the top file."""
    lists = project.source(posixpath.join(top, "CMakeLists.txt"))
    if _sets_its_own_standard(project, top):
        return _Reach.NEVER
    if re.search(_SETS_AN_OPTION, source.data):
        return _Reach.PERHAPS
    if lists is None or not _command_reading(lists, source):
        return _Reach.NEVER
    if _kokkos_builds(project, top):
        return _Reach.PERHAPS
    return _Reach.OVERRULED if uses_kokkos(project, top) else _Reach.NEVER


def _command_reading(source: Source, file: Source) -> cmake.Command | None:
    """The command in `source` through which CMake gets to the other file."""
    path = posixpath.relpath(file.path, posixpath.dirname(source.path) or ".")
    for entry in cmake.commands(source, "add_subdirectory", "include"):
        named = re.sub(r"\A.*\}/", "", entry.arguments[0].text).rstrip("/") if entry.arguments else ""
        if path.startswith(f"{named}/") or f"/{path}".endswith((f"/{named}", f"/{named}.cmake")):
            return entry
    return None


def _is_in_force(source: Source, setting: _Standard, entry: cmake.Command) -> bool:
    """Whether the setting runs whenever the entry does. A default for an unset standard counts."""
    conditionals = cmake.conditionals(source)
    shared = {(opener.start, value) for opener, value in conditionals.guards_at(entry.start)}
    return all(
        (opener.start, value) in shared or b"CXX_STANDARD" in source.data[opener.start : opener.end]
        for opener, value in conditionals.guards_at(setting.start)
    )
