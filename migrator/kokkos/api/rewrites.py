"""The fix for a use of an old name, if the conditions of a safe rename hold, and its deprecation comment."""

import re
from collections.abc import Collection

from migrator.data.kokkos_api import ApiChange, api_changes
from migrator.data.releases import Version
from migrator.facts.text_uses import checksum_list_of, depends_on_text
from migrator.files.everywhere import Matches, patched_files, search_everywhere
from migrator.files.project import Project
from migrator.findings import Comment, CommentSlot, Fix
from migrator.kokkos.api.old_use import OldUse
from migrator.kokkos.api.verdicts import too_old_for
from migrator.kokkos.rename.plans import Plan, hold
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, encode
from migrator.syntax.cpp_names.tokens import tokens
from migrator.syntax.dispatch import statement_at
from migrator.syntax.preprocessor import code, comment_slot
from migrator.syntax.statements import logical_line


def rewrite(project: Project, source: Source, use: OldUse, compiling: Collection[Version]) -> Plan:
    change, needed = use.change, use.change.new_since
    if needed and (older := too_old_for(project, source, use.start, needed, compiling)):
        return hold(
            f"the new form needs Kokkos {needed.series}, and {older.evidence}",
            older.basis.value.format(needed.series),
        )
    if obstacle := _depends_on_the_old_text(project, source, change):
        return hold(obstacle)
    return Plan(Fix(use.edits, not use.risk and not use.doubt, needs_kokkos=needed), use.risk)


@remembered
def _depends_on_the_old_text(project: Project, source: Source, change: ApiChange) -> str:
    if listing := checksum_list_of(project, source.path):
        return f"{listing} has the checksum of this file"
    if change.kind in ("call", "implied"):  # no word goes away
        return ""
    word = _searched_word(change)
    if unreadable := _holding_any_word(project).unreadable:
        return f"{unreadable[0]} cannot be read, and may depend on `{word}`"
    for other, offset, how in _text_uses(project, word):
        if how == "pattern":
            return f"{other.cite(offset)} searches for `{word}`"
        if source.path in patched_files(project, other):
            return f"the patch {other.cite(offset)} has `{word}`"
    return ""


def _searched_word(change: ApiChange) -> str:
    """A pattern for a common word alone, such as `sqrt` or `Rank`, is about something else."""
    if change.kind == "name" and not change.is_distinctive:
        return "::".join(change.old.split("::")[-2:])
    if "common" in change.marks or "constant" in change.marks or "static" in change.marks:
        return f"{'.' if change.old.endswith('()') and 'static' not in change.marks else '::'}{change.word}"
    return change.word


@remembered
def _holding_any_word(project: Project) -> Matches:
    """One search serves all the rows."""
    words = {_searched_word(change) for change in api_changes() if change.new and change.kind != "implied"}
    return search_everywhere(project, tuple(sorted(map(encode, words))))


@remembered
def _text_uses(project: Project, word: str) -> list[tuple[Source, int, str]]:
    whole = re.compile(rb"(?:(?<!\w)|(?<=\\b)|(?=\W))%b(?![\w-])" % re.escape(encode(word)))
    return [
        (source, found.start(), how)
        for source in _holding_any_word(project).sources
        if encode(word) in source.data
        for found in whole.finditer(source.data)
        if (how := depends_on_text(project, source, found.start()))
    ]


def deprecation_comment(source: Source, first: OldUse) -> tuple[Comment, ...]:
    """The file's one comment on an old name. It stands above the first use that is rewritten."""
    change, lifetime = first.change, first.change.lifetime
    if change.kind == "implied":
        return ()
    if lifetime.deprecated_in:
        wording = f"Replaces {{}}, deprecated in Kokkos {lifetime.deprecated_in.series}."
    else:
        wording = (
            f"Replaces {{}}, deprecated and gone in Kokkos {lifetime.gone_in and lifetime.gone_in.series}."
        )
    subject = f"{change.word}'s old order" if change.kind == "call" else change.old.removeprefix("Kokkos::")
    is_there = re.search(
        rb"Replaces (?:[^\n]*, )?%b,[^\n]* deprecated" % re.escape(encode(subject)), source.data
    )
    slot = None if is_there else _slot(source, first.start)
    return (Comment(source.path, slot, wording, subject),) if slot else ()


def _slot(source: Source, offset: int) -> CommentSlot | None:
    if source.language is not Language.CPP:
        return statement_at(source, offset).slot
    line = logical_line(source, offset).start
    if not code(source)[line:offset].lstrip().startswith(b"#"):
        line = logical_line(source, tokens(source).statement_start(offset)).start
    # A comment such as `// NOLINTNEXTLINE` must stay right above its line.
    while line and source.line(line - 1).lstrip().startswith(b"//"):
        line = logical_line(source, line - 1).start
    return comment_slot(source, line) if _is_between_tokens(source, line) else None


def _is_between_tokens(source: Source, line: int) -> bool:
    """False where the line starts inside a comment or a raw string, whose line ends `code` has blanked."""
    return line == 0 or code(source)[line - 1] == ord("\n")
