"""Lists and reads a project's files."""

import os
import stat
import subprocess


def find_root(path: str) -> str:
    """The folder of the project that holds this absolute path."""
    start = folder = path if os.path.isdir(path) else os.path.dirname(path)
    while not os.path.lexists(os.path.join(folder, ".git")):
        folder, child = os.path.dirname(folder), folder
        if folder == child:
            here = os.getcwd()
            return here if f"{start}/".startswith(f"{here}/") else start
    return folder


def git(root: str, *arguments: str) -> bytes | None:
    """What a read-only git command prints; None outside a work tree, or without git."""
    if not os.path.lexists(os.path.join(root, ".git")):
        return None
    try:
        command = ["git", "-c", "core.fsmonitor=false", *arguments]
        return subprocess.run(command, cwd=root, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return None


def list_files(root: str) -> list[str]:
    """Paths from the root: in a git work tree, those that are not ignored."""
    listing = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    if listing is not None:
        return sorted(set(os.fsdecode(listing).split("\0")[:-1]))
    paths = []
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if name != ".git"]
        prefix = f"{folder}/"[len(root) + 1 :]
        paths += [prefix + name for name in names]
    return sorted(paths)


def read_file(path: str) -> bytes | None:
    """A regular file's bytes; None for anything else, or for a file that is gone."""
    try:
        if not stat.S_ISREG(os.lstat(path).st_mode):
            return None
        with open(path, "rb", buffering=0) as file:
            return file.readall()
    except (FileNotFoundError, NotADirectoryError):
        return None
