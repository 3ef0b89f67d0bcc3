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

from migrator.data.gpus import renamed
from migrator.data.options import ARCH, BuildSystem, Option, options
from migrator.findings import Finding, Level
from migrator.languages import Language
from migrator.project.ranges import KokkosRange
from migrator.project.recipes import is_recipe
from migrator.project.scripts import holding
from migrator.project.tree import Project
from migrator.project.versions import kokkos_at
from migrator.source import Source
from migrator.syntax.layout import in_comment
from migrator.syntax.uses import Name
from migrator.syntax.variables import references

from ._keywords import judged_keywords
from ._legacy import Coverage, coverage
from ._settings import builds_trilinos, is_read_by_the_project, replace, settings_in
from ._triggers import GENERATOR, outside_cpp

TRIGGERS = outside_cpp(b"Kokkos_ARCH", b"KOKKOS_ARCH", b"Kokkos_ENABLE_", GENERATOR)


def check(source: Source, project: Project) -> Iterator[Finding]:
    for use in settings_in(source, _was_removed):
        option = options()[use.name.text.upper()]
        if use.may_be_on or option.after_removal == "fatal":
            found = kokkos_at(project, source, use.name.start)
            findings = _removed(source, use.name, option, found, BuildSystem.CMAKE)
            if findings and not is_read_by_the_project(project, use.name.text):
                # A value that comes from a variable is as likely to be OFF.
                yield findings[0] if use.on is not None else findings[0]._replace(level=Level.NOTE, fix=None)
    for name, known, found, system in judged_keywords(project, source):
        if known and not renamed(name.text):
            yield from _removed(source, name, known, found, system)
    yield from _lists(source, project)


def _was_removed(name: Name) -> bool:
    option = options().get(name.text.upper())
    is_gone = option is not None and option.name == name.text and option.removed_in is not None
    return (
        is_gone and option is not None and option.after_removal != "always_on" and not renamed(name.keyword)
    )


def _removed(
    source: Source, name: Name, option: Option, found: KokkosRange, system: BuildSystem
) -> list[Finding]:
    having = coverage(found, option, system)
    if option.removed_in is None or found.releases[-1] < option.removed_in or having is Coverage.ALL:
        return []
    is_fatal = option.after_removal == "fatal" and system is BuildSystem.CMAKE
    successor = option.successor if name.text.startswith("Kokkos_") else option.successor.removeprefix(ARCH)
    message = (
        f"Kokkos {option.removed_in.series} removed `{name.text}`, and "
        f"{'stops at' if is_fatal else 'ignores'} it"
    )
    cure = f"Write `{successor}`." if successor else "It has no successor."
    if (
        having is not Coverage.NONE
        or found.releases[0] < option.first
        or (found.beyond_tables and found.releases[0] < option.removed_in)
    ):
        return [Finding(Level.NOTE, name.start, name.end, f"{message}. {cure}")]
    fix = (
        replace(source, name.start, name.end, successor, option.after_removal == "fatal")
        if successor
        else None
    )
    return [
        Finding(
            Level.ERROR,
            name.start,
            name.end,
            f"{message}; {found.evidence}. {cure}",
            fix,
            advice=found.advice,
        )
    ]


def _lists(source: Source, project: Project) -> Iterator[Finding]:
    for flag in re.finditer(rb"""-D ?(K(?:OKKOS|okkos)_ARCH)(?::\w+)?=(["']?)(\w[\w,;]*)\2""", source.data):
        variable = flag[1].decode()
        if any(references(each, variable) for each in holding(project, (flag[1],), (Language.CMAKE,))):
            continue
        meant = [options().get(f"{ARCH}{word}".upper()) for word in re.split("[,;]", flag[3].decode())]
        flags = " ".join(f"-D{each.name}=ON" for each in meant if each) if all(meant) else ""
        found = kokkos_at(project, source, flag.start())
        message = (
            f"Since 3.0, Kokkos stops at the list `{variable}` in CMake. Write "
            f"`{flags or f'-D{ARCH}<NAME>=ON'}`."
        )
        may_be_older = (
            found.beyond_tables
            or is_recipe(source)
            or ((builds_trilinos(source) or b"lammps" in source.data.lower()) and found.releases[0].major < 4)
        )
        if may_be_older or in_comment(source, flag.start()):
            yield Finding(Level.NOTE, *flag.span(1), message)
        else:
            yield Finding(
                Level.ERROR,
                *flag.span(1),
                message,
                replace(source, *flag.span(), flags, False) if flags else None,
            )
