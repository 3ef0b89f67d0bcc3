"""One run of CMake switches on two architectures that Kokkos refuses together.

## What it finds
Two GPUs of one vendor, or two host architectures, that are ON in the same command, preset or CMake block.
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

from migrator.data.gpus import gpus_by_keyword, renamed
from migrator.data.options import ARCH, options
from migrator.data.releases import Version
from migrator.findings import Edit, Finding, Fix, Level
from migrator.project.tree import Project
from migrator.project.versions import kokkos_at
from migrator.source import Source
from migrator.syntax.flags import group_of, remove, surely_together
from migrator.syntax.layout import command_at
from migrator.syntax.uses import Use, names, use_of

from ._legacy import REPLACED, Coverage, comments, coverage
from ._option_rename import Plan, combined, for_readers
from ._triggers import outside_cpp

TRIGGERS = outside_cpp(b"Kokkos_ARCH_")

_BACKENDS = {"amd_gpu": b"HIP", "nvidia_gpu": b"CUDA", "intel_gpu": b"SYCL"}
# From here on Kokkos refuses two hosts, and ignores the GPUs of a build that has no GPU backend.
_STRICTER = Version(3, 7)


def check(source: Source, project: Project) -> Iterator[Finding]:
    known = [
        name for name in names(source) if name.text == ARCH + name.keyword and name.text.upper() in options()
    ]
    kinds = Counter(options()[text.upper()].kind for text in {name.text for name in known})
    for name in known:
        kind = options()[name.text.upper()].kind
        if kinds[kind] > 1 and (use := use_of(source, name)).on and group_of(use).get(name.text) is use:
            rivals = (each for each in group_of(use).values() if each.on and each.name.start < name.start)
            rivals = (
                each for each in rivals if getattr(options().get(each.name.text.upper()), "kind", "") == kind
            )
            if first := next((each for each in rivals if surely_together(each, use)), None):
                yield from _conflict(project, first, use, kind)


def _conflict(project: Project, first: Use, second: Use, kind: str) -> Iterator[Finding]:
    source, (start, end, _) = second.source, second.name
    found = kokkos_at(project, source, start)
    pair = [options()[each.name.text.upper()] for each in (first, second)]
    refusing = [release for release in found.releases if all(option.exists_in(release) for option in pair)]
    if kind == "host":
        refusing = [release for release in refusing if release >= _STRICTER]
    elif re.search(
        rb"ENABLE_%s(?::BOOL)?=(?i:off|0|false)" % _BACKENDS[kind],
        source.data[slice(*command_at(source, start))],
    ):
        refusing = [release for release in refusing if release < _STRICTER]
    is_one_gpu = second.name.keyword in (renamed(first.name.keyword), _legacy_name(first.name.keyword))
    if not refusing and not (
        is_one_gpu and found.releases[0] > pair[0].first and found.releases[0] > pair[1].first
    ):
        return
    message = (
        f"`{first.name.text}` and `{second.name.text}` are both on, and Kokkos refuses to configure with two."
    )
    fix = _leave_one(project, first, second) if is_one_gpu and found.is_decided else None
    level = Level.ERROR if found.is_decided or not is_one_gpu else Level.NOTE
    yield Finding(level, start, end, f"{message} Keep one.", fix, advice=found.advice)


def _legacy_name(keyword: str) -> str | None:
    gpu = gpus_by_keyword().get(keyword)
    return gpu.legacy_keyword if gpu and gpu.keyword == keyword else None


def _leave_one(project: Project, first: Use, second: Use) -> Fix | None:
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
    return combined([own, *for_readers(project, old.name.keyword)]).fix
