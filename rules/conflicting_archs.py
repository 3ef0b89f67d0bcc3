"""One run of CMake switches on two architectures that Kokkos refuses together.

## What it finds
Two GPUs of one vendor, or two host architectures, that are ON in the same command, preset or CMake block,
or in a command and a cache file that it loads with `cmake -C`.
The old and the new name of one GPU count as two.

## Why it matters
Kokkos stops with "Multiple GPU architectures given", or its like for hosts (from 3.7).

## Example
```sh
cmake -DKokkos_ARCH_VEGA90A=ON -DKokkos_ARCH_AMD_GFX90A=ON ..    # fatal from Kokkos 4.2
cmake -DKokkos_ARCH_AMD_GFX90A=ON ..
```

## Fix safety
For the two names of one GPU, the safe fix leaves the one that every Kokkos in range has. Between two
architectures only you can choose.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from migrator.files.project import Project
from migrator.findings import Edit, Finding, Fix, Level
from migrator.source import Source
lazy from migrator.data.gpus import renamed
lazy from migrator.data.macros import RENAME
lazy from migrator.data.options import ARCH, options
lazy from migrator.data.releases import Version
lazy from migrator.facts.versions.evidence import kokkos_at
lazy from migrator.kokkos.coverage import Coverage, coverage
lazy from migrator.kokkos.flags import group_of, remove, surely_together
lazy from migrator.kokkos.names import Name, names
lazy from migrator.kokkos.presets import switched_on_by_presets
lazy from migrator.kokkos.rename.legacy import REPLACED, comments
lazy from migrator.kokkos.rename.plans import Plan, combined
lazy from migrator.kokkos.rename.together import plan_around
lazy from migrator.kokkos.uses import Use, use_of
lazy from migrator.syntax.dispatch import command_at
lazy from migrator.syntax.prose import is_only_shown

from ._triggers import outside_cpp

TRIGGERS = outside_cpp(b"Kokkos_ARCH_")

_BACKENDS = frozendict(amd_gpu=b"HIP", hygon_gpu=b"HIP", nvidia_gpu=b"CUDA", intel_gpu=b"SYCL")
# From here on Kokkos refuses two hosts, and ignores the GPUs of a build that has no GPU backend.
_STRICTER = (3, 7)


def check(source: Source, project: Project) -> Iterator[Finding]:
    known = [name for name in names(source) if _kind(name)]
    kinds = Counter({name.text: _kind(name) for name in known}.values())
    loads_a_file = re.search(rb"\s-C", source.data) is not None
    for name in known:
        if kinds[_kind(name)] > 1 or loads_a_file:
            use = use_of(source, name)
            if use.on and group_of(use).get(name.text) is use and (first := _rival(project, use)):
                yield from _conflict(project, first, use)


def _rival(project: Project, use: Use) -> Use | None:
    """An architecture of the same kind that is surely on before this one."""
    earlier = (each for each in group_of(use).values() if each.on and each.name.start < use.name.start)
    rivals = chain(
        (each for each in earlier if surely_together(each, use)), switched_on_by_presets(project, use)
    )
    return next((each for each in rivals if _kind(each.name) == _kind(use.name)), None)


def _kind(name: Name) -> str:
    option = options().get(name.text.upper())
    return option.kind if option and option.name == name.text and name.text.startswith(ARCH) else ""


def _conflict(project: Project, first: Use, second: Use) -> Iterator[Finding]:
    source, (start, end, _) = second.source, second.name
    found = kokkos_at(project, source, start)
    is_refused = any(_refuses(release, first, second) for release in found.releases)
    is_one_gpu = (renamed(first.name.keyword) or first.name.keyword) == (
        renamed(second.name.keyword) or second.name.keyword
    )
    is_loaded = first.source is not source
    origin = f" ({first.cite()})" if is_loaded else ""
    both = f"`{first.name.text}`{origin} and `{second.name.text}` are both on"
    message = f"{both}, and Kokkos refuses to configure with two. Keep one."
    if is_only_shown(source, start) or (is_one_gpu and not found.is_decided):
        yield from [Finding(Level.NOTE, start, end, message)] if is_refused else []
    elif is_refused:
        fix = _leave_one(project, first, second) if is_one_gpu else None
        yield Finding(Level.ERROR, start, end, message, fix, advice=found.advice)
    elif is_one_gpu and found.releases[0] >= RENAME:
        message = f"{both}, and Kokkos no longer has the old one. Keep the new one."
        yield Finding(Level.WARNING, start, end, message, _leave_one(project, first, second))


def _refuses(release: Version, first: Use, second: Use) -> bool:
    if not all(options()[use.name.text.upper()].exists_in(release) for use in (first, second)):
        return False
    if (kind := _kind(first.name)) == "host":
        return release >= _STRICTER
    backend_off = re.compile(rb"ENABLE_%s(?::BOOL)?=(?i:off|0|false)" % _BACKENDS[kind])
    return release < _STRICTER or not backend_off.search(
        second.source.data, *command_at(second.source, second.name.start)
    )


def _leave_one(project: Project, first: Use, second: Use) -> Fix | None:
    if first.source is not second.source:
        return None
    old, new = sorted((first, second), key=lambda use: not renamed(use.name.keyword))
    found = kokkos_at(project, first.source, second.name.start)
    kept = next(
        (use for use in (new, old) if coverage(found, options()[use.name.text.upper()]) is Coverage.ALL), None
    )
    if kept is None:
        return None
    path = first.source.path
    # Where the second cannot go, setting one name twice does no harm.
    edits = (
        Edit(path, *first.name[:2], kept.name.text),
        remove(second) or Edit(path, *second.name[:2], kept.name.text),
    )
    if kept is old:
        return Fix(edits, safe=True)
    own = Plan(Fix(edits, True, comments(first.source, first.name.start, (REPLACED, old.name.text))))
    return combined([own, plan_around(project, old.source, old.name.start, old.name.keyword)]).fix
