"""Places that depend on how a project's files are spelled: search patterns, patches, and scripts that read a
file.
"""

import re
from typing import Literal

from migrator.facts.builds import places_that_name
from migrator.files.everywhere import patched_files
from migrator.files.project import Project
from migrator.languages import Language, is_patch
from migrator.memo import remembered
from migrator.source import Source, encode
from migrator.syntax import cmake
from migrator.syntax.dispatch import in_comment
from migrator.syntax.prose import is_in_running_text
from migrator.syntax.statements import after, before

# The text before a search pattern, in the same command.
_SEARCH = (
    rb"(?:(?<![\w.-])(?:[efz]?grep|rg|g?sed|g?awk|perl|tr|expr|ed|filter_file)\b(?!\s*=)"
    rb"|\bre\.\w+\(|\.(?:replace\w*|count|find|index|contains|startswith|endswith)\("
    rb"|\$[({](?:patsubst|filter-out) |\$\{\w+[/#%])"
    rb"""(?:"[^"]*"|'[^']*'|[^;|&"'])*+(?:["'].*)?$"""
)
_CMAKE_SEARCH = (
    "REPLACE",
    "REGEX",
    "FILTER",
    "REMOVE_ITEM",
    "PASS_REGULAR_EXPRESSION",
    "FAIL_REGULAR_EXPRESSION",
)
_READS_A_FILE = (
    rb"(?:\b(?:cat|[ef]?grep|g?sed|g?awk|perl|head|tail|cut|wc|xargs|diff|cmp|\w+sum|open|read_text|Path)\b"
    rb"|\b(?:READ|STRINGS)\s|<)[^;|&]*$"
)
# A script that does this to any file may do it to a copy of this one.
_DEPENDS_ON_LINES = rb"""\bsed (?:-\w+ )*["']?\d|\b(?:eval|env) "?\$\((?:<|cat|xargs)"""


def depends_on_text(project: Project, source: Source, offset: int) -> Literal["patch", "pattern", ""]:
    """Whether a word stands in a patch of one of the project's files, or in a search pattern."""
    if is_patch(source.path, source.data):
        return "patch" if patched_files(project, source) else ""
    return "pattern" if is_in_a_pattern(source, offset) else ""


def is_in_a_pattern(source: Source, offset: int) -> bool:
    if source.language is Language.CPP or is_in_running_text(source, offset) or in_comment(source, offset):
        return False
    command = cmake.command_at(source, offset) if source.language is Language.CMAKE else None
    if command and any(argument.text in _CMAKE_SEARCH for argument in command.arguments[:20]):
        return True
    if source.language is Language.PYTHON and re.match(
        rb"""\w*["']\s+(?:not\s+)?in\s""", after(source, offset)
    ):
        return True
    # A command substitution that is closed before the place is over, as in `cmake -DA=$(grep a b) -DB=1`.
    left = re.sub(rb"\$\((?:[^()]|\([^()]*\))*\)|\$\{[^{}]*\}|`[^`]*`", b"", before(source, offset))
    return re.search(_SEARCH, left) is not None


@remembered
def checksum_list_of(project: Project, path: str) -> str:
    """A file such as `SHA256SUMS` that lists this one. Empty if there is none."""
    entry = rb"(?m)^[0-9a-f]{32,} [ *](?:\S*/)?%b\r?$" % re.escape(encode(path.rpartition("/")[2]))
    return next((listing.path for listing in _checksum_lists(project) if re.search(entry, listing.data)), "")


@remembered
def _checksum_lists(project: Project) -> list[Source]:
    paths = (path for path in project.paths() if path.endswith(("SUMS", "sums", ".sha256", ".sha1", ".md5")))
    return [source for source in map(project.source, paths) if source]


def is_read_as_data(project: Project, source: Source) -> bool:
    """Whether a script reads this file's text, so that one more line in it could change the result."""
    own_name = [(source, name.start()) for name in re.finditer(rb"\$\{?(?:0|BASH_SOURCE)", source.data)]
    return _is_a_list_of_values(source) or any(
        (re.search(_READS_A_FILE, before(reader, offset)) or re.search(_DEPENDS_ON_LINES, reader.data))
        and not reader.data.startswith((b"make ", b"build"), offset)
        for reader, offset in (*own_name, *places_that_name(project, source))
    )


def _is_a_list_of_values(source: Source) -> bool:
    """True for a file of `NAME=value` lines in a subfolder, which a script may list and read as data."""
    is_a_fragment = "/" in source.path and not source.name.startswith("Makefile")
    return is_a_fragment and all(re.match(rb"\w+ ?=|\s*$", line) for line in source.data.splitlines())
