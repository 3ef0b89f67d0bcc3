"""The reference kernel set: C++ headers that are right at 32 and at 64 lanes, shipped as package data.

The sources in gfx_wave/ are one file per topic. A project gets them joined into self-contained headers. The
Python modules here only make and recognise those headers; they write nothing.
"""

from collections.abc import Iterator
from posixpath import basename
lazy from importlib.resources import files

lazy from migrator.kernels.stamps import stamped

UMBRELLA = "gfx_wave/wave.hpp"
_HEADERS = (UMBRELLA, "gfx_wave/sycl.hpp", "gfx_wave/atomic_opencl.h")
_OWN_INCLUDE = b'#include "'


def bundled_files() -> dict[str, bytes]:
    """Return the content of each header, by its path relative to the folder that it is installed in."""
    return {path: stamped(b"\n".join(_lines(basename(path), set())) + b"\n") for path in _HEADERS}


def _lines(name: str, included: set[str]) -> Iterator[bytes]:
    """The lines of a source, with each source that it includes in the place of the first `#include`."""
    included.add(name)
    for line in files(__name__).joinpath("gfx_wave", name).read_bytes().splitlines():
        if not line.startswith(_OWN_INCLUDE):
            yield line
        elif (part := line.split(b'"')[1].decode()) not in included:
            yield from _lines(part, included)
            yield b""
