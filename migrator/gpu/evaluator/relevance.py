"""Most statements of a kernel have nothing to do with the wave. Telling so by their words saves most time."""

from functools import cache

lazy from tree_sitter import Node

from migrator.data.builtins import NUMBERS, Kind, builtins
from migrator.gpu.evaluator.frame import Frame
from migrator.gpu.units import TranslationUnit
from migrator.gpu.values import Combined, Mask, PerThread, Tag, Unknown, Value
from migrator.memo import remembered
from migrator.syntax.cpp.functions import words_of

# These matter only for a value that is already followed.
_PASSIVE = frozenset((Kind.THREAD, Kind.ATOMIC_ADD, Kind.AS_INTEGER, Kind.AS_FLOAT)) | NUMBERS
_WIDTHS = (5, 6, 31, 32, 63, 64)


def matters(frame: Frame, node: Node) -> bool:
    """Whether the code names a builtin, something that leads to one, or a variable with a telling value."""
    if not frame.skips or frame.function is None:
        return True
    unit, variables = frame.compilation.unit, frame.variables
    for word in words_of(frame.code(node).unexpanded):
        if word in variables:
            if _is_telling(variables[word].value):
                return True
        elif word in _builtin_words() or (
            unit.may_define(word) and _leads_to_a_builtin(unit, word, frame.trace.is_on_host)
        ):
            return True
    return False


def is_per_thread(frame: Frame, node: Node) -> bool:
    """Whether the code may give each thread its own number, or reads a variable that may change."""
    for word in words_of(node.text or b""):
        variable = frame.variables.get(word)
        if word == "threadIdx" or word == "get_local_id":
            return True
        if variable and (
            isinstance(variable.value, PerThread)
            or not (variable.is_constant or isinstance(variable.value, Unknown))
        ):
            return True
    return False


@cache
def _builtin_words() -> frozenset[str]:
    rows = (row for row in builtins().values() if row.kind not in _PASSIVE)
    return frozenset(row.name.rpartition("::")[2] for row in rows) | {"asm", "__asm__", "assert"}


@remembered
def _leads_to_a_builtin(unit: TranslationUnit, name: str, is_on_host: bool) -> bool:
    """On the host, it also matters if a name depends on the pass."""
    kinds = unit.kinds_behind(name, 3) - _PASSIVE
    return bool(kinds if is_on_host else kinds - {Kind.PASS_MACRO})


def _is_telling(value: Value) -> bool:
    if isinstance(value, PerThread):
        return not value.has_offset and any(origin.number in _WIDTHS for origin in value.origins)
    if isinstance(value, Unknown):
        return value.tag not in (None, Tag.TEMPLATE_PARAMETER, Tag.FLOAT_SUM)
    return isinstance(value, Mask | Combined) or value.builtin is not None
