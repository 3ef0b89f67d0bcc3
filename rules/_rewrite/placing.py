"""Where the kernel set may be called, and what a rewritten file needs: an include, and the header itself."""

import posixpath
import re

from migrator.config.settings import Settings
from migrator.facts.build_folders import files_serving, folders_above, uncommented
from migrator.files.project import Project
from migrator.findings import Comment, CommentSlot, Edit, Fix
from migrator.gpu.gpu_file import GpuFile
from migrator.gpu.heads import body, is_device_only
from migrator.kernels import UMBRELLA, bundled_files
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, decode, encode
from migrator.syntax.cpp.expansion import Location
from migrator.syntax.cpp.functions import Function, function_at, statements
from migrator.syntax.preprocessor import CONDITIONALS, branch_at, code, directive_at, directives

from .offering import NotRewritten

OUTSIDE = "the cause is not in the body of one of this file's functions"

# CMake's standard for the GPU's language goes before any other.
_STANDARDS = (rb"(?:HIP|CUDA)_STANDARD\s+(\d\d)", rb"(?:std=(?:c|gnu)\+\+|CXX_STANDARD\s+|cxx_std_)(\d\w)")
_INSTALLS_HEADERS = re.compile(
    rb"(?i)install\s*\([^()]*?(?:\b(?:directory|files)\b[^()]*?(?:include|\.h|\.cuh)|_header|file_set)"
)


def function_around(file: GpuFile, place: Location) -> Function:
    """Raises NotRewritten unless the place is in the body of a function that can call the kernel set."""
    function = function_at(place.source, place.start)
    if place.source is not file.code or function is None or place.start < function.body:
        raise NotRewritten(OUTSIDE)
    if directive_at(place.source, place.start):
        raise NotRewritten(OUTSIDE)
    require_kernel_set(file, function)
    return function


def require_kernel_set(file: GpuFile, function: Function) -> None:
    """Raises NotRewritten unless this function can call the kernel set, and every build reads it alike."""
    source = file.source
    if source.language is not Language.CPP or source.name.endswith((".c", ".cl", ".clh", ".in")):
        raise NotRewritten("this file cannot include the kernel set")
    if not is_device_only(file.device(64), function):
        raise NotRewritten("the function is not marked `__device__` or `__global__` alone")
    if any(
        each.keyword in CONDITIONALS and function.start < each.start < function.end
        for each in directives(source)
    ):
        raise NotRewritten("the function has `#if` branches")
    if body(file.device(64), function).root.has_error:
        raise NotRewritten("part of the function could not be parsed")
    if _is_before_cpp17(file):
        raise NotRewritten("the build asks for a C++ older than 17, which the kernel set needs")
    if not _includes_kernel_set(source) and _may_leave_the_tree(file):
        raise NotRewritten(
            "the file may be compiled away from this tree, so set `kernels-dir` to a folder that ships"
        )


def _build_texts(file: GpuFile, *words: bytes) -> list[bytes]:
    folders = folders_above(file.source.path)
    return [uncommented(each) for folder in folders for each in files_serving(file.project, folder, words)]


def _is_before_cpp17(file: GpuFile) -> bool:
    text = b"\n".join(_build_texts(file, b"std=", b"_STANDARD", b"cxx_std_"))
    years = next(filter(None, (set(re.findall(pattern, text)) for pattern in _STANDARDS)), set())
    return bool(years) and years <= {b"98", b"03", b"11", b"14", b"0x", b"1y"}


def _may_leave_the_tree(file: GpuFile) -> bool:
    """As an installed header, in a Python package, or as text for hiprtc. A relative include fails there."""
    project = file.project
    if project.settings.kernels_dir != Settings().kernels_dir:
        return False
    is_installed = file.is_header and any(
        map(_INSTALLS_HEADERS.search, _build_texts(file, b"install", b"INSTALL"))
    )
    is_launched = b"<<<" in file.source.data or b"LaunchKernel" in file.source.data
    return (
        is_installed or project.exists("MANIFEST.in") or (not is_launched and _compiles_at_run_time(project))
    )


@remembered
def _compiles_at_run_time(project: Project) -> bool:
    return any(project.search((b"rtcCreateProgram",), (Language.CPP,)))


def with_kernel_set(file: GpuFile, edits: list[Edit], comment: str) -> Fix:
    """The edits as one fix. The comment goes above the first of them, if that starts a line's statement."""
    source = file.source
    line = source.line_start(min(edit.start for edit in edits))
    is_free = (
        statements(source)[:line].rstrip()[-1:] in (b";", b"{", b"}", b"")
        and code(source)[line - 1 : line] != b" "
    )
    is_continued = source.data[:line].rstrip(b"\r\n").endswith(b"\\")
    slot = CommentSlot(line, f"{source.indent(line)}// ")
    comments = (Comment(source.path, slot, comment),) if is_free and not is_continued else ()
    return Fix((*edits, *_installation(source, file.project)), safe=False, comments=comments)


def _includes_kernel_set(source: Source) -> bool:
    included = (
        source.data[each.body_start : each.end] for each in directives(source) if each.keyword == "include"
    )
    return any(encode(UMBRELLA) in name for name in included)


@remembered
def _installation(source: Source, project: Project) -> tuple[Edit, ...]:
    """The include is relative to the file, so that the build needs no new include path."""
    if _includes_kernel_set(source):
        return ()
    header = posixpath.join(project.settings.kernels_dir, UMBRELLA)
    relative = posixpath.relpath(f"/{header}", posixpath.dirname(f"/{source.path}"))
    at = _place_of_include(source)
    include = Edit(source.path, at, at, f'#include "{relative}"\n')
    return (include,) if project.exists(header) else (include, Edit(header, 0, 0, _header_text(project)))


@remembered
def _header_text(project: Project) -> str:
    return decode(bundled_files()[UMBRELLA])


def _place_of_include(source: Source) -> int:
    """After the opening includes that every build reads, or else after the include guard or the licence."""
    text = code(source)
    first_code = len(text) - len(statements(source).lstrip())
    opening = [each for each in directives(source) if each.start < first_code]
    guard = (
        branch_at(source, opening[0].start)
        if [each.keyword for each in opening[:2]] == ["ifndef", "define"]
        else None
    )
    if guard and statements(source)[guard.end :].strip():
        guard = None
    anchors = [opening[1]] if guard else []
    for each in opening:
        is_anchor = each.keyword == "include" or text[each.body_start : each.end] == b"once"
        if is_anchor and branch_at(source, each.start) is guard:
            anchors.append(each)
    if anchors:
        return text.index(b"\n", anchors[-1].end) + 1  # past any comment that starts on that line
    licence = source.data[: len(text) - len(text.lstrip())]
    blank_line = re.search(rb"\n[ \t\r]*\n(?!.*\*/)", licence, re.S)
    return blank_line.end() if blank_line else 0
