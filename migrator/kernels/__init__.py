"""The reference kernel set: C++ headers that are right at 32 and at 64 lanes, shipped as package data."""

from pathlib import Path

_FOLDER = "gfx_wave"

UMBRELLA = f"{_FOLDER}/wave.hpp"


def bundled_files() -> dict[str, bytes]:
    """Return the content of each header, by its path relative to the folder that it is installed in."""
    headers = sorted((Path(__file__).parent / _FOLDER).iterdir())
    return {f"{_FOLDER}/{path.name}": path.read_bytes() for path in headers if path.suffix in (".h", ".hpp")}
