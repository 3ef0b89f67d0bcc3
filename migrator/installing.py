"""Copies the reference kernel set into a project."""

import os
from typing import NamedTuple

from migrator import files
from migrator.kernels import bundled_files
from migrator.writing import write_file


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
        elif (files.read_file(path) or b"").replace(b"\r\n", b"\n") != data:
            installed.kept.append(path)
    return installed
