"""Every place that holds a legacy keyword or a part of one, found by bytes in the whole project."""

import re
from typing import NamedTuple

from migrator.data.gpus import renames
from migrator.errors import MigrateError
from migrator.facts.text_uses import depends_on_text
from migrator.files.everywhere import patched_files, patches, search_everywhere
from migrator.files.project import Project
from migrator.kokkos.names import names, within_limit
from migrator.kokkos.rename.plans import NO_CHANGE, Plan, hold
from migrator.memo import remembered
from migrator.search import usual_cases
from migrator.source import Source
from migrator.syntax.dispatch import command_at

_SEARCHED = (
    *usual_cases(b"vega", b"navi"),
    b"AMD_",
    b"GFX",
    b"90A",
    b"ARCH_",
    b"Kokkos_ARCH",
    *(b"Kokkos_%c" % mark for mark in b"([\\."),
)
_MENTION = (
    rb"(?P<old>(?:VEGA|NAVI|(?<![A-Za-z])(?i:vega|navi))(?:\d[0-9A-Za-z]{0,3})?)(?![A-Za-z0-9])"
    rb"|(?P<new>(?:AMD_)?GFX[0-9A-Z]*|AMD_)(?!\w)"
    # The end of VEGA90A, and a wildcard that takes an old name but no new one.
    rb"|(?<!\w)(?P<end>90A)(?!\w)|(?P<wildcard>(?<![A-Za-z])ARCH_(?:[\\(]*\[[^\]_\n]*\]|[VN][A-Z]{0,2}[*.%]"
    rb"""|(?=[^\n]{0,200}(?:-[dF] ?|split\()["']?_))"""  # the name is cut at its underscores
    rb"""|Kokkos_(?=[(\[\\.])[^\s"']{0,40}?_[\\(]*\[[^\]_\n]*\])"""
)


class Mention(NamedTuple):
    source: Source
    start: int
    end: int
    kind: str  # a group of the pattern above

    @property
    def text(self) -> str:
        return self.source.text(self.start, self.end)

    def cite(self) -> str:
        return self.source.cite(self.start)

    def may_mean(self, keyword: str) -> bool:
        """Whether this may stand for a legacy keyword, or for its successor."""
        if self.kind == "end":
            return keyword.endswith(self.text)
        if self.kind == "new":
            return self.text in renames().get(keyword, "")
        return self.kind == "wildcard" or keyword.startswith(self.text.upper())

    def stands_with(self, *words: str) -> bool:
        """Whether the command around it has all these words, in any letter case."""
        start, end = command_at(self.source, self.start)
        near = self.source.data[max(start, self.start - 2000) : min(end, self.start + 2000)].upper()
        return all(word.encode() in near for word in words)


@remembered
def mentions_in(source: Source) -> list[Mention]:
    found = within_limit(source, re.finditer(_MENTION, source.data))
    return [Mention(source, *each.span(), each.lastgroup or "") for each in found]


@remembered
def mentioning_files(project: Project, named: Source | None) -> list[Source]:
    """The files outside C++ that may have a mention.

    `named` is one that only the user's request brings in.
    """
    sources = list(filter(_can_be_read, search_everywhere(project, _SEARCHED).sources))
    return sources if named is None or named in sources else [*sources, named]


@remembered
def _can_be_read(source: Source) -> bool:
    """False for a file that is past one of the tool's limits."""
    try:
        if mentions_in(source):
            names(source)
            command_at(source, 0)
    except MigrateError:
        return False
    return True


@remembered
def for_unreadable_files(project: Project, in_cpp: bool = False) -> Plan:
    """A text file that cannot be read may use any name."""
    found = search_everywhere(project, (b"VEGA", b"NAVI", b"Vega9", b"Navi1", b"vega9", b"navi1"), in_cpp)
    paths = found.unreadable + [source.path for source in found.sources if not _can_be_read(source)]
    if not paths:
        return NO_CHANGE
    return hold(
        f"{paths[0]} cannot be read, and may use the old name", "Check that file, and rename by hand."
    )


@remembered
def for_patches(project: Project, source: Source) -> Plan:
    """The hold on any edit to the legacy names of a file, if a patch of that file quotes one."""
    for patch in patches(project):
        if source.path in patched_files(project, patch):
            for mention in mentions_in(patch):
                return _held_by_patch(mention)
    return NO_CHANGE


def _held_by_patch(mention: Mention) -> Plan:
    return hold(
        f"{mention.cite()} is a patch of a line with `{mention.text}`", "Apply or drop the patch first."
    )


def for_text(project: Project, mention: Mention, keyword: str) -> Plan | None:
    """The hold that a search pattern or a patch puts on a rename; None if the mention stands in neither."""
    reason = depends_on_text(project, mention.source, mention.start)
    if not reason:
        return None
    if reason == "patch":
        return _held_by_patch(mention)
    if mention.stands_with(keyword, renames().get(keyword, "AMD_G")):
        return NO_CHANGE
    return hold(f"{mention.cite()} searches for `{mention.text}`")
