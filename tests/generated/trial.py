"""Generates one project, fixes it and judges it."""

import gc
import subprocess
from contextlib import chdir
from dataclasses import dataclass

from click.testing import CliRunner

from migrator.cli import main
from tests.cases import snapshot
from tests.generated.generator import generate
from tests.generated.judge import changed_builds
from tests.generated.sample import LEGACY_NAME, check_out


class FixFailed(Exception):
    pass


@dataclass(frozen=True)
class Verdict:
    seed: int
    forms: list[str]
    is_plain: bool
    was_changed: bool
    names: int
    names_fixed: int
    faults: list[str]


def fix_in_process(root):
    with chdir(root):
        result = CliRunner().invoke(main, ["--fix"])
    # The command freezes its garbage, since it expects the process to end.
    gc.unfreeze()
    if result.exit_code not in (0, 1) or not isinstance(result.exception, SystemExit | None):
        raise FixFailed(result.output.strip() or repr(result.exception))


def fix_with_command(command, root):
    done = subprocess.run([*command, "--fix"], cwd=root, capture_output=True, encoding="utf-8")
    if done.returncode not in (0, 1) or "Traceback" in done.stderr:
        raise FixFailed(done.stderr.strip())


def fixed_files(project, fix, root):
    """The project's files after the fix. One that is not checked out stays as it was."""
    check_out(root, project)
    fix(root)
    return project.files | {path: data.decode() for path, data in snapshot(root).items()}


def count_names(project, files):
    """How many legacy names the project uses, and how many of them are on a line that the fix changed."""
    names = fixed = 0
    for path, text in project.files.items():
        new_lines = set(files[path].splitlines())
        for line in text.splitlines():
            if not any(harmless in line for harmless in project.harmless_lines):
                count = len(LEGACY_NAME.findall(line))
                names += count
                fixed += 0 if line in new_lines else count
    return names, fixed


def try_seed(seed, fix, workbench):
    project = generate(seed)
    try:
        with workbench.folder() as root:
            files = fixed_files(project, fix, root)
    except FixFailed as error:
        files, faults = project.files, [f"the tool failed: {error}"]
    else:
        faults = [str(change) for change in changed_builds(project, files, workbench)]
    was_changed = files != project.files
    return Verdict(seed, project.forms, project.is_plain, was_changed, *count_names(project, files), faults)
