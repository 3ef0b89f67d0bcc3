"""Tells which release wrote an installed header, and whether it has been changed since.

A header's first line gives its release and the checksum of the other lines. The headers of 0.1.0 have no such
line, so a table has their checksums.
"""

import re
from codecs import BOM_UTF8
from hashlib import sha256
from typing import NamedTuple

from migrator import __version__
from migrator.data import rows

# Later releases must be able to read this line, so its form never changes.
_STAMP = re.compile(
    rb"/\* gfx_wave (\d+\.\d+\.\d+), written by migrate --install-kernels; checksum (\w+) \*/\n"
)


class Stamp(NamedTuple):
    release: str
    checksum: str


def stamped(text: bytes) -> bytes:
    first_line = (
        f"/* gfx_wave {__version__}, written by migrate --install-kernels; checksum {_checksum(text)} */\n"
    )
    return first_line.encode() + text


def stamp_of(header: bytes) -> Stamp | None:
    """Return None if no release wrote this text. Line endings and a byte order mark are no change."""
    text = header.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")
    if first_line := _STAMP.match(text):
        stamp = Stamp(first_line[1].decode(), first_line[2].decode())
        return stamp if stamp.checksum == _checksum(text[first_line.end() :]) else None
    checksum = _checksum(text)
    return next((stamp for stamp in unstamped_headers().values() if stamp.checksum == checksum), None)


def checksum_in_stamp(header: bytes) -> str:
    return _checksum(header.partition(b"\n")[2])


def unstamped_headers() -> dict[str, Stamp]:
    return {row["file"]: Stamp(row["release"], row["checksum"]) for row in rows("unstamped_headers")}


def _checksum(text: bytes) -> str:
    return sha256(text).hexdigest()[:16]
