"""Accounts for each mention that is no setting: it changes too, does not care, or holds the fix."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.data.gpus import renames
from migrator.data.options import ARCH
from migrator.facts.builds import places_that_name
from migrator.facts.versions.evidence import established_at
from migrator.files.project import Project
from migrator.kokkos.definitions import definitions_in
from migrator.kokkos.flags import group_of
from migrator.kokkos.flow import follow
from migrator.kokkos.names import name_at
from migrator.kokkos.rename.comparisons import acts_alike, comparison_of, counterpart, is_a_shim, missed_by
from migrator.kokkos.rename.definers import define_both, is_done
from migrator.kokkos.rename.legacy import is_kept_for_old_releases
from migrator.kokkos.rename.mentions import Mention, for_text, mentioning_files
from migrator.kokkos.rename.plans import NO_CHANGE, Plan, hold, unsafe
from migrator.kokkos.rename.readers import accept_both, check_at, reads_an_input, reads_the_result
from migrator.kokkos.uses import Role, Use, use_of, uses
from migrator.languages import Language, is_patch
from migrator.memo import remembered
from migrator.source import Source, encode
from migrator.syntax import cmake
from migrator.syntax.comparisons import Comparison
from migrator.syntax.prose import is_a_label, is_prose
from migrator.syntax.statements import after, before
from migrator.syntax.variables import assignments, occurrences

_BY_HAND = "Rename both by hand, or give that line both names."
_ASKS_THE_MACHINE = rb"\b(?:hostname|uname|lspci|lshw|rocminfo|rocm-smi)\b[^;&$]*\|[^;&]*$"
_NO_BUILD_LANGUAGES = (Language.TEXT, Language.JSON, Language.PYTHON)


class OtherUse(NamedTuple):
    mention: Mention
    plan: Plan  # what a rename that meets this use must do
    reads_text: bool = False  # it may look into any file, so it meets every rename
    is_unsafe_in_its_file: bool = False  # for a rename in the same file, the hold is only a risk


def other_use(project: Project, mention: Mention, keyword: str) -> OtherUse:
    """`mention` may mean this legacy keyword or its successor, and sets no option."""
    source = mention.source
    if _is_unrelated(project, source) or _is_another_vega(mention):
        return OtherUse(mention, NO_CHANGE)
    if (
        mention.kind == "wildcard"
        and not is_prose(source, mention.start)
        and not _is_about_the_macro(mention)
    ):
        plan = hold(f"{mention.cite()} has a pattern that may miss the new name")
        return OtherUse(mention, plan, reads_text=True)
    test = comparison_of(mention)
    if test is None and (of_text := for_text(project, mention, keyword)):
        if _is_about_the_macro(mention):
            return OtherUse(mention, NO_CHANGE)
        is_whole = mention.text == keyword and name_at(source, mention.start) is not None
        return OtherUse(mention, of_text, reads_text=True, is_unsafe_in_its_file=is_whole)
    if mention.kind not in ("old", "new") or is_patch(source.path, source.data):
        return OtherUse(mention, NO_CHANGE)
    if test:
        return _of_comparison(project, mention, test, keyword)
    name = name_at(source, mention.start)
    if name and name.keyword == (keyword if mention.kind == "old" else renames()[keyword]):
        found = _of_option(mention, use_of(source, name), keyword)
    else:
        found = OtherUse(mention, _of_word(project, mention, keyword) if mention.kind == "old" else NO_CHANGE)
    # `-U` clears what an earlier run left in the build folder, and that run may be any script's.
    if found.plan.fix is None and re.search(rb"""\s-U ?["']?[\w*]*$""", before(source, mention.start)):
        return found._replace(reads_text=True)
    return found


def _is_another_vega(mention: Mention) -> bool:
    """A family's name alone, where it is a cluster, a graphics card or a chart library."""
    is_alone = mention.kind == "old" and mention.text.isalpha() and not mention.text.isupper()
    asks_the_machine = re.search(_ASKS_THE_MACHINE, before(mention.source, mention.start)) is not None
    return is_alone and (asks_the_machine or not _is_about_a_build(mention.source))


def _is_about_the_macro(mention: Mention) -> bool:
    """Kokkos defines the same macros under either name of the option, so a search for one does not care."""
    left = before(mention.source, mention.start + len("ARCH_") * (mention.kind == "wildcard"))
    return left.endswith(b"KOKKOS_ARCH_") and not re.search(rb"\s-\w*i|(?i:ignore.?case)", left)


def for_comparison(project: Project, test: Comparison, old: str, new: str) -> Plan:
    """What it takes for a test to give the same answer once its value is the new keyword."""
    place = test.source.cite(test.start)
    if test.matches(old) == test.matches(new):
        # The test is meant for this GPU and misses it, perhaps by letter case. Its own fix would wake it up.
        is_missed = new in missed_by(test).values() or any(old in pattern for pattern in test.patterns)
        return hold(f"{place} compares the value") if is_missed and not test.matches(old) else NO_CHANGE
    if test.matches(new):
        is_paired = counterpart(test, new, old) is not None  # the test of the old keyword decides
        return NO_CHANGE if is_paired else hold(f"{place} would start to match the value")
    if is_a_shim(test, [new]):
        return NO_CHANGE
    if other := counterpart(test, old, new):
        return (
            NO_CHANGE
            if acts_alike(test, other, old, new)
            else hold(f"{place} treats the two names differently")
        )
    fix = accept_both(project, test) if new in missed_by(test).values() else None
    return (
        Plan(fix)
        if fix and fix.safe
        else hold(f"{place} tests the old name, and cannot be made to take both")
    )


def _of_comparison(project: Project, mention: Mention, test: Comparison, old: str) -> OtherUse:
    new = renames()[old]
    if reads_the_result(project, test):
        is_unreached = is_kept_for_old_releases(established_at(project, test.source, test.start), new)
        return OtherUse(mention, NO_CHANGE if is_unreached else for_comparison(project, test, old, new))
    flags = [f"-D{ARCH}{keyword}=ON" for keyword in (old, new)]
    sees_a_flag = test.matches(flags[0]) != test.matches(flags[1]) or test.matches(
        ARCH + old
    ) != test.matches(ARCH + new)
    sees_a_keyword = test.matches(old) != test.matches(new)
    origin = _origin(test.source, test.subject)
    may_see_it = (sees_a_flag and origin != "literal") or (sees_a_keyword and origin == "computed")
    if not may_see_it or (origin != "computed" and reads_an_input(project, test)):
        return OtherUse(mention, NO_CHANGE)
    plan = hold(f"{mention.cite()} may look for the old name in this setting")
    return OtherUse(mention, plan, is_unsafe_in_its_file=True)


@remembered
def _origin(source: Source, variable: str) -> str:
    """Where a variable's value comes from: "literal" text, a command ("computed"), or "elsewhere"."""
    own = [
        source.data[each.start : each.end] + after(source, each.end) for each in assignments(source, variable)
    ]
    is_make = source.language is Language.MAKE
    if any(
        re.search(rb"\$\(shell|`|Kokkos_ARCH" if is_make else rb"\$\(|`|Kokkos_ARCH", text) for text in own
    ):
        return "computed"
    for start, _ in occurrences(source, variable):
        command = cmake.command_at(source, start) if source.language is Language.CMAKE else None
        is_written = command and command.name.startswith(("string", "file", "execute_process", "get_"))
        if (is_written and command and command.arguments[0].text != "TOUPPER") or re.search(
            rb"\bread\s", before(source, start)
        ):
            return "computed"
    return "literal" if own and not any(b"$" in text for text in own) else "elsewhere"


def _of_option(mention: Mention, use: Use, keyword: str) -> OtherUse:
    """For the full name of the old or the new option."""
    source, place = use.source, use.cite()
    has_both = mention.stands_with(keyword, renames()[keyword])
    if source.language is Language.CPP:
        return OtherUse(mention, _of_template(use, keyword) if mention.kind == "old" else NO_CHANGE)
    if use.name.text.isupper() or use.role in (Role.MENTIONS, Role.IGNORED, Role.DEFINES):
        return OtherUse(mention, NO_CHANGE)
    if mention.kind == "new":
        cancels = use.is_off and not any(
            each.is_off for each in group_of(use).values() if each.name.keyword == keyword
        )
        if cancels or (use.role in (Role.TESTS, Role.UNSETS) and not has_both):
            return OtherUse(mention, hold(f"{place} acts on the new name alone"))
        return OtherUse(mention, NO_CHANGE)
    if has_both or use.role is Role.SETS or (use.role is Role.STORES and is_listed_with_the_new_name(use)):
        return OtherUse(mention, NO_CHANGE)
    if use.role is Role.UNSETS:
        return OtherUse(
            mention, hold(f"{place} removes it by its old name", "Add a -U for the new name there.")
        )
    if use.role is Role.STORES and source.language is Language.CMAKE:
        return OtherUse(mention, unsafe(f"{place} holds the old name, and may read the option by it"))
    plan = hold(f"{place} reads the option by its old name")
    return OtherUse(mention, plan, is_unsafe_in_its_file=use.role is Role.STORES)


def is_listed_with_the_new_name(use: Use) -> bool:
    """As in a list of every option. Such a list has a line for each entry, so the whole file counts."""
    return _stores(use.source, ARCH + renames()[use.name.keyword])


@remembered
def _stores(source: Source, option: str) -> bool:
    return any(use.role is Role.STORES for use in uses(source, option))


def _of_template(use: Use, keyword: str) -> Plan:
    """CMake fills in a header template from the option."""
    source = use.source
    definition = next((each for each in definitions_in(source) if each.start == use.name.start), None)
    if use.name.text.isupper() or (definition and is_done(definition)):
        return NO_CHANGE
    if definition and (fix := define_both(definition)):
        return Plan(fix)
    is_filled_in = definition or source.data[use.name.start - 1 : use.name.start] in (b"@", b"{")
    if is_filled_in and renames()[keyword].encode() not in source.data:
        return hold(f"{use.cite()} is filled in from the old name")
    return NO_CHANGE


def _of_word(project: Project, mention: Mention, keyword: str) -> Plan:
    """For a bare keyword or a part of one, which is not known to reach Kokkos."""
    source, start, end = mention.source, mention.start, mention.end
    if source.language is Language.CPP or is_prose(source, start) or mention.stands_with(renames()[keyword]):
        return NO_CHANGE
    if check := check_at(mention):
        return unsafe(f"{mention.cite()} reads the old name, and cannot take both", check.fix)
    left, right = before(source, start), after(source, end)
    is_continued = re.match(rb"""[$%{*\[@]|["'] *\+""", right) is not None
    follows_a_prefix = re.search(rb"""(?:(?<!\w)_?ARCH|[})"'])_$""", left[-8:]) is not None
    if right.startswith(b"*") and is_a_label(source, start, end):
        return NO_CHANGE
    if follows_a_prefix or (is_continued and (mention.text.isupper() or left[-1:] in b"\"'=")):
        return hold(f"{mention.cite()} may put the old name together", _BY_HAND)
    is_in_a_longer_name = re.search(rb"\w$", left[-1:]) or right.startswith(b"_")
    if is_in_a_longer_name or _is_only_a_label(project, mention, keyword):
        return NO_CHANGE
    return hold(f"{mention.cite()} has `{mention.text}`, and what becomes of it is not clear", _BY_HAND)


def _is_only_a_label(project: Project, mention: Mention, keyword: str) -> bool:
    """Whether a word names a job, a folder or a queue, or is the project's own switch."""
    source = mention.source
    flow = follow(project, source, mention.start, mention.end)
    if flow.variable and not flow.own_other_uses and flow.shared.is_used_only_as_a_label:
        return True
    if mention.text.upper() != keyword:
        return not mention.text.isupper() or is_a_label(source, mention.start, mention.end)
    if flow.variable and names_an_architecture(flow.variable):
        return False
    if mention.text.islower():
        readers = {source, *(reader for reader, _ in places_that_name(project, source))}
        may_be_raised = not flow.variable and any(
            builds_option_names(each) and _raises_letter_case(each) for each in readers
        )
        return not may_be_raised or is_a_label(source, mention.start, mention.end)
    # A Make target or a CI job may hand its own name to an option.
    if builds_option_names(source) and after(source, mention.end).startswith(b":"):
        return False
    return is_a_label(source, mention.start, mention.end)


def names_an_architecture(variable: str) -> bool:
    is_a_place = re.search(r"(?i)queue|part|node|image|dir", variable)
    return not is_a_place and re.search(r"(?i)arch|gpu|device", variable) is not None


@remembered
def builds_option_names(source: Source) -> bool:
    return re.search(rb"""Kokkos_ARCH_(?:[$%{]|["'] *\+)""", source.data) is not None


@remembered
def _raises_letter_case(source: Source) -> bool:
    return re.search(rb"\^\^|(?i:upper)|A-Z", source.data) is not None


@remembered
def _is_about_a_build(source: Source) -> bool:
    is_a_build_file = source.language in (Language.CMAKE, Language.MAKE)
    return is_a_build_file or re.search(rb"kokkos|make|arch(?![a-z])", source.data.lower()) is not None


@remembered
def _is_unrelated(project: Project, source: Source) -> bool:
    """Whether a file, such as a table of results or a script that plots them, has no part in any build."""
    if source.language not in _NO_BUILD_LANGUAGES or is_patch(source.path, source.data):
        return False
    readers = (reader for reader, _ in places_that_name(project, source))
    return not any(map(_is_about_a_build, (source, *readers)))


def uses_of_file_names(project: Project, keyword: str) -> Iterator[OtherUse]:
    """Code that picks a file by the chosen architecture, where such a file is named after the old keyword."""
    for path in _named_after_gpus(project):
        at = path.upper().find(keyword)
        folder, _, prefix = path[: max(at, 0)].rpartition("/")
        lead = prefix or f"{folder.rpartition('/')[2]}/"
        for source in mentioning_files(project, None) if at > 0 else ():
            expansion = re.search(re.escape(encode(lead)) + rb"""[$%{"']""", source.data)
            if expansion and b"Kokkos_ARCH" in source.data and not is_prose(source, expansion.start()):
                mention = Mention(source, *expansion.span(), "old")
                yield OtherUse(mention, hold(f"{mention.cite()} may pick {path} by the old name", _BY_HAND))


@remembered
def _named_after_gpus(project: Project) -> list[str]:
    """One path for each such file or folder."""
    found = (re.match(r"(?i).*?(?:vega9|navi1)[^/]*", path) for path in project.paths())
    return list(dict.fromkeys(path[0] for path in found if path))
