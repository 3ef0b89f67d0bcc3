"""What `--to kokkos@X` makes of a line's releases, and of the project's lower bounds."""

from collections.abc import Iterator

from migrator.data.releases import Version, between, named, version
from migrator.data.version_range import version_range
from migrator.facts.versions.bounds import lower_bounds
from migrator.facts.versions.cmake_files import project_folder
from migrator.facts.versions.literals import literals_of
from migrator.facts.versions.ranges import Basis, KokkosRange, union
from migrator.files.project import Project
from migrator.findings import Edit
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax import cmake


def target_release(project: Project) -> Version | None:
    """The release that the project moves to: the newest one that the user's words name."""
    wanted = project.settings.to.kokkos
    return named(wanted)[-1] if wanted else None


def after_the_move(project: Project, source: Source, found: KokkosRange) -> KokkosRange:
    """The target replaces the project's own pins. A Kokkos inside another project does not move."""
    target = target_release(project)
    if target is None or (found.is_foreign and source.language is not Language.CPP):
        return found
    moved = KokkosRange((target,), Basis.TARGET, f"--to asks for Kokkos {target}")
    kept = [found] if found.is_foreign else []
    if stated := project.settings.kokkos_version_for(source.path):
        oldest = min(version_range(stated.value).oldest, target)
        evidence = f"{stated.origin} asks that Kokkos {oldest.series} still works"
        kept.append(KokkosRange(between(oldest, target), Basis.STATED, evidence))
    return union([moved, *kept])._replace(pinned=moved) if kept else moved


@remembered
def raised_bounds(project: Project, folder: str, needed: Version) -> tuple[Edit, ...]:
    """The edits that make the CMake project around a folder refuse a Kokkos older than a fix needs."""
    return tuple(dict.fromkeys(_raised(project, project_folder(project, folder), needed)))


def _raised(project: Project, top: str, needed: Version) -> Iterator[Edit]:
    for path, found, offset in lower_bounds(project):
        own_top = project_folder(project, path.rpartition("/")[0])
        source = project.source(path)
        command = cmake.command_at(source, offset) if source else None
        is_around = not own_top or f"{top}/".startswith(f"{own_top}/")
        if source and command and is_around and found.releases[0] < needed <= found.releases[-1]:
            for literal in literals_of(project, source, offset, _bound_in(command)):
                if version(literal.text) < needed:
                    written = str(needed) if needed.patch else needed.series
                    yield Edit(literal.source.path, literal.start, literal.end, written)


def _bound_in(command: cmake.Command) -> str:
    """The lower bound as a `find_package` or an `if` writes it."""
    words = [argument.text for argument in command.arguments]
    if command.name not in cmake.CONDITIONS:
        return words[1].partition("...")[0]
    compared = (words[index + 1] for index, word in enumerate(words[:-1]) if word.startswith("VERSION_"))
    bound = next(compared, "")
    return f"${{{bound}}}" if bound.isidentifier() else bound
