"""What becomes of a test of the wavefront macro, now that compilers do not define it."""

import re

from migrator.gpu.compilation import Compilation
from migrator.gpu.gpu_macros import WAVEFRONT_MACROS
from migrator.source import Source
from migrator.syntax.conditions import Term, condition, evaluate
from migrator.syntax.preprocessor import Directive, branch_at, code

from .scope import expression_at
from .unit import Unit
from .values import value
from .width_settings import Setting, chain_settings, lanes_set

_CHECKS = rb"\s*(?:(?:static_assert[^;]*;|#[ \t]*error.*\n)\s*)+"


def stand_in_is_right(unit: Unit, name: str) -> bool | None:
    """Whether the project's own definition of the macro is right on each target. None if it has none."""
    verdicts = []
    for lanes in unit.widths():
        compilation = unit.device(lanes)
        for each in compilation.definitions(name):
            expr = expression_at(compilation, each.source, each.value)
            verdicts.append((value(expr) if expr else None) in (lanes, None))
    return all(verdicts) if verdicts else None


def is_irrelevant(unit: Unit, directive: Directive) -> bool:
    """Whether the rest of the condition, such as a test of the ROCm version, settles it."""
    return all(_is_settled(unit.device(lanes), unit.source, directive) for lanes in unit.widths())


def _is_settled(compilation: Compilation, source: Source, directive: Directive) -> bool:
    def macros(term: Term) -> int | None:
        return None if term.name in WAVEFRONT_MACROS else compilation.macro(source, term)

    return evaluate(condition(source, directive), macros) is not None


def is_chain_right(unit: Unit, directive: Directive) -> bool:
    """Whether the branches that are now taken set the right width for each target."""
    branch = branch_at(unit.source, directive.start)
    settings = chain_settings(unit.source, branch) if branch else []
    chosen = {
        lanes: {lanes_set(unit.device(lanes), unit.source, setting) for setting in settings} - {None}
        for lanes in unit.widths()
    }
    return all(widths == {lanes} for lanes, widths in chosen.items())


def is_idle_check(unit: Unit, directive: Directive) -> bool:
    """Whether all that is lost is an assertion or an `#error`."""
    branch = branch_at(unit.source, directive.start)
    if branch is None or branch.next or unit.is_read(directive.end):
        return False
    return bool(re.fullmatch(_CHECKS, code(unit.source)[directive.end : branch.end]))


def wrong_fallbacks(unit: Unit, directive: Directive) -> list[tuple[Setting, int]]:
    """For a test of whether the macro exists: the fixed widths that now hold, and where they fail."""
    branch, terms = branch_at(unit.source, directive.start), condition(unit.source, directive).walk()
    if branch is None or any(term.kind == "name" and term.name in WAVEFRONT_MACROS for term in terms):
        return []
    return [
        (setting, lanes)
        for lanes in unit.widths()
        for setting in chain_settings(unit.source, branch)
        if lanes_set(unit.device(lanes), unit.source, setting) == 96 - lanes and setting.role == "size"
    ]
