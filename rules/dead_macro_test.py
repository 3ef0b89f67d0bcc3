"""An `#if` tests a Kokkos macro that the release does not define, so the test is silently false.

## What it finds
Tests of about 100 macros that Kokkos has renamed or dropped, such as `KOKKOS_ENABLE_CUDA_LAMBDA` and
`KOKKOS_ACTIVE_EXECUTION_MEMORY_SPACE_HOST`. Also a macro that no release defines, such as the CMake option
`Kokkos_ARCH_AMD_GFX90A` or a typo, and one that the pinned release does not yet define for that architecture.
A macro that the project defines itself, a test beside one of its successor, and a branch for an old Kokkos
are left alone.

The levels are those of `old-kokkos-name`. A macro whose feature is gone too, such as
`KOKKOS_ARCH_KEPLER`, is a warning, and only with `--to kokkos` or `--kokkos-version`.

## Why it matters
The compiler takes the other branch, and says nothing.

## Example
```cpp
#if defined(Kokkos_ARCH_AMD_GFX90A)    // never true
#if defined(KOKKOS_ARCH_AMD_GFX90A)
```

## Fix safety
Unsafe: the fix wakes a branch that may no longer compile.
"""

import re
from collections.abc import Iterator
from functools import partial
lazy from difflib import get_close_matches

from migrator.files.project import Project
from migrator.findings import Edit, Finding, Fix, Level
from migrator.source import Source
lazy from migrator.data.gpus import gpu_meant_by
lazy from migrator.data.kokkos_api import KokkosMacro, kokkos_macros
lazy from migrator.data.macros import ANY_AMD_GPU, MACRO, successors
lazy from migrator.data.options import options
lazy from migrator.data.releases import Version
lazy from migrator.facts.versions.branches import version_macros
lazy from migrator.facts.versions.ranges import Basis, KokkosRange
lazy from migrator.files.vendored import KOKKOS_MARKER
lazy from migrator.kokkos.api.guards import compiling_releases, unread_guard
lazy from migrator.kokkos.api.own_macros import defines_macro
lazy from migrator.kokkos.api.verdicts import deciding_range, level_of, newest_release, too_old_for
lazy from migrator.syntax import preprocessor
lazy from migrator.syntax.conditions import deciding_tests, evaluate

from ._triggers import in_cpp

TRIGGERS = in_cpp(
    *(
        b"KOKKOS_ENABLE_",
        b"KOKKOS_ARCH_",
        b"Kokkos_ENABLE_",
        b"Kokkos_ARCH_",
        b"KOKKOS_HAVE_",
        b"KOKKOS_ACTIVE_",
    ),
    *(b"KOKKOS_COMPILER_", b"KOKKOS_CUDA_USE_", b"KOKKOS_DEBUG", b"KOKKOS_OPT_", b"KOKKOS_US"),
)

_NAME = (
    rb"K(?:OKKOS_(?:ENABLE_|ARCH_|HAVE_|ACTIVE_|COMPILER_|CUDA_USE_|DEBUG|OPT_|US)|okkos_(?:ENABLE|ARCH)_)\w*"
)
_CLOSE = 0.8


def check(source: Source, project: Project) -> Iterator[Finding]:
    for name, start in _suspect_tests(source):
        macro = kokkos_macros().get(name)
        if macro is None:
            finding = _never_defined(project, source, name, start)
        elif macro.kind:
            finding = _no_longer_defined(
                project, source, macro, start, deciding_range(project, source, start)
            )
        else:
            finding = _not_yet_defined(project, source, macro, start)
        if finding and not _is_own(project, name):
            yield finding


def preview(source: Source, project: Project) -> Iterator[Finding]:
    for name, start in _suspect_tests(source):
        macro = kokkos_macros().get(name)
        finding = _no_longer_defined(project, source, macro, start, newest_release()) if macro else None
        if macro is None or finding is None or _is_own(project, name):
            continue
        if not _no_longer_defined(project, source, macro, start, deciding_range(project, source, start)):
            yield finding


def _is_own(project: Project, name: str) -> bool:
    return project.exists(KOKKOS_MARKER) or defines_macro(project, name)


def _suspect_tests(source: Source) -> Iterator[tuple[str, int]]:
    """Each macro in a condition, with its offset, unless every release that has its feature defines it."""
    for found in re.finditer(_NAME, source.data):
        name, start = found[0].decode(), found.start()
        is_whole = not re.match(rb"\w", source.data[start - 1 : start]) if _is_suspect(name) else False
        directive = preprocessor.directive_at(source, start) if is_whole else None
        if (
            directive
            and directive.keyword in preprocessor.CONDITIONALS
            and preprocessor.code(source)[start] != ord(" ")
        ):
            yield name, start


def _is_suspect(name: str) -> bool:
    macro = kokkos_macros().get(name)
    if macro is None:
        return name not in successors() and name.upper().startswith((MACRO, "KOKKOS_ENABLE_"))
    if macro.kind:
        return macro.kind != "switch"
    return macro.first is not None and name.startswith(MACRO)


def _no_longer_defined(
    project: Project, source: Source, macro: KokkosMacro, start: int, found: KokkosRange
) -> Finding | None:
    gone_in, compiling = macro.lifetime.gone_in, _releases_that_ask(project, source, start)
    level = level_of(project, macro.lifetime, found, compiling)
    is_a_move = found.basis is Basis.TARGET
    if gone_in is None or level is None or (level is Level.WARNING and not (is_a_move and macro.successor)):
        return None
    if macro.successor and _is_beside(source, start, macro.successor):
        return None
    if macro.kind == "dropped":
        # The test is rightly false. It matters only to someone who states that no Kokkos in use has it.
        stated = project.settings.kokkos_version_for(source.path)
        if not (is_a_move or stated) or (stated and too_old_for(project, source, start, gone_in, compiling)):
            return None
        level = Level.WARNING
    evidence = "" if is_a_move else f", and {found.evidence}"
    if found.releases[-1] < gone_in:
        problem = f"`{macro.name}` is deprecated, and Kokkos {gone_in.series} and later do not define it."
    else:
        problem = f"Kokkos {gone_in.series} and later do not define `{macro.name}`{evidence}."
    if macro.kind == "renamed":
        return _with_fix(
            project, source, start, macro.name, macro.successor, level, problem, macro.successor_since
        )
    advice = macro.advice or "What it stood for is gone: remove the test, and the code that needs it."
    if macro.successor and not macro.advice:
        advice = f"Remove the code that needs it, or test `{macro.successor}`, which is the nearest to it."
    return _finding(source, start, macro.name, level, f"{problem} {advice}")


def _not_yet_defined(project: Project, source: Source, macro: KokkosMacro, start: int) -> Finding | None:
    """The release can build for that architecture, but gives it no macro or an older one."""
    found, first = deciding_range(project, source, start), macro.first
    if first is None or not found.is_decided or found.releases[-1] >= first:
        return None
    if _releases_that_ask(project, source, start).isdisjoint(found.releases):
        return None
    older = [old for old, new in successors().items() if macro.name in new or macro.name == ANY_AMD_GPU]
    option = options().get(macro.name)
    if not older and not (option and all(map(option.exists_in, found.releases))):
        return None
    if any(name.encode() in source.data for name in older):
        return None
    problem = f"Kokkos defines `{macro.name}` only from {first.series} on, and {found.evidence}."
    return _finding(source, start, macro.name, Level.WARNING, f"{problem} Move to a newer Kokkos.")


def _never_defined(project: Project, source: Source, name: str, start: int) -> Finding | None:
    meant = _meant_by(name)
    if not meant or _is_beside(source, start, meant) or not _releases_that_ask(project, source, start):
        return None
    # A newer Kokkos than the tables know may have that name, though not in this letter case.
    is_open = name.isupper() and deciding_range(project, source, start).beyond_tables
    problem = f"No Kokkos release defines `{name}`, so it is never true."
    return _with_fix(project, source, start, name, meant, Level.NOTE if is_open else Level.ERROR, problem)


def _meant_by(name: str) -> str:
    """Empty if no macro is close, since other libraries define names of this kind too."""
    current = [macro.name for macro in kokkos_macros().values() if not macro.lifetime.gone_in]
    _, kind, keyword = name.upper().split("_", 2)
    gpu = gpu_meant_by(keyword)
    spellings = (
        f"KOKKOS_{kind}_{keyword}",
        f"{MACRO}{keyword}",
        f"KOKKOS_ENABLE_{keyword}",
        f"{MACRO}AMD_{keyword}",
    )
    for spelling in (*spellings, MACRO + gpu.keyword if gpu else ""):
        if spelling in current:
            return spelling
    # A guess never names another GPU or standard.
    prefix, numbers = f"KOKKOS_{kind}_", re.findall(r"\d\w*", keyword)
    keywords = (each.removeprefix(prefix) for each in current if each.startswith(prefix))
    alike = [
        each
        for each in keywords
        if re.findall(r"\d\w*", each) == numbers and abs(len(each) - len(keyword)) < 2
    ]
    return next((prefix + each for each in get_close_matches(keyword[:100], alike, 1, _CLOSE)), "")


def _releases_that_ask(project: Project, source: Source, start: int) -> frozenset[Version]:
    """Those in which the test matters, by the `#if` lines around it and the version tests beside it."""
    found = compiling_releases(project, source, start)
    if b"_VERSION" not in source.data:
        return found
    return frozenset(
        release
        for release in found
        if all(
            (value := evaluate(term, partial(version_macros, release))) is None or bool(value) == wanted
            for term, wanted in deciding_tests(source, start)
        )
    )


def _is_beside(source: Source, start: int, successor: str) -> bool:
    """Whether the code also tests the successor, so that the old macro only serves an old Kokkos."""
    if successor.encode() not in source.data:
        return False
    for term, wanted in deciding_tests(source, start):
        value = evaluate(term, lambda leaf: leaf.name == successor or None)
        if value is not None and bool(value) != wanted:
            return True
    branch = preprocessor.branch_at(source, start)
    later = [each.opener for each in branch.chain() if each.opener.start > start] if branch else []
    return any(re.search(rf"\b{successor}\b", source.text(each.start, each.end)) for each in later)


def _with_fix(
    project: Project,
    source: Source,
    start: int,
    old: str,
    new: str,
    level: Level,
    problem: str,
    needed: Version | None = None,
) -> Finding:
    finding = _finding(source, start, old, level, f"{problem} Test `{new}`.")
    if needed and (
        older := too_old_for(project, source, start, needed, _releases_that_ask(project, source, start))
    ):
        obstacle = f"the new name needs Kokkos {needed.series}, and {older.evidence}"
        message = f"{problem} The fix is held back: {obstacle}. Test the version too."
        return finding._replace(
            level=level if level is Level.ERROR else Level.NOTE, message=message, held=obstacle
        )
    fix = Fix((Edit(source.path, start, finding.end, new),), safe=False, needs_kokkos=needed)
    return finding if finding.level is Level.NOTE else finding._replace(fix=fix)


def _finding(source: Source, start: int, name: str, level: Level, message: str) -> Finding:
    guard = unread_guard(source, start, ())
    doubt = f"But the `#if` at {guard} may keep it for an older Kokkos." if guard else ""
    return Finding(level, start, start + len(name), message).in_doubt(doubt)
