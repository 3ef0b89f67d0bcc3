"""A scratch project, and the command run in it as a user would."""

import json
import os
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
SAMPLE_RULES = (sys.executable, str(Path(__file__).with_name("launch.py")))
REAL_RULES = (sys.executable, "-m", "migrator")
KOKKOS = "core/src/Kokkos_Core.hpp"


def environment(**more):
    kept = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    for name in ("FORCE_COLOR", "NO_COLOR", "MIGRATE_TRACEBACK"):
        kept.pop(name, None)
    kept["PATH"] = os.path.dirname(sys.executable) + os.pathsep + kept["PATH"]
    for role in ("AUTHOR", "COMMITTER"):
        kept |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.org"}
    return kept | {"GIT_CONFIG_GLOBAL": os.devnull} | more


class Sandbox:
    def __init__(self, root, command=SAMPLE_RULES):
        self.root = root
        self.command = command
        root.mkdir(parents=True)

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return self

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def contents(self):
        paths = (path for path in self.root.rglob("*") if path.is_file() and ".git" not in path.parts)
        return {str(path.relative_to(self.root)): path.read_bytes() for path in paths}

    def call(self, *command, cwd=".", env=None, text=True, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 600} | options
        encoding = "utf-8" if text else None
        return subprocess.run(
            command, cwd=self.root / cwd, env=environment(**env or {}), encoding=encoding, **options
        )

    def git(self, *arguments, cwd="."):
        return self.call("git", *arguments, cwd=cwd, check=True).stdout.strip()

    def commit(self, cwd="."):
        for arguments in (("init", "-q"), ("add", "."), ("commit", "-qm", "Add files")):
            self.git(*arguments, cwd=cwd)
        return self

    def migrate(self, *arguments, **options):
        done = self.call(*self.command, *arguments, **options)
        assert "Traceback" not in str(done.stderr)
        return done

    def report(self, *arguments, **options):
        return json.loads(self.migrate("--output-format", "json", *arguments, **options).stdout)

    def places(self, *arguments, **options):
        return [f"{each['path']}:{each['line']}" for each in self.report(*arguments, **options)["findings"]]
