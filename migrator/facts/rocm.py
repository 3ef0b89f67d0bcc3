"""The ROCm releases that a line meets. A script has its own pins, and a source meets them all."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from migrator.data.releases import Version
from migrator.data.rocm_releases import may_be_rocm, rocm_releases
from migrator.data.version_range import VersionRange, version_range
from migrator.facts.build_folders import build_paths, uncommented
from migrator.facts.fact import Fact, Standing
from migrator.files.project import Project
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, decode
lazy from migrator.syntax import cmake
lazy from migrator.syntax.prose import is_only_shown
lazy from migrator.syntax.spack_spec import specs_in

_SEARCHED = (
    *(b"rocm", b"ROCM", b"ROCm", b"radeon.com", b"amd/", b"amd-mixed/"),
    *(b"hip@", b"hip @", b"-amdgpu@", b"hip_ver", b"HIP_VER"),
)
_SPACK_PACKAGES = ("hip", "rocm-core", "llvm-amdgpu")

_LATEST = Version(9999)
_NUMBER = rb"(\d{1,2}\.\d{1,2}(?:\.\d{1,2}(?!\d))?)(?!\d)"
# In each form, the group is the release.
_PINS = tuple(
    re.compile(form)
    for form in (
        rb"rocm(?:-|/|_gpu:|:)?v?%b" % _NUMBER,  # /opt/rocm-6.2.1, the module rocm/6.2, the tag rocm6.2
        rb"rocm/(?:dev-|rocm-terminal)[\w.-]*:%b" % _NUMBER,  # the tags of AMD's other images are not ROCm's
        rb"rocm/[\w.-]+:(latest)\b",
        rb"repo\.radeon\.com/(?:rocm/\w+|amdgpu-install|amdgpu)/%b" % _NUMBER,
        rb"(?:load|add|swap|switch)\b[^\n;&]{0,200}?\samd(?:-mixed)?/%b" % _NUMBER,  # Cray's module
    )
)
# In CMake and Python, such a variable holds what was detected, or a fallback, and chooses nothing.
_VARIABLE = re.compile(
    rb"""(?i:(?:rocm|hip(?<![a-z]hip))[_-]?(?:ver|vers|versions?|release|tag))\b"""
    rb"""[ \t"']*+(?::-|[:?]?=(?!=)|:)?[\s"'\[(-]*%b""" % _NUMBER
)
_NAMES_A_BOUND = re.compile(rb"(?i)(?:min|max|required|least)\w*\Z")
_CONDITION = re.compile(rb"[ \t]*(?:- +)?(?:if|elif|ifn?eq|else if\w*)\b")
_NEXT_ITEM = re.compile(rb"""["']?(?:,|\s+-)\s*["']?%b""" % _NUMBER)


class RocmPin(NamedTuple):
    """A place that chooses a ROCm. The span holds the release as it is written, and nothing else."""

    releases: VersionRange
    source: Source
    start: int
    end: int

    @property
    def place(self) -> str:
        return self.source.cite(self.start)


def rocm_for(project: Project, source: Source, offset: int = 0) -> Fact[VersionRange]:
    """From the oldest to the newest release that this place meets."""
    is_shared = source.language is Language.CPP or project.settings.to.rocm
    own = [] if is_shared else pins_in(source)
    if not own:
        return rocm_of_project(project)
    # A document or a script that goes through several releases has loaded the last one before the line.
    earlier = [pin for pin in own if pin.start <= source.line_end(offset)]
    is_in_sequence = source.language in (Language.DOC, Language.DOCKER)
    return _spanned_by(earlier[-1:] if earlier and is_in_sequence else own)


@remembered
def rocm_of_project(project: Project) -> Fact[VersionRange]:
    stated, target = project.settings.rocm_version, project.settings.to.rocm
    if target:
        # With both, the project must still build from the stated release on.
        moved = version_range(f"{target}:{target}")
        oldest = min(moved.oldest, version_range(stated.value).oldest) if stated else moved.oldest
        return Fact(moved._replace(oldest=oldest), "--to", Standing.GIVEN)
    if stated:
        return Fact(version_range(stated.value), stated.origin, Standing.GIVEN)
    if pins := rocm_pins(project):
        return _spanned_by(pins)
    return Fact(VersionRange(rocm_releases()[-1]), "", Standing.ASSUMED)


def doubt_about_release(project: Project, source: Source, offset: int, release: Version) -> str:
    """Why a fault that shows from this release on is a note. Empty if the place meets such a release."""
    rocm = rocm_for(project, source, offset)
    if rocm.value.reaches(release):
        return ""
    return (
        f"The build uses ROCm {rocm.value.in_words()} ({rocm.place}): "
        f"if it also uses {release.series} or later, say so with --rocm-version."
    )


@remembered
def rocm_pins(project: Project) -> list[RocmPin]:
    """Those of the project's build files and scripts. A document's pin speaks for that document alone."""
    return [pin for source in project.search_in(_SEARCHED, build_paths(project)) for pin in pins_in(source)]


@remembered
def pins_in(source: Source) -> list[RocmPin]:
    pins = (_pin(source, *span) for span in sorted(set(_written_releases(source))))
    return [pin for pin in pins if may_be_rocm(pin.releases.oldest) and not _is_no_choice(source, pin.start)]


def _written_releases(source: Source) -> Iterator[tuple[int, int]]:
    text = uncommented(source)
    for package in specs_in(source, *_SPACK_PACKAGES) if b"@" in text else ():
        # A range, such as `hip@6:`, is a bound and no pin.
        start = package.versions_start + package.versions.startswith("=")
        if re.fullmatch(r"=?\d+\.\d+(?:\.\d+)?", package.versions) and text[start : start + 1].isdigit():
            yield start, package.versions_start + len(package.versions)
    has_variables = source.language not in (Language.CMAKE, Language.PYTHON)
    for form in (*_PINS, _VARIABLE) if has_variables else _PINS:
        for first in form.finditer(text):
            is_bound = _NAMES_A_BOUND.search(text, max(0, first.start() - 40), first.start())
            item = None if is_bound else first
            while item:
                yield item.span(1)
                item = _NEXT_ITEM.match(text, item.end())


def _pin(source: Source, start: int, end: int) -> RocmPin:
    written = decode(source.data[start:end])
    if written == "latest":
        return RocmPin(VersionRange(rocm_releases()[-1]), source, start, end)
    return RocmPin(version_range(f"{written}:{written}"), source, start, end)


def _is_no_choice(source: Source, offset: int) -> bool:
    """True in a message, and in a comparison, which is a guard or a bound."""
    if source.language is Language.CMAKE:
        command = cmake.command_at(source, offset)
        if command and command.name in cmake.CONDITIONS:
            return True
    elif _CONDITION.match(source.data, source.line_start(offset)):
        return True
    return is_only_shown(source, offset)


def _spanned_by(pins: Sequence[RocmPin]) -> Fact[VersionRange]:
    oldest = min(pins, key=lambda pin: pin.releases.oldest)
    newest = max(pins, key=lambda pin: pin.releases.newest or _LATEST)
    releases = VersionRange(oldest.releases.oldest, newest.releases.newest)
    return Fact(releases, ", ".join(dict.fromkeys((oldest.place, newest.place))), Standing.READ)
