"""Code reads `gcnArch`, which ROCm 6.0 removed from `hipDeviceProp_t`.

## What it finds
`.gcnArch` and `->gcnArch` in C++. A branch that is kept for an older ROCm is quiet. So is a member of that
name that the project declares itself, unless the object is declared as a `hipDeviceProp_t`.

## Why it matters
The file does not compile with ROCm 6.0 or later.

## Example
```cpp
bool is_mi100 = prop.gcnArch == 908;                                   // before
bool is_mi100 = std::string_view(prop.gcnArchName).starts_with("gfx908");  // after
```

## Fix safety
There is no fix, because a number becomes a string. The string may end in features, as in
`gfx90a:sramecc+:xnack-`, so compare only its start.
"""

import re
from collections.abc import Iterator

from migrator.files.project import Project
from migrator.findings import Finding, Level
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, encode
lazy from migrator.data.rocm_releases import RemovedKind, removals_of_kind
lazy from migrator.facts.amd_sources import built_for_amd
lazy from migrator.facts.rocm_names import doubt_about_name, is_in_another_branch, is_switched_off
lazy from migrator.files.everywhere import search_everywhere
lazy from migrator.syntax.preprocessor import code

from ._triggers import in_cpp

_MEMBER = b"gcnArch"
TRIGGERS = in_cpp(_MEMBER)

_REACH = 20_000  # bytes between a declaration and a use


def check(source: Source, project: Project) -> Iterator[Finding]:
    # Most files have only the successor, which starts with the old name.
    if not re.search(rb"%b\b" % _MEMBER, source.data):
        return
    for member in removals_of_kind(RemovedKind.MEMBER):
        name = encode(member.name)
        for access in re.finditer(rb"(?:\.|->)\s*(%b)\b(?!\s*\()" % name, code(source)):
            start, end = access.span(1)
            is_kept = is_switched_off(project, source, start, member.removed_in) or is_in_another_branch(
                source, start, member.successor
            )
            if is_kept or not _may_be_hips(project, source, access.start(), name):
                continue
            if built_for_amd(project, source).is_ruled_out:
                return
            message = (
                f"ROCm {member.removed_in.series} removed `{member.name}`, so this does not compile. "
                f'Read `{member.successor}`, which is a string such as "gfx90a:sramecc+:xnack-".'
            )
            doubt = doubt_about_name(project, source, start, member.removed_in)
            yield Finding(Level.ERROR, start, end, message).in_doubt(doubt)


def _may_be_hips(project: Project, source: Source, dot: int, member: bytes) -> bool:
    """Whether the object before the dot is HIP's: it is declared so, or no other type has the member."""
    if not _is_declared(project, member):
        return True
    text = code(source)[max(0, dot - _REACH) : dot]
    owner = re.search(rb"(\w+)(?:\[[^\[\]]*\])?\s*\Z", text[-80:])
    types = re.findall(rb"\b(\w+)(?:\s+const)?[\s&*]+%b\s*[;,)={\[]" % owner[1], text) if owner else []
    return types[-1:] == [b"hipDeviceProp_t"]


@remembered
def _is_declared(project: Project, member: bytes) -> bool:
    declaration = re.compile(rb"\b(?:\w*int\w*|unsigned|long|short|string|\w+_t)\s+%b\s*[;{=]" % member)
    sources = search_everywhere(project, (member,), True).sources
    return any(
        # `int gcnArch = prop.gcnArch` is a local copy.
        source.language is Language.CPP and source.line(found.start()).count(member) == 1
        for source in sources
        for found in declaration.finditer(source.data)
    )
