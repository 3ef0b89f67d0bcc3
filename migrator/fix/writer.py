"""The one module that writes to a project.

New content is staged beside its file and then renamed over it. Files that belong together are all staged
first, and a journal lists them while they are renamed, so that the next run can finish after a kill.
"""

import fcntl
import os
import signal
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
lazy import json
lazy import shutil

from migrator.baseline import digest
from migrator.errors import MigrateError
from migrator.files.folders import is_within
from migrator.files.listing import STAGED_SUFFIX
from migrator.files.reading import read_file
from migrator.fix.splices import Rewrite

_JOURNAL = ".migrate-journal"


class NotWritten(Exception):
    def __init__(self, path: str, cause: Exception) -> None:
        self.path = path
        self.cause = cause


@contextmanager
def sole_writer(root: str) -> Iterator[None]:
    """Waits for any other run that writes to this project, and finishes one that was killed."""
    descriptor = os.open(root, os.O_RDONLY)
    try:
        with suppress(OSError):  # some cluster file systems have no locks
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        _finish_journal(root)
        yield
    finally:
        os.close(descriptor)


def write_together(root: str, rewrites: Mapping[str, Rewrite]) -> None:
    journal, path = f"{root}/{_JOURNAL}", ""
    try:
        for path, rewrite in rewrites.items():
            _stage(f"{root}/{path}", rewrite.new)
        if len(rewrites) > 1:
            _stage(journal, json.dumps({name: _digest(each.old) for name, each in rewrites.items()}).encode())
        for path, rewrite in rewrites.items():
            if _current_digest(f"{root}/{path}") != _digest(rewrite.old):
                raise MigrateError("it has changed since it was read")
        with _uninterrupted():
            if len(rewrites) > 1:
                os.replace(_staged(journal), journal)
            for path in rewrites:
                os.replace(_staged(f"{root}/{path}"), f"{root}/{path}")
            if len(rewrites) > 1:
                os.unlink(journal)
    except (OSError, MigrateError) as error:
        raise NotWritten(path, error) from error
    finally:
        if len(rewrites) == 1 or not os.path.lexists(journal):
            _discard([journal, *(f"{root}/{name}" for name in rewrites)])


def write_file(path: str, data: bytes) -> None:
    """For a file that the user has named, which may be a link or a device such as /dev/stdout."""
    if os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as stream:
            stream.write(data)
        return
    real = os.path.realpath(path)
    try:
        _stage(real, data)
        os.replace(_staged(real), real)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from error
    finally:
        _discard([real])


def _staged(path: str) -> str:
    """Always the same name, so that what a killed run leaves is used up by the next."""
    folder, name = os.path.split(path)
    return f"{folder}/.{digest(os.fsencode(name))}{STAGED_SUFFIX}"


def _stage(path: str, data: bytes) -> None:
    staged = _staged(path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    _discard([path])
    with open(staged, "xb") as stream:
        if os.path.exists(path):
            status = os.stat(path)
            for owner in (-1, status.st_uid):  # anyone may keep the group, but only root the owner
                with suppress(OSError):
                    os.chown(staged, owner, status.st_gid)
            shutil.copystat(path, staged)
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())


def _discard(paths: Iterable[str]) -> None:
    for path in paths:
        with suppress(OSError):
            os.unlink(_staged(path))


def _digest(data: bytes | None) -> str:
    return "missing" if data is None else digest(data)


def _current_digest(path: str) -> str:
    data = read_file(path)
    if data is not None and len(data) != os.path.getsize(path):
        return "read in part"  # a network file system may do that, and writing would lose the rest
    return "no text file" if data is None and os.path.lexists(path) else _digest(data)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP))
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _finish_journal(root: str) -> None:
    journal = f"{root}/{_JOURNAL}"
    data = read_file(journal)
    if data is None:
        return
    try:
        olds = {os.path.join(root, path): old for path, old in json.loads(data).items()}
    except (ValueError, AttributeError) as error:
        raise MigrateError(f"{os.path.relpath(journal)} is damaged; delete it") from error
    waiting = [path for path in olds if os.path.isfile(_staged(path))]
    for path in waiting:
        if _current_digest(path) != olds[path] or not is_within(os.path.realpath(path), root):
            raise MigrateError(
                f"a fix to several files was cut short, and {os.path.relpath(path)} has changed since. "
                f"Review the files that {os.path.relpath(journal)} lists, and then delete that journal"
            )
    for path in waiting:
        os.replace(_staged(path), path)
    os.unlink(journal)
