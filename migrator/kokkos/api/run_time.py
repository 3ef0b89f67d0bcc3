"""Old command-line arguments and environment variables of Kokkos, in a file of any language."""

import re
from collections.abc import Iterator

from migrator.data.kokkos_api import ApiChange
from migrator.facts.text_uses import is_in_a_pattern
from migrator.files.everywhere import search_everywhere
from migrator.files.project import Project
from migrator.findings import Edit
from migrator.kokkos.api.old_use import OldUse
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, encode
from migrator.syntax.dispatch import in_comment
from migrator.syntax.prose import is_in_running_text
from migrator.syntax.statements import after, before

# The text before and after a word that the project's own code looks for.
_LOOKS_FOR = (
    rb"(?i)(?:cmp|getenv|find|compare|add_?(?:argument|option)|environ\.get)\w*\s*\([^()]*$"
    rb"|[=!]=\s*\S?$|\$[{(]?$|ENV\{$"
)
_IS_COMPARED = rb"""=?\*?["']?\s*[=!]=|=?\*[|)]"""


def run_time_uses(project: Project, source: Source, change: ApiChange) -> Iterator[OldUse]:
    for start, end in _spans(source, change.old):
        if not _passes_it(source, start, end, change):
            continue
        use = OldUse(change, start, end)
        if reader := _own_reader(project, change.old):
            # The project's own variable may well have the name that Kokkos once read.
            if change.kind == "argument":
                yield use._replace(doubt=f"But {reader} reads that argument, so it may still have an effect.")
        else:
            yield use._replace(edits=(Edit(source.path, start, end, change.new),)) if change.new else use


def _spans(source: Source, word: str) -> Iterator[tuple[int, int]]:
    whole = rb"%b(?![\w-])(?<![\w-].{%d})" % (re.escape(encode(word)), len(word))
    return (found.span() for found in re.finditer(whole, source.data))


def _passes_it(source: Source, start: int, end: int, change: ApiChange) -> bool:
    left, right = before(source, start), after(source, end)
    if is_in_a_pattern(source, start) or _reads_it(source, start, end):
        return False
    if re.search(rb"(?i)deprecated|removed|renamed", left + right):
        return False
    if change.new and encode(change.new) in left + right:
        return False
    if source.language is Language.CPP:
        is_comment = re.search(rb"//|/\*|^\s*\*", left) is not None
    else:
        is_comment = in_comment(source, start)
    if change.kind == "argument":
        # What cannot be rewritten is not worth a finding in a sentence.
        return bool(change.new) or not (is_comment or is_in_running_text(source, start))
    is_set = re.match(rb"""["']?\]?\s*[=:]""", right) or re.search(rb"(?:setenv|ENV)\W+$", left)
    return bool(is_set) and not (is_comment or is_in_running_text(source, start) or left.endswith(b"-D"))


def _reads_it(source: Source, start: int, end: int) -> bool:
    left, right = before(source, start), after(source, end)
    if left.endswith(b"ENV{") and re.search(rb"(?i)set\s*\(\s*ENV\{$", left):
        return False
    return bool(re.search(_LOOKS_FOR, left) or re.match(_IS_COMPARED, right))


@remembered
def _own_reader(project: Project, word: str) -> str:
    for source in search_everywhere(project, (encode(word),), True).sources:
        for start, end in _spans(source, word) if source.language is not Language.DOC else ():
            if _reads_it(source, start, end):
                return source.cite(start)
    return ""
