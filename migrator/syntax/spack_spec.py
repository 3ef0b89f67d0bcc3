"""The one parser of Spack specs, such as `app@2: +mpi %gcc@13 ^hdf5 @1.14 api=v18`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.source import Source, decode
from migrator.syntax.statements import after

_VERSIONS = r"(?:\$\{[^{}]*\}|[\w.:,=$?-])+"
_TOKEN = (
    r"""[ \t]*(?:@[ \t]*(?P<versions>""" + _VERSIONS + ")"
    r"""|(?P<sign>\+\+?|~~?)[ \t]*(?P<flag>\w[\w-]*)"""
    r"""|(?P<key>\w[\w-]*):?==?(?P<value>"[^"]*"(?!\S)|'[^']*'(?!\S)|(?:\$\{[^{}]*\}|[\w.,:;+/$*?-])*)"""
    r"""|(?P<edge>[\^%]?)[ \t]*(?P<name>[A-Za-z_][\w.-]*))"""
)
_AS_ASCII = bytes(range(128)) + b"#" * 128
_NEWEST = ("develop", "main", "master", "head", "trunk", "stable")


class Variant(NamedTuple):
    value: str  # "true" for `+name`, and "false" for `~name`
    start: int
    end: int


class Package(NamedTuple):
    """One package of a spec, with what is asked of it. Offsets are those of the spec's file."""

    name: str  # empty in a spec such as `@2: +mpi`
    start: int
    versions: str  # what follows `@`, or empty
    versions_start: int
    variants: dict[str, Variant]
    edge: str  # "^" for a dependency, "%" for a compiler, and empty for the package itself


def parse_spec(text: str, offset: int = 0) -> list[Package]:
    """The package, and then its dependencies. Parsing stops where the spec ends."""
    packages = [Package("", offset, "", offset, {}, "")]
    pattern, position = re.compile(_TOKEN), 0
    while token := pattern.match(text, position):
        start, end = offset + token.end() - len(token[0].lstrip()), offset + token.end()
        if token["versions"]:
            versions = token["versions"].rstrip(",")
            packages[-1] = packages[-1]._replace(
                versions=versions, versions_start=offset + token.start("versions")
            )
        elif token["flag"]:
            value = "true" if "+" in token["sign"] else "false"
            packages[-1].variants[token["flag"]] = Variant(value, start, end)
        elif token["key"]:
            packages[-1].variants[token["key"]] = Variant(token["value"].strip("\"'"), start, end)
        elif token["edge"]:
            packages.append(Package(token["name"], offset + token.start("name"), "", end, {}, token["edge"]))
        elif position == 0:
            packages[0] = packages[0]._replace(name=token["name"], start=start)
        else:
            break
        position = token.end()
    return packages


def specs_in(source: Source, *names: str) -> Iterator[Package]:
    """Each place where one of these packages is named with a version or a variant, as Spack writes those."""
    words = "|".join(map(re.escape, names))
    for name in re.finditer(
        rf"(?<![\w./$-])(?:{words})(?=[ \t\\\r\n]*[@+~%]|[ \t]+\w+=)".encode(), source.data
    ):
        # One character for each byte keeps the offsets right.
        text = decode(after(source, name.start()).translate(_AS_ASCII))
        package, *others = parse_spec(text, name.start())
        # Before Spack 1.0, variants that follow a compiler belonged to the package.
        if others and others[0].edge == "%":
            package.variants.update(others[0].variants)
        if package.versions or package.variants:
            yield package


def satisfies(release: str, constraint: str) -> bool:
    """Spack's test of a version against `1.2`, `=1.2`, `1.2:1.4`, `:1.4` or a list of those."""
    for part in constraint.split(","):
        low, colon, high = part.lstrip("=").partition(":")
        high = high if colon else low
        if _parts(low) <= _parts(release) and _parts(release)[: len(_parts(high))] <= _parts(high):
            return True
    return False


def _parts(text: str) -> list[float]:
    return [float("inf")] if text in _NEWEST else [int(part) for part in re.findall(r"\d{1,12}", text)]
