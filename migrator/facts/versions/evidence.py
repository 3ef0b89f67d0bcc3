"""Which Kokkos a line meets: the evidence, in its order of rank."""

from migrator.config.settings import Stated
from migrator.data.releases import between, releases
from migrator.data.version_range import version_range
from migrator.facts.build_files import holding
from migrator.facts.versions import jobs, pins
from migrator.facts.versions.bounds import lower_bounds
from migrator.facts.versions.branches import gates_at
from migrator.facts.versions.cmake_files import project_folder
from migrator.facts.versions.fetches import FETCHERS
from migrator.facts.versions.moving import after_the_move
from migrator.facts.versions.own_kokkos import Evidence, fetched_by, own_kokkos, tree_version
from migrator.facts.versions.ranges import Basis, KokkosRange, assumed, union
from migrator.facts.versions.reach import signs_reaching
from migrator.facts.versions.recipes import is_recipe, range_in_recipe
from migrator.files.project import Project
from migrator.files.vendored import KOKKOS_MARKER
from migrator.languages import Language
from migrator.memo import remembered
from migrator.search import usual_cases
from migrator.source import Source
from migrator.syntax import cmake


def kokkos_at(project: Project, source: Source, offset: int) -> KokkosRange:
    """Every release that the line may meet: what the project establishes, and what any sign leaves open."""
    if is_recipe(source):
        return range_in_recipe(source, offset)
    beside = pins_beside(project, source, offset)
    found = union([pin or _without_a_pin(project, source, offset) for pin in beside])
    signs = signs_reaching(project, source, offset, found, all(beside))
    found = after_the_move(project, source, found)
    if project.settings.to.kokkos:
        signs = [sign for sign in signs if sign.found.is_foreign]
    if older := [sign.found for sign in signs if sign.found.releases[0] < found.releases[0]]:
        is_a_pin = found.basis in (Basis.PIN, Basis.OWN, Basis.TARGET)
        found = _widened(found, union(older))._replace(pinned=found if is_a_pin else found.pinned)
    return _under_guards(project, source, offset, found)


def established_at(project: Project, source: Source, offset: int) -> KokkosRange:
    """As `kokkos_at`, without the signs, which are slow to find and only add old releases."""
    if is_recipe(source):
        return range_in_recipe(source, offset)
    beside = pins_beside(project, source, offset)
    found = union([pin or _without_a_pin(project, source, offset) for pin in beside])
    return _under_guards(project, source, offset, after_the_move(project, source, found))


def kokkos_of_project(project: Project) -> KokkosRange:
    """What the project's own files establish for a line at its top that has no pin of its own."""
    return _of_folder(project, "", None)


def _widened(found: KokkosRange, older: KokkosRange) -> KokkosRange:
    """A pin of an unknown release in another build leaves every release open, but decides nothing less."""
    return union([found, older if older.is_decided else older._replace(basis=Basis.HINT)])


def _under_guards(project: Project, source: Source, offset: int, found: KokkosRange) -> KokkosRange:
    """Narrows the range to the releases that take the branches around the line."""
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
    pinned = found.pinned if found.pinned and set(found.pinned.releases) <= set(within) else None
    return KokkosRange(within, Basis.BRANCH, evidence, found.beyond_tables, pinned=pinned)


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
    return any(fetched_by(project, source, command) for command in cmake.commands(source, *FETCHERS))


def _without_a_pin(project: Project, source: Source, offset: int) -> KokkosRange:
    stated = project.settings.kokkos_version_for(source.path)
    found = _of_folder(project, project_folder(project, source.path.rpartition("/")[0]), stated)
    if found.basis in (Basis.BOUND, Basis.ASSUMED) and source.language is not Language.CPP:
        return pins.other_project_at(project, source, offset) or found
    return found


@remembered
def _of_folder(project: Project, folder: str, stated: Stated | None) -> KokkosRange:
    own = _around(project, folder, own_kokkos(project))
    # CMake takes the first Kokkos that it meets, which is that of the outer project.
    if own and _is_a_subproject(project, folder):
        outer = _around(project, project_folder(project, folder.rpartition("/")[0]), own_kokkos(project))
        own = union([own, outer or own])
    if stated:
        wanted = version_range(stated.value)
        claim = KokkosRange(
            between(*wanted),
            Basis.STATED,
            f"{stated.origin} allows Kokkos {wanted.in_words()}",
            wanted.oldest > releases()[-1],
        )
        return _reconciled(own, claim, stated) if own and own.is_decided else claim
    if own is None and project.exists(KOKKOS_MARKER):
        return tree_version(project, "")
    if found := own or _around(project, folder, lower_bounds(project)):
        return found
    # Scripts and documents outside every CMake project may serve any of them.
    elsewhere = [evidence.found for evidence in own_kokkos(project) or lower_bounds(project)]
    if not elsewhere:
        return assumed()
    # That Kokkos is not this folder's own, so it outranks no sign of another.
    found = union(elsewhere)
    return found._replace(basis=Basis.PIN) if found.basis is Basis.OWN else found


def _is_a_subproject(project: Project, folder: str) -> bool:
    """Whether another CMake project may add this folder to its own build."""
    if not folder:
        return False
    added = (
        command.arguments[0].text.rstrip("/").rpartition("/")[2]
        for source in holding(project, usual_cases(b"add_subdirectory"), (Language.CMAKE,))
        if not source.path.startswith(f"{folder}/")
        for command in cmake.commands(source, "add_subdirectory")
        if command.arguments
    )
    return any(name == folder.rpartition("/")[2] or "$" in name for name in added)


def _reconciled(own: KokkosRange, claim: KokkosRange, stated: Stated) -> KokkosRange:
    both = f"{own.evidence}, but {stated.origin} says {stated.value}"
    if own.releases[0][:2] < version_range(stated.value).oldest[:2]:
        return own._replace(basis=Basis.DISPUTED, evidence=both, pinned=own)
    older = tuple(release for release in claim.releases if release[:2] < own.releases[0][:2])
    if not older:
        return own
    return own._replace(releases=older + own.releases, basis=Basis.STATED, evidence=both, pinned=own)


def _around(project: Project, folder: str, evidence: list[Evidence]) -> KokkosRange | None:
    """What the innermost CMake project around the folder says, of those that say anything."""
    by_folder: dict[str, list[KokkosRange]] = {}
    for path, found, _ in evidence:
        by_folder.setdefault(project_folder(project, path.rpartition("/")[0]), []).append(found)
    around = [each for each in by_folder if not each or f"{folder}/".startswith(f"{each}/")]
    return union(by_folder[max(around, key=len)]) if around else None
