"""Reads one file's bytes, whatever kind of file the path turns out to name."""

import errno
import os
import stat
from collections.abc import Iterator

MAX_SIZE = 16 << 20
UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")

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


class TooLarge(OSError):
    pass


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
