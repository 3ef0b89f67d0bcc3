"""Signs of a Kokkos that is too old for the new names, found by their bytes in any format.

A sign is a release number that belongs to Kokkos, LAMMPS or Trilinos. The word before a number says whose it
is: `kokkos/4.1` is a sign, and `rocm/4.1` is none. A number with no such word, as in `version: 4.1`, is a
sign if the package is named a few lines away or in the file's path.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from migrator.data.releases import releases, releases_by_commit
from migrator.errors import MigrateError
from migrator.facts.versions import pins
from migrator.facts.versions.ranges import ASSUMED_OLDEST, Basis, KokkosRange
from migrator.facts.versions.refs import range_of
from migrator.files.everywhere import search_everywhere
from migrator.files.project import Project
from migrator.languages import Language, is_patch, is_prose_file
from migrator.memo import remembered
from migrator.search import search_for, usual_cases
from migrator.source import Source, decode
from migrator.syntax import preprocessor
from migrator.syntax.prose import is_only_shown
from migrator.syntax.statements import after, before

_PACKAGES = ("kokkos", "lammps", "trilinos")
# The package's name, where it does not start an option, a C++ name or the name of a sister project.
_PACKAGE = (
    rb"(?i)(kokkos|lammps|trilinos)"
    rb"(?!::|\\?_(?:arch|enable|devices)|[ _-]?(?:kernels|tools|fft|comm|remote|resilience|tutorials))"
)
_DOTTED = rb"(?<![\d.])(?:[2-4]\.\d|1[0-5][.-]\d\d?)(?:[.-]\d\d?)?(?!\.?\d)"
_KOKKOS_TAG = rb"(?<![\d.])[34]\.\d\.0\d(?!\.?\d)"  # few other projects write a patch number with a zero
_LAMMPS_DATE = rb"(?<!\d)(?:\d\d?[A-Z][a-z]{2}20\d\d|20[12]\d[01]\d[0-3]\d)(?!\d)"
_OTHER_FORMS = rb"(?<!\w)[0-9a-f]{40}(?!\w)|(?<![\w.])[34]0\d0\d(?![\w.])|(?<=[/@=])3(?![\w.])"
_NUMBER = b"|".join((_DOTTED, _LAMMPS_DATE, _OTHER_FORMS))
_REFERENCE = rb"\$\((?:cat |< ?)(?:\S*/)?([\w.-]+)|(?:\$[{(]*|\{+) ?(?:\w+\.)?([A-Za-z_]\w*)"
# Words that stand between a package's name and its version, and are the name of no package.
_CONNECTING_WORDS = frozenset(
    """
    version versions ver vers tag tags ref refs heads rev revision commit sha hash branch release releases
    candidate stable patch develop master main origin git checkout switch clone fetch reset hard depth archive
    tarball download url dir root path home prefix install src source opt lib core library min minimum max
    oldest old default value options required require requires needs less greater equal strequal set export
    env arg local cache string with for in at least is to or and than of the if then else matrix include
    """.split()  # noqa: SIM905
)
_NEARBY_LINES = 4
_LARGEST_VERSION_FILE = 4096


class Sign(NamedTuple):
    source: Source
    offset: int
    found: KokkosRange

    @property
    def is_hint(self) -> bool:
        """False where a reader has understood the place as a pin."""
        return self.found.basis is not Basis.PIN

    @property
    def is_prose(self) -> bool:
        """A document, a comment or a message speaks for its own file alone."""
        source = self.source
        return (
            is_prose_file(source.path, source.language)
            or source.language is Language.CPP
            or is_only_shown(source, self.offset)
        )


@remembered
def project_signs(project: Project) -> list[Sign]:
    """The signs that can affect other files than their own."""
    words = (*usual_cases(*(name.encode() for name in _PACKAGES)), *_distinctive_words())
    sources = [source for source in search_everywhere(project, words).sources if _may_pin(project, source)]
    signs = [sign for source in sources for sign in signs_in(project, source)]
    # A variable or a file can carry a version from a place that never names the package.
    carriers = {name: package for source in sources for name, package in _carriers(source)}
    searched = search_everywhere(project, tuple(sorted(carriers))).sources if carriers else []
    searched += [source for source in map(project.source, _version_files(project, carriers)) if source]
    for source in searched:
        signs += _carried(source, carriers) if _may_pin(project, source) else ()
    # Of a submodule, only the CMake code takes part in this project's builds, and its lower bounds say
    # nothing.
    return [
        sign
        for sign in _one_per_line(signs)
        if not sign.is_prose and (not sign.is_hint or sign.source.path in _tracked(project))
    ]


@remembered
def signs_in(project: Project, source: Source) -> list[Sign]:
    read: list[pins.Pin] = []
    if source.language is not Language.CPP:
        with suppress(MigrateError):  # a file that is too large to parse still has its bytes
            read = pins.pins_in(project, source)
    signs = [Sign(source, pin.offset, pin.found) for pin in read if pin.found and _is_old(pin.found)]
    numbers = {number for window in _windows(source) for number in _numbers_in(source, *window)}
    numbers.update(_distinctive_numbers(source))
    for start, end in sorted(numbers):
        signs += _hint(source, start, end, _owner_of_number(source, start, end))
    return _one_per_line(signs)


def _may_pin(project: Project, source: Source) -> bool:
    if is_prose_file(source.path, source.language) or is_patch(source.path, source.data):
        return False
    if re.search(r"(?i)history|licen[cs]e|copy(?:right|ing)|notice|citation", source.name):
        return False
    return source.path in _tracked(project) or source.language in (Language.CMAKE, Language.JSON)


@remembered
def _tracked(project: Project) -> frozenset[str]:
    return frozenset(project.paths())


def _one_per_line(signs: list[Sign]) -> list[Sign]:
    """Of the signs of one release on one line, the first, which is the pin if there is one."""
    distinct: dict[object, Sign] = {}
    for sign in signs:
        distinct.setdefault((sign.source.cite(sign.offset), sign.found.releases[0]), sign)
    return list(distinct.values())


def _is_old(found: KokkosRange) -> bool:
    return found.releases[0] < ASSUMED_OLDEST


@cache
def _distinctive_words() -> tuple[bytes, ...]:
    """The tags and commits of old releases, which are signs with no package name near them."""
    tags = [str(release) for release in releases() if release < ASSUMED_OLDEST]
    commits = [commit for commit, release in releases_by_commit().items() if release < ASSUMED_OLDEST]
    return tuple(word.encode() for word in (*tags, *commits, "stable_", "patch_"))


def _distinctive_numbers(source: Source) -> Iterator[tuple[int, int]]:
    for start in search_for(*_distinctive_words()).starts_in(source.data):
        yield from _numbers_in(source, start, start + 50)


def _windows(source: Source) -> Iterator[tuple[int, int]]:
    """The stretches of text in which a number is near a package's name. They do not overlap."""
    if len(source.data) <= _LARGEST_VERSION_FILE and _package_of_path(source):
        yield 0, len(source.data)
        return
    done = 0
    for name in re.finditer(_PACKAGE, source.data):
        start, end = _lines_around(source, name.start())
        yield max(start, done), end
        done = end


def _lines_around(source: Source, offset: int) -> tuple[int, int]:
    starts, line = source.line_starts(), source.line_number(offset) - 1
    last = starts[line + _NEARBY_LINES + 1] if line + _NEARBY_LINES + 1 < len(starts) else len(source.data)
    return max(starts[max(0, line - _NEARBY_LINES)], offset - 500), min(last, offset + 500)


def _numbers_in(source: Source, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The numbers that start in this span."""
    for number in re.compile(_NUMBER).finditer(source.data, start, end + 50):
        if number.start() < end:
            yield number.span()


def _package_of_path(source: Source) -> str:
    """The package after which a file, or its folder, is named."""
    name = re.search(_PACKAGE, "/".join(source.path.split("/")[-2:]).encode(errors="replace"))
    return name[1].decode().lower() if name else ""


def _owner_of_number(source: Source, start: int, end: int) -> str:
    text, left = source.data[start:end], before(source, start)[-200:]
    owner = _owner(left)
    if re.fullmatch(_KOKKOS_TAG, text) and not re.search(rb"(?i)kernels|tools|[a-z][-/@]$", left[-60:]):
        return "kokkos"
    if left.endswith((b"stable_", b"patch_")):
        return "lammps"
    if len(text) == 40 and decode(text) in releases_by_commit():
        return "kokkos"
    if owner or len(text) == 1:
        return owner
    # An address later in the command names what is fetched.
    if address := re.search(rb"(?:://|\w@)\S+", re.split(rb"&&|[;|]", after(source, end))[0]):
        return _owner(address[0])
    nearby = re.compile(_PACKAGE).search(source.data, *_lines_around(source, start))
    return nearby[1].decode().lower() if nearby else _package_of_path(source)


def _owner(left: bytes) -> str:
    """The name that a version belongs to, from the text before it, in lower case. Empty if there is none."""
    # In `kokkos-rocm/4.1` and `/opt/kokkos/gnu/4.1`, the first name counts.
    joined = re.search(_PACKAGE + rb"[A-Za-z_/@:=-]*[-/@]v?$", left)
    if joined:
        return joined[1].decode().lower()
    words = [word.decode().lower() for word in re.findall(rb"[A-Z]{2,}|[A-Za-z][a-z]+", left)]
    owner = next((word for word in reversed(words) if word not in _CONNECTING_WORDS), "")
    return owner.removeprefix("d") if owner.removeprefix("d") in _PACKAGES else owner  # as in -DKOKKOS_TAG


def _hint(source: Source, start: int, end: int, package: str) -> list[Sign]:
    if package not in _PACKAGES or _is_cpp_code(source, start) or _is_history(source, start):
        return []
    text, where = source.text(start, end), source.cite(start)
    if re.fullmatch(r"[34]0\d0\d", text):
        text = f"{text[0]}.{text[2]}.{text[3:]}"
    found = range_of(package, text, where) if _may_be_a_release(package, text) else None
    if found is None or not _is_old(found):
        return []
    name = package.upper() if package == "lammps" else package.title()
    return [Sign(source, start, KokkosRange(found.releases, Basis.HINT, f"{where} names {name} {text[:12]}"))]


def _may_be_a_release(package: str, text: str) -> bool:
    if len(text) == 40:
        return True
    if package == "kokkos":
        series = text[:3]
        is_known = series.startswith("2.") or any(release.series.startswith(series) for release in releases())
        return is_known and re.fullmatch(r"\d(?:\.\d(?:\.0?[0-4]|\.99)?)?", text) is not None
    return re.fullmatch(_LAMMPS_DATE if package == "lammps" else rb"1\d[.-].*", text.encode()) is not None


def _is_cpp_code(source: Source, offset: int) -> bool:
    return source.language is Language.CPP and preprocessor.code(source)[offset] != ord(" ")


def _is_history(source: Source, offset: int) -> bool:
    """True in a licence notice, and in text about the rename itself, such as this tool's own comments."""
    if re.compile(rb"\S*\W{1,100}Copyright").match(source.data, offset):
        return True
    line = before(source, offset) + after(source, offset)
    return re.search(rb"(?i)\b(?:deprecated|renamed)\b(?![_-])", line) is not None and b" 4.2" in line


def _carriers(source: Source) -> Iterator[tuple[bytes, str]]:
    """The variables and files that are read where a package's version would stand."""
    for line in {source.line_start(name.start()) for name in re.finditer(_PACKAGE, source.data)}:
        for reference in re.compile(_REFERENCE).finditer(
            source.data, line, min(source.line_end(line), line + 500)
        ):
            owner = _owner(source.data[line : reference.start()])
            owner = owner or _owner_of_number(source, *reference.span())
            if owner in _PACKAGES and not is_only_shown(source, reference.start()):
                yield reference[1] or reference[2], owner


def _version_files(project: Project, carriers: dict[bytes, str]) -> Iterator[str]:
    """The files that may hold nothing but a version."""
    names = {decode(name) for name in carriers}
    for language in (Language.TEXT, Language.DOC, Language.JSON, Language.SHELL):
        for path in project.paths_by_language().get(language, ()):
            name = path.rpartition("/")[2]
            if name in names or re.search(r"(?i)(?:kokkos|lammps|trilinos).(?:ver|tag|ref|rel|commit)", path):
                yield path


def _carried(source: Source, carriers: dict[bytes, str]) -> Iterator[Sign]:
    package = carriers.get(source.name.encode(errors="replace")) or _package_of_path(source)
    if package and len(source.data) <= _LARGEST_VERSION_FILE:
        for start, end in _numbers_in(source, 0, len(source.data)):
            yield from _hint(source, start, end, _owner(before(source, start)) or package)
    for name in search_for(*sorted(carriers)).found_in(source.data):
        assigned = rb"""(?<![^\WD])%s["']?(?:\s*[:?]*[=:]|\s+in\b|[ \t])[-\s"'(\[]*(?:\$\{\w+:?-)?v?(?=\d)"""
        for assignment in re.finditer(assigned % re.escape(name), source.data):
            values = re.compile(rb"""[\w.,\s"'-]{0,100}""").match(source.data, assignment.end())
            end = min(values.end() if values else 0, source.line_end(assignment.end()))
            for number in _numbers_in(source, assignment.end(), end):
                yield from _hint(source, *number, carriers[name])
