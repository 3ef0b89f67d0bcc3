"""The GPUs that a file is built for, and so the wave sizes in play."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from migrator.data.amd_targets import NATIVE, SPELLING, GpuTarget, amd_targets, parse_target
from migrator.data.gpus import gpus_by_keyword
from migrator.facts.build_folders import build_paths, files_serving, folder_served, folders_above, uncommented
from migrator.facts.compile_database import compile_database
from migrator.facts.fact import Fact, Standing
from migrator.files.project import Project
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, decode
lazy from migrator.facts.include_graph import amd_commands
lazy from migrator.syntax import cmake
lazy from migrator.syntax.prose import is_only_shown

type Gpus = Fact[tuple[GpuTarget, ...]]

_ASSUMED = ("gfx90a", "gfx942", "gfx950")  # HPC runs on gfx9
_SEARCHED = (b"gfx", b"GFX", b"VEGA", b"Vega", b"NAVI", b"Navi", b"amdgcnspirv", b"native")

_TARGET = re.compile(rf"(?<![\w./]){SPELLING}(?![\w./]|-\w)".encode())
_BETWEEN_ITEMS = re.compile(rb"""(?:[\s,;"'\\]|- |sm_\w+)*""")
# The last word before a list, and the punctuation after it. Other variables may stand first in the list.
_HOLDER = re.compile(
    rb"""(?<![\w$-])(?P<dollar>\$[{(]?)?(?P<name>[\w-]++)(?::[A-Z]+\b)?"""
    rb"""(?P<gap>(?:[\s"'`\[\](){}:?+=,;\\>|-]|\$[{(]?\w+|\b(?:type|value|default|STRING|FORCE)\b)*+)\Z"""
)
_ASSIGNS_AN_EXPRESSION = re.compile(rb"[ \t]*\w+[ \t]*(?:[:?]?=|:)[ \t]*(?=\$\(shell\b|\$\{\{)")
_HOLDS_TARGETS = re.compile(
    rb"(?i)-(?:march|mcpu)\Z|\Acraype-accel-amd-\Z|\A-*D?(?:arch|archs|gpu|gpus|target|targets)\Z"
    rb"|(?:gpu|hip|rocm|amd|gfx|offload|device|sycl|acpp)[\w-]*(?:arch(?:s|es|itectures?)?|targets?)(?:_list)?\Z"
)
# A list of the targets that have one width, or that are left out, is no list of what is built.
_HOLDS_A_SUBSET = re.compile(rb"(?i)wave|warp|dna|unsupported|exclude|skip|deny|blacklist|no-offload")
# The flags and variables from which compilers, CMake, PyTorch and Spack take their targets.
READ_BY_TOOLS = (
    r"--?(?:offload-arch|amdgpu-target|march|mcpu)|amdgpu_target"
    r"|(?:-D)?(?:(?:CMAKE_)?HIP_ARCHITECTURES|(?:AMD)?GPU_TARGETS|PYTORCH_ROCM_ARCH|HCC_AMDGPU_TARGET)"
)
_IS_ABOUT_AMD = re.compile(rb"(?i)hip|rocm|amd|offload|gpu_targets")
_KOKKOS_OPTION = re.compile(
    rb"""(?i:Kokkos_ARCH_(\w+)(?::BOOL)?(?:[\s"':={,]|type|BOOL|value)+(?:ON|TRUE|YES|1)\b)"""
    rb"""|KOKKOS_ARCH[ \t]*[:?+]?=[ \t"']*([\w, ]+)"""
)


class NamedGpu(NamedTuple):
    """A statement in the project that builds for a GPU."""

    target: GpuTarget
    source: Source
    offset: int  # of the list that holds it
    span: tuple[int, int]
    holder: str  # the flag, variable or Kokkos option that gets it

    @property
    def is_for_kokkos(self) -> bool:
        return self.holder == "Kokkos_ARCH"

    @property
    def reaches_the_compiler(self) -> bool:
        """False for a variable of the project's own, which the build may filter or ignore."""
        if self.is_for_kokkos or re.fullmatch(READ_BY_TOOLS, self.holder):
            return True
        return self.holder.encode() in _passed_to_tools(self.source)


def gpus_for(project: Project, source: Source) -> Gpus:
    """Those that the file is built for today, and those that `--to` adds."""
    today = _gpus_today(project, source)
    added = [target for name in project.settings.to.gpus if (target := parse_target(name))]
    return Fact(_each_once([*today.value, *added]), "--to", Standing.GIVEN) if added else today


def _gpus_today(project: Project, source: Source) -> Gpus:
    """The user's, or the compile database's, or those of the nearest build that names any, or gfx9."""
    return _gpus_for(source, project)


@remembered
def _gpus_for(source: Source, project: Project) -> Gpus:
    database = compile_database(project)
    compiled_for = (target for command in amd_commands(project, source) for target in command.targets)
    if database and not project.settings.gpu_targets and (targets := _each_once(compiled_for)):
        return Fact(targets, database.place, Standing.GIVEN)
    read = (gpus_read_in(project, folder) for folder in folders_above(source.path))
    return given_gpus(project) or next(filter(None, read), None) or assumed_gpus()


def widths_for(project: Project, source: Source) -> tuple[int, ...]:
    """The wave sizes in play: 64, 32 or both, in that order."""
    widths = {width for target in gpus_for(project, source).value for width in target.widths}
    return tuple(sorted(widths, reverse=True))


def doubt_about_width(project: Project, source: Source, lanes: int) -> str:
    """Why a fault that shows only at this width is a note. Empty if the width is in play."""
    if lanes in widths_for(project, source):
        return ""
    example = "gfx1100" if lanes == 32 else "gfx942"
    return f"No {lanes}-lane GPU is named: if you build for one, such as {example}, add it to --gpu-targets."


def given_gpus(project: Project) -> Gpus | None:
    settings, database = project.settings, compile_database(project)
    if settings.gpu_targets:
        targets = _each_once(filter(None, map(parse_target, settings.gpu_targets)))
        return Fact(targets, settings.origins["gpu_targets"], Standing.GIVEN)
    if database and database.amd_targets:
        return Fact(database.amd_targets, database.place, Standing.GIVEN)
    return None


def assumed_gpus() -> Gpus:
    return Fact(tuple(amd_targets()[name] for name in _ASSUMED), "", Standing.ASSUMED)


@remembered
def gpus_read_in(project: Project, folder: str) -> Gpus | None:
    """Those that the build files and scripts of exactly this folder name."""
    named = [each for source in files_serving(project, folder, _SEARCHED) for each in named_gpus(source)]
    if not named:
        return None
    first: dict[GpuTarget, str] = {}
    for each in named:
        first.setdefault(each.target, each.source.cite(each.offset))
    return Fact(tuple(first), ", ".join(dict.fromkeys(first.values())), Standing.READ)


def gpus_by_folder(project: Project) -> dict[str, Gpus]:
    """For each folder whose own build names GPUs."""
    likely = project.search_in(_SEARCHED, build_paths(project))
    folders = sorted({folder_served(project, source.path) for source in likely})
    return {folder: gpus for folder in folders if (gpus := gpus_read_in(project, folder))}


@remembered
def named_gpus(source: Source) -> list[NamedGpu]:
    found = (*_in_target_lists(source), *_in_kokkos_options(source))
    return [each for each in found if not _only_speaks_of(source, each.offset)]


def _in_target_lists(source: Source) -> Iterator[NamedGpu]:
    text = uncommented(source)
    holder, start, end = b"", 0, -1
    for found in _TARGET.finditer(text) if _may_list_targets(text) else ():
        if end < 0 or not _BETWEEN_ITEMS.fullmatch(text, end, found.start()):
            # A target may be one outcome of an expression, as in `GPU_ARCH ?= $(shell ... || echo gfx942)`.
            expression = _ASSIGNS_AN_EXPRESSION.match(text, source.line_start(found.start()))
            start, holder = found.start(), _holder(source, found.start())
            if expression and (variable := _holder(source, expression.end())):
                start, holder = expression.end(), variable
        end = found.end()
        target = parse_target(decode(found[0]))
        if target and holder and (target.name != NATIVE or _IS_ABOUT_AMD.search(holder)):
            yield NamedGpu(target, source, start, found.span(), decode(holder))


def _may_list_targets(text: bytes) -> bool:
    return b"gfx" in text or b"amdgcnspirv" in text or b"native" in text


def _holder(source: Source, offset: int) -> bytes:
    """The flag or variable that gets the list at this offset, if it is one for the targets of a build."""
    found = _HOLDER.search(uncommented(source)[max(0, offset - 200) : offset])
    if found is None:
        return b""
    name, gap = found["name"], found["gap"]
    is_compared = b"==" in gap or (found["dollar"] and not gap.startswith((b":-", b":=")))
    if is_compared or _HOLDS_A_SUBSET.search(name):
        return b""
    return name if _HOLDS_TARGETS.search(name) or name in _passed_to_the_compiler(source) else b""


@remembered
def _passed_to_the_compiler(source: Source) -> list[bytes]:
    """A variable in `--offload-arch=$(CARD)` holds targets, whatever its name."""
    return re.findall(rb"""-(?:offload-arch|amdgpu-target)=["']?\$[{(]?(\w+)""", uncommented(source))


@remembered
def _passed_to_tools(source: Source) -> frozenset[bytes]:
    passed_on = rf"""(?<![\w-])(?:{READ_BY_TOOLS})(?::[A-Z]+)?[ \t="']+\$[{{(]?(\w+)"""
    return frozenset(re.findall(passed_on.encode(), uncommented(source)))


def _in_kokkos_options(source: Source) -> Iterator[NamedGpu]:
    text = uncommented(source)
    for option in _KOKKOS_OPTION.finditer(text) if b"_ARCH" in text else ():
        for keyword in re.findall(r"\w+", decode(option[1] or option[2])):
            if gpu := gpus_by_keyword().get(keyword.upper()):
                span = option.span(1 if option[1] else 2)
                yield NamedGpu(amd_targets()[gpu.target], source, option.start(), span, "Kokkos_ARCH")


def _only_speaks_of(source: Source, offset: int) -> bool:
    """True in a message, a test, or a statement that takes a target off a list."""
    command = cmake.command_at(source, offset) if source.language is Language.CMAKE else None
    if command and command.arguments:
        is_removal = command.arguments[0].text in ("REMOVE_ITEM", "FILTER", "FIND", "REPLACE", "REGEX")
        if is_removal or command.name in cmake.CONDITIONS:
            return True
    return is_only_shown(source, offset)


def _each_once(targets: Iterable[GpuTarget]) -> tuple[GpuTarget, ...]:
    return tuple(dict.fromkeys(targets))
