"""A bare VEGA or NAVI keyword reaches Kokkos, through Make, a script or a variable.

## What it finds
Keywords in `KOKKOS_ARCH`, in the `--arch=` of a `generate_makefile.bash` script, and in shell, Make and
CMake variables and CI matrix values that end up in one of those or in `Kokkos_ARCH_${X}`, across files.
A keyword that cannot be followed, or a name that code puts together, is a note. Names of jobs, runners,
queues and folders are no findings, and nor is a list that has the new keyword too.

## Why it matters
Kokkos never complains about a keyword that it does not know. With a release that has removed the old one,
the build targets no GPU, or the build host's.

## Example
```make
KOKKOS_ARCH = Zen3,Vega90A     # deprecated
KOKKOS_ARCH = Zen3,AMD_GFX90A
```

## Fix safety
The rename is safe when every Kokkos in range has the new keyword (4.2 in CMake, 4.3 in Make) and every
other use of the value stays right: it is printed, tested for being set, or compared in a way that the same
fix widens. Otherwise the finding is a note that names the use in the way.
"""

import re
from collections.abc import Iterator

from migrator.files.project import Project
from migrator.findings import Finding, Level
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source
lazy from migrator.data.gpus import renames
lazy from migrator.data.macros import RENAME
lazy from migrator.facts.versions.recipes import is_recipe
lazy from migrator.kokkos.flow import follow
lazy from migrator.kokkos.rename.comparisons import comparison_of
lazy from migrator.kokkos.rename.legacy import is_kept_for_old_releases, setting_finding
lazy from migrator.kokkos.rename.mentions import Mention, mentions_in
lazy from migrator.kokkos.rename.option_settings import Setting, releases_met, setting_at
lazy from migrator.kokkos.rename.other_uses import builds_option_names, names_an_architecture
lazy from migrator.kokkos.rename.together import plan_rename
lazy from migrator.kokkos.uses import speaks_of_the_rename
lazy from migrator.syntax.dispatch import BRACKETED, in_comment
lazy from migrator.syntax.prose import is_prose
lazy from migrator.syntax.statements import after, before

from ._triggers import FAMILY_WORDS, outside_cpp

TRIGGERS = outside_cpp(*FAMILY_WORDS)


def check(source: Source, project: Project) -> Iterator[Finding]:
    if not re.search(rb"(?:vega|navi)(?![a-z])", source.data.lower()):
        return
    for mention in mentions_in(source):
        _, start, end, kind = mention
        if kind != "old" or comparison_of(mention):
            continue
        if mention.text.upper() not in renames():
            yield from _assembled(mention)
        elif not re.search(
            rb"\w", source.data[start - 1 : start] + source.data[end : end + 1]
        ) and not is_recipe(source):
            setting = setting_at(project, mention)
            yield from _followed(project, setting) if setting else _unfollowed(project, mention)


def _followed(project: Project, setting: Setting) -> list[Finding]:
    source, start, end, _ = setting.mention
    new, met = renames()[setting.keyword], releases_met(project, setting)
    if any(is_kept_for_old_releases(found, new, system) for found, system in met):
        return []
    finding = setting_finding(start, end, setting.mention.text, new, plan_rename(project, setting), *met[0])
    sink = setting.flow.first_sink.place if setting.flow else None
    if finding.fix and sink and sink != (source, start):
        finding = finding._replace(message=f"{finding.message} It reaches Kokkos at {sink.cite()}.")
    return [finding]


def _unfollowed(project: Project, mention: Mention) -> list[Finding]:
    source, start, end, _ = mention
    old, new = mention.text, renames()[mention.text.upper()]
    flow = follow(project, source, start, end)
    is_meant = names_an_architecture(flow.variable) if flow.variable else _looks_like_a_keyword(mention)
    if not is_meant or mention.stands_with(new) or speaks_of_the_rename(source, start, new):
        return []
    message = f"Kokkos {RENAME.series} renamed `{old}` to `{new}`."
    if flow.variable:
        lost = f" beyond {flow.first_other_use.cite()}" if flow.first_other_use else " to Kokkos"
        message += f" `{flow.variable}` cannot be followed{lost}, so it is left as it is."
    return [Finding(Level.NOTE, start, end, message)]


def _looks_like_a_keyword(mention: Mention) -> bool:
    source, start, end, _ = mention
    left, right = before(source, start), after(source, end)
    if left[-1:] not in b" \t`|\"'(>" or right.startswith((b"-", b"/")):
        return False
    if b"KOKKOS_ARCH" in left or (mention.text.isupper() and builds_option_names(source)):
        return True
    is_in_a_program = source.language in BRACKETED and mention.text.isupper()
    return (is_in_a_program or is_prose(source, start)) and _speaks_of_kokkos(source)


@remembered
def _speaks_of_kokkos(source: Source) -> bool:
    return b"kokkos" in source.data.lower()


def _assembled(mention: Mention) -> Iterator[Finding]:
    source, start, end, _ = mention
    if source.language in (Language.DOC, Language.TEXT) or not _speaks_of_kokkos(source):
        return
    forms = re.compile(rb"""["'](?:VEGA|NAVI)(?:["']\s*[+)]|\{|%[sd])|[=_/](?:VEGA|NAVI)(?:\$[{(\w]|/)""")
    if start and forms.match(source.data, start - 1) and not in_comment(source, start):
        message = (
            "This seems to put a legacy name together, and newer GPUs have no VEGA or NAVI name. "
            f"Since Kokkos {RENAME.series}, write `AMD_` and the target in upper case, as in `AMD_GFX90A`."
        )
        yield Finding(Level.NOTE, start, end, message)
