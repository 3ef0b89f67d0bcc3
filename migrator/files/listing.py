"""Lists a project's files."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from migrator.files.git import git

STAGED_SUFFIX = ".migrate-staged"


class Listing(NamedTuple):
    paths: list[str]  # a repository inside the tree stands as "folder/"
    by_git: bool
    unreadable: list[OSError]
    links: Sequence[str] = ()  # git lists symbolic links among the paths, and a walk here


def list_files(root: str) -> Listing:
    """Paths from the root: in a git work tree, those that are not ignored."""
    not_ignored = ("--cached", "--others", "--exclude-standard", f"-x*{STAGED_SUFFIX}")
    listed = git(root, "ls-files", "-z", *not_ignored, must_succeed=True)
    if not listed:
        return walk(root)
    return Listing(sorted(dict.fromkeys(os.fsdecode(listed).split("\0")[:-1])), True, [])


def walk(root: str, below: str = "") -> Listing:
    """Every regular file, by its path from the root. `below` is empty or ends with a slash."""
    paths: list[str] = []
    unreadable, links = [], []
    pending = [below]
    while pending:
        prefix = pending.pop()
        try:
            for entry in os.scandir(f"{root}/{prefix}"):
                if entry.name == ".git":
                    paths += [prefix] if prefix else []
                elif entry.is_dir(follow_symlinks=False):
                    pending.append(f"{prefix}{entry.name}/")
                elif entry.is_file(follow_symlinks=False) and not entry.name.endswith(STAGED_SUFFIX):
                    paths.append(prefix + entry.name)
                elif entry.is_symlink():
                    links.append(prefix + entry.name)
        except OSError as error:
            unreadable.append(error)
    return Listing(sorted(paths), False, unreadable, links)
