"""What a tag, branch, commit or Spack version says about the Kokkos that comes with it."""

import re

from migrator.data.bundles import bundled_kokkos, bundles_kokkos
from migrator.data.releases import Version, releases, releases_by_commit, version
from migrator.facts.versions.ranges import Basis, KokkosRange, exactly, unknown

_MOVING = ("", "develop", "master", "main", "head", "latest", "stable", "release")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def range_of(package: str, ref: str, where: str, basis: Basis = Basis.PIN) -> KokkosRange | None:
    """None for a ref that tells nothing. An empty one is the default branch."""
    written = ref
    package, ref = package.lower(), re.sub(r"^(?:origin/|refs/)?(?:tags/|heads/)?", "", ref).lower()
    ref = re.sub(r"^@|(?<=[\d:])\s*[+~%^].*", "", ref)  # the rest of a Spack spec
    is_commit = re.fullmatch(r"(?=.*[a-f])[0-9a-f]{7,40}|\d{40}", ref) is not None
    if package != "kokkos" and not bundles_kokkos(package):
        is_fixed = is_commit or re.search(r"\d[._-]\d|^v?\d+$", ref) is not None
        return (
            unknown(f"{where} builds {package} at {ref}, whose Kokkos is unknown", Basis.FOREIGN)
            if is_fixed
            else None
        )
    if ref in _MOVING:
        return KokkosRange(releases()[-1:], basis, f"{where} takes the newest {package.title()}")
    if package == "kokkos":
        return _of_commit(ref, where, basis) if is_commit else _of_kokkos(ref, where, basis)
    release = (
        _lammps_release(ref) if package == "lammps" else _numbered(ref) if package == "trilinos" else None
    )
    if release is None:
        is_fixed = is_commit or any(character.isdigit() for character in ref)
        return unknown(f"{where} pins {package} at {ref}, whose Kokkos is unknown") if is_fixed else None
    found = bundled_kokkos(package, release)
    span = str(found[0]) if len(found) == 1 else f"{found[0]} to {found[-1]}"
    return KokkosRange(found, basis, f"{where} pins {package} {written}, which holds Kokkos {span}")


def _of_commit(commit: str, where: str, basis: Basis) -> KokkosRange:
    for full, release in releases_by_commit().items():
        if full.startswith(commit):
            return KokkosRange((release,), basis, f"{where} pins Kokkos {release}, by its commit")
    return unknown(f"{where} pins Kokkos at commit {commit[:10]}, which is no release")


def _of_kokkos(ref: str, where: str, basis: Basis) -> KokkosRange | None:
    if re.fullmatch(r"[\d.:,=]+", ref) and re.search("[:,]", ref):
        allowed = tuple(release for release in releases() if satisfies(str(release), ref))
        return KokkosRange(allowed, basis, f"{where} allows Kokkos {ref}") if allowed else None
    number = re.fullmatch(
        r"(?:[v=]|kokkos-|release-(?:candidate-)?)?([2-9]\.\d\d?(?:\.\d\d?)?)(?:[-_+].*)?", ref
    )
    return exactly(number[1], basis, f"{where} pins Kokkos {number[1]}") if number else None


def _lammps_release(ref: str) -> Version | None:
    if named := re.search(rf"(\d\d?)({'|'.join(_MONTHS)})[a-z]*(?:20)?(\d\d)", ref):
        return Version(2000 + int(named[3]), _MONTHS.index(named[2]) + 1, int(named[1]))
    dated = re.match(r"=?(20\d\d)\.?(\d\d)\.?(\d\d)(?![\d.]*:)", ref)
    return Version(*map(int, dated.groups())) if dated else None


def _numbered(ref: str) -> Version | None:
    number = re.search(r"(?<![\w:])v?(\d\d)[.-](\d\d?)(?![\d.]*:)", ref)
    return version(f"{number[1]}.{number[2]}") if number else None


def satisfies(release: str, constraint: str) -> bool:
    """Spack's test of a version against `1.2`, `=1.2`, `1.2:1.4` or a list of those."""
    for part in constraint.split(","):
        low, colon, high = part.lstrip("=").partition(":")
        high = high if colon else low
        if _parts(low) <= _parts(release) and _parts(release)[: len(_parts(high))] <= _parts(high):
            return True
    return False


def _parts(text: str) -> list[float]:
    return [float("inf")] if text in _MOVING[1:] else [int(part) for part in re.findall(r"\d{1,12}", text)]
