"""A generated project, with what the judge must know to build it."""

import os
import re
import subprocess
from dataclasses import dataclass, field

LEGACY_NAME = re.compile("VEGA|NAVI|Vega|Navi")


@dataclass(frozen=True)
class SampleBuild:
    """One way in which a user builds the project, from a fresh checkout."""

    # A shell command, or the path of a CI file, a Dockerfile or a document.
    entry: str
    # The releases that the machine may supply, one at a time. None: the project fetches its own.
    supplied: tuple[str | None, ...] = (None,)
    # What the user runs first, such as the script that downloads Kokkos.
    first: str = ""


@dataclass
class SampleProject:
    files: dict[str, str] = field(default_factory=dict)
    # Shell commands that make it a git repository. Only the tool sees their result.
    setup: list[str] = field(default_factory=list)
    builds: list[SampleBuild] = field(default_factory=list)
    # The C++ files to preprocess, and the releases and build systems that they meet.
    sources: list[str] = field(default_factory=list)
    releases: set[str] = field(default_factory=set)
    systems: tuple[str, ...] = ()
    # What a probe or a C++ file may newly give on a GPU that has no legacy name.
    newer_gpus_may_get: dict[str, str] = field(default_factory=dict)
    # For the report: its forms, whether none of them is an obstacle, and the lines that need no fix.
    forms: list[str] = field(default_factory=list)
    is_plain: bool = True
    harmless_lines: set[str] = field(default_factory=set)

    def append(self, path, text):
        self.files[path] = self.files.get(path, "") + text

    def mark_harmless(self, text):
        self.harmless_lines.update(line.strip() for line in text.splitlines() if LEGACY_NAME.search(line))

    def add_build(self, build):
        if build not in self.builds:
            self.builds.append(build)


def write_files(root, files):
    for name, text in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        if text.startswith("#!"):
            path.chmod(0o755)


def check_out(root, project):
    """Write the project as the tool should find it."""
    write_files(root, project.files)
    if project.setup:
        # Inside a git hook, GIT_DIR and its like would point at the repository that runs the hook.
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        for role in ("AUTHOR", "COMMITTER"):
            environment |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.org"}
        command = ["bash", "-ec", "\n".join(project.setup)]
        subprocess.run(command, cwd=root, env=environment, check=True, capture_output=True)
