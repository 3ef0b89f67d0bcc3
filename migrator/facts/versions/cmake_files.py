"""The project's own CMake files that speak of Kokkos, and the values of their variables."""

from migrator.facts.build_files import holding
from migrator.facts.versions.pins import Lookup, values_at
from migrator.files.project import Project
from migrator.languages import Language
from migrator.memo import remembered
from migrator.search import usual_cases
from migrator.source import Source, encode


def cmake_files(project: Project) -> list[Source]:
    return holding(
        project, usual_cases(b"kokkos", b"lammps", b"trilinos", b"ekat", b"parthenon"), (Language.CMAKE,)
    )


def cmake_lookup(project: Project, source: Source, offset: int) -> Lookup:
    def values(name: str) -> list[str]:
        if own := values_at(source, name, offset):
            return own
        others = holding(project, (encode(name),), (Language.CMAKE,))
        return [value for other in others for value in values_at(other, name, len(other.data))]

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
