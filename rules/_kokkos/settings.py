"""The options that a file sets and that are Kokkos's to judge."""

from collections.abc import Callable, Iterator

from migrator.facts.build_files import holding
from migrator.files.project import Project
from migrator.files.vendored import KOKKOS_MARKER
from migrator.findings import Finding, Fix, Level
from migrator.kokkos.definitions import templates_holding
from migrator.kokkos.names import Name, names, respell
from migrator.kokkos.uses import Form, Role, Use, use_of, uses
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax.prose import is_only_shown


def settings_in(project: Project, source: Source, is_suspect: Callable[[Name], bool]) -> Iterator[Use]:
    """The syntax is read only for a name that is suspect."""
    for use in (use_of(source, name) for name in names(source) if is_suspect(name)):
        # Kokkos's own build logic keeps its results in upper-case variables.
        is_internal = use.form is Form.COMMAND and use.name.text.isupper() and project.exists(KOKKOS_MARKER)
        if use.role is Role.SETS and not is_internal:
            yield use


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
        b"TPL_ENABLE_" in source.data
        or b"trilinos" in source.data.lower()
        or "trilinos" in source.path.lower()
    )


def fault(source: Source, name: Name, message: str, new: str = "", safe: bool = False) -> Finding:
    """An error, with a fix if a new text is given; but a note in text that sets nothing."""
    if is_only_shown(source, name.start):
        return remark(name, message)
    fix = Fix((respell(source, name, new),), safe) if new else None
    return Finding(Level.ERROR, name.start, name.end, message, fix)


def remark(name: Name, message: str) -> Finding:
    return Finding(Level.NOTE, name.start, name.end, message)
