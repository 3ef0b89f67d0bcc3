"""Reads a `compile_commands.json`: how the build compiles each file. Nothing in it is run."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import Any, NamedTuple
lazy import json

from migrator.data.amd_targets import NATIVE, GpuTarget, parse_target, split_targets
from migrator.errors import MigrateError, describe
from migrator.files.project import Project
from migrator.files.reading import read_file
from migrator.source import decode

_USUAL_NAME = "compile_commands.json"
_HOW_TO_MAKE = "CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and `bear -- make` does for Make"

_WORD = re.compile(r"""(?:[^\s"'\\]++|\\.|"(?:[^"\\]++|\\.)*+"|'[^']*+')++""", re.DOTALL)
_QUOTING = re.compile(r"""\\(.)|"((?:[^"\\]++|\\.)*+)"|'([^']*+)'""", re.DOTALL)
_INPUT_OR_OUTPUT = re.compile(r" -(?:o|c|MF|MT) +[\w./][\w./+-]*+(?!\S)")
_INCLUDE_OPTIONS = ("-iquote", "-I", "-isystem", "-idirafter")  # in the order of the search
# The value of these is either joined to them or the next word.
_WITH_A_VALUE = ("-D", "-U", "-x", "-include", "--offload-arch", "-target-cpu", *_INCLUDE_OPTIONS)
_OPTION = re.compile(f"({'|'.join(_WITH_A_VALUE)})=?(.*)", re.DOTALL)
_NAMES_TARGETS = re.compile(
    r"--?(?:amdgpu-target|cuda-gpu-arch|march|mcpu|fsycl-targets|(?:acpp|hipsycl)-targets"
    r"|foffload(?:-options)?=\S*march)="
)
_NVIDIA_OPTION = re.compile(r"--?gencode|--generate-code|--?[\w-]+=(?:sm_|compute_|nvptx|nvidia_gpu)")
_LAUNCHERS = ("ccache", "sccache", "distcc", "icecc", "env")


class CompileCommand(NamedTuple):
    """What matters here of one run of a compiler. Many files share one."""

    compiler: str  # without its folder
    is_for_amd: bool
    targets: tuple[GpuTarget, ...]
    defines: frozendict[str, str]  # from -D and -U; a bare `-DX` gives "1"
    include_path: tuple[str, ...]  # in the order of the search. These paths are from the project's root,
    forced_includes: tuple[str, ...]  # and start with `..` where they leave it


class CompileDatabase:
    def __init__(self, file: str, root: str) -> None:
        """Raises MigrateError for a file that is no compile database of this project."""
        file = os.path.join(file, _USUAL_NAME) if os.path.isdir(file) else file
        self.place = os.path.relpath(file)
        self._root = root
        self._from_root = cache(self._path_from_root)
        self._parsed = cache(self._parse)
        try:
            self._entries = [self._located(file, number, each) for number, each in enumerate(_load(file), 1)]
            self._require_own_file()
        except MigrateError as error:
            raise MigrateError(f"{self.place}: {error}") from error

    @cached_property
    def commands(self) -> dict[str, list[CompileCommand]]:
        """By the path of the file that they compile, from the project's root."""
        found: dict[str, list[CompileCommand]] = {}
        for path, directory, command in self._entries:
            # Without the names of its input and outputs, a command is shared by many files, and parsed once.
            if isinstance(command, str):
                shared: str | tuple[str, ...] = _INPUT_OR_OUTPUT.sub("", command)
            else:
                shared = (_compiler(command), *_options(command, directory))
            parsed = self._parsed(shared, directory, path.endswith(".hip"))
            found.setdefault(path, []).append(parsed)
        return found

    @cached_property
    def amd_targets(self) -> tuple[GpuTarget, ...]:
        """Those of all its commands."""
        commands = (command for commands in self.commands.values() for command in commands)
        return tuple(dict.fromkeys(target for command in commands for target in command.targets))

    def _located(self, file: str, number: int, entry: Any) -> tuple[str, str, str | list[str]]:
        match entry:
            case {"file": str(path), "directory": str(directory), "arguments": [_, *_] as command}:
                if not all(isinstance(word, str) for word in command):
                    raise MigrateError(f"the `arguments` of entry {number} must be a list of strings")
            case {"file": str(path), "directory": str(directory), "command": str(command)} if command.strip():
                pass
            case _:
                raise MigrateError(
                    f"entry {number} needs `directory`, `file`, and either `command` or `arguments`"
                )
        directory = os.path.join(os.path.dirname(file), directory)
        return self._file_from_root(directory, path), directory, command

    def _require_own_file(self) -> None:
        """A database from another checkout would otherwise pass every file as not built."""
        own = (path for path, _, _ in self._entries if not path.startswith("../"))
        if not any(os.path.isfile(f"{self._root}/{path}") for path in own):
            first = os.path.normpath(f"{self._root}/{self._entries[0][0]}")
            raise MigrateError(
                f"it lists no file of {self._root} (its first is {first}); write it again for this checkout"
            )

    def _file_from_root(self, directory: str, path: str) -> str:
        path = os.path.join(directory, path)
        folder, name = os.path.split(os.path.realpath(path) if os.path.islink(path) else path)
        return f"{self._from_root(folder)}/{name}".removeprefix("./")

    def _path_from_root(self, folder: str) -> str:
        return os.path.relpath(os.path.realpath(folder), self._root)

    def _parse(self, command: str | tuple[str, ...], directory: str, is_hip_file: bool) -> CompileCommand:
        words = _split(command) if isinstance(command, str) else command
        compiler, options = _compiler(words), tuple(_options(words, directory))
        values: dict[str, list[str]] = {name: [] for name in _WITH_A_VALUE}
        defines: dict[str, str] = {}
        for name, value in (found.groups() for found in map(_OPTION.fullmatch, options) if found):
            values[name].append(value)
            if name == "-D":
                macro, has_value, text = value.partition("=")
                defines[macro] = text if has_value else "1"
            elif name == "-U":
                defines.pop(value, None)
        targets = _targets(values["--offload-arch"] + values["-target-cpu"], options)
        is_for_nvidia = (
            "nvcc" in compiler
            or "cuda" in values["-x"]
            or "__HIP_PLATFORM_NVIDIA__" in defines
            or any(map(_NVIDIA_OPTION.match, options))
        )
        is_hip = (
            is_hip_file
            or compiler.startswith("hipcc")
            or "hip" in values["-x"]
            or not defines.keys().isdisjoint(("__HIP_PLATFORM_AMD__", "__HIP_PLATFORM_HCC__"))
            or any("=amdgcn" in option for option in options)
        )
        # `native` alone does not tell the vendor.
        is_for_amd = any(each.name != NATIVE for each in targets) or (is_hip and not is_for_nvidia)
        folders = (each for name in _INCLUDE_OPTIONS for each in values[name])
        return CompileCommand(
            compiler,
            is_for_amd,
            targets if is_for_amd else (),
            frozendict(defines),
            tuple(self._from_root(os.path.join(directory, folder)) for folder in folders),
            tuple(self._file_from_root(directory, path) for path in values["-include"]),
        )


def compile_database(project: Project) -> CompileDatabase | None:
    """The one that a flag or a setting names. A stray build folder is never read."""
    file = project.settings.compile_commands
    return _database(os.path.join(project.root, file), project.root) if file else None


@cache
def _database(file: str, root: str) -> CompileDatabase:
    """Each pass of a fix has a Project of its own, and they share this."""
    return CompileDatabase(file, root)


def _load(file: str) -> list[Any]:
    try:
        with open(file, encoding="utf-8-sig", errors="surrogateescape") as stream:
            entries = json.load(stream, strict=False)
    except OSError as error:
        raise MigrateError(f"{describe(error)}; {_HOW_TO_MAKE}") from error
    except ValueError as error:
        raise MigrateError(f"it is not valid JSON ({error}); {_HOW_TO_MAKE}") from error
    if not isinstance(entries, list):
        raise MigrateError(f"it is no compile database, which is a list of commands; {_HOW_TO_MAKE}")
    if not entries:
        raise MigrateError("it lists no commands; write it again from a clean build")
    return entries


def _split(command: str) -> list[str]:
    """As a shell would. `shlex.split` takes twenty times as long, and a database has megabytes of this."""
    return [
        _QUOTING.sub(_unquoted, word) if '"' in word or "'" in word or "\\" in word else word
        for word in _WORD.findall(command)
    ]


def _unquoted(quoted: re.Match[str]) -> str:
    escaped, in_double_quotes, in_single_quotes = quoted.groups()
    if in_double_quotes is not None:
        return re.sub(r'\\(["\\$`])', r"\1", in_double_quotes)
    return str(escaped or in_single_quotes)


def _compiler(words: Iterable[str]) -> str:
    programs = (os.path.basename(word) for word in words if "=" not in word)
    return next((program for program in programs if program not in _LAUNCHERS), "")


def _options(words: Iterable[str], directory: str, may_open_files: bool = True) -> Iterator[str]:
    """Each option, joined to its value. The names of inputs and outputs are dropped."""
    pending = ""
    for word in words:
        if word == "-Xclang":  # it passes on the next word, as in `-Xclang -include -Xclang pch.h`
            continue
        if pending:
            yield f"{pending}={word}"
            pending = ""
        elif word in _WITH_A_VALUE:
            pending = word
        elif word.startswith("-"):
            yield word
        elif word.startswith("@") and may_open_files:
            more = read_file(os.path.join(directory, word[1:])) or b""
            yield from _options(_split(decode(more)), directory, may_open_files=False)


def _targets(offload_archs: list[str], options: tuple[str, ...]) -> tuple[GpuTarget, ...]:
    others = (option[named.end() :] for option in options if (named := _NAMES_TARGETS.match(option)))
    # `-march=native` is about the CPU.
    lists = (*offload_archs, *(each for each in others if each != NATIVE))
    found = [target for text in lists for item in split_targets(text) if (target := parse_target(item))]
    if "-mwavefrontsize64" in options:
        found = [target._replace(widths=(64,)) for target in found]
    return tuple(dict.fromkeys(found))
