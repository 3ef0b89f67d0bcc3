"""A build sets a Kokkos option or Make keyword that the Kokkos in use does not have.

## What it finds
A `Kokkos_ARCH_*` or `Kokkos_ENABLE_*` name that no release declares, one in the wrong letter case, and one
that is newer than a pinned release; the same for the keywords of `KOKKOS_ARCH`. Placeholders, names that the
project's own CMake code reads, and spellings that Trilinos accepts do not fail the gate. Where the project
names a release that is newer than the tool's tables, the finding is a note.

## Why it matters
Kokkos ignores a name that it does not know, so the build goes on without the feature, or for the build
host's GPU. Wrong letter case stops it.

## Example
```sh
cmake -DKokkos_ARCH_GFX90A=ON ..        # ignored
cmake -DKokkos_ARCH_AMD_GFX90A=ON ..
```

## Fix safety
Safe for letter case, a missing `AMD_`, and VEGA or NAVI before the number of a real GPU. A guess at a typo
is unsafe, and so is going back to an old name for an old release.
"""

from collections.abc import Iterator

from migrator.data.gpus import gpus_by_keyword
from migrator.data.options import ARCH, BuildSystem, Option, architecture, make_keywords, options
from migrator.data.releases import Version, releases
from migrator.findings import Finding, Level
from migrator.languages import Language
from migrator.project.own_kokkos import declares
from migrator.project.ranges import Basis, KokkosRange
from migrator.project.recipes import is_recipe
from migrator.project.tree import Project
from migrator.project.versions import kokkos_at
from migrator.source import Source
from migrator.syntax.flags import group_of
from migrator.syntax.layout import in_comment
from migrator.syntax.uses import Name, Use

from ._keywords import judged_keywords
from ._legacy import Coverage, coverage
from ._nearest import is_placeholder, nearest, repaired
from ._settings import builds_trilinos, is_read_by_the_project, replace, settings_in
from ._triggers import ARCH_OPTIONS, ENABLE_OPTIONS, GENERATOR, outside_cpp

TRIGGERS = outside_cpp(*ARCH_OPTIONS, *ENABLE_OPTIONS, GENERATOR)

_STRICT_IN_TRILINOS = Version(4, 5)


def check(source: Source, project: Project) -> Iterator[Finding]:
    for use in settings_in(source, _is_suspect):
        option = options().get(use.name.text.upper())
        if option is None:
            yield from _never_declared(project, use)
        elif option.name != use.name.text:
            yield from _wrong_case(project, use, option)
        elif use.may_be_on and not is_recipe(source):
            found = kokkos_at(project, source, use.name.start)
            if _is_too_new(found, option) and not _has_its_old_name_too(use) and not _is_own(project, use):
                yield _too_new(source, use.name, option, found, BuildSystem.CMAKE)
    for name, option, found, system in judged_keywords(project, source):
        if (
            option is None
            and not is_placeholder(name.text)
            and name.text.upper() not in ("NONE", "AUTO", "DEFAULT")
        ):
            yield _unknown(source, name, "", found, system, is_on=True)
        elif option and _is_too_new(found, option, system):
            yield _too_new(source, name, option, found, system)


def _is_suspect(name: Name) -> bool:
    option = options().get(name.text.upper())
    return option is None or option.name != name.text or option.first > releases()[0]


def _is_own(project: Project, use: Use) -> bool:
    return is_read_by_the_project(project, use.name.text) or declares(project, use.name.keyword)


def _is_too_new(found: KokkosRange, option: Option, system: BuildSystem = BuildSystem.CMAKE) -> bool:
    is_removed = option.removed_in is not None and found.releases[-1] >= option.removed_in
    return coverage(found, option, system) is Coverage.NONE and not is_removed


def _has_its_old_name_too(use: Use) -> bool:
    gpu = gpus_by_keyword().get(use.name.keyword)
    return gpu is not None and gpu.keyword == use.name.keyword and ARCH + gpu.legacy_keyword in group_of(use)


def _too_new(source: Source, name: Name, option: Option, found: KokkosRange, system: BuildSystem) -> Finding:
    prefix = ARCH if name.text.startswith(ARCH) else ""
    gpu = gpus_by_keyword().get(name.text.removeprefix(prefix).upper())
    needs = (
        f"`{name.text}` needs Kokkos {option.first}"
        if found.releases[0] < option.first
        else f"Kokkos {found.releases[0]} lacks `{name.text}`"
    )
    message = (
        f"{needs}{' in Make' if system is BuildSystem.MAKE else ''}, and {found.evidence}, which ignores it."
    )
    fix = None
    if (
        gpu
        and gpu.legacy_keyword
        and coverage(found, architecture(gpu.legacy_keyword, system), system) is Coverage.ALL
    ):
        message += f" Write `{prefix}{gpu.legacy_keyword}`, or move to a newer Kokkos."
        fix = replace(source, name.start, name.end, prefix + gpu.legacy_keyword, safe=False)
    else:
        message += " Drop it, or move to a newer Kokkos."
    return Finding(Level.NOTE if found.beyond_tables else Level.ERROR, name.start, name.end, message, fix)


def _wrong_case(project: Project, use: Use, option: Option) -> Iterator[Finding]:
    source, (start, end, text) = use.source, use.name
    if is_read_by_the_project(project, text):
        return
    found = kokkos_at(project, source, start)
    message = (
        f"`{text}` has the wrong letter case, and Kokkos refuses to configure with it. Write `{option.name}`."
    )
    is_forgiven = builds_trilinos(source) and found.releases[0] < _STRICT_IN_TRILINOS
    if is_forgiven or found.beyond_tables or _may_be_for_another_package(use, found):
        yield Finding(
            Level.NOTE, start, end, message.replace("and Kokkos", "and a standalone Kokkos 3 or later")
        )
    else:
        yield Finding(Level.ERROR, start, end, message, replace(source, start, end, option.name, safe=True))


def _may_be_for_another_package(use: Use, found: KokkosRange) -> bool:
    """Other packages have upper-case options of their own, as Kokkos 2 had."""
    return use.name.text.isupper() and (
        is_recipe(use.source) or (found.basis is Basis.UNKNOWN and " builds " in found.evidence)
    )


def _never_declared(project: Project, use: Use) -> Iterator[Finding]:
    source, name = use.source, use.name
    if is_placeholder(name.keyword) or _is_own(project, use):
        return
    found = kokkos_at(project, source, name.start)
    prefix = ARCH if name.text.upper().startswith(ARCH.upper()) else "Kokkos_ENABLE_"
    finding = _unknown(source, name, prefix, found, BuildSystem.CMAKE, use.may_be_on)
    is_sure = finding.fix is not None and finding.fix.safe
    is_anothers = name.text.isupper() or (prefix != ARCH and builds_trilinos(source) and finding.fix is None)
    yield finding._replace(level=Level.NOTE, fix=None) if is_anothers and not is_sure else finding


def _unknown(
    source: Source, name: Name, prefix: str, found: KokkosRange, system: BuildSystem, is_on: bool
) -> Finding:
    """A prefix is given for an option, and none for a bare keyword."""
    keyword = name.keyword if prefix else name.text
    meant, is_repair = _meant(keyword, prefix, found, system)
    message = f"No Kokkos release has `{name.text}`, so it is ignored."
    if found.beyond_tables:
        message = (
            f"The tables, up to Kokkos {releases()[-1]}, do not have `{name.text}`, and {found.evidence}."
        )
        return Finding(Level.NOTE, name.start, name.end, message)
    if meant is None:
        is_live = (
            is_on and prefix and source.language is not Language.DOC and not in_comment(source, name.start)
        )
        return Finding(Level.ERROR if is_live else Level.NOTE, name.start, name.end, f"{message} Drop it.")
    message += f" Write `{meant}`." if is_repair else f" Did you mean `{meant}`?"
    return Finding(
        Level.ERROR, name.start, name.end, message, replace(source, name.start, name.end, meant, is_repair)
    )


def _meant(keyword: str, prefix: str, found: KokkosRange, system: BuildSystem) -> tuple[str | None, bool]:
    """The name that was meant, and whether that is certain."""
    shown = ARCH if prefix else ""
    if (new := repaired(keyword)) and (system is BuildSystem.CMAKE or new in make_keywords()):
        legacy = gpus_by_keyword()[new].legacy_keyword
        has_new = coverage(found, architecture(new, system), system)
        if legacy and has_new in (Coverage.NONE, Coverage.SOME):
            return shown + legacy, False
        return shown + new, has_new is Coverage.ALL and prefix in ("", ARCH)
    table = make_keywords() if system is BuildSystem.MAKE else options()
    usable = [each for each in table.values() if coverage(found, each, system) is not Coverage.NONE]
    same_kind = [
        each for each in usable if system is BuildSystem.MAKE or each.name.startswith(prefix or ARCH)
    ]
    misfiled = [each for each in usable if prefix and each.name.split("_", 2)[-1] == keyword]
    best = next(iter(misfiled), None) or nearest(keyword, same_kind)
    return (best.name if prefix else best.name.removeprefix(ARCH)) if best else None, False
