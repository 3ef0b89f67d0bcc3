"""The `migrate` command."""

import json
import os
import sys

import click

from migrator import files
from migrator.checking import Checker
from migrator.findings import Level
from migrator.fixing import settle
from migrator.project.tree import Project
from migrator.registry import all_rules
from migrator.settings import Settings, Stated


@click.command()
@click.argument("paths", nargs=-1)
@click.option("--fix", is_flag=True)
@click.option("--unsafe-fixes", is_flag=True)
@click.option("--no-comments", is_flag=True)
@click.option("--kokkos-version")
@click.option("--gpu-targets", default="")
@click.option("--select", default="")
@click.option("--output-format", default="concise")
def main(
    paths: tuple[str, ...],
    fix: bool,
    unsafe_fixes: bool,
    no_comments: bool,
    kokkos_version: str | None,
    gpu_targets: str,
    select: str,
    output_format: str,
) -> None:
    given = [os.path.abspath(path) for path in paths or (".",)]
    root = files.find_root(given[0])
    stated = Stated(kokkos_version, "--kokkos-version") if kokkos_version else None
    project = Project(root, Settings(stated, tuple(filter(None, gpu_targets.split(",")))))
    prefixes = tuple(f"{path}/" for path in given)
    targets = [path for path in project.paths() if f"{root}/{path}/".startswith(prefixes)]
    checker = Checker([rule for name, rule in all_rules().items() if not select or name in select.split(",")])
    if fix:
        project, _, left = settle(checker, project, targets, unsafe_fixes, not no_comments)
        for path, data in project.edited.items():
            os.makedirs(os.path.dirname(f"{root}/{path}"), exist_ok=True)
            with open(f"{root}/{path}", "wb") as file:
                file.write(data)
    else:
        left = checker.check(project, targets)
    rows = [
        {
            "path": os.path.relpath(f"{root}/{source.path}"),
            "line": source.line_number(finding.start),
            "column": finding.start - source.line_start(finding.start) + 1,
            "rule": rule,
            "level": finding.level.value,
            "message": finding.message,
            "fix": finding.fix and ("safe" if finding.fix.safe else "unsafe"),
        }
        for rule, source, finding in left
    ]
    if output_format == "json":
        click.echo(json.dumps({"findings": rows, "summary": {}}))
    else:
        for row in rows:
            click.echo("{path}:{line}:{column}: {level} {rule} [{fix}] {message}".format(**row))
    sys.exit(any(diagnostic.finding.level is not Level.NOTE for diagnostic in left))
