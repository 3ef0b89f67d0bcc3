"""C++ that refuses to compile with a newer Kokkos, by `#error` or `static_assert`."""

import re
from collections.abc import Iterator
from functools import partial

from migrator.data.releases import Version, releases
from migrator.facts.build_files import own_files
from migrator.facts.versions.branches import gates_at, version_macros
from migrator.files.project import Project
from migrator.languages import Language
from migrator.source import Source
from migrator.syntax import preprocessor
from migrator.syntax.conditions import evaluate, parse_condition

# To search all C++ would make a hook run several times slower, and such checks stand in files like these.
_LIKELY_NAME = r"(?i)version|config|compat|kokkos|macro|defs"
_ASSERTION = rb"static_assert\s*\(((?:[^(),;]|\([^()]*\))*KOKKOS_VERSION(?:[^(),;]|\([^()]*\))*)"


def files_about_versions(project: Project) -> list[Source]:
    paths = project.paths_by_language().get(Language.CPP, [])
    is_likely = re.compile(_LIKELY_NAME).search
    likely = [path for path in paths if is_likely(path, path.rfind("/") + 1)]
    return own_files(project, (b"KOKKOS_VERSION", b"LAMMPS_VERSION"), likely)


def version_checks(project: Project, source: Source) -> Iterator[tuple[int, tuple[Version, ...]]]:
    """The offset of each check, and the releases that get past it."""
    for directive in preprocessor.directives(source):
        if directive.keyword == "error" and (gates := gates_at(project, source, directive.start)):
            passing = (each for each in releases() if not all(reaches(each) for _, reaches in gates))
            yield directive.start, tuple(passing)
    for assertion in re.finditer(_ASSERTION, preprocessor.code(source)):
        test = parse_condition(assertion[1])
        passing = (each for each in releases() if evaluate(test, partial(version_macros, each)) != 0)
        yield assertion.start(), tuple(passing)
