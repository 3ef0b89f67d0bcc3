"""The include that a rewritten file needs, and the headers that it names."""

import posixpath
import re

from migrator.files.project import Project
from migrator.findings import Edit
from migrator.gpu.cpp_functions import statements
from migrator.kernels import UMBRELLA, bundled_files
from migrator.memo import remembered
from migrator.source import Source, decode, encode
from migrator.syntax.preprocessor import branch_at, code, directives


def includes_kernel_set(source: Source) -> bool:
    return bool(re.search(rb'(?m)^[ \t]*#[ \t]*include[ \t]*["<][^\n]*%s' % encode(UMBRELLA), source.data))


@remembered
def installation(project: Project, source: Source) -> tuple[Edit, ...]:
    """The include is relative to the file, so that the build needs no new include path."""
    if includes_kernel_set(source):
        return ()
    umbrella = posixpath.join(project.settings.kernels_dir, UMBRELLA)
    relative = posixpath.relpath(f"/{umbrella}", posixpath.dirname(f"/{source.path}"))
    at = _place(source)
    return (Edit(source.path, at, at, f'#include "{relative}"\n'), *_headers(project))


@remembered
def _headers(project: Project) -> tuple[Edit, ...]:
    wanted = {
        posixpath.join(project.settings.kernels_dir, name): data for name, data in bundled_files().items()
    }
    return tuple(Edit(path, 0, 0, decode(data)) for path, data in wanted.items() if not project.exists(path))


def _place(source: Source) -> int:
    """After the opening includes that every build reads, or else after the include guard or the licence."""
    first_code = len(source.data) - len(statements(source).lstrip())
    opening = [each for each in directives(source) if each.start < first_code]
    keywords = [each.keyword for each in opening]
    is_guarded = keywords[:2] == ["ifndef", "define"] and _is_whole_file(source, opening[0].start)
    outermost = branch_at(source, opening[0].start) if is_guarded else None
    anchors = [
        each
        for index, each in enumerate(opening)
        if branch_at(source, each.start) is outermost
        and (
            each.keyword == "include"
            or source.data[each.body_start : each.end] == b"once"
            or (is_guarded and index == 1)
        )
    ]
    if anchors:
        return _next_line(source, anchors[-1].end)
    start = len(source.data) - len(code(source).lstrip())
    blank_line = re.search(rb"\n[ \t\r]*\n(?!.*\*/)", source.data[:start], re.S)
    return blank_line.end() if blank_line else 0


def _is_whole_file(source: Source, guard: int) -> bool:
    branch = branch_at(source, guard)
    return bool(branch and not statements(source)[branch.end :].strip())


def _next_line(source: Source, offset: int) -> int:
    """Past the end of the line, and of any comment that starts on it."""
    return code(source).index(b"\n", offset) + 1
