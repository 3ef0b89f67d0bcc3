"""Code or a script uses a part of Kokkos's API that the release has removed or deprecated.

## What it finds
The changes from Kokkos 3.0 to 5.3: names such as `Kokkos::Experimental::sqrt`, members such as
`HostMirror` and `h_view`, private headers, the order of a call's arguments, run-time arguments such as
`--kokkos-threads`, and `std::cout` where only Kokkos included `<iostream>`. A branch that `#if` keeps for an
old Kokkos is left alone.

With `--to kokkos`, what the target lacks is an error, and what it deprecates is a warning. Without it, the
same holds for a pinned release, and a name that every release in the project's range lacks is an error. The
summary counts the rest. docs/moving.md has the details.

## Why it matters
The code does not compile with that release, or the program ignores the argument.

## Example
```cpp
Grid::HostMirror copy = dual.h_view;    // with --to kokkos@5.0
Grid::host_mirror_type copy = dual.view_host();
```

## Fix safety
Safe where every Kokkos in use has the new name, and no pattern or patch depends on the old one. A member's
fix is safe if its owner is shown to be Kokkos's, or if the project declares no member of that name. It is
unsafe for `stride_1()` of a view whose rank is not shown, and where a reference is bound to `h_view`. What
has no plain successor is reported with what to write.
"""

from collections.abc import Iterator, Mapping, Sequence

from migrator.config.settings import Settings
from migrator.data import first_column
from migrator.files.project import Project
from migrator.findings import Finding, Level
from migrator.languages import Language
from migrator.source import Source
lazy from migrator.data.kokkos_api import ApiChange, api_changes
lazy from migrator.facts.versions.ranges import Basis, KokkosRange
lazy from migrator.kokkos.api.candidates import old_uses
lazy from migrator.kokkos.api.guards import compiling_releases, unread_guard
lazy from migrator.kokkos.api.old_use import OldUse
lazy from migrator.kokkos.api.rewrites import deprecation_comment, rewrite
lazy from migrator.kokkos.api.verdicts import deciding_range, level_of, newest_release, switch_of

from ._triggers import in_cpp, outside_cpp

_WORDS = first_column("kokkos_api")
TRIGGERS = in_cpp(*_WORDS) | outside_cpp(*(word for word in _WORDS if word.startswith((b"--", b"KOKKOS_"))))


def triggers_for(settings: Settings) -> Mapping[Language, Sequence[bytes]]:
    """A move also looks for the forms that have no distinctive word, and so reads all Kokkos code."""
    if not settings.to.kokkos:
        return TRIGGERS
    behind_an_alias = {f"::{change.word}".encode() for change in api_changes() if change.kind == "name"}
    return TRIGGERS | in_cpp(
        *_WORDS, *sorted(behind_an_alias), b"Kokkos", b"KOKKOS", b"std::cout", b"std::cerr"
    )


def check(source: Source, project: Project) -> Iterator[Finding]:
    commented: set[str] = set()
    for use in sorted(old_uses(project, source), key=lambda use: use.start):
        found = deciding_range(project, source, use.start)
        if level := _level(project, source, use, found):
            finding = _finding(project, source, use, found, level)
            if finding.fix and finding.fix.safe and use.change.old not in commented:
                commented.add(use.change.old)
                finding = finding._replace(
                    fix=finding.fix._replace(comments=deprecation_comment(source, use))
                )
            yield finding


def preview(source: Source, project: Project) -> Iterator[Finding]:
    for use in old_uses(project, source, newest_release()):
        level = _level(project, source, use, newest_release())
        is_reported = _level(project, source, use, deciding_range(project, source, use.start))
        if level and not (is_reported or use.doubt or unread_guard(source, use.start, use.edits)):
            yield Finding(level, use.start, use.end, "")


def _level(project: Project, source: Source, use: OldUse, found: KokkosRange) -> Level | None:
    level = level_of(project, use.change.lifetime, found, compiling_releases(project, source, use.start))
    return Level.NOTE if level and "new_meaning" in use.change.marks else level


def _finding(project: Project, source: Source, use: OldUse, found: KokkosRange, level: Level) -> Finding:
    problem = _problem(use.change, found, level)
    advice = use.advice or use.change.advice or f"Write `{use.change.new}`."
    if guard := unread_guard(source, use.start, use.edits):
        use = use._replace(edits=(), doubt=f"But the `#if` at {guard} may keep it for an older Kokkos.")
    finding = Finding(level, use.start, use.end, f"{problem} {advice}")
    if not use.edits:
        return finding.in_doubt(use.doubt)
    plan = rewrite(project, source, use, compiling_releases(project, source, use.start))
    if plan.fix is None:
        # What the release lacks keeps its level. What it only deprecates may stay for now.
        return finding._replace(
            level=level if level is Level.ERROR and not use.doubt else Level.NOTE,
            message=f"{problem} The fix is held back: {plan.obstacle}. {plan.remedy}",
            held=plan.obstacle,
        )
    risk = f" The fix is unsafe: {plan.obstacle}." if plan.obstacle else ""
    return finding._replace(message=f"{problem}{risk} {advice}", fix=plan.fix).in_doubt(use.doubt)


def _problem(change: ApiChange, found: KokkosRange, level: Level) -> str:
    old = f"this form of `{change.old}`" if change.kind == "call" else f"`{change.old}`"
    deprecated_in, gone_in = change.lifetime.deprecated_in, change.lifetime.gone_in
    evidence = "" if found.basis is Basis.TARGET else f", and {found.evidence}"
    if gone_in and level is not Level.WARNING and found.releases[-1] >= gone_in:
        if "new_meaning" in change.marks:
            return f"Kokkos {gone_in.series} changed the meaning of {old}{evidence}."
        if change.kind == "implied":
            return f"Kokkos {gone_in.series} and later do not include the header of {old}{evidence}."
        verb = "ignore" if change.kind in ("argument", "environment") else "do not have"
        return f"Kokkos {gone_in.series} and later {verb} {old}{evidence}."
    since = deprecated_in or gone_in
    if level is Level.ERROR:
        evidence = f", and the build turns `{switch_of(change.lifetime)}` off"
    return f"Kokkos {since.series if since else ''} deprecated {old}{evidence}."
