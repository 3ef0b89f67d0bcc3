"""Which Kokkos a line meets: the evidence, in its order of rank."""

from migrator.config.settings import Stated
from migrator.data.releases import releases, version
from migrator.facts.build_files import callers
from migrator.facts.versions import jobs, pins
from migrator.facts.versions.bounds import lower_bounds
from migrator.facts.versions.branches import gates_at
from migrator.facts.versions.cmake_files import project_folder
from migrator.facts.versions.own_kokkos import Evidence, fetched_by, own_kokkos, tree_version
from migrator.facts.versions.ranges import Basis, KokkosRange, assumed, at_least, union
from migrator.facts.versions.recipes import is_recipe, range_in_recipe
from migrator.files.project import Project
from migrator.files.vendored import KOKKOS_MARKER
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax import cmake


def kokkos_at(project: Project, source: Source, offset: int) -> KokkosRange:
    if is_recipe(source):
        return range_in_recipe(source, offset)
    found = union(
        [pin or _without_a_pin(project, source, offset) for pin in pins_beside(project, source, offset)]
    )
    gates = gates_at(project, source, offset)
    if not gates:
        return found
    reaching = tuple(release for release in releases() if all(gate(release) for _, gate in gates))
    if len(reaching) in (0, len(releases())):
        return found
    within = tuple(release for release in reaching if release in found.releases)
    if found.basis is not Basis.ASSUMED and within == found.releases and found.is_decided:
        return found
    within = within if within and found.basis is not Basis.ASSUMED else reaching
    evidence = f"{source.cite(gates[0][0])} limits this branch to Kokkos {within[0]} to {within[-1]}"
    return KokkosRange(within, Basis.BRANCH, evidence, found.beyond_tables)


def pins_beside(project: Project, source: Source, offset: int) -> list[KokkosRange | None]:
    """One entry for each job that runs the line, and None for a job with no pin."""
    if source.language is Language.CPP:
        return [None]
    if source.language is Language.YAML:
        return jobs.pins_at(project, source, offset)
    if source.language is Language.CMAKE and _fetches_kokkos(project, source):
        command = cmake.command_at(source, offset)
        return [fetched_by(project, source, command) if command else None]
    return [pins.pin_at(project, source, offset)]


@remembered
def _fetches_kokkos(project: Project, source: Source) -> bool:
    return any(fetched_by(project, source, command) for command in cmake.commands(source))


def _without_a_pin(project: Project, source: Source, offset: int) -> KokkosRange:
    stated = project.settings.kokkos_version_for(source.path)
    found = _of_folder(project, project_folder(project, source.path.rpartition("/")[0]), stated)
    if found.basis in (Basis.BOUND, Basis.ASSUMED) and source.language is not Language.CPP:
        return pins.other_project_at(project, source, offset) or found
    return found


@remembered
def _of_folder(project: Project, folder: str, stated: Stated | None) -> KokkosRange:
    own = _around(project, folder, own_kokkos(project))
    if stated:
        claim = at_least(
            stated.value, Basis.STATED, f"{stated.origin} allows Kokkos {stated.value} and later"
        )
        return _reconciled(own, claim, stated) if own and own.is_decided else claim
    if own is None and project.exists(KOKKOS_MARKER):
        return tree_version(project, "")
    if found := own or _around(project, folder, lower_bounds(project)):
        return found
    # Scripts and documents outside every CMake project may serve any of them.
    elsewhere = [evidence.found for evidence in own_kokkos(project) or lower_bounds(project)]
    return union(elsewhere) if elsewhere else assumed()


def _reconciled(own: KokkosRange, claim: KokkosRange, stated: Stated) -> KokkosRange:
    both = f"{own.evidence}, but {stated.origin} says {stated.value}"
    if own.releases[0][:2] < version(stated.value)[:2]:
        return own._replace(basis=Basis.DISPUTED, evidence=both)
    older = tuple(release for release in claim.releases if release[:2] < own.releases[0][:2])
    return own._replace(releases=older + own.releases, basis=Basis.STATED, evidence=both) if older else own


def _around(project: Project, folder: str, evidence: list[Evidence]) -> KokkosRange | None:
    """What the innermost CMake project around the folder says, of those that say anything."""
    by_folder: dict[str, list[KokkosRange]] = {}
    for path, found in evidence:
        by_folder.setdefault(project_folder(project, path.rpartition("/")[0]), []).append(found)
    around = [each for each in by_folder if not each or f"{folder}/".startswith(f"{each}/")]
    return union(by_folder[max(around, key=len)]) if around else None


@remembered
def of_callers(project: Project, source: Source) -> list[KokkosRange]:
    """The pins of the scripts and jobs that load or run this file."""
    found = (pins_beside(project, caller, offset) for caller, offset in callers(project, source))
    return [pin for each in found for pin in each if pin and pin.is_decided]
