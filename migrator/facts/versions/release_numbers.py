"""Finds the release numbers of Kokkos, LAMMPS and Trilinos in text of any format.

The word before a number says whose it is: `kokkos/4.1` is Kokkos's, and `rocm/4.1` is not. A number with no
such word, as in `version: 4.1`, belongs to a package that is named a few lines away or in the file's path.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from migrator.data.releases import releases, releases_by_commit, version
from migrator.facts.versions.ranges import ASSUMED_OLDEST
from migrator.languages import Language
from migrator.memo import remembered
from migrator.search import search_for
from migrator.source import Source, decode
from migrator.syntax.statements import after, before

PACKAGES = ("kokkos", "lammps", "trilinos")
# The package's name, where it does not start an option, a C++ name or the name of a sister project.
_PACKAGE = (
    rb"(?i)(kokkos|lammps|trilinos)"
    rb"(?!::|\\?_(?:arch|enable|devices)|[ _-]?(?:kernels|tools|fft|comm|remote|resilience|tutorials))"
)
_DOTTED = rb"(?<![\d.])(?:[2-4]\.\d|1[0-5][.-]\d\d?)(?:[.-]\d\d?)?(?!\.?\d)"
_KOKKOS_TAG = rb"(?<![\d.])[34]\.\d\.0\d(?!\.?\d)"  # few other projects write a patch number with a zero
_KOKKOS_RELEASE = r"\d(?:\.\d(?:\.0?[0-4]|\.99)?)?"
_LAMMPS_DATE = rb"(?<!\d)(?:\d\d? ?[A-Z][a-z]{2,8} ?20\d\d|20[12]\d[01]\d[0-3]\d)(?!\d)"
_COMMIT = rb"(?<!\w)[0-9a-f]{40}(?!\w)"
# These are too common to count unless a package's name comes right before them.
_UNUSUAL = (
    rb"(?<![\w.])[34]0\d0\d(?![\w.])"  # 40100, as in KOKKOS_VERSION
    rb"|(?<![\d.])[34](?:_|, ?)\d(?:(?:_|, ?)\d\d?)?(?![\d.])"  # 3_7_02, or a tuple
    rb"|(?<![\d.])4[^\d]{1,40}?(?i:minor)\W{1,4}\d(?!\d)"  # the major and the minor number apart
    rb"|(?<![\d. ])(?:3|1[0-5])(?!\w|\.\d)"  # the major number alone: kokkos3, kokkos-3.x, Trilinos-13
    rb"|(?<=[-_/])[A-Za-z]{0,9}20[12]\d(?![\w.])"  # a date with no day: lammps-2022, lammps_June2022
)
_NUMBER = b"|".join((_DOTTED, _LAMMPS_DATE, _COMMIT, _UNUSUAL))
_ASSIGNMENT = rb"""%b(?<![^\WD].{%d})["']?(?:\s*[:?]*[=:]|\s+in\b|[ \t])[-\s"'(\[]*(?:\$\{\w+:?-)?v?(?=\d)"""
_REFERENCE = rb"\$\((?:cat |< ?)(?:\S*/)?([\w.-]+)|(?:\$[{(]*|\{+) ?(?:\w+\.)?([A-Za-z_]\w*)"
# Words that stand between a package's name and its version, and are the name of no package.
_CONNECTING_WORDS = frozenset(
    """
    version versions ver vers tag tags ref refs heads rev revision commit sha hash branch release releases
    candidate stable patch develop master main origin git checkout switch clone fetch reset hard depth archive
    tarball download url dir root path home prefix install src source opt lib core library min minimum max
    major oldest old default value options required require requires needs less greater equal strequal set
    export env arg local cache string with for in at least is to or and than of the if then else matrix
    include
    """.split()  # noqa: SIM905
)
_TABLES = (".csv", ".tsv", ".dat")
_VERSION_COLUMN = rb"(?i)ver|tag|release|kokkos"
_NEARBY_LINES = 4
_LARGEST_VERSION_FILE = 4096


class Number(NamedTuple):
    start: int
    package: str
    release: str  # as the package tags it, whichever way the text writes it


def numbers_in(source: Source) -> Iterator[Number]:
    """The numbers near a package's name, and those that only one of the packages would write."""
    spans = {span for window in _windows(source) for span in _spans_in(source, *window)}
    for start in search_for(*distinctive_words()).starts_in(source.data):
        spans.update(_spans_in(source, start, start + 50))
    for start, end in sorted(spans):
        yield from _number(source, start, end, _owner_of_number(source, start, end))


def _number(source: Source, start: int, end: int, package: str) -> Iterator[Number]:
    text = source.text(start, end)
    if package in PACKAGES and (release := text if len(text) == 40 else _release(package, text)):
        is_excluded = package == "kokkos" and re.search(rb"< ?$", before(source, start)) is not None
        yield Number(start, package, _release_before(release) if is_excluded else release)


def _release_before(text: str) -> str:
    """The newest release that `< text` allows."""
    earlier = [each for each in releases() if text[1:2] == "." and each < version(text)]
    return earlier[-1].series if earlier else text


def _release(package: str, text: str) -> str:
    """The release that a number stands for. Empty if the package has no such release."""
    if package == "trilinos":
        release = f"{text}.0" if text.isdigit() else text
        return release if re.match(r"1\d[.-]", release) else ""
    if package == "lammps":
        if re.fullmatch(r"[A-Za-z]*20\d\d", text):
            return f"1Jan{text[-4:]}"
        return text.replace(" ", "") if re.fullmatch(_LAMMPS_DATE, text.encode()) else ""
    if text[0].isalpha():
        return ""
    parts = [text[0], text[2], text[3:]] if re.fullmatch(r"[34]0\d0\d", text) else re.findall(r"\d+", text)
    release = ".".join(parts)
    is_known = any(each.series.startswith(release[:3]) for each in releases())
    if re.fullmatch(r"2\.[5-9](?:\.00)?", release) or (is_known and re.fullmatch(_KOKKOS_RELEASE, release)):
        return release
    return ""


@cache
def distinctive_words() -> tuple[bytes, ...]:
    """The tags and commits of old releases, which are signs with no package name near them."""
    tags = [str(release) for release in releases() if release < ASSUMED_OLDEST]
    commits = [commit for commit, release in releases_by_commit().items() if release < ASSUMED_OLDEST]
    return tuple(word.encode() for word in (*tags, *commits, "stable_", "patch_"))


def _windows(source: Source) -> Iterator[tuple[int, int]]:
    """The stretches of text in which a number is near a package's name. They do not overlap."""
    if len(source.data) <= _LARGEST_VERSION_FILE and package_of_path(source):
        yield 0, len(source.data)
        return
    done = 0
    for offset in _package_names(source):
        start, end = _lines_around(source, offset)
        yield max(start, done), end
        done = end


@remembered
def _package_names(source: Source) -> list[int]:
    """Data files that name LAMMPS are large, and a case-blind pattern would be slow on them."""
    starts = search_for(*map(str.encode, PACKAGES)).starts_in(source.data.lower())
    name = re.compile(_PACKAGE)
    return [start for start in starts if name.match(source.data, start)]


def _lines_around(source: Source, offset: int) -> tuple[int, int]:
    starts, line = source.line_starts(), source.line_number(offset) - 1
    last = starts[line + _NEARBY_LINES + 1] if line + _NEARBY_LINES + 1 < len(starts) else len(source.data)
    return max(starts[max(0, line - _NEARBY_LINES)], offset - 500), min(last, offset + 500)


def _spans_in(source: Source, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The numbers that start in this span."""
    for number in re.compile(_NUMBER).finditer(source.data, start, end + 50):
        if number.start() < end:
            yield number.span()


def package_of_path(source: Source) -> str:
    """The package after which a file, or its folder, is named."""
    name = re.search(_PACKAGE, "/".join(source.path.split("/")[-2:]).encode(errors="replace"))
    return name[1].decode().lower() if name else ""


def _owner_of_number(source: Source, start: int, end: int) -> str:
    text, left = source.data[start:end], before(source, start)[-200:]
    owner = _owner(left)
    if (
        source.language is Language.DOC
        and re.fullmatch(rb"#+ ", left)
        and not re.fullmatch(_KOKKOS_TAG, text)
    ):
        return ""  # the number of a section
    if (
        source.name.endswith(_TABLES)
        and text.count(b".") == 1
        and not re.search(_VERSION_COLUMN, source.line(0))
    ):
        return ""  # a measurement
    if re.fullmatch(_KOKKOS_TAG, text) and not re.search(rb"(?i)kernels|tools|[a-z][-/@]$", left[-60:]):
        return "kokkos"
    if left.endswith((b"stable_", b"patch_")):
        return "lammps"
    if len(text) == 40 and decode(text) in releases_by_commit():
        return "kokkos"
    if owner or re.fullmatch(_UNUSUAL, text):
        return owner
    # An address later in the command names what is fetched.
    if address := re.search(rb"(?:://|\w@)\S+", re.split(rb"&&|[;|]", after(source, end))[0]):
        return _owner(re.sub(rb"\$\W?\w+", b"", address[0]))
    nearby = re.compile(_PACKAGE).search(source.data, *_lines_around(source, start))
    return nearby[1].decode().lower() if nearby else package_of_path(source)


def _owner(left: bytes) -> str:
    """The name that a version belongs to, from the text before it, in lower case. Empty if there is none."""
    # In `kokkos-rocm/4.1` and `/opt/kokkos/gnu/4.1`, the first name counts.
    joined = re.search(_PACKAGE + rb"[\w/@:=-]*[-/@]v?$", left)
    if joined:
        return joined[1].decode().lower()
    words = [word.decode().lower() for word in re.findall(rb"[A-Z]{2,}|[A-Za-z][a-z]+", left)]
    owner = next((word for word in reversed(words) if word not in _CONNECTING_WORDS), "")
    return owner.removeprefix("d") if owner.removeprefix("d") in PACKAGES else owner  # as in -DKOKKOS_TAG


def carriers_in(source: Source) -> Iterator[tuple[int, bytes, str]]:
    """The variables and files that are read where a version would stand: offset, name and package."""
    for line in sorted(set(map(source.line_start, _package_names(source)))):
        for reference in re.compile(_REFERENCE).finditer(
            source.data, line, min(source.line_end(line), line + 500)
        ):
            owner = _owner_of_number(source, *reference.span())
            if owner in PACKAGES:
                yield reference.start(), reference[1] or reference[2], owner


def carried_numbers(source: Source, carriers: dict[bytes, str]) -> Iterator[Number]:
    """The numbers that these variables get in a file, or that the file holds if it is one of the carriers."""
    package = carriers.get(source.name.encode(errors="replace")) or package_of_path(source)
    if package and len(source.data) <= _LARGEST_VERSION_FILE:
        for start, end in _spans_in(source, 0, len(source.data)):
            yield from _number(source, start, end, _owner(before(source, start)) or package)
    for name in search_for(*sorted(carriers)).found_in(source.data):
        for assignment in re.finditer(_ASSIGNMENT % (re.escape(name), len(name)), source.data):
            values = re.compile(rb"""[\w.,\s"'-]{0,100}""").match(source.data, assignment.end())
            end = min(values.end() if values else 0, source.line_end(assignment.end()))
            for span in _spans_in(source, assignment.end(), end):
                yield from _number(source, *span, carriers[name])
