"""Presets that set an option, and the commands and files that load them."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from migrator.data.gpus import gpu_meant_by, gpus_by_keyword
from migrator.data.options import ARCH
from migrator.facts.build_files import holding
from migrator.facts.builds import build_at, leading_to, runs
from migrator.files.project import Project
from migrator.kokkos.flags import group_of, surely_together
from migrator.kokkos.names import names
from migrator.kokkos.uses import Form, Role, Use, use_of
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, decode
from migrator.syntax import cmake
from migrator.syntax.dispatch import command_at, in_comment
from migrator.syntax.variables import EXPANSION

_PRESET_FILES = ("CMakePresets.json", "CMakeUserPresets.json")
_WITH_PRESETS = (Language.CMAKE, Language.JSON)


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


def _loaded_by(project: Project, use: Use) -> list[Source]:
    written = presets_of(use.source, command_at(use.source, use.name.start)) if use.form is Form.FLAG else []
    return [
        source for each in written for path in preset_paths(project, each) if (source := project.source(path))
    ]


def loads_only_others(project: Project, use: Use, preset: Source) -> bool:
    """Whether a command names its presets, and this file is not among what they bring in."""
    loaded = _loaded_by(project, use)
    if not loaded or not is_cache_file(project, preset) or use.source is preset:
        return False
    build = build_at(project, preset, 0)
    return not any(runs(project, build_at(project, each, 0), build) for each in loaded)


def loads_an_unseen_preset(project: Project, use: Use) -> str:
    """A preset that the command loads, and that is none of the project's files. Otherwise empty."""
    written = presets_of(use.source, command_at(use.source, use.name.start)) if use.form is Form.FLAG else []
    return next((preset for preset in written if not preset_paths(project, preset)), "")


def may_load_presets(use: Use) -> bool:
    """False for a command that is wholly in view, and names no file of settings."""
    command = re.compile(rb"""(?<![\w-])(?:-C|--preset|--toolchain)|\.cmake\b|\s["']?(?:\$(?![\w{}]*/)|`)""")
    return command.search(use.source.data, *command_at(use.source, use.name.start)) is not None


@remembered
def is_cache_file(project: Project, source: Source) -> bool:
    """Whether a file of settings takes part only in the commands that load it, as with `cmake -C`."""
    if source.language is Language.JSON or source.name == "CMakeLists.txt":
        return source.name in _PRESET_FILES
    callers = (
        region.source
        for build in leading_to(project, build_at(project, source, 0))
        for region in build.regions
    )
    return not any(caller.name == "CMakeLists.txt" for caller in callers)


def switched_on_by_presets(project: Project, use: Use) -> Iterator[Use]:
    """The architectures that a command's cache files surely switch on, and that its flags leave alone."""
    command = use.source.data[slice(*command_at(use.source, use.name.start))]
    for written in (
        presets_of(use.source, command_at(use.source, use.name.start)) if use.form is Form.FLAG else ()
    ):
        paths = preset_paths(project, written)
        preset = project.source(paths[0]) if len(paths) == 1 else None
        if preset and preset.language is Language.CMAKE and b"-U" not in command:
            settings = (use_of(preset, name) for name in names(preset) if name.text.startswith(ARCH))
            last = {
                each.name.text: each for each in settings if each.role is Role.SETS and not is_dead_code(each)
            }
            for option, setting in last.items():
                is_cached = b"CACHE" in preset.data[slice(*setting.span)]
                is_sure = setting.on and is_cached and not cmake.branch_at(preset, setting.name.start)
                if is_sure and option not in group_of(use):
                    yield setting


def rival_of(project: Project, use: Use, with_presets: bool) -> Use | None:
    """A setting of another AMD GPU that may be on beside this one. The project's presets count on request."""
    others = [
        other
        for other in group_of(use).values()
        if use.form is not Form.FLAG or surely_together(*sorted((other, use), key=lambda each: each.span))
    ]
    if with_presets:
        others += _in_presets(project, use)
    gpu = gpu_meant_by(use.name.keyword)
    rivals = (other for other in others if other.may_be_on and other.name != use.name)
    return next((other for other in rivals if gpus_by_keyword().get(other.name.keyword, gpu) != gpu), None)


def _in_presets(project: Project, use: Use) -> Iterator[Use]:
    """The settings of the presets that a command loads, and of the CMake code that every build reads."""
    loaded = _loaded_by(project, use)
    for source in holding(project, (ARCH.encode(),), (Language.CMAKE, Language.JSON)):
        if source is not use.source and (source in loaded or not is_cache_file(project, source)):
            settings = (use_of(source, name) for name in names(source) if name.text not in group_of(use))
            yield from filter(is_preset, settings)
