"""Runs a rule over a file of GPU code."""

from collections.abc import Callable, Iterable

from migrator.files.project import Project
from migrator.findings import Finding, Level
from migrator.gpu.amd_code import is_left_out, is_leftover, may_be_for_amd
from migrator.gpu.includes import is_header, knows_includers
from migrator.gpu.symbols import KERNEL_SET_FOLDER
from migrator.memo import remembered
from migrator.source import Source

from .unit import Unit, unit_for
lazy from .rewriting import with_rewrite


def examine(
    file: Source, project: Project, find: Callable[[Unit], Iterable[Finding]], rewrites: bool = False
) -> list[Finding]:
    """The findings, one a line, if the file is built for AMD."""
    if KERNEL_SET_FOLDER in file.path:
        return []
    unit = unit_for(project, file)
    # For a header, the answer takes an index of the project's includes, which only a finding is worth.
    if (not is_header(file.path) or knows_includers(project)) and not _is_built(unit):
        return []
    by_line: dict[int, Finding] = {}
    for finding in find(unit):
        by_line.setdefault(file.line_number(finding.start), finding)
    if not by_line or not _is_built(unit):
        return []
    if is_leftover(project, file):
        return [_as_a_guess(finding) for finding in by_line.values()]
    return [with_rewrite(unit, finding) if rewrites else finding for finding in by_line.values()]


def _as_a_guess(finding: Finding) -> Finding:
    message = f"{finding.message} The project seems to build only for CUDA; if not, pass `--gpu-targets`."
    return Finding(Level.NOTE, finding.start, finding.end, message)


@remembered
def _is_built(unit: Unit) -> bool:
    return may_be_for_amd(unit.symbols, unit.file) and not is_left_out(unit.device(64), unit.file)
