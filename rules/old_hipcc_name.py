"""A build uses hipcc's deprecated flag `--amdgpu-target`, or its removed script `hipcc.pl`.

## What it finds
`--amdgpu-target=` and `hipcc.pl` in build files, scripts, CI files and the commands of documents. A search
pattern, a comment and a message are quiet. So is a place that has the new name beside it, or in another
branch of the same `if`.

## Why it matters
hipcc warns about the flag, and `amdclang++` refuses it. ROCm 7.0 has no `hipcc.pl`.

## Example
```sh
hipcc --amdgpu-target=gfx90a -c tide.hip    # deprecated
hipcc --offload-arch=gfx90a -c tide.hip
```

## Fix safety
Safe when every ROCm in play has the new name, and nothing else depends on the old one. A script that searches
for the flag or parses it, a patch, and a checksum each hold the fix. The finding is then a note that cites
that place, unless the ROCm in play has removed the name.
"""

import re
from collections.abc import Iterator

from migrator.files.project import Project
from migrator.findings import Comment, Edit, Finding, Fix, Level
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, encode
lazy from migrator.data.rocm_releases import HipccRename, hipcc_renames
lazy from migrator.facts.rocm import rocm_for
lazy from migrator.facts.rocm_names import doubt_about_name, obstacle_to_editing, stands_with
lazy from migrator.facts.text_uses import is_in_a_pattern
lazy from migrator.files.everywhere import search_everywhere
lazy from migrator.languages import is_patch
lazy from migrator.syntax import cmake, preprocessor
lazy from migrator.syntax.dispatch import in_comment, statement_at
lazy from migrator.syntax.prose import is_in_running_text, is_only_shown
lazy from migrator.syntax.statements import after, before

from ._triggers import everywhere

# C++ is only searched for other uses, and that search skips the files in which these were not found.
TRIGGERS = everywhere(b"amdgpu-target", b"hipcc.pl")

# The text on either side of a name that a script compares, or looks for as a file.
_IS_TESTED_AFTER = rb"""(?:[=!]=|=~|\s=|\s-[efx]|\bEXISTS)\s+["'][^"'\s]*\Z"""
_IS_TESTED_BEFORE = rb"""[^"'\s]*["']\s*(?:(?:not\s+)?in\b|[=!]=)"""
# A flag's value is a target, or something that is replaced by one.
_VALUE = rb"""=(?:\\?["'])?(?:gfx|native|[$@%{<`]|,\s*\$|\s*\+)"""


def check(source: Source, project: Project) -> Iterator[Finding]:
    for rename in hipcc_renames() if source.language is not Language.CPP else ():
        for offset in _places(source, rename.name):
            if _is_passed_on(source, offset, rename) and not _knows_both(source, offset, rename):
                yield _finding(project, source, offset, rename)


def _places(source: Source, name: str) -> Iterator[int]:
    """Each place that has the name, outside comments and messages."""
    for word in re.finditer(rb"%b(?![\w-])" % re.escape(encode(name.lstrip("-"))), source.data):
        start = word.start()
        if source.language is Language.CPP:
            is_idle = preprocessor.in_comment(source, start)
        else:
            is_idle = in_comment(source, start) or is_only_shown(source, start)
        if not is_idle and not is_in_running_text(source, start):
            yield start - 2 if source.data.endswith(b"--", 0, start) else start


def _is_passed_on(source: Source, offset: int, rename: HipccRename) -> bool:
    """Whether the name is on its way to a compiler's command line, and not searched for or parsed."""
    if source.language is Language.CPP or not source.data.startswith(encode(rename.name), offset):
        return False
    if is_in_a_pattern(source, offset) and not _is_run_by_perl(source, offset):
        return False
    left, right = before(source, offset), after(source, offset + len(rename.name))
    if rename.name.startswith("-") and not re.match(_VALUE, right):
        return False
    if source.language is Language.CMAKE:
        command = cmake.command_at(source, offset)
        return command is not None and command.name not in cmake.CONDITIONS
    is_assigned = re.match(rb"\s*[\w.]+\s+=\s", left)
    is_tested = (re.search(_IS_TESTED_AFTER, left) and not is_assigned) or re.match(_IS_TESTED_BEFORE, right)
    return not is_tested and not re.search(rb"[\w.]\Z", left)


def _is_run_by_perl(source: Source, offset: int) -> bool:
    return re.search(rb"""\bperl\s+["']?[\w${}()/.-]*\Z""", before(source, offset)) is not None


def _knows_both(source: Source, offset: int, rename: HipccRename) -> bool:
    """The new name of a program is a part of its old one, so only a flag can be told."""
    return rename.successor not in rename.name and stands_with(source, offset, rename.successor.lstrip("-"))


def _finding(project: Project, source: Source, offset: int, rename: HipccRename) -> Finding:
    rocm, end = rocm_for(project, source, offset), offset + len(rename.name)
    if rename.removed_in and rocm.value.reaches(rename.removed_in):
        level, problem = Level.ERROR, f"ROCm {rename.removed_in.series} removed `{rename.name}`."
    else:
        level, problem = (
            Level.WARNING,
            f"`{rename.name}` is deprecated since ROCm {rename.deprecated_in.series}.",
        )
    finding = Finding(level, offset, end, f"{problem} Write `{rename.successor}`.")
    if doubt := doubt_about_name(project, source, offset, rename.deprecated_in):
        return finding.in_doubt(doubt)
    if rocm.value.oldest < rename.successor_since:
        obstacle = f"the new name needs ROCm {rename.successor_since.series}, and {rocm.place} is older"
    elif _is_run_by_perl(source, offset):
        obstacle = "`perl` cannot run the new program"
    else:
        obstacle = _other_use(project, rename) or obstacle_to_editing(project, source, rename.name)
    if obstacle:
        message = f"{problem} The fix is held back: {obstacle}. Write `{rename.successor}` by hand."
        return Finding(level if level is Level.ERROR else Level.NOTE, offset, end, message, held=obstacle)
    slot = statement_at(source, offset).slot
    wording = f"Replaces {{}}, deprecated in ROCm {rename.deprecated_in.series}."
    comments = (Comment(source.path, slot, wording, rename.name),) if slot else ()
    return finding._replace(fix=Fix((Edit(source.path, offset, end, rename.successor),), True, comments))


@remembered
def _other_use(project: Project, rename: HipccRename) -> str:
    """A place that may look for the old name, and would miss the new one."""
    for source in search_everywhere(project, (encode(rename.name.lstrip("-")),), True).sources:
        if source.language is Language.DOC or is_patch(source.path, source.data):
            continue
        for offset in _places(source, rename.name):
            if not _is_passed_on(source, offset, rename) and not _knows_both(source, offset, rename):
                return f"{source.cite(offset)} may look for `{rename.name}`"
    return ""
