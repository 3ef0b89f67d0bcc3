"""Finds a git work tree, and runs read-only git commands in it."""

import os
lazy import subprocess

from migrator.files.folders import folders_up

# A git hook exports these, and they would point every command at the hook's repository.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


def is_work_tree(folder: str) -> bool:
    return os.path.lexists(f"{folder}/.git")


def work_tree(folder: str) -> str | None:
    return next(filter(is_work_tree, folders_up(folder)), None)


def git(root: str, *arguments: str) -> bytes | None:
    """What a read-only git command prints; None outside a work tree, or without git."""
    if not work_tree(root):
        return None
    # A repository's configuration could name a program to run as the file monitor.
    command = ["git", "-C", root, "-c", "core.fsmonitor=false", *arguments]
    environment = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
    try:
        return subprocess.run(command, env=environment, capture_output=True, check=True).stdout
    except OSError, subprocess.CalledProcessError:
        return None
