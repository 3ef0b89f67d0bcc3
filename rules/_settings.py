"""The options that a file sets and that are Kokkos's to judge."""

from collections.abc import Callable, Iterator

from migrator.findings import Edit, Fix
from migrator.languages import Language
from migrator.memo import remembered
from migrator.project.definitions import templates_holding
from migrator.project.scripts import holding
from migrator.project.tree import Project
from migrator.source import Source
from migrator.syntax.uses import Name, Role, Use, names, use_of, uses


def settings_in(source: Source, is_suspect: Callable[[Name], bool]) -> Iterator[Use]:
    """The syntax is read only for a name that is suspect."""
    found = (use_of(source, name) for name in names(source) if is_suspect(name))
    return (use for use in found if use.role is Role.SETS)


@remembered
def is_read_by_the_project(project: Project, name: str) -> bool:
    """Such a name may be an option of the project's own."""
    readers = holding(project, (name.encode(),), (Language.CMAKE,))
    is_tested = any(use.role is Role.TESTS for source in readers for use in uses(source, name))
    return is_tested or bool(templates_holding(project, name))


@remembered
def builds_trilinos(source: Source) -> bool:
    """Trilinos declares further `Kokkos_ENABLE_` names, and up to 16.0 forgave their letter case."""
    return (
        b"trilinos" in source.data.lower()
        or b"TPL_ENABLE_" in source.data
        or "trilinos" in source.path.lower()
    )


def replace(source: Source, start: int, end: int, text: str, safe: bool) -> Fix:
    return Fix((Edit(source.path, start, end, text),), safe)
