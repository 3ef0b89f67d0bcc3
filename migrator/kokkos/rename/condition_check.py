"""Compares a rewritten preprocessor condition with the old one, for every GPU and release in range."""

from enum import Enum
from functools import cache, lru_cache

from migrator.data.macros import (
    ANY_AMD_GPU,
    FIRST_WITHOUT_LEGACY_MACROS,
    MACRO,
    RENAME,
    Build,
    amd_macros,
    builds,
    family_macros,
)
from migrator.data.options import BuildSystem
from migrator.data.releases import Version
from migrator.facts.versions.branches import version_macros
from migrator.syntax.conditions import Term, evaluate, parse_condition

# What is left of a condition once the known macros are filled in.
type Residue = bool | tuple[object, ...]


class Difference(Enum):
    """The only builds in which a rewritten test may match, though the old one did not."""

    NEWER = "newer AMD GPUs"
    NAVI = "gfx1100"  # Kokkos 4.5 stopped counting it as NAVI
    REVIVED = "builds that no longer define the old macro"


@lru_cache(maxsize=256)
def differences(
    old_text: bytes, new_text: bytes, releases: tuple[Version, ...]
) -> tuple[Difference, ...] | None:
    """None if the two differ in any other way, or if either cannot be read."""
    old, new = parse_condition(old_text), parse_condition(new_text)
    if "opaque" in (old.kind, new.kind):
        return None
    is_widened = ANY_AMD_GPU.encode() in new_text
    found = set()
    for build in _distinct_builds(releases, b"KOKKOS_VERSION" in old_text):
        macros = build.macros()
        wanted = _residue(new, macros, build.release)
        if wanted != _residue(old, macros, build.release):
            excuses = (
                why
                for why, also in _allowances(build, is_widened)
                if wanted == _residue(old, macros | also, build.release)
            )
            if (why := next(excuses, None)) is None:
                return None
            found.add(why)
    return tuple(each for each in Difference if each in found)


@cache
def _distinct_builds(releases: tuple[Version, ...], by_release: bool) -> list[Build]:
    every = (build for release in releases for build in builds(release))
    return list(
        {
            (build.macros(), build.system, build.gpu, by_release and build.release): build for build in every
        }.values()
    )


def _allowances(build: Build, is_widened: bool) -> list[tuple[Difference, set[str]]]:
    """The legacy macros that a build may be taken to define, and why."""
    gpu = build.gpu
    if gpu is None or build.release < RENAME:
        return []
    if not gpu.family:
        return [(Difference.NEWER, {family}) for family in sorted(family_macros()) if is_widened]
    why = (
        Difference.REVIVED
        if build.system is BuildSystem.MAKE or build.release >= FIRST_WITHOUT_LEGACY_MACROS
        else Difference.NAVI
    )
    return [(why, {MACRO + gpu.legacy_keyword, MACRO + gpu.family})]


def _residue(term: Term, macros: frozenset[str], release: Version) -> Residue:
    if term.kind in ("defined", "name") and term.name in amd_macros():
        return term.name in macros
    parts = [_residue(operand, macros, release) for operand in term.operands]
    if term.kind == "()":
        return parts[0]
    if term.kind == "!" and isinstance(parts[0], bool):
        return not parts[0]
    if term.kind in ("&&", "||"):
        decisive = term.kind == "||"
        open_parts = [part for part in parts if not isinstance(part, bool)]
        if decisive in parts or not open_parts:
            return decisive if decisive in parts else not decisive
        return open_parts[0] if len(open_parts) == 1 else (term.kind, *open_parts)
    value = evaluate(term, lambda leaf: version_macros(release, leaf)) if term.kind != "number" else None
    is_test = term.kind in ("call", "<", "<=", ">", ">=", "==", "!=")
    return bool(value) if is_test and value is not None else (term.kind, term.name, *parts)
