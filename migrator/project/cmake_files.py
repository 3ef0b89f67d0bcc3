"""The project's own CMake files that speak of Kokkos, and the values of their variables."""

from migrator.languages import Language
from migrator.memo import remembered
from migrator.project.pins import Lookup, values_at
from migrator.project.tree import Project
from migrator.project.vendored import vendored_root
from migrator.search import usual_cases
from migrator.source import Source


@remembered
def cmake_files(project: Project) -> list[Source]:
    found = project.search(
        usual_cases(b"kokkos", b"lammps", b"trilinos", b"ekat", b"parthenon"), [Language.CMAKE]
    )
    return [source for source in found if not vendored_root(project, source.path)]


def cmake_lookup(project: Project, source: Source, offset: int) -> Lookup:
    def values(name: str) -> list[str]:
        elsewhere = (
            value for other in cmake_files(project) for value in values_at(other, name, len(other.data))
        )
        return values_at(source, name, offset) or list(elsewhere)

    return values


@remembered
def project_folder(project: Project, folder: str) -> str:
    """The nearest folder, at or above this one, that is a CMake project of its own."""
    while folder:
        lists = project.source(f"{folder}/CMakeLists.txt")
        if lists and b"cmake_minimum_required" in (text := lists.data.lower()) and b"project" in text:
            break
        folder = folder.rpartition("/")[0]
    return folder
