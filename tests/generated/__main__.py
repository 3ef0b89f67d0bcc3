"""The command: python -m tests.generated COUNT"""

import os
import shlex
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from tests.generated import tally
from tests.generated.generator import generate
from tests.generated.judge import changed_builds
from tests.generated.sample import check_out
from tests.generated.trial import fix_in_process, fix_with_command, fixed_files, try_seed
from tests.generated.workbench import Workbench


@click.command()
@click.argument("count", type=click.IntRange(1), default=100)
@click.option("--seed", default=0, help="The seed of the first project. The next ones count up from it.")
@click.option("--command", help="Judge this command, given by its full path, and not this checkout's tool.")
@click.option("--jobs", type=click.IntRange(1), default=os.process_cpu_count(), help="Processes to use.")
@click.option("--by-form", is_flag=True, help="Also print the figures of each form.")
@click.option("--lay-out", type=click.Path(path_type=Path), help="Write one project, before and after, here.")
def main(count, seed, command, jobs, by_form, lay_out):
    """Fix COUNT generated projects, and report each build that differs. The exit status is 1 if one does."""
    fix = partial(fix_with_command, shlex.split(command)) if command else fix_in_process
    with TemporaryDirectory() as scratch:
        workbench = Workbench(Path(scratch).resolve())
        if lay_out:
            sys.exit(show_project(seed, fix, workbench, lay_out.resolve()))
        verdicts = []
        with ProcessPoolExecutor(jobs) as pool:
            for verdict in pool.map(
                partial(try_seed, fix=fix, workbench=workbench), range(seed, seed + count)
            ):
                verdicts.append(verdict)
                if verdict.faults:
                    click.echo(tally.faults_of(verdict))
    if by_form:
        click.echo(tally.by_form(verdicts))
    click.echo(tally.summary(verdicts))
    if faulty := [verdict.seed for verdict in verdicts if verdict.faults]:
        same_tool = f" --command {shlex.quote(command)}" if command else ""
        click.echo(f"To see one: python -m tests.generated{same_tool} --seed {faulty[0]} --lay-out FOLDER")
        sys.exit(1)


def show_project(seed, fix, workbench, folder):
    if folder.exists():
        raise click.UsageError(f"{folder} exists. Name a new folder for --lay-out.")
    project = generate(seed)
    check_out(folder / "before", project)
    files = fixed_files(project, fix, folder / "after")
    click.echo(f"Wrote {folder / 'before'} and {folder / 'after'}.")
    click.echo(f"Forms: {'; '.join(project.forms)}")
    click.echo(f"Kokkos: {', '.join(sorted(project.releases))}")
    for build in project.builds:
        click.echo(f"Build: {'; '.join(f'{build.first}\n{build.entry}'.strip().splitlines())}")
    changes = list(changed_builds(project, files, workbench))
    for change in changes:
        click.echo(change)
    return 1 if changes else 0


if __name__ == "__main__":
    main(prog_name="python -m tests.generated")
