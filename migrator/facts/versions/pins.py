"""Pins beside a line in a script, Makefile, Dockerfile or document."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import NamedTuple

from migrator.data.bundles import bundles_kokkos
from migrator.facts.build_files import holding
from migrator.facts.versions import order
from migrator.facts.versions.fetches import Fetch, fetches, fetches_even_in_comments, ref_in_url
from migrator.facts.versions.ranges import Basis, KokkosRange, union, unknown
from migrator.facts.versions.refs import range_of
from migrator.files.project import Project
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, decode, encode
from migrator.syntax.dispatch import command_at, in_comment
from migrator.syntax.variables import EXPANSION, assignments

type Lookup = Callable[[str], list[str]]
_MAX_EXPANSIONS = 64
_SOURCE_FOLDER = rb"""(?:\s-S\s*|\bcmake\s+)[^\s-]\S*|\S*/configure\b|(?<=\s)[^\s-]\S*(?=\s*$)"""
MOST_TOLD_APART = 32  # in a file with more pins than this, each one may reach every line


class Pin(NamedTuple):
    offset: int
    found: KokkosRange | None  # None for a pin that cannot be resolved


def expand(text: str, lookup: Lookup, seen: tuple[str, ...] = ()) -> list[str]:
    """Each text that variables may turn this one into. Empty if one of them has no known value."""
    variable = re.search(EXPANSION, text)
    if variable is None:
        return [] if "$" in text else [text]
    name = variable[1] or variable[2] or variable[4]
    values = (lookup(name) if name not in seen and len(seen) < 8 else []) or (
        [variable[3]] if variable[3] else []
    )
    middles = [each for value in values[:_MAX_EXPANSIONS] for each in expand(value, lookup, (*seen, name))]
    tails = expand(text[variable.end() :], lookup, seen) if middles else []
    return [text[: variable.start()] + middle + tail for middle in middles for tail in tails][
        :_MAX_EXPANSIONS
    ]


def resolve(source: Source, fetch: Fetch, lookup: Lookup) -> KokkosRange | None:
    refs = [ref_in_url(ref) for ref in expand(fetch.ref, lookup) if ref or not fetch.ref]
    # The version may stand some lines below the command, as in a `git checkout` after the clone.
    written_at = source.data.find(encode(fetch.ref), fetch.offset, fetch.offset + 1000)
    where = source.cite(max(written_at, fetch.offset))
    ranges = [found for ref in refs if (found := range_of(fetch.package, ref, where))]
    if not ranges and is_of_kokkos(fetch) and _is_computed(source, fetch.ref):
        ranges = [unknown(f"{where} takes the version of {fetch.package} from a command")]
    if not fetch.is_sure:
        ranges = [each for each in ranges if each.is_decided]
    return union(ranges) if ranges else None


def _is_computed(source: Source, ref: str) -> bool:
    """Whether a command prints the version.

    A file that `cat` reads does not count: it is searched for signs.
    """
    command = rb"(?:\$\(|`)(?!(?:shell )?(?:cat |<))\S+ "
    assigned = (
        rb"""\b%b ?:?= ?"?%b""" % (name, command) for name in re.findall(rb"\$[{(]?(\w+)", encode(ref))
    )
    return bool(re.search(command, encode(ref))) or any(re.search(each, source.data) for each in assigned)


def is_of_kokkos(fetch: Fetch) -> bool:
    return fetch.package == "kokkos" or bundles_kokkos(fetch.package)


def values_at(source: Source, name: str, offset: int) -> list[str]:
    """The last value before the offset, and those of the branches that stand right before it."""
    every = assignments(source, name)
    index = max(1, bisect_right(every, offset, key=lambda assignment: assignment.start))
    used = re.compile(rb"\bc?make\b|(?i:kokkos_arch)|\$[{(]?%s\b" % re.escape(encode(name)))
    branches = re.compile(rb"\b(?:if|else|elif|elseif|ifn?eq|ifn?def)\b|;;|&&|\|\|")
    first = index - 1
    while 0 < first > index - _MAX_EXPANSIONS:
        gap = source.data[every[first - 1].end : every[first].start]
        if used.search(gap) or not branches.search(gap):
            break
        first -= 1
    return [value for assignment in every[first:index] for value in assignment.values]


def _lookup(project: Project, source: Source, offset: int) -> Lookup:
    def values(name: str) -> list[str]:
        included = (values_at(other, name, len(other.data)) for _, other in _included(project, source))
        return values_at(source, name, offset) or next(filter(None, included), [])

    return values


@remembered
def _included(project: Project, source: Source) -> list[tuple[int, Source]]:
    """The files that a script sources, or a Makefile includes."""
    found = []
    for line in re.finditer(
        rb"""(?m)^[ \t]*(?:source|\.|-?include)[ \t]+["']?(?:\S*[$)}"]\w*/)?([\w./-]+)""", source.data
    ):
        name = decode(line[1]).removeprefix("./")
        folder = source.path.rpartition("/")[0]
        other = (
            None
            if ".." in name or name.startswith("/")
            else project.source(f"{folder}/{name}".lstrip("/")) or project.source(name)
        )
        if other and other is not source and other.language is not Language.YAML:
            found.append((line.start(), other))
    return found


def _own_pins(project: Project, source: Source, in_comments: bool = False) -> Iterator[Pin]:
    for fetch in filter(is_of_kokkos, fetches_even_in_comments(source) if in_comments else fetches(source)):
        found = resolve(source, fetch, _lookup(project, source, fetch.offset))
        if found or fetch.is_sure:
            yield Pin(fetch.offset, found)


@remembered
def pins_in(project: Project, source: Source, in_comments: bool = False) -> list[Pin]:
    """A file's pins, with the last one of each file that it sources or includes."""
    pins = list(_own_pins(project, source, in_comments))
    for offset, other in _included(project, source):
        pins += [Pin(offset, pin.found) for pin in list(_own_pins(project, other))[-1:]]
    return sorted(pins, key=lambda pin: pin.offset)


def _pins_beside(project: Project, source: Source, offset: int) -> list[Pin]:
    # A pin that is commented out goes with the commands that are.
    stage = bisect_right(stage_starts(source), offset)
    return _pins_of_stage(project, source, stage, in_comment(source, offset))


@remembered
def _pins_of_stage(project: Project, source: Source, stage: int, in_comments: bool) -> list[Pin]:
    stages = stage_starts(source)
    pins = pins_in(project, source, in_comments)
    return [pin for pin in pins if bisect_right(stages, pin.offset) in (0, stage)]


@remembered
def stage_starts(source: Source) -> list[int]:
    """Where each job of a Jenkins file starts. A pin in another one says nothing."""
    is_jenkins = source.language is Language.JENKINS
    return [stage.start() for stage in re.finditer(rb"\bstage\s*\(", source.data)] if is_jenkins else []


def pin_at(project: Project, source: Source, offset: int) -> KokkosRange | None:
    """The releases of all the pins in this file that may reach the line. None if the nearest has no value."""
    pins = _pins_beside(project, source, offset)
    if not pins:
        return None
    end = max(offset, command_at(source, offset)[1] - 1)
    if pins[max(1, bisect_right(pins, end, key=lambda pin: pin.offset)) - 1].found is None:
        return None
    if len(pins) > MOST_TOLD_APART:
        return _union_of_all(project, source)
    reaching = [pin.found for pin in pins if pin.found and may_reach(project, source, pin.offset, offset)]
    return union(reaching) if reaching else None


@remembered
def _union_of_all(project: Project, source: Source) -> KokkosRange:
    return union([pin.found for pin in pins_in(project, source, True) if pin.found])


def is_pinned_for_sure(project: Project, source: Source, offset: int) -> bool:
    """Whether one of the line's pins takes effect every time that the line runs."""
    if source.language not in order.IN_SEQUENCE:
        return source.language is not Language.MAKE
    pins = _pins_beside(project, source, offset)[:MOST_TOLD_APART]
    return any(order.always_precedes(source, pin.offset, offset) for pin in pins)


def may_reach(project: Project, source: Source, place: int, offset: int) -> bool:
    """Whether the version that a file names at one place may be in force at an offset in that file."""
    pins = [pin.offset for pin in _pins_beside(project, source, offset)[:MOST_TOLD_APART]]
    return order.may_reach(source, place, offset, pins)


def other_project_at(project: Project, source: Source, offset: int) -> KokkosRange | None:
    """Some other project, fetched at a fixed tag, if it is what the command at this offset configures."""
    every = fetches(source)
    index = bisect_right(every, offset, key=lambda fetch: fetch.offset)
    for fetch in reversed(every[max(0, index - 8) : index]):
        if is_of_kokkos(fetch) and fetch.is_sure:
            break
        if not is_of_kokkos(fetch) and _is_configured_by(source, fetch, command_at(source, offset)):
            lookup = _lookup(project, source, fetch.offset)
            # A version that comes from elsewhere is fixed all the same.
            is_unresolved = not expand(fetch.ref, lookup) and re.search(r"(?i)^v\$|ver|tag", fetch.ref)
            evidence = (
                f"{source.cite(fetch.offset)} builds {fetch.package} at {fetch.ref}, whose Kokkos is unknown"
            )
            return unknown(evidence, Basis.FOREIGN) if is_unresolved else resolve(source, fetch, lookup)
    return _downloaded_elsewhere(project, source, command_at(source, offset))


def _downloaded_elsewhere(project: Project, source: Source, command: tuple[int, int]) -> KokkosRange | None:
    """Another project that a different script downloads, if the command configures a folder of its name."""
    folder = re.compile(_SOURCE_FOLDER).search(source.data, *command)
    words = set(re.findall(r"[a-z]+", decode(folder[0]).lower())) if folder else set()
    for script in holding(project, (b"git clone", b"/archive/"), (Language.SHELL,)) if words else ():
        for fetch in fetches(script) if script is not source else ():
            is_meant = fetch.package in words - {"cmake"} and not is_of_kokkos(fetch)
            if is_meant and (found := resolve(script, fetch, _lookup(project, script, fetch.offset))):
                return found
    return None


def _is_configured_by(source: Source, fetch: Fetch, command: tuple[int, int]) -> bool:
    if fetch.package in ("cmake", "") or source.name.endswith(".eb"):
        return fetch.package not in ("cmake", "")
    name = re.compile(rb"(?i)(?<![a-z])%s(?![a-z])" % re.escape(encode(fetch.package)))
    between = source.data[fetch.offset : command[0]][:20_000]
    if re.search(rb"(?<![\w/.-])cmake\s+(?!--)", between):
        return name.search(source.data, *command) is not None
    is_for_this_folder = re.compile(rb"\s\.(?:\s|$)").search(source.data, *command)
    return not is_for_this_folder or re.search(rb"\b(?:cd|pushd|WORKDIR)\s", between) is not None
