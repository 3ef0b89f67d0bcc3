"""Presets that set an option, and the commands and files that load them."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from migrator.data.options import ARCH
from migrator.facts.build_files import BUILD_LANGUAGES, holding, names
from migrator.facts.versions.evidence import pins_beside
from migrator.files.project import Project
from migrator.kokkos.uses import Form, Role, Use, uses
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, decode, encode
from migrator.syntax.dispatch import command_at, in_comment
from migrator.syntax.variables import EXPANSION

_PRESET_FILES = ("CMakePresets.json", "CMakeUserPresets.json")
_WITH_PRESETS = (Language.CMAKE, Language.JSON)
_WITH_COMMANDS = (*BUILD_LANGUAGES, Language.JSON, Language.PYTHON, Language.DOC)


def is_preset(use: Use) -> bool:
    is_declared = (use.form, use.source.language) in (
        (Form.COMMAND, Language.CMAKE),
        (Form.ENTRY, Language.JSON),
    )
    return is_declared and not in_comment(use.source, use.name.start)


def is_dead_code(use: Use) -> bool:
    """A commented-out flag is an instruction to users. A commented-out `set` is not."""
    return use.form is not Form.FLAG and in_comment(use.source, use.name.start)


def runs_cmake(use: Use) -> bool:
    return _runs_cmake(use.source, command_at(use.source, use.name.start))


@remembered
def _runs_cmake(source: Source, command: tuple[int, int]) -> bool:
    return re.compile(rb"(?<![\w.-])cmake3?\}?\s").search(source.data, *command) is not None


@remembered
def settings(
    project: Project, keyword: str, on: bool, languages: tuple[Language, ...] = _WITH_COMMANDS
) -> list[Use]:
    name = ARCH + keyword
    found = (use for source in holding(project, (name.encode(),), languages) for use in uses(source, name))
    return [use for use in found if use.role is Role.SETS and use.may_be_on == on]


@remembered
def presets_of(source: Source, command: tuple[int, int]) -> list[str]:
    """The presets that a command loads, as it writes them."""
    text = source.data[slice(*command)]
    cached = re.findall(rb"""(?<![\w-])-C[\s\\"',]*([^\s"',\\]+)""", text)
    named = [_PRESET_FILES[0]] if b"--preset" in text else []
    return [
        decode(path) for path in cached if _runs_cmake(source, command) or path.endswith(b".cmake")
    ] + named


@remembered
def preset_paths(project: Project, written: str) -> list[str]:
    """The project's files that a written path may stand for: those with the longest ending in common."""
    parts = [part for part in re.sub(EXPANSION, "*", written).split("/") if part not in ("", ".", "..")]
    if not parts or not parts[-1].strip("*"):
        return []
    groups = project.paths_by_language()
    found = [path for language in (*_WITH_PRESETS, Language.DOC) for path in groups.get(language, ())]
    best: list[str] = []
    for count in range(1, len(parts) + 1):
        found = [path for path in found if fnmatchcase(f"/{path}", "*/" + "/".join(parts[-count:]))]
        # A folder that the project has not got is someone else's, unless the file stands at the top.
        if count == 2 and not found:
            return [path for path in best if "/" not in path]
        best = found or best
    return best


def _loaded_by(project: Project, use: Use) -> list[str]:
    written = presets_of(use.source, command_at(use.source, use.name.start)) if use.form is Form.FLAG else []
    return [path for each in written for path in preset_paths(project, each)]


def loads_only_others(project: Project, use: Use, source: Source) -> bool:
    """Whether a command names its presets, and this file is not among what they bring in."""
    command = command_at(use.source, use.name.start)
    if use.form is not Form.FLAG or source.name == "CMakeLists.txt" or not presets_of(use.source, command):
        return False
    return not _reaches(project, use, source) and use.source is not source and bool(_loaded_by(project, use))


def _reaches(project: Project, use: Use, preset: Source) -> bool:
    if is_preset(use):
        return (
            names(use.source, preset)
            or use.source.name == "CMakeLists.txt"
            or {use.source.name, preset.name} == set(_PRESET_FILES)
        )
    if preset.name == "CMakeLists.txt":
        # A command with a pin of its own builds that Kokkos, and not this project.
        return use.form is Form.FLAG and not any(pins_beside(project, use.source, use.name.start))
    start, end = command_at(use.source, use.name.start)
    if use.source.data.find(encode(preset.name), start, min(end, start + 8000)) >= 0:
        return True
    loaded = filter(None, map(project.source, _loaded_by(project, use)))
    return any(each is preset or names(each, preset) for each in loaded)


def partners(project: Project, use: Use) -> Iterator[Use]:
    """The settings of the same option, in other files, that may be made in the same run of CMake."""
    keyword = use.name.keyword
    if is_dead_code(use):
        return
    for other in _elsewhere(project, use.source, keyword, is_preset(use)):
        if (is_preset(other) and _reaches(project, use, other.source)) or (
            is_preset(use) and _reaches(project, other, use.source)
        ):
            yield other


@remembered
def _elsewhere(project: Project, source: Source, keyword: str, of_any_form: bool) -> list[Use]:
    every = settings(project, keyword, True, _WITH_COMMANDS if of_any_form else _WITH_PRESETS)
    return [
        use
        for use in every
        if use.source is not source and (of_any_form or is_preset(use)) and not is_dead_code(use)
    ]
