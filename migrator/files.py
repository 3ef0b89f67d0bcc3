"""Lists and reads a project's files."""

import errno
import os
import stat
from collections.abc import Iterator
from typing import NamedTuple

MAX_SIZE = 16 << 20
UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
STAGED_SUFFIX = ".migrate-staged"

# Follows no link, and does not wait for a pipe's writer.
_READ = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
_NO_REGULAR_FILE = (
    errno.ENOENT,
    errno.ENOTDIR,
    errno.ELOOP,
    errno.ENXIO,
    errno.EOPNOTSUPP,
    errno.EISDIR,
    errno.ESPIPE,
)
_SMALL = 1 << 16
# A git hook exports these, and they would point every command at the hook's repository.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


class TooLarge(OSError):
    pass


class Listing(NamedTuple):
    paths: list[str]  # a repository inside the tree stands as "folder/"
    by_git: bool
    unreadable: list[OSError]


def folders_up(folder: str) -> list[str]:
    """An absolute folder and all those above it, nearest first."""
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


def is_work_tree(folder: str) -> bool:
    return os.path.lexists(f"{folder}/.git")


def work_tree(folder: str) -> str | None:
    return next(filter(is_work_tree, folders_up(folder)), None)


def git(root: str, *arguments: str) -> bytes | None:
    """What a read-only git command prints; None outside a work tree, or without git."""
    if not work_tree(root):
        return None
    import subprocess

    # A repository's configuration could name a program to run as the file monitor.
    command = ["git", "-C", root, "-c", "core.fsmonitor=false", *arguments]
    environment = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
    try:
        return subprocess.run(command, env=environment, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return None


def list_files(root: str) -> Listing:
    """Paths from the root: in a git work tree, those that are not ignored."""
    listed = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "-x*" + STAGED_SUFFIX)
    if not listed:
        return walk(root)
    return Listing(sorted(dict.fromkeys(os.fsdecode(listed).split("\0")[:-1])), True, [])


def walk(root: str, below: str = "") -> Listing:
    """Every regular file, by its path from the root. `below` is empty or ends with a slash."""
    paths: list[str] = []
    unreadable = []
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
        except OSError as error:
            unreadable.append(error)
    return Listing(sorted(paths), False, unreadable)


def read_file(path: str) -> bytes | None:
    """A regular file's bytes; None for anything else, for a large binary, or for a file that is gone."""
    try:
        descriptor = os.open(path, _READ)
        try:
            # Most files are small, and this one call both reads them and refuses a folder or a pipe.
            data = os.pread(descriptor, _SMALL, 0)
            return data if len(data) < _SMALL else _read_large(descriptor, data, path)
        finally:
            os.close(descriptor)
    except OSError as error:
        if error.errno in _NO_REGULAR_FILE:
            return None
        raise


def _read_large(descriptor: int, head: bytes, path: str) -> bytes | None:
    status = os.fstat(descriptor)
    if not stat.S_ISREG(status.st_mode) or (b"\0" in head[:1024] and not head.startswith(UTF16_MARKS)):
        return None
    if status.st_size > MAX_SIZE:
        raise TooLarge(errno.EFBIG, f"it is larger than the limit of {MAX_SIZE >> 20} MiB", path)
    with open(descriptor, "rb", buffering=0, closefd=False) as file:
        return file.readall()


def read_in_parts(path: str) -> Iterator[bytes]:
    """A file of any size, in parts that overlap by more than any word's length."""
    with open(path, "rb") as file:
        tail = b""
        while part := file.read(1 << 20):
            yield tail + part
            tail = part[-256:]
