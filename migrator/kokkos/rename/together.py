"""Plans the rename of a setting together with all that it may meet in a build.

Kokkos refuses the old and the new name of a GPU in one run of CMake. So the settings that may meet are
renamed in one fix or not at all, and that fix must also account for every other use of the word that they may
meet.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.data.gpus import renames
from migrator.data.options import ARCH
from migrator.facts.builds import Build, build_at, leading_to, may_meet
from migrator.facts.versions.recipes import is_recipe
from migrator.files.project import Project
from migrator.kokkos.flags import group_of
from migrator.kokkos.flow import VariableFlow
from migrator.kokkos.names import name_at
from migrator.kokkos.presets import (
    is_cache_file,
    is_dead_code,
    is_preset,
    loads_only_others,
    may_load_presets,
    runs_cmake,
)
from migrator.kokkos.rename.legacy import cache_advice
from migrator.kokkos.rename.mentions import Mention, for_unreadable_files, mentioning_files, mentions_in
from migrator.kokkos.rename.option_settings import (
    Setting,
    cancel_both,
    has_an_old_kokkos_of_its_own,
    own_parts,
    setting_at,
)
from migrator.kokkos.rename.other_uses import other_use, uses_of_file_names
from migrator.kokkos.rename.plans import (
    NO_CHANGE,
    Plan,
    combined,
    hold,
    named_by_the_user,
    unsafe,
    where_allowed,
)
from migrator.kokkos.uses import Form, Role, Use, use_of
from migrator.languages import Language, is_patch
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax.dispatch import command_at
from migrator.syntax.prose import is_only_shown

RULES = ("legacy-arch-option", "legacy-arch-keyword", "legacy-arch-test")
_MOST_FOLDERS = 64  # in a file with more settings than this, their build folders are not told apart


class _Site(NamedTuple):
    """Settings that surely meet the same things."""

    build: Build
    folder: bytes = b""  # the build folder, where a command names one
    is_cache_file: bool = False  # it takes part only in a command that loads it
    loads_no_presets: bool = False


class _Survey:
    """All that a project does with one legacy keyword."""

    def __init__(self, project: Project, keyword: str, named: Source | None) -> None:
        self.keyword, self.named = keyword, named
        self.sites: dict[_Site, list[Setting]] = {}  # those that reach CMake
        self.site_of: dict[Mention, _Site] = {}
        self.for_make: list[Setting] = []
        self.others = list(uses_of_file_names(project, keyword))
        self.switched_off: list[Use] = []
        self.new_name_on: list[Use] = []
        self.variable_reads: list[Use] = []
        for source in mentioning_files(project, named):
            mentions = [mention for mention in mentions_in(source) if mention.may_mean(keyword)]
            for mention in mentions:
                self._add(project, mention, len(mentions) <= _MOST_FOLDERS)

    def _add(self, project: Project, mention: Mention, by_folder: bool) -> None:
        source = mention.source
        setting = setting_at(project, mention) if mention.kind == "old" else None
        if setting is None:
            self._add_other(project, mention)
        elif not setting.reaches_cmake:
            self.for_make.append(setting)
        elif not is_only_shown(source, mention.start) and not has_an_old_kokkos_of_its_own(project, setting):
            site = self.site_of[mention] = _site(project, setting, by_folder)
            self.sites.setdefault(site, []).append(setting)

    def _add_other(self, project: Project, mention: Mention) -> None:
        source = mention.source
        other = other_use(project, mention, self.keyword)
        name = name_at(source, mention.start)
        is_plain = (
            not other.reads_text
            and source.language is not Language.CPP
            and not is_patch(source.path, source.data)
        )
        use = use_of(source, name) if name and is_plain else None
        if use and use.name.text == ARCH + self.keyword and use.role is Role.READS:
            self.variable_reads.append(use)
        elif other.plan is not NO_CHANGE:
            self.others.append(other)
        elif use and use.name.text == ARCH + self.keyword and use.is_off and not is_dead_code(use):
            self.switched_off.append(use)
        elif (
            use
            and use.name.text == ARCH + renames()[self.keyword]
            and use.on
            and not is_only_shown(source, mention.start)
        ):
            self.new_name_on.append(use)


@remembered
def _survey(project: Project, keyword: str, named: Source | None) -> _Survey:
    return _Survey(project, keyword, named)


def plan_rename(project: Project, setting: Setting) -> Plan:
    mention = setting.mention
    own = own_parts(project, setting)
    if held := next((part for part in own if part.fix is None), None):
        return held
    survey = _survey(project, setting.keyword, named_by_the_user(project, mention.source))
    if not setting.reaches_cmake:
        return _for_make(project, survey, setting)
    if mention in survey.site_of:
        return _for_group(project, survey, _group_of(project, survey, survey.site_of[mention]))
    return combined([*own, plan_of_presets(project, mention.source, setting.keyword)])


def plan_of_presets(project: Project, source: Source, keyword: str) -> Plan:
    """For text that only shows the option: it keeps in step with the presets that it may describe."""
    return _plan_of_presets(project, _survey(project, keyword, named_by_the_user(project, source)))


@remembered
def _plan_of_presets(project: Project, survey: _Survey) -> Plan:
    for site, settings in survey.sites.items():
        if any(setting.use and is_preset(setting.use) for setting in settings):
            plan = _for_group(project, survey, _group_of(project, survey, site))
            if plan.obstacle:
                return unsafe(plan.obstacle) if plan.fix else plan
    return combined(
        [for_unreadable_files(project), *(each.plan for each in survey.others if each.reads_text)]
    )


def plan_around(project: Project, source: Source, offset: int, keyword: str) -> Plan:
    """What a rename that is planned elsewhere, as in a Spack recipe, needs of the rest of the project."""
    survey = _survey(project, keyword, named_by_the_user(project, source))
    build = build_at(project, source, offset)
    for site, settings in survey.sites.items():
        if site.build != build and not site.is_cache_file and may_meet(project, site.build, build):
            return hold(f"{settings[0].mention.cite()} sets the old name too", "Rename both by hand.")
    parts = _for_other_uses(project, survey, [build], {source})
    return where_allowed(project, combined(parts), RULES, survey.named)


def _site(project: Project, setting: Setting, by_folder: bool) -> _Site:
    source, start, _, _ = setting.mention
    build = build_at(project, source, start)
    if setting.use and is_preset(setting.use):
        return _Site(build, is_cache_file=is_cache_file(project, source))
    if setting.use and setting.use.form is Form.FLAG and runs_cmake(setting.use):
        folder = re.compile(rb"""\s-B[ \t]*["']?([\w.-]+)["']?(?!\S)""").search(
            source.data, *command_at(source, start)
        )
        return _Site(
            build, folder[1] if folder and by_folder else b"", False, not may_load_presets(setting.use)
        )
    return _Site(build)


def _meet(project: Project, first: _Site, second: _Site) -> bool:
    if first.folder and second.folder and first.folder != second.folder:
        return False
    if (first.is_cache_file and second.loads_no_presets) or (second.is_cache_file and first.loads_no_presets):
        return False
    return may_meet(project, first.build, second.build)


def _group_of(project: Project, survey: _Survey, site: _Site) -> tuple[_Site, ...]:
    return _groups(project, survey)[site]


@remembered
def _groups(project: Project, survey: _Survey) -> dict[_Site, tuple[_Site, ...]]:
    """For each site, all those that it meets, directly or by way of others."""
    # A CI file may have thousands of jobs. Each is compared only with those that share a caller with it.
    by_caller: dict[Build | None, list[_Site]] = {}
    for site in survey.sites:
        for caller in leading_to(project, site.build) if site.build.stands_alone else [None]:
            by_caller.setdefault(caller, []).append(site)

    def candidates(site: _Site) -> list[_Site]:
        if not site.build.stands_alone:
            return list(survey.sites)
        return [
            other
            for caller in (None, *leading_to(project, site.build))
            for other in by_caller.get(caller, ())
        ]

    groups: dict[_Site, tuple[_Site, ...]] = {}
    taken: set[_Site] = set()
    for first in survey.sites:
        group = [] if first in taken else [first]
        taken.add(first)
        for member in group:
            for other in candidates(member):
                if other not in taken and _meet(project, member, other):
                    taken.add(other)
                    group.append(other)
        groups.update(dict.fromkeys(group, tuple(group)))
    return groups


@remembered
def _for_group(project: Project, survey: _Survey, group: tuple[_Site, ...]) -> Plan:
    settings = [setting for site in group for setting in survey.sites[site]]
    builds = list(dict.fromkeys(site.build for site in group))
    parts = [part for setting in settings for part in _as_a_member(project, setting, len(builds) > 1)]
    parts += _for_other_uses(project, survey, builds, {setting.mention.source for setting in settings})
    presets = list({each.use.source: None for each in settings if each.use and is_preset(each.use)})
    for off in survey.switched_off:
        if _meets_any(project, builds, off.source, off.name.start):
            parts.append(_for_cancelling(project, survey, off, presets))
    # An entry such as `NAME: ON` may define an environment variable.
    if any(setting.use and setting.use.form is Form.ENTRY for setting in settings):
        parts += [hold(f"{use.cite()} reads a variable of the old name") for use in survey.variable_reads]
    return where_allowed(project, combined(parts, cache_advice(survey.keyword)), RULES, survey.named)


def _as_a_member(project: Project, setting: Setting, has_company: bool) -> Iterator[Plan]:
    """The parts of one setting, worded for the other settings that it holds."""
    place = setting.mention.cite()
    if is_recipe(setting.mention.source) and has_company:
        yield hold(f"the recipe at {place} gives the old name too", "Rename both by hand.")
    for part in own_parts(project, setting):
        yield (
            part if part.fix else part._replace(obstacle=f"{place} gives the same name, and {part.obstacle}")
        )


def _for_other_uses(
    project: Project, survey: _Survey, builds: list[Build], files: set[Source]
) -> Iterator[Plan]:
    yield for_unreadable_files(project)
    for mention, plan, reads_text, is_unsafe_in_its_file in survey.others:
        if is_unsafe_in_its_file and mention.source in files:
            yield unsafe(plan.obstacle)
        elif reads_text or _meets_any(project, builds, mention.source, mention.start):
            yield plan


def _meets_any(project: Project, builds: list[Build], source: Source, offset: int) -> bool:
    other = build_at(project, source, offset)
    if any(may_meet(project, build, other) for build in builds):
        return True
    # A document is no part of a build, but a command in it may hand its options to a script.
    command = source.text(*command_at(source, offset)) if source.language is Language.DOC else ""
    return bool(command) and any(
        region.source.name in command for build in builds for region in build.regions
    )


def _for_cancelling(project: Project, survey: _Survey, off: Use, presets: list[Source]) -> Plan:
    """A setting that switches the old name off must switch the new one off too."""
    twin = group_of(off).get(ARCH + renames()[survey.keyword])
    if (twin and twin.may_be_on) or (
        presets and all(loads_only_others(project, off, each) for each in presets)
    ):
        return NO_CHANGE
    fix = NO_CHANGE.fix if twin else cancel_both(off)
    if fix is None:
        return hold(f"{off.cite()} switches it off by its old name", "Switch the new name off there too.")
    if presets and off.form is Form.FLAG and off.source.language is not Language.CMAKE:
        return unsafe(
            f"{off.cite()} cancels this preset by its old name, and users have saved that command", fix
        )
    build = [build_at(project, off.source, off.name.start)]
    for use in survey.new_name_on[:_MOST_FOLDERS] if not twin else ():
        if _meets_any(project, build, use.source, use.name.start):
            return hold(
                f"{off.cite()} switches the old name off, and {use.cite()} the new one on", "Rename by hand."
            )
    return Plan(fix)


def _for_make(project: Project, survey: _Survey, setting: Setting) -> Plan:
    """Make takes both names at once, so settings are renamed together only if they share a test to widen."""
    mention = setting.mention
    parts = own_parts(project, setting)
    around = _around_make(project, survey, mention.source)
    if parts[-1].fix and parts[-1].fix.edits and around is NO_CHANGE:
        return _for_variable(project, survey, setting.flow and setting.flow.shared, mention.text)
    return where_allowed(project, combined([*parts, around]), RULES, survey.named)


@remembered
def _for_variable(project: Project, survey: _Survey, flow: VariableFlow | None, spelling: str) -> Plan:
    parts = []
    for setting in survey.for_make:
        if setting.flow and setting.flow.shared is flow and setting.mention.text == spelling:
            *own, of_tests = own_parts(project, setting)
            if of_tests.fix and where_allowed(project, combined(own), RULES, survey.named).fix:
                parts += [*own, of_tests]
    return where_allowed(project, combined(parts), RULES, survey.named)


@remembered
def _around_make(project: Project, survey: _Survey, source: Source) -> Plan:
    """Only what may read the text of the file can see a keyword that goes to Make."""
    if (unreadable := for_unreadable_files(project)).fix is None:
        return unreadable
    name = source.name.encode(errors="replace")
    for other in survey.others:
        if other.plan.fix is None and (other.reads_text or name in other.mention.source.data):
            return other.plan
    return NO_CHANGE
