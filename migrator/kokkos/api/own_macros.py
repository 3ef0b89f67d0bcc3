"""Whether a project defines a macro itself, so that it does not depend on Kokkos for it."""

import re
from functools import cache

from migrator.data.kokkos_api import kokkos_macros
from migrator.files.everywhere import search_everywhere
from migrator.files.project import Project
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, encode
from migrator.syntax import cmake
from migrator.syntax.dispatch import in_comment
from migrator.syntax.preprocessor import directive_at
from migrator.syntax.statements import after, before

_CMAKE_VALUE = rb"""(?i):\w+=|=["']?(?:on|off|true|false|yes|no)\b"""


@remembered
def defines_macro(project: Project, name: str) -> bool:
    # One search serves all the macros that are gone.
    words = _gone_macros() if encode(name) in _gone_macros() else (encode(name),)
    return any(
        _is_definition(source, start, start + len(name))
        for source in search_everywhere(project, words, True).sources
        for start in source.offsets_of(name)
        if _may_be_defined_at(source, start, start + len(name))
    )


@cache
def _gone_macros() -> tuple[bytes, ...]:
    return tuple(encode(macro.name) for macro in kokkos_macros().values() if macro.kind not in ("", "switch"))


def _may_be_defined_at(source: Source, start: int, end: int) -> bool:
    """Whether the name stands whole, and in C++, after `define`."""
    left = source.data[max(0, start - 40) : start]
    if re.match(rb"\w", source.data[end : end + 1]):
        return False
    if source.language is Language.CPP:
        return left.rstrip().endswith((b"define", b"define01"))
    return left.endswith(b"-D") or not re.match(rb"\w", left[-1:])


def _is_definition(source: Source, start: int, end: int) -> bool:
    if source.language is Language.CPP:
        directive = directive_at(source, start)
        return directive is not None and "define" in directive.keyword and directive.body_start == start
    if source.language is Language.DOC or in_comment(source, start):
        return False
    command = cmake.command_at(source, start) if source.language is Language.CMAKE else None
    if command and command.name.endswith("_definitions"):
        return True
    left, right = before(source, start), after(source, end)
    is_upper_case = source.data[start:end].isupper()
    if left.endswith(b"-D"):
        # CMake's options are set with the same flag.
        return not re.match(_CMAKE_VALUE, right) and (is_upper_case or not right.startswith(b"="))
    return is_upper_case and re.search(rb"(?i)defin(?!ed)", left) is not None
