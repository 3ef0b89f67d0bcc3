"""The facts of a whole project, or of one file, in words: for the summary and for `--show-settings`."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from migrator.config.patterns import matches
from migrator.facts.fact import Fact, Standing
from migrator.files.project import Project
from migrator.languages import Language
from migrator.source import Source
lazy from migrator.data.amd_targets import GpuTarget
lazy from migrator.data.releases import releases
lazy from migrator.data.version_range import VersionRange, version_range
lazy from migrator.facts.amd_sources import built_for_amd
lazy from migrator.facts.compile_database import compile_database
lazy from migrator.facts.gpu_targets import assumed_gpus, given_gpus, gpus_by_folder, gpus_for
lazy from migrator.facts.include_graph import amd_commands
lazy from migrator.facts.rocm import rocm_for, rocm_of_project, rocm_pins
lazy from migrator.facts.versions.evidence import kokkos_of_project
lazy from migrator.facts.versions.ranges import Basis

NOT_KNOWN = "not known"


class ShownFact(NamedTuple):
    """These fields are a fact's in the JSON format."""

    name: str  # that of its setting
    value: str
    place: str
    standing: Standing
    path: str = ""  # the file or folder that it holds for; empty for the whole project


def given_facts(project: Project) -> list[ShownFact]:
    """Those that take no search of the project."""
    settings, found = project.settings, []
    for name, stated in (
        ("kokkos-version", settings.kokkos_version),
        ("rocm-version", settings.rocm_version),
    ):
        if stated:
            found.append(
                ShownFact(name, version_range(stated.value).in_words(), stated.origin, Standing.GIVEN)
            )
    if settings.gpu_targets:
        targets = ", ".join(settings.gpu_targets)
        found.append(ShownFact("gpu-targets", targets, settings.origins["gpu_targets"], Standing.GIVEN))
    elif settings.compile_commands and (gpus := given_gpus(project)):
        found.append(_shown_gpus(gpus))
    if settings.amd_sources:
        patterns = ", ".join(settings.amd_sources)
        found.append(ShownFact("amd-sources", patterns, settings.origins["amd_sources"], Standing.GIVEN))
    if settings.compile_commands and (database := compile_database(project)):
        number = sum(any(each.is_for_amd for each in commands) for commands in database.commands.values())
        listed = f"{number} of {len(database.commands)} compiled files"
        found.append(ShownFact("amd-sources", listed, database.place, Standing.GIVEN))
    return found


def project_facts(project: Project) -> list[ShownFact]:
    """Each kind of fact, as it is given, or else as it is read or assumed."""
    facts = given_facts(project)
    given = {fact.name for fact in facts}
    if "kokkos-version" not in given:
        facts.append(_shown_versions("kokkos-version", *kokkos_read(project)))
    if "rocm-version" not in given:
        facts.append(_shown_versions("rocm-version", *rocm_of_project(project)))
    if "gpu-targets" not in given:
        by_folder = {"": assumed_gpus(), **gpus_by_folder(project)}
        facts += (_shown_gpus(gpus, folder) for folder, gpus in by_folder.items())
    if "amd-sources" not in given:
        facts.append(ShownFact("amd-sources", "found file by file", "", Standing.READ))
    return facts


def facts_of_parts(project: Project) -> Iterator[ShownFact]:
    """What holds for one script or pattern, whatever holds for the project."""
    for pattern, stated in project.settings.per_file_kokkos_version:
        value = version_range(stated.value).in_words()
        yield ShownFact("kokkos-version", value, stated.origin, Standing.GIVEN, pattern)
    for pin in rocm_pins(project):
        yield ShownFact("rocm-version", pin.releases.in_words(), pin.place, Standing.READ, pin.source.path)


def file_facts(project: Project, source: Source) -> Iterator[ShownFact]:
    path, build = source.path, built_for_amd(project, source)
    yield _shown_versions("rocm-version", *rocm_for(project, source))._replace(path=path)
    yield _shown_gpus(gpus_for(project, source), path)
    if build.fact:
        value = "built for AMD" if build.fact.value else "not built for AMD"
        yield ShownFact("amd-sources", value, build.fact.place, build.fact.standing, path)
    else:
        yield ShownFact("amd-sources", NOT_KNOWN, build.doubt, Standing.ASSUMED, path)
    database = compile_database(project)
    for command in amd_commands(project, source) if database and source.language is Language.CPP else ():
        defines = (f"-D{name}={value}" for name, value in command.defines.items())
        words = (command.compiler, *defines, *(f"-I{folder}" for folder in command.include_path))
        yield ShownFact(
            "compile-commands", " ".join(words), database.place if database else "", Standing.GIVEN, path
        )


def kokkos_read(project: Project) -> Fact[VersionRange | None]:
    """What the project itself says of its Kokkos. None where it has one whose release cannot be told."""
    found = kokkos_of_project(project)
    oldest, newest = found.releases[0], found.releases[-1]
    is_open = newest == releases()[-1] and (oldest != newest or found.basis is Basis.BOUND)
    value = version_range(oldest.series if is_open else f"{oldest.series}:{newest.series}")
    if found.basis is Basis.ASSUMED:
        return Fact(value, "", Standing.ASSUMED)
    cited = re.search(r"[^\s`]+:\d+\b", found.evidence)
    return Fact(value if found.is_decided else None, cited[0] if cited else found.evidence, Standing.READ)


def gaps_in_given_facts(project: Project) -> Iterator[str]:
    """Where the user's facts turn the wave rules off, perhaps by mistake."""
    for pattern in _idle_amd_sources(project):
        yield f"`{pattern}` in amd-sources matches no file. Write it from the project's root."
    if not project.settings.compile_commands or not (database := compile_database(project)):
        return
    if not any(command.is_for_amd for commands in database.commands.values() for command in commands):
        yield f"No command in {database.place} compiles for AMD. Write it from a build for AMD's GPUs."
    elif not project.settings.amd_sources and _has_hip(project.paths()) and not _has_hip(database.commands):
        # Bear does not know that extension, and leaves those files out.
        yield f"{database.place} lists no .hip file. If the build compiles any, add --amd-sources '*.hip'."


def _has_hip(paths: Iterable[str]) -> bool:
    return any(path.endswith(".hip") for path in paths)


def _idle_amd_sources(project: Project) -> list[str]:
    """The patterns that match no file."""
    patterns = (pattern.removeprefix("!") for pattern in project.settings.amd_sources)
    return [pattern for pattern in patterns if not any(matches(path, pattern) for path in project.paths())]


def _shown_gpus(gpus: Fact[tuple[GpuTarget, ...]], path: str = "") -> ShownFact:
    names = "gfx9" if gpus.standing is Standing.ASSUMED else ", ".join(each.name for each in gpus.value)
    return ShownFact("gpu-targets", names, gpus.place, gpus.standing, path)


def _shown_versions(name: str, value: VersionRange | None, place: str, standing: Standing) -> ShownFact:
    return ShownFact(name, value.in_words() if value else NOT_KNOWN, place, standing)
