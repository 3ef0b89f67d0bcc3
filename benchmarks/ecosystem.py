"""Runs the tool on a folder of checkouts: python -m benchmarks.ecosystem FOLDER [--against REVISION]

Shows each project's findings and fixes, or how they differ from those of another revision of the tool.
Exits 1 if a run fails, if --diff and --fix disagree, or if a second --fix changes anything.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from difflib import unified_diff
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.installs import commit_all, copy_tree, git, install_tool

_ROW = "{path}:{line}:{column}: {level}[{rule}] (fix: {fix}) {message}\n"


class Result(NamedTuple):
    levels: Counter[str]
    lines: list[str]  # the findings, then the patch
    faults: list[str]


class Trial:
    """One version of the tool, on one scratch copy of a project."""

    def __init__(self, programs: Path, copy: Path, flags: list[str]) -> None:
        self._command, self._copy = [str(programs / "migrate"), *flags], copy
        self._faults: list[str] = []

    def result(self) -> Result:
        findings = json.loads(self._migrate("--output-format", "json") or '{"findings": []}')["findings"]
        patch = self._migrate("--diff")
        if patch:
            self._try_fix(patch)
        lines = [_ROW.format(**finding) for finding in findings]
        lines += patch.decode(errors="backslashreplace").splitlines(keepends=True)
        return Result(Counter(finding["level"] for finding in findings), lines, self._faults)

    def _try_fix(self, patch: bytes) -> None:
        self._migrate("--fix")
        commit_all(self._copy)
        self._migrate("--fix")
        if git(self._copy, "status", "--porcelain"):
            self._faults.append("a second --fix changed files")
        git(self._copy, "reset", "--quiet", "--hard")
        subprocess.run(["git", "apply", "--reverse", "--whitespace=nowarn"], input=patch, cwd=self._copy)
        git(self._copy, "add", "--force", ".")
        if git(self._copy, "diff", "--cached", "--name-only", "HEAD~"):
            self._faults.append("--diff is not what --fix writes")
        git(self._copy, "reset", "--quiet", "--hard", "HEAD~")

    def _migrate(self, *flags: str) -> bytes:
        done = subprocess.run([*self._command, *flags], cwd=self._copy, capture_output=True)
        if done.returncode not in (0, 1) or b"Traceback" in done.stderr:
            last_words = done.stderr.decode(errors="replace").splitlines()[-3:]
            self._faults.append(f"{' '.join(flags)} exits {done.returncode}: {' | '.join(last_words)}")
        return done.stdout


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="Other flags, such as --unsafe-fixes, go to migrate.",
    )
    parser.add_argument("folder", type=Path, help="it is only read")
    parser.add_argument("--against", metavar="REVISION", help="a git revision of the tool")
    options, flags = parser.parse_known_args()
    rows, failed = [], False
    with TemporaryDirectory() as tools:
        ours = install_tool(Path(tools, "ours"))
        theirs = install_tool(Path(tools, "theirs"), options.against) if options.against else None
        for project in sorted(filter(Path.is_dir, options.folder.iterdir())):
            with TemporaryDirectory() as scratch:
                copy = Path(scratch, project.name)
                copy_tree(project, copy)
                levels, lines, faults = Trial(ours, copy, flags).result()
                if theirs:
                    earlier = Trial(theirs, copy, flags).result().lines
                    lines = list(unified_diff(earlier, lines, options.against, "work tree", n=0))
            print(f"## {project.name}\n\n{''.join(lines)}", flush=True)
            counts = " | ".join(str(levels[level]) for level in ("error", "warning", "note"))
            rows.append(f"| {project.name} | {counts} | {'; '.join(faults) or 'none'} |")
            failed |= bool(faults)
    print(f"| project | errors | warnings | notes | faults |\n{'| --- ' * 5}|", *rows, sep="\n")
    sys.exit(failed)


if __name__ == "__main__":
    main()
