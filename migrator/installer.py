"""Copies the reference kernel set into a project."""

import os
from typing import NamedTuple

from migrator.files.reading import read_file
from migrator.fix.writer import write_file
from migrator.kernels import bundled_files


class Installed(NamedTuple):
    written: list[str]
    kept: list[str]  # these differ from the bundled ones


def install_kernels(folder: str) -> Installed:
    installed = Installed([], [])
    for name, data in bundled_files().items():
        path = os.path.join(folder, name)
        if not os.path.lexists(path):
            write_file(path, data)
            installed.written.append(path)
        elif (read_file(path) or b"").replace(b"\r\n", b"\n") != data:
            installed.kept.append(path)
    return installed
