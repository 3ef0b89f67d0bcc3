"""What a tag, branch, commit or Spack version says about the Kokkos that comes with it."""

import re

from migrator.data.bundles import bundled_kokkos, bundles_kokkos, newest_bundled_kokkos
from migrator.data.releases import Version, between, releases, releases_by_commit, version
from migrator.facts.versions.ranges import Basis, KokkosRange, exactly, unknown
from migrator.syntax.spack_spec import parse_spec, satisfies

_MOVING = ("", "develop", "master", "main", "head", "latest", "stable", "release")
# Kokkos deprecated that branch, and no later release is known to have been merged into it.
_LAST_SEEN_ON_MASTER = Version(4, 7, 1)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def range_of(package: str, ref: str, where: str, basis: Basis = Basis.PIN) -> KokkosRange | None:
    """None for a ref that tells nothing. An empty one is the default branch."""
    found = _range_of(package, ref, where, basis)
    return found and found._replace(is_foreign=package.lower() != "kokkos")


def _range_of(package: str, ref: str, where: str, basis: Basis) -> KokkosRange | None:
    written = ref
    package, ref = package.lower(), re.sub(r"^(?:origin/|refs/)?(?:tags/|heads/)?", "", ref).lower()
    ref = parse_spec(ref)[0].versions or ref if ref.startswith("@") else ref
    is_commit = re.fullmatch(r"(?=.*[a-f])[0-9a-f]{7,40}|\d{40}", ref) is not None
    if package != "kokkos" and not bundles_kokkos(package):
        is_fixed = is_commit or re.search(r"\d[._-]\d|^v?\d+$|[a-z]20\d\d", ref) is not None
        return (
            unknown(f"{where} builds {package} at {ref}, whose Kokkos is unknown", Basis.FOREIGN)
            if is_fixed
            else None
        )
    if (package, ref) == ("kokkos", "master"):
        evidence = f"{where} takes Kokkos's `master` branch, which is {_LAST_SEEN_ON_MASTER} or later"
        return KokkosRange(between(_LAST_SEEN_ON_MASTER), basis, evidence, is_development=True)
    if ref in _MOVING:
        newest = releases()[-1:] if package == "kokkos" else newest_bundled_kokkos(package)
        return KokkosRange(newest, basis, f"{where} takes the newest {package.title()}", is_development=True)
    if package == "kokkos":
        return _of_commit(ref, where, basis) if is_commit else _of_kokkos(ref, where, basis)
    if ":" in ref and not is_commit:
        return _of_bundle_range(package, ref, where, basis)
    release = (
        _lammps_release(ref) if package == "lammps" else _numbered(ref) if package == "trilinos" else None
    )
    if release is None:
        is_fixed = is_commit or any(character.isdigit() for character in ref)
        return unknown(f"{where} pins {package} at {ref}, whose Kokkos is unknown") if is_fixed else None
    found = bundled_kokkos(package, release)
    span = str(found[0]) if len(found) == 1 else f"{found[0]} to {found[-1]}"
    return KokkosRange(found, basis, f"{where} pins {package} {written}, which holds Kokkos {span}")


def _of_bundle_range(package: str, versions: str, where: str, basis: Basis) -> KokkosRange | None:
    """For a range as Spack writes it, such as `:20230802` or `14.4:`."""
    oldest, _, newest = versions.partition(":")
    first, last = (range_of(package, end, where) if end else None for end in (oldest, newest))
    if not (first or last):
        return None
    allowed = between(first.releases[0] if first else releases()[0], last.releases[-1] if last else None)
    return KokkosRange(allowed, basis, f"{where} allows {package}@{versions}, and so Kokkos {allowed[0]}")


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
        r"(?:[v=]|kokkos-|release-(?:candidate-)?)?([2-9](?:\.\d\d?){1,2}|[2-9]$)(?:[-_+].*)?", ref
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
