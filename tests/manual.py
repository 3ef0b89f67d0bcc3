"""Runs the commands that the manual shows, each in a copy of an example project.

A page picks its project with the line `<!-- example: NAME -->`, which also starts from a fresh copy. In a
`console` block, each line after `$ ` is a command, and the lines below it are its output.
"""

import json
import re
import subprocess
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from tests.engine.sandbox import CHECKOUT, environment

_PARTS = re.compile(
    r"(?ms)^<!-- example: (?P<example>[\w-]+) -->$|^```(?P<kind>\w*)\n(?P<block>.*?)^```$|`(?P<span>[^`]+)`"
)
_PLACEHOLDERS = frozendict(RULE="legacy-arch-option", DIR="third_party", PATH=".")


class Terminal:
    def __init__(self, scratch: Path) -> None:
        self._folders = (scratch / str(number) for number in count())
        self.example = "heat"
        self.folder = self.fresh_copy()

    def fresh_copy(self) -> Path:
        folder = next(self._folders) / self.example
        folder.parent.mkdir()
        (CHECKOUT / "examples" / self.example).copy(folder)
        self.run("git init -q && git add . && git commit -qm Start", folder)
        _write_compile_database(folder)
        return folder

    def run(self, command: str, folder: Path) -> str:
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=folder,
            env=environment(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert done.returncode in (0, 1), f"{command}\n{done.stdout}"
        return done.stdout.replace(str(folder), f"/home/you/{self.example}")


def _write_compile_database(project: Path) -> None:
    """Stands in for `cmake -B build`, which needs ROCm for an example with HIP files."""
    commands = [
        {"directory": str(project), "file": str(path), "command": f"hipcc --offload-arch=gfx942 -c {path}"}
        for path in project.glob("src/*")
    ]
    (project / "build").mkdir()
    (project / "build/.gitignore").write_text("*\n")
    (project / "build/compile_commands.json").write_text(json.dumps(commands))


def with_real_output(page: str, scratch: Path) -> str:
    """Run every `migrate` command of a page, and return the page with the output that they print today."""
    terminal = Terminal(scratch)

    def replace(part: re.Match[str]) -> str:
        if part["example"]:
            terminal.example = part["example"]
            terminal.folder = terminal.fresh_copy()
        elif part["kind"] == "console":
            commands = re.findall(r"(?m)^\$ (.*)", part["block"])
            session = (f"$ {command}\n{terminal.run(command, terminal.folder)}" for command in commands)
            return f"```console\n{''.join(session)}```"
        else:
            for command in _commands_in(part["block"] or (part["span"] or "").replace("\n", " ")):
                terminal.run(command, terminal.fresh_copy())
        return part[0]

    return _PARTS.sub(replace, page)


def _commands_in(text: str) -> Iterator[str]:
    """The commands that are shown with no output. Each only has to run."""
    for line in text.splitlines():
        if line.startswith("migrate ") and not line.startswith("migrate ["):
            yield " ".join(_PLACEHOLDERS.get(word, word) for word in line.split())
