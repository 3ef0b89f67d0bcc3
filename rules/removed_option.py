"""A build switches on a Kokkos option or Make keyword that the Kokkos in use has removed.

## What it finds
Removed `Kokkos_ARCH_*` and `Kokkos_ENABLE_*` options and `KOKKOS_ARCH` keywords, and Kokkos 2's
`-DKOKKOS_ARCH=...` given to CMake. It is an error when no release in range has the name, and a note when
only the newer ones lack it. A removed option that is OFF, or whose feature is now always on, is no finding.

## Why it matters
Kokkos ignores most removed names, so the build quietly lacks the backend or the architecture. A few stop it.

## Example
```sh
cmake -DKokkos_ENABLE_PTHREAD=ON ..    # Kokkos 4 builds without threads
cmake -DKokkos_ENABLE_THREADS=ON ..
```

## Fix safety
Safe where the old name stopped the build (EPYC to ZEN). Reviving an ignored option changes the build, so that
is unsafe.
"""

import re
from collections.abc import Iterator

from migrator.files.project import Project
from migrator.findings import Finding
from migrator.languages import Language
from migrator.source import Source
lazy from migrator.data.gpus import renamed
lazy from migrator.data.options import ARCH, BuildSystem, Option, options
lazy from migrator.facts.build_files import holding
lazy from migrator.facts.versions.evidence import kokkos_at
lazy from migrator.facts.versions.own_kokkos import declares
lazy from migrator.facts.versions.ranges import KokkosRange
lazy from migrator.facts.versions.recipes import is_recipe
lazy from migrator.kokkos.coverage import releases_for
lazy from migrator.kokkos.make_keywords import judged_keywords
lazy from migrator.kokkos.names import Name
lazy from migrator.kokkos.option_checks import builds_trilinos, fault, remark, repair, settings_in
lazy from migrator.kokkos.uses import Use
lazy from migrator.syntax.variables import references

from ._triggers import GENERATOR, outside_cpp

TRIGGERS = outside_cpp(b"Kokkos_ARCH", b"KOKKOS_ARCH", b"Kokkos_ENABLE_", GENERATOR)

_EFFECTS = frozendict({"fatal": ", and stops at it", "unknown": "", "": ", and ignores it"})


def check(source: Source, project: Project) -> Iterator[Finding]:
    for use in settings_in(project, source, _was_removed):
        option = options()[use.name.text.upper()]
        if _matters(use, option):
            findings = _removed(project, source, use.name, option, kokkos_at(project, source, use.name.start))
            yield from [] if findings and declares(project, use.name.keyword) else findings
    for name, known, found, system in judged_keywords(project, source):
        if known and not renamed(name.text):
            yield from _removed(project, source, name, known, found, system)
    yield from _lists(source, project)


def _was_removed(name: Name) -> bool:
    option = options().get(name.text.upper())
    if option is None or option.name != name.text or renamed(name.keyword):
        return False
    return option.removed_in is not None and option.after_removal != "always_on"


def _matters(use: Use, option: Option) -> bool:
    """A value that comes from a variable may well be OFF, but a switch for a backend must work."""
    return bool(use.on) or option.after_removal == "fatal" or (use.may_be_on and option.kind == "backend")


def _removed(
    project: Project,
    source: Source,
    name: Name,
    option: Option,
    found: KokkosRange,
    system: BuildSystem = BuildSystem.CMAKE,
) -> list[Finding]:
    gone = option.removed_in
    if gone is None or releases_for(found, system)[-1] < gone:
        return []
    successor = option.successor if name.text.startswith("Kokkos_") else option.successor.removeprefix(ARCH)
    effect = _EFFECTS[option.after_removal if system is BuildSystem.CMAKE else ""]
    problem = f"Kokkos {gone.series} removed `{name.text}`{effect}"
    # A switch that an architecture has replaced cannot simply be respelled: the old architecture must go too.
    is_alike = successor.startswith(ARCH) == name.text.startswith(ARCH)
    cure = "It has no successor."
    if successor:
        cure = f"Write `{successor}`." if is_alike else f"Choose the architecture `{successor}` instead."
    pinned = found.pinned or found
    if pinned.releases[0] < gone or not pinned.is_decided:
        return [remark(name, f"{problem}. {cure}")]
    message = f"{problem}; {pinned.evidence}. {cure}"
    if option.after_removal == "fatal" or (system is BuildSystem.MAKE and successor):
        finding = repair(project, source, name, message, successor, found)
    else:
        finding = fault(source, name, message, successor if is_alike else "")
    return [finding._replace(advice=found.advice)]


def _lists(source: Source, project: Project) -> Iterator[Finding]:
    for flag in re.finditer(rb"""-D ?(K(?:OKKOS|okkos)_ARCH)(?::\w+)?=(["']?)(\w[\w,;]*)\2""", source.data):
        name = Name(*flag.span(), flag[1].decode())
        if any(references(each, name.text) for each in holding(project, (flag[1],), (Language.CMAKE,))):
            continue
        meant = [
            options().get(f"{ARCH}{word}".upper()) for word in re.split("[,;]", flag[3].decode()) if word
        ]
        flags = " ".join(f"-D{each.name}=ON" for each in meant if each) if all(meant) else ""
        message = (
            f"Since 3.0, Kokkos stops at the list `{name.text}` in CMake. Write "
            f"`{flags or f'-D{ARCH}<NAME>=ON'}`."
        )
        found = kokkos_at(project, source, name.start)
        is_bundled = builds_trilinos(source) or b"lammps" in source.data.lower()
        may_be_kokkos_2 = (
            found.beyond_tables or is_recipe(source) or (is_bundled and found.releases[0].major < 4)
        )
        yield remark(name, message) if may_be_kokkos_2 else fault(source, name, message, flags)
