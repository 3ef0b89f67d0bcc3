"""Managed and pinned memory, and whether an atomic add reaches it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.data import rows
from migrator.files.project import Project
from migrator.files.vendored import vendored_root
from migrator.gpu.cpp_functions import Function, function_at, is_kernel, parameters
from migrator.gpu.cpp_launches import launches
from migrator.gpu.cpp_words import words_of
from migrator.gpu.gpu_build import build_files, declared_gpus, folder_built_by, folders_above
from migrator.gpu.symbols import KERNEL_SET_FOLDER
from migrator.languages import Language
from migrator.memo import remembered
from migrator.search import holds
from migrator.source import Source, decode, encode
from migrator.syntax.preprocessor import code

from .._triggers import LAUNCH_WORDS
lazy from .expressions import Expr
lazy from .unit import Unit

_FINE_WORDS = (
    *(
        b"hipMallocManaged",
        b"hipHostMalloc",
        b"hipHostAlloc",
        b"hipMallocHost",
        b"Finegrained",
        b"__managed__",
    ),
    *(b"HIPManagedSpace", b"HIPHostPinnedSpace", b"SharedSpace"),
)
_COARSE_WORDS = (b"hipMalloc(", b"hipMallocAsync", b"HIPSpace")
_ALLOCATION = re.compile(
    rb"\b(hip(?:MallocManaged|HostMalloc|HostAlloc|MallocHost|ExtMallocWithFlags(?=[^;]*Finegrained)))\s*"
    rb"\((?![^;]*NonCoherent)(?:[^;,&]*&)?[\s(]*([\w.>-]*)"
    rb"|\b(__managed__)[^;=\[]*?(\w+)\s*[;=\[]|\b(HIPManagedSpace|HIPHostPinnedSpace|SharedSpace)\b()"
)
_DEVICE_ALLOCATION = re.compile(rb"hipMalloc\s*\([^;,&]*&[\s(]*([\w.>-]+)")
_MADE_COARSE = re.compile(rb"hipMemAdvise\s*\(([^;,]*)[^;]*SetCoarseGrain")
_SHARED_OR_INTEGER = re.compile(rb"(?:__shared__|\b(?:int|unsigned|long)\b)([^;(){}=]*)")
_ADD = re.compile(
    rb"\b(?:atomicAdd(?:NoRet|_system)?|unsafeAtomicAdd"
    rb"|(?<!gfx_wave::)atomic_(?:fetch_)?add)\s*\([\s&(]*(\w+)"
)
_ADD_WORDS = (b"tomicAdd", b"atomic_add", b"atomic_fetch_add")
_INTEGER = re.compile(r"\b(?:int|unsigned|long|u?int\d+_t|size_t)\b")


class Allocation(NamedTuple):
    source: Source
    start: int
    how: str
    pointer: str

    def __str__(self) -> str:
        return f"`{self.how}` at {self.source.cite(self.start)}"


class Hazard(NamedTuple):
    gpus: str
    evidence: str
    is_certain: bool


def hazard_under_flag(project: Project, build_file: Source) -> Hazard | None:
    folder = folder_built_by(build_file.path)
    has_sources = any(not path.endswith(".in") for path in _sources_in(project, folder))
    if not has_sources and build_file.name.endswith((".cmake", ".mk", ".mak", ".defs")):
        folder = ""
    return _hazard(project, build_file.path, folder, _adds(project, folder))


def _adds(project: Project, folder: str) -> Iterator[tuple[Source, int, str]]:
    for source in _holding(project, folder, _ADD_WORDS):
        yield from ((source, add.start(), decode(add[1])) for add in _ADD.finditer(code(source)))


def hazard_of_call(unit: Unit, call: Expr) -> Hazard | None:
    project, path = unit.project, unit.file.path
    folder = next((each for each in folders_above(path) if build_files(project, each)), "")
    add = _ADD.match(code(unit.source), call.start + call.text.find("unsafeAtomicAdd"))
    return _hazard(project, path, folder, iter([(unit.source, call.start, decode(add[1]) if add else "")]))


def _hazard(
    project: Project, path: str, folder: str, adds: Iterator[tuple[Source, int, str]]
) -> Hazard | None:
    prefixes = tuple(row["target_prefix"] for row in rows("unsafe_adds"))
    declared = [gpu.target for gpu in declared_gpus(project, path)]
    gpus = ", ".join(target for target in declared or prefixes if target.startswith(prefixes))
    allocations = _allocations(project, folder) if gpus else []
    if not allocations:
        return None
    managed = next((each for each in allocations if "anaged" in each.how or "Shared" in each.how), None)
    by_pointer = {(each.source, each.pointer): each for each in reversed(allocations)}
    unexplained, is_seen = None, False
    for source, at, pointer in adds:
        is_seen = True
        origins = _origins(project, folder, source, at, pointer)
        if reached := next(filter(None, map(by_pointer.get, origins)), None):
            return Hazard(gpus, f"the add at {source.cite(at)} goes to memory from {reached}", True)
        if not all(encode(name) in _device_pointers(holder) for holder, name in origins):
            unexplained = unexplained or source.cite(at)
    if unexplained and managed:
        # With no other kind of device memory, that is where the add must go.
        is_all = not _holding(project, folder, _COARSE_WORDS)
        return Hazard(
            gpus, f"the program allocates it with {managed} and adds atomically at {unexplained}", is_all
        )
    return (
        Hazard(gpus, f"the program allocates it with {allocations[0]}", False)
        if unexplained or not is_seen
        else None
    )


def _origins(
    project: Project, folder: str, source: Source, at: int, pointer: str
) -> list[tuple[Source, str]]:
    """The names that the pointer has where it is allocated. Empty for integers and shared memory."""
    function = function_at(source, at)
    if function is None:
        return [(source, pointer)]
    listed = parameters(source, function)
    index = next((index for index, each in enumerate(listed) if each.name == pointer), None)
    if index is None:
        return [] if pointer in _shared_or_integer(source, function) else [(source, pointer)]
    if _INTEGER.search(listed[index].type):
        return []
    launchers = _holding(project, folder, LAUNCH_WORDS) if is_kernel(source, function) else []
    launchers = [each for each in launchers if encode(function.name) in each.data]
    found = [
        (each, re.split(r"[^\w.>-]", launch.arguments[index].lstrip("&"))[0])
        for each in launchers
        for launch in launches(each).get(function.name, ())
        if index < len(launch.arguments)
    ]
    return found or [(source, pointer)]


@remembered
def _device_pointers(source: Source) -> set[bytes]:
    return set(_DEVICE_ALLOCATION.findall(code(source)) if b"hipMalloc" in source.data else ())


@remembered
def _shared_or_integer(source: Source, function: Function) -> set[str]:
    return set(words_of(b" ".join(_SHARED_OR_INTEGER.findall(code(source), function.body, function.end))))


@remembered
def _sources_in(project: Project, folder: str) -> list[str]:
    paths, prefix = project.paths_by_language().get(Language.CPP, ()), f"{folder}/".lstrip("/")
    inside = (path for path in paths if path.startswith(prefix) and KERNEL_SET_FOLDER not in path)
    return [path for path in inside if not vendored_root(project, path)]


@remembered
def _memory_users(project: Project, folder: str) -> list[Source]:
    words = (*_FINE_WORDS, *_COARSE_WORDS, *_ADD_WORDS, *LAUNCH_WORDS)
    return list(project.search_in(words, _sources_in(project, folder)))


@remembered
def _holding(project: Project, folder: str, words: tuple[bytes, ...]) -> list[Source]:
    return [source for source in _memory_users(project, folder) if holds(source.data, *words)]


@remembered
def _allocations(project: Project, folder: str) -> list[Allocation]:
    found = []
    for source in _holding(project, folder, _FINE_WORDS):
        text = code(source)
        made_coarse = set(words_of(b" ".join(_MADE_COARSE.findall(text))))
        for each in _ALLOCATION.finditer(text):
            how, pointer = (decode(group) for group in each.groups() if group is not None)
            if not ("anaged" in how and made_coarse and made_coarse.issuperset(words_of(encode(pointer)))):
                found.append(Allocation(source, each.start(), how, pointer))
    return found
