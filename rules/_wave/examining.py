"""Runs a rule over a file of GPU code."""

import re
from collections.abc import Callable, Iterable
from functools import partial

from migrator.findings import Finding, Level
from migrator.memo import remembered
from migrator.project.amd_code import is_left_out, may_be_for_amd
from migrator.project.includes import is_header, knows_includers
from migrator.project.symbols import KERNEL_SET_FOLDER
from migrator.project.tree import Project
from migrator.source import Source
from migrator.syntax.conditions import condition, evaluate
from migrator.syntax.preprocessor import guards_at

from .unit import Unit, unit_for

_CUDA_VERSION = re.compile(r"(?:CUDA|NVCC)\w*_VER")


def examine(
    file: Source, project: Project, find: Callable[[Unit], Iterable[Finding]], rewrites: bool = False
) -> list[Finding]:
    """The findings, one a line, if the file is built for AMD."""
    if KERNEL_SET_FOLDER in file.path:
        return []
    unit = unit_for(project, file)
    if not may_be_for_amd(unit.symbols, file):
        return []
    # For a header, that takes an index of the project's includes, which only a finding is worth.
    if (not is_header(file.path) or knows_includers(project)) and _is_left_out(unit):
        return []
    by_line: dict[int, Finding] = {}
    for finding in find(unit):
        by_line.setdefault(file.line_number(finding.start), _as_certain_as_its_branch(unit, finding))
    if not by_line or _is_left_out(unit):
        return []
    from .rewriting import with_rewrite  # few runs get this far

    return [with_rewrite(unit, finding) if rewrites else finding for finding in by_line.values()]


def _as_certain_as_its_branch(unit: Unit, finding: Finding) -> Finding:
    """Under a test of CUDA's version by a macro of unknown value, the code may be CUDA's alone."""
    source, compilation = unit.source, unit.device(64)
    for directive, _ in guards_at(source, finding.start):
        test = condition(source, directive)
        unknown = (each.name for each in test.walk() if compilation.macro(source, each) is None)
        if evaluate(test, partial(compilation.macro, source)) is None and any(
            map(_CUDA_VERSION.search, unknown)
        ):
            return finding._replace(level=Level.NOTE, fix=None)
    return finding


@remembered
def _is_left_out(unit: Unit) -> bool:
    return is_left_out(unit.device(64), unit.file)
