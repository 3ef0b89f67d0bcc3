"""With `--to`, a fix also raises the project's lower bound to the oldest Kokkos that has its new text."""

from migrator.data.releases import Version
from migrator.facts.versions.moving import raised_bounds
from migrator.files.project import Project
from migrator.findings import Edit, Fix
from migrator.linter import Diagnostic


def with_raised_bounds(project: Project, diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    """Fixes that need different releases collide on the bound, so each waits for a pass of its own."""
    extended: dict[tuple[int, tuple[Edit, ...]], Fix] = {}  # many findings may share one fix
    result = []
    for rule, source, finding in diagnostics:
        fix = finding.fix
        if fix and fix.needs_kokkos:
            edits = raised_bounds(project, source.path.rpartition("/")[0], Version(*fix.needs_kokkos))
            if (id(fix), edits) not in extended:
                extended[id(fix), edits] = fix._replace(edits=fix.edits + edits)
            finding = finding._replace(fix=extended[id(fix), edits])
        result.append(Diagnostic(rule, source, finding))
    return result
