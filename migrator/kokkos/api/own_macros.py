"""Whether a project defines a macro itself, so that it does not depend on Kokkos for it."""

import re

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
    word = re.compile(rb"(?:(?<=-D)|\b)%b\b" % encode(name))
    return any(
        _is_definition(source, *found.span())
        for source in search_everywhere(project, (encode(name),), True).sources
        for found in word.finditer(source.data)
    )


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
