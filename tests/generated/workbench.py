"""A scratch folder in which the projects are built. Each program that would download is a stand-in."""

import re
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import cmake

from tests.generated.sample import write_files
from tests.generated.stand_in_kokkos import COMMITS, STAND_IN, source_tree

REAL_PROGRAMS = "basename bash cat cp cpp cut echo grep make mkdir patch rm sed sh tr uname xargs"
PROBE = re.compile(r"^(?:-- )?\[(\w+)\] ?(.*)", re.MULTILINE)


class Workbench:
    def __init__(self, root):
        self.root = root
        shutil.copytree(STAND_IN, root, ignore=shutil.ignore_patterns("kokkos"), dirs_exist_ok=True)
        for name in REAL_PROGRAMS.split():
            if not (program := shutil.which(name)):
                raise FileNotFoundError(f"The judge needs the program {name}.")
            (root / "bin" / name).symlink_to(program)
        (root / "bin" / "python3").symlink_to(sys.executable)
        for release, commit in COMMITS.items():
            write_files(root / "releases" / release, source_tree(release))
            (root / "releases" / commit).symlink_to(release)

    @contextmanager
    def folder(self):
        with TemporaryDirectory(dir=self.root) as name:
            yield Path(name)

    def run(self, script, files, supplied=None, more_keywords=None):
        """Run a script in a fresh copy of the files. The result has its probes and its status, by name.

        `supplied` is the release that the machine has. Kokkos's CMake also takes the `more_keywords`.
        """
        environment = {
            "PATH": str(self.root / "bin"),
            "BASH_ENV": str(self.root / "profile.sh"),
            # The `cmake` on PATH may be a wrapper in Python, which takes longer than the work.
            "REAL_CMAKE": f"{cmake.CMAKE_BIN_DIR}/cmake",
            "STAND_IN": str(self.root),
            "STAND_IN_MORE_KEYWORDS": ";".join(map("=".join, (more_keywords or {}).items())),
        }
        if supplied:
            environment["STAND_IN_RELEASE"] = supplied
            environment["KOKKOS_PATH"] = str(self.root / "releases" / supplied)
        with self.folder() as folder:
            write_files(folder, files)
            done = subprocess.run(
                ["bash", "-ec", script],
                cwd=folder,
                env=environment | {"HOME": str(folder)},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                timeout=300,
            )
        return {"status": "fails" if done.returncode else "passes"} | probes_in(done.stdout)


def probes_in(output):
    """A probe that is printed again is numbered: `gpu`, `gpu 2`."""
    seen = Counter()
    probes = {}
    for name, value in PROBE.findall(output):
        seen[name] += 1
        probes[name if seen[name] == 1 else f"{name} {seen[name]}"] = value.strip()
    return probes
