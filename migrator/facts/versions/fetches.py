"""Places that name a version of a package: clones, downloads, module loads and version variables."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, decode
from migrator.syntax import cmake, yaml
from migrator.syntax.dispatch import in_comment
from migrator.syntax.prose import is_only_shown
from migrator.syntax.spack_spec import specs_in
from migrator.syntax.statements import after
from migrator.syntax.variables import assignments

_PACKAGE = rb"(kokkos|lammps|trilinos)"
_REF = rb"((?:\$\{\{[^{}]*\}\}|\$\([^()\n]+\)|\$\{[^{}]*\}|[\w.$/+-])+)"
_ARCHIVE = rb"/([\w.-]+)/(?:-/)?(?:archive|tarball|releases/download)/(?:refs/(?:tags|heads)/)?" + _REF
_VARIABLE = (
    _PACKAGE
    + rb"(?:[_-]?core)?(?:[_-]?git)?(?:[_-]?(?:version|ver|tag|ref|branch|release|rev|commit|hash|sha)s?)?\b"
)
_NAMED = _PACKAGE + rb"(?:(?:-release)?[-/_]|\",\s*\"|',\s*')(?=v?\d|\$|stable_|patch_|develop\b|master\b)"
FETCHERS = (
    "fetchcontent_declare",
    "externalproject_add",
    "cpmaddpackage",
    "cpmfindpackage",
    "cpmdeclarepackage",
)


class Fetch(NamedTuple):
    offset: int
    package: str
    ref: str  # as written, perhaps with variables; empty for the default branch
    is_sure: bool = True  # otherwise the words only count if the ref turns out to be a version


@remembered
def fetches(source: Source) -> list[Fetch]:
    return [fetch for fetch in fetches_even_in_comments(source) if not _is_idle(source, fetch.offset)]


def _is_idle(source: Source, offset: int) -> bool:
    """Whether a command stands in a comment or a message."""
    return source.language is not Language.DOC and is_only_shown(source, offset)


@remembered
def fetches_even_in_comments(source: Source) -> list[Fetch]:
    text = source.data.lower()
    found = [
        *_clones(source),
        *_archives(source),
        *_named(source, text),
        *_checkouts(source, text),
        *_specs(source),
    ]
    if source.language is not Language.CMAKE:
        found += _variables(source, text)
    if source.name.endswith(".eb"):
        found += _easyconfig(source)
    return sorted(found)


def repository_name(url: str) -> str:
    return url.strip("\"'").rstrip("/").removesuffix(".git").replace(":", "/").rpartition("/")[2].lower()


def _clones(source: Source) -> Iterator[Fetch]:
    for clone in re.finditer(rb"(?:git|gh repo)\s+clone\b", source.data):
        command = re.split(rb"&&|[;|]", after(source, clone.end()))[0]
        branch = re.search(rb"""\s(?:-b|--branch)[\s=]*["']?""" + _REF, command)
        if package := _cloned(source, command):
            ref = _checked_out(source, clone.end()) or (decode(branch[1]) if branch else "")
            yield Fetch(clone.start(), package, ref)


def _cloned(source: Source, command: bytes) -> str | None:
    """The name of the repository, whose address may be in a variable."""
    variables = [decode(name) for name in re.findall(rb"\$[{(]?(\w+)", command)[:8]]
    values = (value for name in variables for each in assignments(source, name)[:8] for value in each.values)
    for word in (*decode(command).split(), *values):
        if re.search(r"(?:://|@|^)[^$]*kokkos/kokkos\b|(?:://|\w@).*/[^$/]+/?$", word):
            return repository_name(word)
    return (
        "kokkos" if any(re.search(r"(?i)kokkos_(?:git_)?(?:url|repo)", name) for name in variables) else None
    )


def _checked_out(source: Source, offset: int) -> str | None:
    following = re.split(rb"git\s+clone|(?<![\w/.-])cmake\s", source.data[offset : offset + 800])[0]
    checkout = rb"""git\s+(?:-C\s+\S+\s+)?(?:checkout|switch|reset)\s+(?:-[bB]\s+\S+[ \t]+|-\S+\s+)*["']?"""
    is_comment = in_comment(source, offset)
    found = re.finditer(checkout + _REF, following)
    return next(
        (decode(each[1]) for each in found if in_comment(source, offset + each.start()) == is_comment), None
    )


def _archives(source: Source) -> Iterator[Fetch]:
    if any(word in source.data for word in (b"/archive/", b"/tarball/", b"/download/")):
        for url in re.finditer(_ARCHIVE, source.data):
            yield Fetch(url.start(), decode(url[1]).lower(), _without_suffix(url[2]))


def _without_suffix(ref: bytes) -> str:
    return re.split(r"/|\.(?:tar|tgz|zip)\b", decode(ref))[0].rstrip(".")


def _named(source: Source, text: bytes) -> Iterator[Fetch]:
    for name in re.finditer(_NAMED, text):
        ref = re.compile(_REF).match(source.data, name.end())
        if ref and not text[name.start() - 1 : name.start()].isalpha():
            yield Fetch(name.start(), name[1].decode(), _without_suffix(ref[1]).rstrip(","), is_sure=False)
    for tag in re.finditer(rb"(?:stable|patch)_\d\d?[a-z]{3,9}20\d\d\w*", text):
        yield Fetch(tag.start(), "lammps", source.text(*tag.span()))
    # A script that is named after Kokkos, with a release among its arguments.
    for call in re.finditer(
        rb"""kokkos(?![_-]?kernels)[\w-]*\.(?:sh|bash|py)\s[^\n;&"""
        rb"""|]{0,200}?(?<=[\s"'=])([2-9]\.\d\.\d\d?)\b""",
        text,
    ):
        yield Fetch(call.start(), "kokkos", call[1].decode())


def _specs(source: Source) -> Iterator[Fetch]:
    for package in specs_in(source, "kokkos", "lammps", "trilinos") if b"@" in source.data else ():
        if package.versions:
            yield Fetch(package.start, package.name, package.versions, is_sure=False)


def _checkouts(source: Source, text: bytes) -> Iterator[Fetch]:
    for step in re.finditer(rb"(?:cd|git -c) +\S{0,200}?" + _PACKAGE + rb"/?(?=[\s;])", text):
        if ref := _checked_out(source, step.start()):
            yield Fetch(step.start(), step[1].decode(), ref, is_sure=False)
    if source.language is Language.YAML:
        for key in re.finditer(rb"repository:", text):
            entry = yaml.entry_at(source, key.start())
            if entry.parent and (repository := yaml.values(source, entry)):
                refs = yaml.values(source, entry.parent.child("ref"))
                yield Fetch(key.start(), repository_name(repository[0]), refs[0] if refs else "")


def _variables(source: Source, text: bytes) -> Iterator[Fetch]:
    spellings = {}
    for word in re.finditer(_VARIABLE + rb"""(?=["']?[ \t]*[:?]*[=:]|(?<!kokkos) +[\d"'i])""", text):
        prefix = re.search(rb"(?:(?<=-d)|(?<![\w-]))\w*\Z", text[max(0, word.start() - 40) : word.start()])
        if prefix and not re.search(rb"min|required|oldest|lowest|[a-z]$", prefix[0]):
            spellings[source.text(word.start() - len(prefix[0]), word.end())] = word[1].decode()
    for name, package in spellings.items():
        # `USE_KOKKOS=ON` is no pin, and `KOKKOS=4.1.00` is one.
        for assignment in assignments(source, name):
            yield Fetch(
                assignment.start, package, f"${{{{ {name} }}}}", is_sure=not name.lower().endswith(package)
            )


def _easyconfig(source: Source) -> Iterator[Fetch]:
    name, release = (
        re.search(rb"""(?m)^%s\s*=\s*["']([^"']+)""" % key, source.data) for key in (b"name", b"version")
    )
    if name and release:
        yield Fetch(release.start(), decode(name[1]).lower(), decode(release[1]))


def cmake_fetch(command: cmake.Command) -> Fetch | None:
    """What a FetchContent, ExternalProject or CPM command gets."""
    words = [argument.text for argument in command.arguments]
    if command.name not in FETCHERS or not words:
        return None
    given = dict(pairwise(words))
    if short := re.fullmatch(r"(?:g[hl]:|\w+://)([^@#]+)(?:@([^#]+))?(?:#(.+))?", words[0]):
        return Fetch(command.start, repository_name(short[1]), short[3] or short[2] or "")
    repository = next((given[key] for key in given if key.endswith("_REPOSITORY") and "$" not in key), None)
    package = (
        repository_name(repository) if repository and "$" not in repository else given.get("NAME", words[0])
    )
    ref = given.get("GIT_TAG") or given.get("VERSION") or given.get("URL")
    if ref is None and repository is None:
        return None
    package = "kokkos" if re.search(r"(?i)/kokkos/(?:archive|releases)/", ref or "") else package.lower()
    return Fetch(command.start, package, ref or "")


def ref_in_url(ref: str) -> str:
    """The tag in the address of an archive; any other ref stays as it is."""
    if "/" not in ref or ref.startswith(("origin/", "refs/", "tags/")):
        return ref
    archive = re.search(_ARCHIVE, ref.encode("utf-8", "surrogateescape"))
    return _without_suffix(
        archive[2] if archive else ref.rpartition("/")[2].encode("utf-8", "surrogateescape")
    )
