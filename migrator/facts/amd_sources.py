"""Whether a file is built for AMD.

The user can say so, with the compile database or `amd-sources`. Otherwise it takes two things: the file's
own text is written for AMD, and the project's build reaches the file. A path proves nothing, since many
files under `cuda/` are built for ROCm.
"""

import re
from enum import IntEnum, StrEnum, auto
from typing import NamedTuple

from migrator.config.patterns import is_chosen
from migrator.facts.build_folders import is_build_file, is_in_a_copy
from migrator.facts.compile_database import compile_database
from migrator.facts.fact import Fact, Standing
from migrator.facts.include_graph import amd_commands, amd_includers, included_paths, is_header
from migrator.facts.listed_sources import (
    SourceMention,
    build_lists_sources,
    mentions_of,
    nvidia_build_of,
    sole_vendor,
    speaks_of_amd,
)
from migrator.facts.vendor_words import Vendor, vendor_of
from migrator.files.project import Project
from migrator.languages import Language
from migrator.memo import remembered
from migrator.search import holds, usual_cases
from migrator.source import Source, decode
from migrator.syntax.preprocessor import CONDITIONALS, branch_at, code, directive_at, directives

_AMD_WORDS = usual_cases(b"hip", b"roc", b"amd", b"gfx", b"vega", b"navi")
_AMD_HEADER = re.compile(rb"""[<"](?:hip[a-z]*|roc[a-z]+)/|<(?:hip|roc)[a-z_]+\.h""")
_AMD_NAME = re.compile(
    rb"hip(?<![A-Za-z]hip)[A-Z]\w|hipcub::|rocprim::|__builtin_amdgcn_|__AMDGCN_WAVEFRONT_SIZE"
)
_ONLY_FOR_NVIDIA = re.compile(
    rb'asm[^;"]{0,40}"[^;]{0,200}?(?:\.(?:sync|aligned|approx|global|shared|[usbf](?:16|32|64))\b|%%?laneid)'
    rb'|include\s*[<"](?:cutlass/|cute/|mma\.h)'
)


class Doubt(StrEnum):
    """Why a file is not known to be built for AMD, and the one fact that would settle it."""

    NO_AMD_TEXT = "Nothing shows that this code is built for AMD: if it is, add it to --amd-sources."
    NOT_REACHED = (
        "No AMD build of the project names or includes this code: if one does, add it to --amd-sources."
    )
    COPY = "This code is a copy of another project: if you build it for AMD, add it to --amd-sources."


class AmdText(IntEnum):
    NONE = auto()
    BRANCH = auto()  # some branches are for AMD, as under `#ifdef __HIPCC__`
    WHOLE = auto()  # it compiles only as HIP


class AmdBuild(NamedTuple):
    fact: Fact[bool] | None  # None where that is not known
    doubt: str = ""  # and then why, for a note

    @property
    def is_established(self) -> bool:
        return self.fact is not None and self.fact.value

    @property
    def is_ruled_out(self) -> bool:
        return self.fact is not None and not self.fact.value


def built_for_amd(project: Project, source: Source) -> AmdBuild:
    return _built_for_amd(source, project)


@remembered
def _built_for_amd(source: Source, project: Project) -> AmdBuild:
    """Remembered by the file, so that the project does not keep every file in memory."""
    settings, database = project.settings, compile_database(project)
    if settings.amd_sources and (chosen := _is_chosen_by_user(project, source)) is not None:
        return AmdBuild(Fact(chosen, settings.origins["amd_sources"], Standing.GIVEN))
    # A database knows nothing of build files, or of kernels that are compiled at run time.
    if database and source.language is Language.CPP and not source.name.endswith((".cl", ".clh")):
        return AmdBuild(Fact(bool(amd_commands(project, source)), database.place, Standing.GIVEN))
    read = _as_the_project_says(project, source)
    if read.doubt and settings.amd_sources:
        return AmdBuild(Fact(False, settings.origins["amd_sources"], Standing.GIVEN))
    return read


def _is_chosen_by_user(project: Project, source: Source) -> bool | None:
    """None where `amd-sources` says nothing of the file, nor of one that includes it."""
    patterns = project.settings.amd_sources
    if (chosen := is_chosen(source.path, patterns)) is not None or source.language is not Language.CPP:
        return chosen
    return any(is_chosen(each.path, patterns) for each in amd_includers(project, source)) or None


def _as_the_project_says(project: Project, source: Source) -> AmdBuild:
    is_a_copy = is_in_a_copy(project, source.path)
    if source.language is not Language.CPP:
        if speaks_of_amd(source) and not is_a_copy:
            return AmdBuild(Fact(True, source.path, Standing.READ))
        return AmdBuild(None, Doubt.COPY if is_a_copy else Doubt.NO_AMD_TEXT)
    own_text = _amd_text(project, source.path)
    for file in (
        amd_includers(project, source) if not is_a_copy and not _needs_nvidia(project, source.path) else ()
    ):
        if not _needs_nvidia(project, file.path) and (
            place := _where_built(project, file.path, max(own_text, _amd_text(project, file.path)))
        ):
            return AmdBuild(Fact(True, place, Standing.READ))
    users = amd_includers(project, source)
    if all(
        nvidia_build_of(project, each.path) and _amd_text(project, each.path) is AmdText.NONE
        for each in users
    ):
        return AmdBuild(Fact(False, nvidia_build_of(project, source.path), Standing.READ))
    if is_a_copy:
        return AmdBuild(None, Doubt.COPY)
    return AmdBuild(None, Doubt.NO_AMD_TEXT if own_text is AmdText.NONE else Doubt.NOT_REACHED)


@remembered
def _where_built(project: Project, path: str, text: AmdText) -> str | None:
    """The place that shows that an AMD build starts to compile at this file."""
    if is_in_a_copy(project, path):
        return None
    if text is AmdText.BRANCH and sole_vendor(project) is Vendor.NVIDIA:
        return None  # the branches came with borrowed code
    for mention in mentions_of(project, path):
        if _is_enough(project, mention, path, text):
            return mention.place
    return None if text is AmdText.NONE or build_lists_sources(project, path) else path


def _is_enough(project: Project, mention: SourceMention, path: str, text: AmdText) -> bool:
    """The less that a file's text says of AMD, the more the build must say."""
    if text is AmdText.WHOLE and not path.endswith(".cu"):
        return True
    if mention.vendor() is Vendor.NVIDIA:
        return False
    if text is not AmdText.NONE:
        return True
    if path.endswith(".cu") and mention.is_exactly(path) and mention.vendor() is Vendor.AMD:
        return True  # the build hands this CUDA file to a HIP compiler as it is
    return is_build_file(mention.source.path) and sole_vendor(project) is Vendor.AMD


@remembered
def _amd_text(project: Project, path: str) -> AmdText:
    """A file that always includes one of the project's HIP headers is HIP too."""
    found, seen = [path], {path}
    for file in found:
        text, headers = _outline(project, file)
        if text is AmdText.WHOLE:
            return text
        found += (header for header in headers if header not in seen)
        seen.update(headers)
    return _outline(project, path)[0]


@remembered
def _needs_nvidia(project: Project, path: str) -> bool:
    """Whether a file that is not HIP itself always has inline PTX, or a library that has no port to AMD."""
    source = project.source(path)
    if source is None or not holds(source.data, b"asm", b"cutlass/", b"cute/", b"mma.h"):
        return False
    signs = (sign.start() for sign in _ONLY_FOR_NVIDIA.finditer(source.data))
    has_sign = any(not code(source)[at : at + 1].isspace() and _is_always_read(source, at) for at in signs)
    return has_sign and _outline(project, path)[0] is not AmdText.WHOLE


@remembered
def _outline(project: Project, path: str) -> tuple[AmdText, list[str]]:
    """What a file's own text says, and the headers that it always includes."""
    source = project.source(path)
    if source is None:
        return AmdText.NONE, []
    included = (each for each in included_paths(project, path) if directive_at(source, each[0]))
    return _own_amd_text(source), [header for at, header in included if _is_always_read(source, at)]


def _own_amd_text(source: Source) -> AmdText:
    if ".hip." in f"{source.name}.":
        return AmdText.WHOLE
    if not holds(source.data, *_AMD_WORDS):
        return AmdText.NONE
    text = code(source)
    uses = [name.start() for name in _AMD_NAME.finditer(text)]
    tested: list[bytes] = []
    for directive in directives(source):
        if directive.keyword == "include" and _AMD_HEADER.match(source.data, directive.body_start):
            uses.append(directive.body_start)
        elif directive.keyword in CONDITIONALS:
            tested += re.findall(rb"\w+", text[directive.body_start : directive.end])
    # A macro's body is compiled only where the macro is used.
    if any(_is_always_read(source, offset) and not _is_in_a_macro(source, offset) for offset in uses):
        return AmdText.WHOLE
    tests_for_amd = any(vendor_of(decode(name)) is Vendor.AMD for name in tested)
    return AmdText.BRANCH if uses or tests_for_amd else AmdText.NONE


def _is_in_a_macro(source: Source, offset: int) -> bool:
    directive = directive_at(source, offset)
    return directive is not None and directive.keyword == "define"


def _is_always_read(source: Source, offset: int) -> bool:
    """Whether the place is under no condition but the file's include guard."""
    branch = branch_at(source, offset)
    if branch is None:
        return True
    opening = directives(source)[:2]
    is_guard = branch.opener is opening[0] and opening[-1].keyword == "define"
    return is_guard and is_header(source.path)
