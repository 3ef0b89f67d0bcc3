"""Where a project's build names a source file, by its name or by a wildcard."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from migrator.facts.build_folders import (
    build_folder,
    build_paths,
    folder_served,
    folders_above,
    is_build_file,
    uncommented,
)
from migrator.facts.vendor_words import Vendor, vendor_of
from migrator.files.project import Project
from migrator.languages import Language
from migrator.memo import remembered
from migrator.search import holds, usual_cases
from migrator.source import Source, decode
from migrator.syntax import cmake, make

_EXTENSIONS = rb"\.(?:hip|cu|cuh|cpp|cxx|cc|c|hpp|hxx|hh|h|inl|o)(?![\w.])"
_VARIABLE = r"\$\{[^{}]*\}|\$\([\w.]*\)|\$\w+|\{[^{}]*\}|@\w+@"
_PATH_BEFORE = re.compile(rb"(?:%b|[\w./*+-])*\Z" % _VARIABLE.encode())
_LONGEST_PATH = 200
_OWN_FOLDER = re.compile(r"\A\$\{CMAKE_CURRENT_(?:SOURCE|LIST)_DIR\}/")
_VENDOR_WORDS = usual_cases(b"hip", b"roc", b"amd", b"gfx", b"vega", b"navi", b"cuda", b"nvcc")
_UNKNOWN_FOLDER = re.compile(r"(?<![^/])(?:\.{0,2}|\*+|[^/]*\$[^/]*)/")
_IS_OFF = re.compile(r"(?i),\s*(?:0|no|off|false)?\s*\)\s*\Z|\(\s*,")
_COMPILES = {
    Vendor.AMD: re.compile(
        rb"(?i:hipcc)|LANGUAGE\s+HIP|(?:project|enable_language)\s*\([^()]*\bHIP\b"
        rb"|-x ?hip\b|hip::device|offload-arch=gfx"
    ),
    Vendor.NVIDIA: re.compile(rb"(?i:nvcc)|(?<![\w/-])CUDA(?:Toolkit|Extension)?\b|cuda_add_|\"cuda\""),
}
_SPEAKS_OF_AMD = re.compile(
    rb"(?i)(?<![a-z])(?:hip(?:cc|ify|sycl)?|rocm|amd(?:gpu|gcn|clang)?(?!64)|(?:gfx|vega|navi)\d+)(?![a-z])"
)


class SourceMention(NamedTuple):
    """A path or a wildcard in a build file, a script or a program that compiles at run time."""

    written: str  # with `$` for each variable
    source: Source
    offset: int
    folder: str  # the one that its file serves

    @property
    def place(self) -> str:
        return self.source.cite(self.offset)

    def is_exactly(self, path: str) -> bool:
        """Whether it names this file when it is read from its own folder, with no guess at a variable."""
        pattern = posixpath.normpath(posixpath.join(self.folder, self.written))
        return pattern.count("/") == path.count("/") and fnmatchcase(path, pattern)

    def may_be(self, path: str) -> bool:
        """A build may look for a name in any folder below its own. Only a variable or `..` leads out."""
        *folders, ending = _UNKNOWN_FOLDER.split(self.written)
        is_bare_wildcard = "/" not in ending and ending.startswith(("*", "$"))
        may_leave = bool(folders) and not is_bare_wildcard and self.written.startswith(("$", "..", "/"))
        if not may_leave and self.folder not in folders_above(path):
            return self.is_exactly(path)
        if ending.endswith(".o"):
            ending = posixpath.basename(ending).removesuffix("o") + "*"
        if "$" not in ending:
            return fnmatchcase(f"/{path}", f"*/{ending}")
        # As in `foreach(name add sum)` with `${name}.hip`: the value must be a word of the build file.
        filled = re.search("([^/]*)".join(map(re.escape, ending.split("$"))) + r"\Z", path)
        return filled is not None and _words(self.source).issuperset(filled.groups())

    def vendor(self) -> Vendor | None:
        """The vendor whose build alone this is part of: by the conditions around it, or else by its file."""
        verdicts = (_vendor_under(*guard) for guard in _guards(self.source, self.offset))
        return next(filter(None, verdicts), None) or vendor_of_file(self.source)


type _Index = dict[str, list[SourceMention]]


def mentions_of(project: Project, path: str) -> Iterator[SourceMention]:
    """The build files' mentions first. Scripts and Python are read only if those are not enough."""
    name = posixpath.basename(path)
    by_name, wildcards = _in_build_files(project)
    named = (*by_name.get(name, ()), *by_name.get(f"{name.rpartition('.')[0]}.o", ()))
    fitting = (*named, *wildcards.get(_extension(name), ()), *wildcards.get("*", ()))
    yield from _nearest_first(fitting, path)
    # A script's wildcard is as likely to be for a formatter as for a compiler.
    yield from _nearest_first(_in_scripts(project).get(name, ()), path)


def _nearest_first(mentions: Iterable[SourceMention], path: str) -> list[SourceMention]:
    above = folders_above(path)
    near = (each for each in mentions if each.folder in above or each.written.startswith(("$", "..", "/")))
    fitting = (mention for mention in near if mention.may_be(path))
    return sorted(fitting, key=lambda each: above.index(each.folder) if each.folder in above else len(above))


def build_lists_sources(project: Project, path: str) -> bool:
    """Whether a build above a file, if there is one, names any source at all."""
    builds = (build_folder(project, f"{folder}/".lstrip("/")) for folder in folders_above(path))
    return not _folders_with_lists(project).isdisjoint(builds)


@remembered
def vendor_of_file(source: Source) -> Vendor | None:
    """The vendor whose compiler alone a build file uses."""
    text = uncommented(source)
    if not _COMPILES[Vendor.NVIDIA].search(text):
        return Vendor.AMD if _COMPILES[Vendor.AMD].search(text) else None
    return None if speaks_of_amd(source) else Vendor.NVIDIA


def nvidia_build_of(project: Project, path: str) -> str:
    """The nearest CMake or Make file, if it is for NVIDIA alone and no build above it translates CUDA."""
    builds = [files for folder in folders_above(path) if (files := _main_files(project, folder))]
    if not builds or any(map(speaks_of_amd, builds[0])):
        return ""
    # PyTorch translates the extensions that a setup.py builds.
    has_setup = any(project.exists(posixpath.join(folder, "setup.py")) for folder in folders_above(path))
    if has_setup or any(holds(each.data, b"hipify") for files in builds for each in files):
        return ""
    return next((each.path for each in builds[0] if vendor_of_file(each) is Vendor.NVIDIA), "")


@remembered
def _main_files(project: Project, folder: str) -> list[Source]:
    paths = (posixpath.join(folder, name) for name in ("CMakeLists.txt", "Makefile"))
    return [source for path in paths if (source := project.source(path))]


@remembered
def sole_vendor(project: Project) -> Vendor | None:
    """The vendor whose compiler is the only one in all the project's build files and scripts."""
    sources = list(project.search_in(_VENDOR_WORDS, build_paths(project)))
    if any(_COMPILES[Vendor.NVIDIA].search(uncommented(source)) for source in sources):
        return None if any(map(speaks_of_amd, sources)) else Vendor.NVIDIA
    return Vendor.AMD if any(vendor_of_file(source) for source in sources) else None


@remembered
def speaks_of_amd(source: Source) -> bool:
    return _SPEAKS_OF_AMD.search(uncommented(source)) is not None


def _guards(source: Source, offset: int) -> Iterator[tuple[str, bool]]:
    """The text of each condition on the way to a place, innermost first, and the value that it must have."""
    if source.language is Language.CMAKE:
        for command, value in cmake.conditionals(source).guards_at(offset):
            if command.name in cmake.CONDITIONS:
                yield source.text(*command.arguments_span), value
    elif source.language is Language.MAKE:
        for line, value in make.conditionals(source).guards_at(offset):
            yield source.text(line.start, line.end), value


def _vendor_under(condition: str, value: bool) -> Vendor | None:
    """NVIDIA stands for any branch that an AMD build does not take."""
    words = re.findall(r"\w+", condition)
    vendors = {vendor for word in words if (vendor := vendor_of(word))}
    if len(vendors) != 1:
        return None
    # `ifneq ($(USE_HIP),1)` denies, and so does `ifeq ($(USE_HIP),0)`.
    denials = ("NOT" in words, "ifneq" in words or "ifndef" in words, bool(_IS_OFF.search(condition)))
    if value == (sum(denials) % 2 == 0):
        return vendors.pop()
    return Vendor.NVIDIA if Vendor.AMD in vendors and "AND" not in words else None


@remembered
def _in_build_files(project: Project) -> tuple[_Index, _Index]:
    """Those of one file by its name, and the wildcards by their extension."""
    by_name: _Index = {}
    wildcards: _Index = {}
    for mention in _mentions(project, filter(is_build_file, build_paths(project))):
        name = posixpath.basename(mention.written)
        if "*" in name or "$" in name:
            wildcards.setdefault(_extension(name), []).append(mention)
        else:
            by_name.setdefault(name, []).append(mention)
    return by_name, wildcards


@remembered
def _in_scripts(project: Project) -> _Index:
    groups = project.paths_by_language()
    scripts = (path for path in build_paths(project) if not is_build_file(path))
    found: _Index = {}
    programs = (*groups.get(Language.PYTHON, ()), *groups.get(Language.JSON, ()))
    for mention in _mentions(project, (*scripts, *programs)):
        found.setdefault(posixpath.basename(mention.written), []).append(mention)
    return found


@remembered
def _folders_with_lists(project: Project) -> set[str]:
    groups = (group for index in _in_build_files(project) for group in index.values())
    paths = {mention.source.path for group in groups for mention in group}
    return {folder for path in paths for folder in folders_above(path)}


def _mentions(project: Project, paths: Iterable[str]) -> Iterator[SourceMention]:
    for source in project.search_in((b".hip", b".cu", b".c", b".h", b".o", b"DIRECTORY"), paths):
        text, folder = uncommented(source), folder_served(project, source.path)
        # A library's headers are for its users to include.
        for installed in re.finditer(rb'install\s*\(\s*DIRECTORY\s+"?([^\s")]*[\w-])/?["\s]', text):
            yield SourceMention(_with_dollars(installed[1] + b"/*"), source, installed.start(1), folder)
        for extension in re.finditer(_EXTENSIONS, text):
            end = extension.start()
            earliest = max(0, end - _LONGEST_PATH)
            word_start = max(earliest, text.rfind(b" ", earliest, end), text.rfind(b"\n", earliest, end))
            before = _PATH_BEFORE.search(text, word_start, end)
            if before and before[0]:
                yield SourceMention(_with_dollars(before[0] + extension[0]), source, before.start(), folder)


def _with_dollars(path: bytes) -> str:
    return re.sub(_VARIABLE, "$", _OWN_FOLDER.sub("", decode(path)))


@remembered
def _words(source: Source) -> frozenset[str]:
    return frozenset(re.findall(r"[\w-]+", decode(uncommented(source))))


def _extension(name: str) -> str:
    return name.rpartition(".")[2]
