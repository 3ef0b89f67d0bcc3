"""Loads the fixture cases, and runs the command on them. docs/contributing.md gives the format."""

import os
import subprocess
import sys
import tomllib
from contextlib import chdir
from pathlib import Path

from click.testing import CliRunner

from migrator.cli import main

FIXTURES = Path(__file__).parent.parent / "fixtures"
FAILS, NOTE = "‼", "¡"


def all_cases():
    for path in sorted(FIXTURES.glob("*/*.toml")):
        for case in tomllib.loads(path.read_text(encoding="utf-8")).get("case", []):
            yield {**case, "folder": path.parent.name}


def marked(case, mark):
    return {
        (name, number)
        for name, text in case["files"].items()
        for number, line in enumerate(text.split("\n"), 1)
        if mark in line
    }


def contents(texts):
    return {name: text.replace(FAILS, "").replace(NOTE, "").encode() for name, text in texts.items()}


def lay(root, files, setup=None):
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    if setup:
        subprocess.run(["bash", "-ec", setup], cwd=root, check=True, capture_output=True)
    return root


def snapshot(root):
    paths = (path for path in root.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def migrate(root, *arguments):
    with chdir(root):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code in (0, 1), result.output
    return result


def shell(root, command):
    """What a command prints, with its white space folded."""
    environment = {
        **os.environ,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "FIXTURES": str(FIXTURES),
        "PYTHONDONTWRITEBYTECODE": "1",
        "MAKEFLAGS": "",
        "MAKELEVEL": "0",
    }
    done = subprocess.run(["bash", "-c", command], cwd=root, env=environment, capture_output=True, text=True)
    return " ".join((done.stdout + done.stderr).split())
