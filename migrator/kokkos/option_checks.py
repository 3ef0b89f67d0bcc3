"""The options that a file sets and that are Kokkos's to judge."""

from collections.abc import Callable, Iterator

from migrator.data.gpus import gpu_meant_by
from migrator.facts.build_files import holding
from migrator.facts.text_uses import depends_on_text, is_in_a_pattern
from migrator.facts.versions.ranges import KokkosRange
from migrator.files.everywhere import search_everywhere
from migrator.files.project import Project
from migrator.files.vendored import KOKKOS_MARKER
from migrator.findings import Finding, Fix, Level
from migrator.kokkos.definitions import templates_holding
from migrator.kokkos.flow import follow
from migrator.kokkos.names import Name, name_at, names, respell, would_break_a_table
from migrator.kokkos.presets import rival_of
from migrator.kokkos.uses import Form, Role, Use, use_of, uses
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, encode
from migrator.syntax.dispatch import comparisons_at
from migrator.syntax.prose import is_only_shown

_READING_ROLES = (Role.TESTS, Role.PRINTS, Role.UNSETS, Role.STORES)


def settings_in(project: Project, source: Source, is_suspect: Callable[[Name], bool]) -> Iterator[Use]:
    """The syntax is read only for a name that is suspect."""
    for use in (use_of(source, name) for name in names(source) if is_suspect(name)):
        # Kokkos's own build logic keeps its results in upper-case variables.
        is_internal = use.form is Form.COMMAND and use.name.text.isupper() and project.exists(KOKKOS_MARKER)
        if use.role is Role.SETS and not is_internal and not is_in_a_pattern(source, use.name.start):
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


def fault(source: Source, name: Name, message: str, new: str = "") -> Finding:
    """An error, with an unsafe fix if a new text is given; but a note in text that sets nothing."""
    if is_only_shown(source, name.start):
        return remark(name, message)
    fix = Fix((respell(source, name, new),), safe=False) if new else None
    return Finding(Level.ERROR, name.start, name.end, message, fix)


def repair(
    project: Project, source: Source, name: Name, message: str, new: str, found: KokkosRange
) -> Finding:
    """A fault whose name can mean only one thing.

    Its fix is safe unless something else depends on the name.
    """
    finding = fault(source, name, message, new)
    if finding.fix is None:
        return finding
    if obstacle := _obstacle(project, source, name, new, found):
        return finding._replace(message=f"{message} The fix is unsafe: {obstacle}.")
    return finding._replace(fix=finding.fix._replace(safe=True))


def _obstacle(project: Project, source: Source, name: Name, new: str, found: KokkosRange) -> str:
    if found.pinned or found.beyond_tables:
        return found.evidence
    if would_break_a_table(source, name, len(new) - len(name.text)):
        return "its table has no room for a longer name"
    if place := _other_use(project, name.text):
        return f"{place} uses `{name.text}` too"
    if name_at(source, name.start) is None:
        place_of_use = follow(project, source, name.start, name.end).first_other_use
        return f"{place_of_use.cite()} uses the value for something else" if place_of_use else ""
    rival = rival_of(project, use_of(source, name), True) if gpu_meant_by(name.keyword) else None
    return f"{rival.cite()} switches another GPU on" if rival else ""


@remembered
def _other_use(project: Project, word: str) -> str:
    """A place that searches for a word, patches it, or reads an option of that name."""
    for source in search_everywhere(project, (encode(word),)).sources:
        for offset in source.offsets_of(word):
            name = name_at(source, offset) if source.language is not Language.CPP else None
            is_read = name and name.text == word and use_of(source, name).role in _READING_ROLES
            is_compared = any(test.start <= offset < test.end for test in comparisons_at(source, offset))
            if depends_on_text(project, source, offset) or is_compared or (is_read and not word.isupper()):
                return source.cite(offset)
    return ""


def remark(name: Name, message: str) -> Finding:
    return Finding(Level.NOTE, name.start, name.end, message)
