"""The places that give Kokkos one legacy keyword, and what renaming each of them takes on its own."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.data.gpus import renames
from migrator.data.macros import RENAME
from migrator.data.options import ARCH, BuildSystem, architecture
from migrator.facts.builds import build_at
from migrator.facts.text_uses import is_in_a_pattern
from migrator.facts.versions.evidence import established_at, kokkos_at, pins_beside
from migrator.facts.versions.ranges import ASSUMED_OLDEST, Basis, KokkosRange
from migrator.files.project import Project
from migrator.findings import Edit, Fix
from migrator.kokkos.coverage import Coverage, coverage
from migrator.kokkos.flags import add_twin
from migrator.kokkos.flow import Flow, VariableFlow, follow
from migrator.kokkos.make_keywords import ranges_met
from migrator.kokkos.names import name_at, respell, would_break_a_table
from migrator.kokkos.presets import loads_an_unseen_preset, rival_of
from migrator.kokkos.rename.comparisons import comparison_of
from migrator.kokkos.rename.legacy import KEPT, REPLACED, comments, held_by_release
from migrator.kokkos.rename.mentions import Mention, mentions_in
from migrator.kokkos.rename.other_uses import for_comparison
from migrator.kokkos.rename.plans import Plan, combined, hold, unsafe
from migrator.kokkos.steps import Payload
from migrator.kokkos.uses import Role, Use, use_of
from migrator.languages import Language, is_patch
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax.dispatch import BRACKETED, branch_at
from migrator.syntax.prose import is_prose


class Setting(NamedTuple):
    mention: Mention  # the keyword, alone or as the end of the option's name
    use: Use | None  # for the option's full name
    flow: Flow | None  # for text that reaches Kokkos by way of a variable or a script

    @property
    def keyword(self) -> str:
        return self.mention.text.upper()

    @property
    def reaches_cmake(self) -> bool:
        return self.flow is None or BuildSystem.CMAKE in self.flow.systems


@remembered
def setting_at(project: Project, mention: Mention) -> Setting | None:
    """The setting that a mention is, if it switches a legacy architecture on."""
    source, start, end, _ = mention
    keyword = mention.text.upper()
    if keyword not in renames() or source.language is Language.CPP or is_patch(source.path, source.data):
        return None
    if is_in_a_pattern(source, start):
        return None
    if name := name_at(source, start):
        use = use_of(source, name) if name.text == ARCH + keyword else None
        if use and use.role is Role.STORES:
            flow = follow(project, source, name.start, name.end, Payload.OPTION)
            return Setting(mention, use, flow) if flow.systems and not flow.first_other_use else None
        return Setting(mention, use, None) if use and use.may_be_on else None
    is_whole = not re.search(rb"\w", source.data[start - 1 : start] + source.data[end : end + 1])
    if not is_whole or comparison_of(mention) or mention.stands_with(renames()[keyword]):
        return None
    flow = follow(project, source, start, end)
    return Setting(mention, None, flow) if flow.systems else None


def releases_met(project: Project, setting: Setting) -> list[tuple[KokkosRange, BuildSystem]]:
    source, start, _, _ = setting.mention
    if setting.flow:
        return ranges_met(project, source, start, setting.flow)
    return [(kokkos_at(project, source, start), BuildSystem.CMAKE)]


def has_an_old_kokkos_of_its_own(project: Project, setting: Setting) -> bool:
    """Such a setting stays as it is, and takes part in no build that has the new name."""
    source, start, _, _ = setting.mention
    if source.language is Language.DOC:
        found = kokkos_at(project, source, start)
    else:
        found = established_at(project, source, start)
        if found.basis not in (Basis.BRANCH, Basis.FOREIGN) and not all(pins_beside(project, source, start)):
            return False
    return coverage(found, architecture(renames()[setting.keyword])) is not Coverage.ALL


@remembered
def own_parts(project: Project, setting: Setting) -> list[Plan]:
    """The rename of one setting, and all that it needs apart from the project's other mentions."""
    return list(_parts(project, setting))


def _parts(project: Project, setting: Setting) -> Iterator[Plan]:
    mention, use, flow = setting
    source, new = mention.source, renames()[setting.keyword]
    met = releases_met(project, setting)
    for found, system in met:
        if coverage(found, architecture(new, system), system) is not Coverage.ALL:
            yield held_by_release(found, new, system)
            return
    if met[0][0].basis is Basis.ASSUMED and (other := _alternative_with_new_name(project, mention, new)):
        yield hold(
            f"{other.cite()} gives the new name in another branch, so this one may serve an older Kokkos",
            f"If no build needs an older one, pass --kokkos-version {ASSUMED_OLDEST.series}.",
        )
    if use:
        yield from _for_option(project, use, met[0][0])
    else:
        edit = Edit(source.path, mention.start, mention.end, new)
        needed = max(architecture(new, system).first for _, system in met)
        remarks = comments(source, mention.start, (REPLACED, mention.text))
        yield Plan(Fix((edit,), True, remarks, needs_kokkos=needed))
    if flow and (place := flow.first_other_use):
        yield hold(
            f"{place.cite()} uses the value for something else", "Give that use a variable of its own."
        )
    elif flow and not use:
        yield for_tests_of(project, flow.shared, mention.text)


@remembered
def for_tests_of(project: Project, flow: VariableFlow, old: str) -> Plan:
    return combined(for_comparison(project, test, old, renames()[old.upper()]) for test in flow.tests)


def _for_option(project: Project, use: Use, found: KokkosRange) -> Iterator[Plan]:
    source, name = use.source, use.name
    new = ARCH + renames()[name.keyword]
    if would_break_a_table(source, name, len(new) - len(name.text)):
        yield hold(f"the table at {use.cite()} has no room for a longer name", "Widen its column.")
    # A release that ignores the old name would refuse the new one beside another GPU.
    ignoring = coverage(found, architecture(name.keyword))
    if ignoring is not Coverage.ALL and (rival := rival_of(project, use, ignoring is Coverage.NONE)):
        yield hold(f"{rival.cite()} switches another GPU on, and Kokkos refuses two", "Keep one of them.")
    if preset := loads_an_unseen_preset(project, use):
        yield unsafe(
            f"the preset {preset}, from outside the project, may set the old name, and both ON is fatal"
        )
    yield Plan(renamed_option(use))


def renamed_option(use: Use) -> Fix:
    source, name = use.source, use.name
    edit = respell(source, name, ARCH + renames()[name.keyword])
    return Fix((edit,), True, comments(source, name.start, (REPLACED, name.text)), needs_kokkos=RENAME)


def cancel_both(use: Use) -> Fix | None:
    """For a setting that switches the old option off: switch the new one off beside it."""
    twin = add_twin(use, ARCH + renames()[use.name.keyword])
    return twin and Fix((twin,), True, comments(use.source, use.name.start, (KEPT, use.name.text)))


def _alternative_with_new_name(project: Project, mention: Mention, new: str) -> Mention | None:
    """A place in the same build that gives the same GPU by its new name, where a condition picks between
    them.
    """
    source = mention.source
    others = _new_settings(source, new)
    is_conditional = source.language in BRACKETED or branch_at(source, mention.start) is not None
    build = build_at(project, source, mention.start) if others else None
    for other in others[:20]:
        if build and build.holds(source, other.start) and (is_conditional or branch_at(source, other.start)):
            return other
    return None


@remembered
def _new_settings(source: Source, new: str) -> list[Mention]:
    found = []
    for mention in mentions_in(source) if source.language not in (Language.DOC, Language.JSON) else ():
        if mention.text == new and not comparison_of(mention) and not is_prose(source, mention.start):
            name = name_at(source, mention.start)
            is_assigned = re.search(
                rb"""[=\s]["']?$""", source.data[max(0, mention.start - 2) : mention.start]
            )
            if use_of(source, name).may_be_on if name else is_assigned:
                found.append(mention)
    return found
