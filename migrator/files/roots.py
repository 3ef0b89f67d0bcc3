"""Where a project begins."""

import os
import stat
from itertools import takewhile

from migrator.config.settings import SETTINGS_FILE
from migrator.files.folders import folders_up, is_within
from migrator.files.git import work_tree
from migrator.files.reading import read_file

_ONLY_AT_A_TOP = (
    "LICENSE",
    "LICENSE.md",
    "LICENSE.txt",
    "COPYING",
    "pyproject.toml",
    ".gitmodules",
    ".github",
    ".gitlab-ci.yml",
)
_OFTEN_AT_A_TOP = ("CMakeLists.txt", "Makefile", "configure", "README", "README.md")


def find_root(folder: str) -> str | None:
    """The top of the project that holds this real, absolute folder; None where nothing tells."""
    if top := work_tree(folder):
        return top
    folders = folders_up(folder)
    if settled := [each for each in folders if _holds(each, SETTINGS_FILE)]:
        return settled[0]
    own = list(takewhile(_could_be_a_project, folders))
    here = os.getcwd()
    tops = [each for each in own if _holds(each, *_ONLY_AT_A_TOP) or _starts_a_cmake_project(each)]
    tops = tops or [each for each in own if each == here or _holds(each, *_OFTEN_AT_A_TOP)]
    return tops[-1] if tops else None


def repository_root(root: str) -> str:
    """The top of the repository that a code host shows the project at `root` in.

    The repository of the working folder comes first, since the project may be a submodule of it.
    """
    here = os.getcwd()
    ours = work_tree(here)
    if ours and is_within(root, ours):
        return ours
    return work_tree(root) or (here if is_within(root, here) else root)


def _could_be_a_project(folder: str) -> bool:
    """A stray file in a home folder or in /tmp does not make one project of all that is below."""
    shared = ("/", os.path.realpath(os.path.expanduser("~")))
    return folder not in shared and not os.stat(folder).st_mode & stat.S_ISVTX


def _holds(folder: str, *names: str) -> bool:
    return any(os.path.lexists(f"{folder}/{name}") for name in names)


def _starts_a_cmake_project(folder: str) -> bool:
    try:
        return b"cmake_minimum_required" in (read_file(f"{folder}/CMakeLists.txt") or b"").lower()
    except OSError:
        return False
