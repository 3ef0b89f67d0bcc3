"""How an old name stands in the releases that a line meets, and whether all of them have its successor."""

import posixpath
from collections.abc import Collection

from migrator.data.kokkos_api import Lifetime
from migrator.data.releases import Version, releases
from migrator.facts.versions.bounds import lower_bounds
from migrator.facts.versions.evidence import established_at, kokkos_at
from migrator.facts.versions.ranges import ASSUMED_OLDEST, Basis, KokkosRange
from migrator.facts.versions.signs import signs_before
from migrator.files.project import Project
from migrator.findings import Level
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source
lazy from migrator.files.everywhere import search_everywhere
lazy from migrator.kokkos.uses import Role, uses
lazy from migrator.syntax.prose import is_only_shown

_SWITCH = "Kokkos_ENABLE_DEPRECATED_CODE"
_PINS = (Basis.PIN, Basis.OWN, Basis.TARGET)


def newest_release() -> KokkosRange:
    """What `--to kokkos` would judge by."""
    return KokkosRange(releases()[-1:], Basis.TARGET, f"--to asks for Kokkos {releases()[-1]}")


def deciding_range(project: Project, source: Source, offset: int) -> KokkosRange:
    """The releases that decide the level of a finding."""
    found = _established(project, *_place(project, source, offset))
    if found.is_foreign and found.is_development:
        # A clone of the newest LAMMPS or the like pins no release. It is often the project's own address.
        found = _established(project, _any_cpp_beside(project, source), 0)
    return found.pinned or found


_established = remembered(established_at)
_every_release_at = remembered(kokkos_at)


def _place(project: Project, source: Source, offset: int) -> tuple[Source, int]:
    return (_any_cpp_beside(project, source), 0) if source.language is Language.CPP else (source, offset)


def _any_cpp_beside(project: Project, source: Source) -> Source:
    """A C++ file's text pins nothing, and its guards are weighed apart. So one answer serves a folder."""
    if project.settings.per_file_kokkos_version:
        return _empty_source(project, source.path)
    return _empty_source(project, posixpath.join(posixpath.dirname(source.path), "any.cpp"))


@remembered
def _empty_source(project: Project, path: str) -> Source:
    return Source(path, b"", Language.CPP)


def level_of(
    project: Project, lifetime: Lifetime, found: KokkosRange, compiling: Collection[Version]
) -> Level | None:
    """An error if every release lacks the name, and a warning if a pinned one deprecates it."""
    met = [release for release in found.releases if release in compiling]
    if not met or found.basis is Basis.ASSUMED or not found.is_decided:
        return None
    if all(_lacks(project, lifetime, release) for release in met):
        return Level.ERROR
    # A branch that the newest release does not take has its successor elsewhere.
    is_deprecated = all(_has_changed(lifetime, release) for release in met) and releases()[-1] in compiling
    return Level.WARNING if is_deprecated and found.basis in _PINS else None


def _has_changed(lifetime: Lifetime, release: Version) -> bool:
    since = lifetime.deprecated_in or lifetime.gone_in
    return since is not None and since <= release and not (lifetime.back_in and release >= lifetime.back_in)


def _lacks(project: Project, lifetime: Lifetime, release: Version) -> bool:
    if not _has_changed(lifetime, release):
        return False
    if lifetime.removed_in and release >= lifetime.removed_in:
        return True
    settings = switch_settings(project, lifetime)
    if lifetime.off_in and release >= lifetime.off_in:
        return True not in settings
    return settings == {False}


def switch_of(lifetime: Lifetime) -> str:
    """The option that keeps a deprecated name. Empty if none does."""
    if lifetime.off_in:
        series = lifetime.off_in.major - 1
    elif lifetime.deprecated_in and not lifetime.removed_in:
        series = lifetime.deprecated_in.major
    else:
        return ""
    return f"{_SWITCH}_{series}" if series > 2 else _SWITCH


def switch_settings(project: Project, lifetime: Lifetime) -> frozenset[bool]:
    """The values that the project's builds give that option."""
    switch = switch_of(lifetime)
    return _settings(project, switch) if switch else frozenset()


@remembered
def _settings(project: Project, switch: str) -> frozenset[bool]:
    sources = search_everywhere(project, (_SWITCH.encode(),)).sources
    return frozenset(
        use.on is not False
        for source in sources
        for use in uses(source, switch)
        if use.role is Role.SETS
        and not is_only_shown(source, use.name.start)
        and source.language is not Language.DOC
    )


def too_old_for(
    project: Project, source: Source, offset: int, needed: Version, compiling: Collection[Version]
) -> KokkosRange | None:
    """The evidence that the line may meet a Kokkos older than `needed`, if there is any."""
    found = _every_release_at(project, *_place(project, source, offset))
    candidates = [found]
    is_settled = project.settings.to.kokkos or project.settings.kokkos_version_for(source.path)
    if needed > ASSUMED_OLDEST and not is_settled:
        # `kokkos_at` knows only the signs of releases before the assumed one.
        candidates += [sign.found for sign in signs_before(project, needed)]
        candidates += [bound.found for bound in lower_bounds(project)]
    return next(
        (each for each in candidates if any(old < needed and old in compiling for old in each.releases)), None
    )
