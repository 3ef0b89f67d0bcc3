"""A bare VEGA or NAVI keyword reaches Kokkos, through Make, a script or a variable.

## What it finds
Keywords in `KOKKOS_ARCH`, in the `--arch=` of a `generate_makefile.bash` script, and in shell, Make and
CMake variables and CI matrix values that end up in one of those or in `Kokkos_ARCH_${X}`, across files.
A keyword that cannot be followed, or a name that code puts together, is a note. Names of jobs, runners,
queues and folders are no findings, and nor is a list that has the new keyword too.

## Why it matters
Kokkos never complains about a keyword that it does not know. Once the old one is removed, the build
targets no GPU, or the build host's.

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
from migrator.findings import Edit, Finding, Fix, Level
from migrator.languages import Language
from migrator.memo import remembered
from migrator.search import holds
from migrator.source import Source
lazy from migrator.data.gpus import renamed
lazy from migrator.data.macros import RENAME
lazy from migrator.data.options import BuildSystem, architecture
lazy from migrator.facts.versions.recipes import is_recipe
lazy from migrator.kokkos.flow import Flow, follow
lazy from migrator.syntax.comparisons import Comparison
lazy from migrator.syntax.dispatch import command_at, comparisons, in_comment
lazy from migrator.syntax.prose import is_printed, speaks_of_the_rename
lazy from migrator.syntax.statements import after, before, logical_line

from ._triggers import FAMILY_WORDS, outside_cpp
lazy from ._kokkos.keywords import ranges_met
lazy from ._kokkos.legacy import REPLACED, Coverage, cache_advice, comments, consequence, coverage, held
lazy from ._kokkos.option_readers import for_readers
lazy from ._kokkos.plans import Plan, combined
lazy from ._kokkos.readers import accept_both, chain_matches, has_a_twin, missed_by

TRIGGERS = outside_cpp(*FAMILY_WORDS)

_KEYWORD = rb"(?:vega9\w\w|navi1\d\d\d)\b"
_NO_GPU = r"(?i)queue|part|node|image|dir"
_ASSEMBLED = rb"""["'](?:VEGA|NAVI)(?:["']\s*[+)]|\{|%[sd])|[=_/](?:VEGA|NAVI)(?:\$[{(\w]|/)"""


def check(source: Source, project: Project) -> Iterator[Finding]:
    text = source.data.lower()
    may_hold_one = not is_recipe(source) and holds(text, b"vega9", b"navi1")
    for word in re.finditer(_KEYWORD, text) if may_hold_one else ():
        start, end = word.span()
        new = renamed(word[0].decode())
        is_whole = not re.fullmatch(rb"\w", text[start - 1 : start])
        if new and is_whole and start not in _compared(source) and not _is_listed_with(source, start, new):
            yield from _keyword(project, source, start, end, new)
    if b"kokkos" in text and source.language not in (Language.DOC, Language.TEXT):
        yield from _assembled(source)


@remembered
def _compared(source: Source) -> set[int]:
    return {offset for test in comparisons(source) for offset in range(test.start, test.end)}


def _is_listed_with(source: Source, offset: int, new: str) -> bool:
    start, end = command_at(source, offset)
    near = source.data[max(start, offset - 2000) : min(end, offset + 2000)]
    return re.search(rb"(?i)(?<!\w)%s\b" % new.encode(), near) is not None


def _keyword(project: Project, source: Source, start: int, end: int, new: str) -> list[Finding]:
    old, flow = source.text(start, end), follow(project, source, start, end)
    if not flow.sinks:
        return _unfollowed(source, start, end, new, flow)
    met = ranges_met(project, source, start, flow)
    for found, system in met:
        if coverage(found, architecture(new, system), system) is not Coverage.ALL:
            return held(start, end, old, new, found, new, system)
    own = Fix((Edit(source.path, start, end, new),), True, comments(source, start, (REPLACED, old)))
    is_an_option = any(system is BuildSystem.CMAKE for _, system in met)
    planned = combined(
        [
            Plan(own),
            *_for_other_uses(flow, old, new),
            *(for_readers(project, old.upper()) if is_an_option else ()),
        ]
    )
    if planned.fix is None:
        message = (
            f"`{old}` is deprecated and reaches Kokkos, but stays for now: {planned.risk}. Settle "
            f"that, and write `{new}`."
        )
        return [Finding(Level.NOTE, start, end, message, held=planned.risk)]
    level, problem = consequence(old, *met[0])
    route = flow.sinks[0].place
    message = f"{problem} Write `{new}`."
    message += (
        "" if route.source is source and route.offset == start else f" It reaches Kokkos at {route.cite()}."
    )
    message += f" The fix is unsafe: {planned.risk}." if planned.risk else ""
    advice = cache_advice(old.upper()) if is_an_option else ""
    return [Finding(level, start, end, message, planned.fix._replace(advice=advice), advice=met[0][0].advice)]


def _for_other_uses(flow: Flow, old: str, new: str) -> Iterator[Plan]:
    for place in flow.other_uses[:1]:
        yield Plan(risk=f"{place.cite()} uses the value for something else")
    for test in flow.tests:
        missed = missed_by(test)
        matched, matches = (chain_matches(test.source, test.chain, test.subject, word) for word in (old, new))
        is_meant_for_the_new = any(new in pattern for pattern in test.patterns)
        if new in missed.values():
            fix = accept_both(test, missed) if matched else None
            yield Plan(fix, "" if fix else f"{test.source.cite(test.start)} compares the value")
        elif test.matches(new) and not is_meant_for_the_new and not _is_joined_to_a_test_of(old, test, flow):
            yield Plan(risk=f"{test.source.cite(test.start)} would start to match the value")
        elif not matched and any(old in pattern for pattern in test.patterns):
            yield Plan(risk=f"{test.source.cite(test.start)} compares the value")
        elif matched and not matches and not has_a_twin(test, {old: new}):
            yield Plan(risk=f"{test.source.cite(test.start)} would no longer match the value")


def _is_joined_to_a_test_of(old: str, test: Comparison, flow: Flow) -> bool:
    """Whether the old keyword takes the same branch, and not another one of the same `if` or `case`."""
    statement = command_at if test.source.language is Language.CMAKE else logical_line
    start, end = statement(test.source, test.start)[:2]
    is_arm = test.source.data.startswith(b"case", test.chain)
    beside = (
        [test]
        if is_arm
        else [each for each in flow.tests if each.source is test.source and start <= each.start < end]
    )
    return any(each.matches(old) for each in beside)


def _unfollowed(source: Source, start: int, end: int, new: str, flow: Flow) -> list[Finding]:
    left, right = before(source, start), after(source, end)
    if flow.variable:
        is_meant = re.search(r"(?i)arch|gpu|device", flow.variable) and not re.search(_NO_GPU, flow.variable)
    else:
        is_prose = source.language is Language.DOC or in_comment(source, start) or is_printed(left, right)
        is_word = left[-1:] in b" \t`|\"'(>" and not right.startswith((b"-", b"/"))
        is_for_kokkos = b"KOKKOS_ARCH" in left or (
            source.data[start:end].isupper() and _builds_options(source)
        )
        is_meant = is_word and (is_for_kokkos or (is_prose and _speaks_of_kokkos(source)))
    if not is_meant or speaks_of_the_rename(source, start, new):
        return []
    old = source.text(start, end)
    message = f"Kokkos {RENAME.series} renamed `{old}` to `{new}`."
    if flow.variable:
        lost = f" beyond {flow.other_uses[0].cite()}" if flow.other_uses else " to Kokkos"
        message += f" `{flow.variable}` cannot be followed{lost}, so it is left as it is."
    return [Finding(Level.NOTE, start, end, message)]


@remembered
def _speaks_of_kokkos(source: Source) -> bool:
    return b"kokkos" in source.data.lower()


@remembered
def _builds_options(source: Source) -> bool:
    return re.search(rb"""Kokkos_ARCH_(?:[$%{]|["'] *\+)""", source.data) is not None


def _assembled(source: Source) -> Iterator[Finding]:
    for word in re.finditer(_ASSEMBLED, source.data):
        start = word.start() + 1
        if start not in _compared(source) and not in_comment(source, start):
            message = (
                f"This seems to put a legacy name together. Since Kokkos {RENAME.series} the "
                "name is `AMD_` and the "
                "target in upper case, as in `AMD_GFX90A`; newer GPUs have no VEGA or NAVI name."
            )
            yield Finding(Level.NOTE, start, start + 4, message)
