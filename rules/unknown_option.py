"""A build sets a Kokkos option or Make keyword that the Kokkos in use does not have.

## What it finds
A `Kokkos_ARCH_*` or `Kokkos_ENABLE_*` name that no release declares, one in the wrong letter case, and one
that is newer than a pinned release; the same for the keywords of `KOKKOS_ARCH`. Placeholders, names that the
project's own CMake code reads, and spellings that Trilinos accepts do not fail the gate. Where the project
names a release that is newer than the tool's tables, the finding is a note; so is an unknown architecture on
Kokkos's development branch.

## Why it matters
Kokkos ignores a name that it does not know, so the build goes on without the feature, or for the build
host's GPU. Wrong letter case stops it.

## Example
```sh
cmake -DKokkos_ARCH_GFX90A=ON ..        # ignored
cmake -DKokkos_ARCH_AMD_GFX90A=ON ..
```

## Fix safety
Safe for letter case, a missing `AMD_`, and VEGA or NAVI before the number of a real GPU, unless other code
uses the wrong name or another GPU is on. A guess at a typo is unsafe, and so is going back to an old name for
an old release. A guess never names another GPU.
"""

import re
from collections.abc import Iterator

from migrator.files.project import Project
from migrator.findings import Finding
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source
lazy from migrator.data.gpus import gpus_by_keyword
lazy from migrator.data.options import ARCH, BuildSystem, Option, architecture, options
lazy from migrator.data.releases import releases
lazy from migrator.facts.versions.evidence import established_at, kokkos_at
lazy from migrator.facts.versions.own_kokkos import declares
lazy from migrator.facts.versions.ranges import Basis, KokkosRange
lazy from migrator.facts.versions.recipes import is_recipe
lazy from migrator.kokkos.coverage import Coverage, coverage
lazy from migrator.kokkos.flags import group_of
lazy from migrator.kokkos.make_keywords import is_in_a_list_of_keywords, judged_keywords
lazy from migrator.kokkos.names import Name
lazy from migrator.kokkos.nearest import Guess, guess, is_placeholder
lazy from migrator.kokkos.option_checks import (
    builds_trilinos,
    fault,
    is_read_by_the_project,
    remark,
    repair,
    settings_in,
)
lazy from migrator.kokkos.uses import Form, Use

from ._triggers import ARCH_OPTIONS, ENABLE_OPTIONS, GENERATOR, outside_cpp

TRIGGERS = outside_cpp(*ARCH_OPTIONS, *ENABLE_OPTIONS, GENERATOR)

_STRICT_IN_TRILINOS = (4, 5)


def check(source: Source, project: Project) -> Iterator[Finding]:
    for use in settings_in(project, source, _is_suspect):
        findings = _judge(project, use)
        if findings and not is_read_by_the_project(project, use.name.text):
            yield from findings
    for name, option, found, system in judged_keywords(project, source):
        if option and _is_too_new(found, option, system):
            yield _too_new(source, name, option, found, system)
        elif option is None and not is_placeholder(name.text):
            meant = guess(name.text, "", found, system)
            if meant:
                yield _misspelled(project, source, name, meant, found)
            elif is_in_a_list_of_keywords(source, name):
                yield _unknown(source, name, found, "Name an architecture that it has.")


def _is_suspect(name: Name) -> bool:
    option = options().get(name.text.upper())
    return option is None or option.name != name.text or option.first > releases()[0]


def _judge(project: Project, use: Use) -> list[Finding]:
    option = options().get(use.name.text.upper())
    if option is None:
        return [] if is_placeholder(use.name.keyword) else _never_declared(project, use)
    if option.name != use.name.text:
        return _wrong_case(project, use, option)
    if use.is_off or (is_recipe(use.source) and not _may_be_pinned(use)):
        return []
    found = established_at(project, use.source, use.name.start)
    if not _is_too_new(found, option) or _has_its_old_name_too(use) or declares(project, use.name.keyword):
        return []
    return [_too_new(use.source, use.name, option, found, BuildSystem.CMAKE)]


def _may_be_pinned(use: Use) -> bool:
    """Parsing a recipe is slow, and only an upper bound on Kokkos can make an architecture too new."""
    return (
        use.name.text.startswith(ARCH)
        and re.search(rb"kokkos[^\"'\n]*@[=\d.:]*\d(?![\d.:])", use.source.data) is not None
    )


def _is_too_new(found: KokkosRange, option: Option, system: BuildSystem = BuildSystem.CMAKE) -> bool:
    is_removed = option.removed_in is not None and found.releases[-1] >= option.removed_in
    return coverage(found, option, system) is Coverage.NONE and not is_removed


def _has_its_old_name_too(use: Use) -> bool:
    gpu = gpus_by_keyword().get(use.name.keyword)
    return gpu is not None and gpu.keyword == use.name.keyword and ARCH + gpu.legacy_keyword in group_of(use)


def _too_new(source: Source, name: Name, option: Option, found: KokkosRange, system: BuildSystem) -> Finding:
    since = f"needs Kokkos {option.first}" if found.releases[0] < option.first else "is not in every release"
    where = " in Make" if system is BuildSystem.MAKE else ""
    message = f"`{name.text}` {since}{where}, and {found.evidence}, which ignores it."
    prefix = ARCH if name.text.startswith(ARCH) else ""
    gpu = gpus_by_keyword().get(name.text.removeprefix(prefix).upper())
    old = gpu.legacy_keyword if gpu else ""
    if found.beyond_tables:
        return remark(name, message)
    if old and coverage(found, architecture(old, system), system) is Coverage.ALL:
        return fault(
            source, name, f"{message} Write `{prefix}{old}`, or move to a newer Kokkos.", prefix + old
        )
    return fault(source, name, f"{message} Drop it, or move to a newer Kokkos.")


def _wrong_case(project: Project, use: Use, option: Option) -> list[Finding]:
    source, name = use.source, use.name
    found = kokkos_at(project, source, name.start)
    if builds_trilinos(source) and found.releases[0] < _STRICT_IN_TRILINOS:
        return []
    # Other packages have upper-case options of their own, as Kokkos 2 had.
    is_anothers = name.text.isupper() and (is_recipe(source) or found.basis is Basis.FOREIGN)
    # Once an installed Kokkos is found, a variable can no longer stop it.
    is_too_late = use.form is Form.COMMAND and _finds_kokkos_at(source) < name.start
    if is_anothers or found.beyond_tables or (is_too_late and found.basis is not Basis.OWN):
        return [remark(name, f"If `{name.text}` is meant for Kokkos 3 or later, write `{option.name}`.")]
    message = (
        f"`{name.text}` has the wrong letter case, so Kokkos refuses to configure. Write `{option.name}`."
    )
    return [repair(project, source, name, message, option.name, found)]


@remembered
def _finds_kokkos_at(source: Source) -> int:
    command = re.search(rb"(?i:find_package)\s*\(\s*Kokkos\b", source.data)
    return command.start() if command else len(source.data)


def _never_declared(project: Project, use: Use) -> list[Finding]:
    source, name = use.source, use.name
    found = kokkos_at(project, source, name.start)
    prefix = ARCH if name.text.upper().startswith(ARCH.upper()) else "Kokkos_ENABLE_"
    meant = guess(name.keyword, prefix, found, BuildSystem.CMAKE)
    if declares(project, name.keyword) or (name.text.isupper() and not (meant and meant.is_repair)):
        return []
    if meant:
        return [_misspelled(project, source, name, meant, found)]
    if not use.on or (prefix != ARCH and builds_trilinos(source)):
        return []
    return [
        _unknown(source, name, found, "Name an architecture that it has." if prefix == ARCH else "Drop it.")
    ]


def _unknown(source: Source, name: Name, found: KokkosRange, cure: str) -> Finding:
    message = f"No Kokkos release up to {releases()[-1]} has `{name.text}`, so it is ignored."
    if found.beyond_tables or found.is_development:
        return remark(name, f"{message} But {found.evidence}, which may have it.")
    if source.language is Language.DOC:
        return remark(name, f"{message} {cure}")
    return fault(source, name, f"{message} {cure}")


def _misspelled(project: Project, source: Source, name: Name, meant: Guess, found: KokkosRange) -> Finding:
    cure = f"Write `{meant.name}`." if meant.is_repair else f"Did you mean `{meant.name}`?"
    # A new architecture is often an old one with another number, as ZEN6 is.
    may_be_newer = (
        found.is_development
        and name.text.rstrip("0123456789").upper() == meant.name.rstrip("0123456789").upper()
    )
    if found.beyond_tables or may_be_newer:
        return remark(
            name, f"No release up to {releases()[-1]} has `{name.text}`, but {found.evidence}. {cure}"
        )
    message = f"No Kokkos release has `{name.text}`, so it is ignored. {cure}"
    if meant.is_repair:
        return repair(project, source, name, message, meant.name, found)
    return fault(source, name, message, meant.name)
