"""The `migrate` command: its flags."""

import os
import sys
from collections.abc import Callable
from typing import Any

import click

from migrator import __version__, commands
from migrator.config import validation
from migrator.config.settings import Settings, Stated
from migrator.errors import describe_with_file
from migrator.outcome import Mode
from migrator.registry import known_rules
from migrator.report import FORMATS, Detail, console
from migrator.run import Request
lazy from migrator.hook import with_dependents

_MODES = frozendict({"diff": Mode.DIFF, "fix": Mode.FIX, "write_baseline": Mode.WRITE_BASELINE})
_EXCLUSIVE = frozendict(
    {
        "to": ("write_baseline", "init", "show_settings", "hook"),
        "init": (*_MODES, "show_settings", "config", "output_file"),
        "show_settings": (*_MODES, "output_file"),
        "quiet": ("all_notes",),
    }
)
_LISTS = ("to", "gpu_targets", "amd_sources", "select", "ignore", "exclude")
_FACTS = ("kokkos_version", "rocm_version", "compile_commands")
_REPEATED = (*_FACTS, *_LISTS, "force_exclude", "config", "baseline", "no_comments")


def _complete_rule(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    earlier, comma, start = typed.rpartition(",")
    return [earlier + comma + name for name in known_rules() if name.startswith(start)]


def _flag(name: str, help: str) -> Callable[[Any], Any]:
    return click.option(name, is_flag=True, help=help)


def _list(name: str, metavar: str, help: str, **more: Any) -> Callable[[Any], Any]:
    def split(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(item.strip() for value in values for item in value.split(",") if item.strip())

    return click.option(name, metavar=metavar, multiple=True, callback=split, help=help, **more)


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """pre-commit passes file names as they are, so one may start with a dash."""
        return super().parse_args(ctx, [f"./{each}" if _is_dashed_file(each) else each for each in args])


def _is_dashed_file(argument: str) -> bool:
    return argument.startswith("-") and not argument.startswith("--") and os.path.isfile(argument)


@click.command(
    cls=_Command, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
@_flag("--fix", "Apply the safe fixes.")
@_flag("--unsafe-fixes", "With --fix or --diff, include the fixes that may change a build's meaning.")
@_flag("--diff", "Print the fixes as a patch, and write nothing.")
@_flag("--no-comments", "Add no deprecation comments.")
@_list("--to", "TARGET", "Report what breaks on kokkos@X, rocm@X or gfxNNN; --fix moves the project there.")
@click.option("--kokkos-version", metavar="RANGE", help="The Kokkos in use: 4.3 (and later), or 4.3:4.7.")
@click.option("--rocm-version", metavar="RANGE", help="The ROCm in use: 6.2 (and later), or 6.2:6.4.")
@_list("--gpu-targets", "LIST", "The GPUs that the project builds for, such as gfx90a,gfx1100.")
@_list("--amd-sources", "PATTERNS", "Files and folders that are built for AMD, such as translated CUDA.")
@click.option("--compile-commands", type=click.Path(), help="Read the build from this compile database.")
@_list("--select", "RULES", "Run only these rules.", shell_complete=_complete_rule)
@_list("--ignore", "RULES", "Do not run these rules.", shell_complete=_complete_rule)
@_list("--exclude", "PATTERNS", "Leave out these files and folders.")
@_flag("--force-exclude", "Apply the excludes to paths that are given by name, too.")
@_flag("--hook", "For a git hook: also check the files in which the staged changes cause a finding.")
@click.option("--config", type=click.Path(dir_okay=False), help="Read this settings file instead.")
@click.option("--baseline", type=click.Path(dir_okay=False), help="Pass over the findings in this file.")
@_flag("--write-baseline", "Record today's findings in the baseline.")
@click.option("--output-format", type=click.Choice(FORMATS), default="full", help="The default is full.")
@click.option("--output-file", type=click.Path(dir_okay=False), help="Write the report or the patch here.")
@_flag("--statistics", "Count the findings by rule instead of listing them.")
@click.option("-q", "--quiet", is_flag=True, help="Print only errors and warnings: no notes, and no summary.")
@_flag("--all-notes", "List every note, also where many have one cause.")
@_flag("--exit-zero", "Exit 0 even when errors or warnings are left.")
@_flag("--exit-non-zero-on-fix", "Exit 1 when a file was changed.")
@_flag("--show-settings", "Print the facts of the build and the settings, each with where it comes from.")
@_flag("--init", "Write a .migrate.toml from the facts of the build.")
@_flag("--list-rules", "List the rules.")
@click.option("--explain", metavar="RULE", shell_complete=_complete_rule, help="Show a rule's manual page.")
@click.option("--install-kernels", type=click.Path(file_okay=False), help="Copy the kernel set here.")
@click.version_option(__version__, message="migrate %(version)s")
def main(**given: Any) -> None:
    """Find and fix legacy AMD architecture names, wrong Kokkos options and wave-size faults in PATHS
    (by default, the working folder).

    The exit status is 0 when no error or warning is left, 1 when one is, and 2 when the run failed.
    """
    if given["write_baseline"] and (given["fix"] or given["diff"]):
        raise click.UsageError("--write-baseline does not go with --fix or --diff.")
    if given["install_kernels"] is not None and any(given[name] for name in (*_MODES, "paths")):
        raise click.UsageError("--install-kernels checks no files, and goes alone.")
    for alone, others in _EXCLUSIVE.items():
        if given[alone] and (other := next((name for name in others if given[name]), None)):
            raise click.UsageError(f"{_spelled(alone)} does not go with {_spelled(other)}.")
    if given["show_settings"] and given["output_format"] not in ("full", "concise", "json"):
        raise click.UsageError(f"--show-settings has no {given['output_format']} format.")
    if given["statistics"] and given["output_format"] not in ("full", "concise", "json"):
        raise click.UsageError(f"--statistics has no {given['output_format']} format.")
    try:
        status = _dispatch(given)
    except Exception as error:
        console.complain(describe_with_file(error))
        status = commands.FAILED
    sys.exit(status)


def _dispatch(given: dict[str, Any]) -> int:
    if given["list_rules"]:
        return commands.list_rules()
    if given["explain"] is not None:
        return commands.explain(given["explain"])
    if given["install_kernels"] is not None:
        return commands.install_kernels(given["install_kernels"])
    mode = next((mode for name, mode in _MODES.items() if given[name]), Mode.CHECK)
    request = Request(
        given["paths"], mode, given["unsafe_fixes"], _flags(given), given["config"], given["output_file"]
    )
    if given["show_settings"]:
        return commands.show_settings(request, given["output_format"])
    if given["init"]:
        return commands.init(request)
    if given["hook"]:
        request = with_dependents(request)
        given["paths"] = request.paths
    elif not request.paths:
        request = request._replace(paths=(".",))
    detail = Detail.QUIET if given["quiet"] else Detail.ALL_NOTES if given["all_notes"] else Detail.USUAL
    output = commands.Output(
        given["output_format"],
        given["statistics"],
        detail,
        given["exit_zero"],
        given["exit_non_zero_on_fix"],
        _arguments_to_repeat(given),
    )
    return commands.check(request, output)


def _flags(given: dict[str, Any]) -> Settings:
    readers: dict[str, Callable[[Any], Any]] = {
        "to": validation.move,
        "kokkos_version": lambda text: Stated(validation.kokkos_version(text), "--kokkos-version"),
        "rocm_version": lambda text: Stated(validation.rocm_version(text), "--rocm-version"),
        "gpu_targets": validation.gpu_targets,
        "amd_sources": tuple,
        "compile_commands": os.path.abspath,
        "select": lambda names: validation.rule_names(names, known_rules()),
        "ignore": lambda names: validation.rule_names(names, known_rules()),
        "exclude": tuple,
        "force_exclude": bool,
        "baseline": os.path.abspath,
    }
    values = {name: read(given[name]) for name, read in readers.items() if given[name]}
    origins = {name: _spelled(name) for name in values}
    if given["no_comments"]:
        values["comments"], origins["comments"] = False, "--no-comments"
    return Settings(**values, origins=frozendict(origins))


def _spelled(name: str) -> str:
    return "--" + name.replace("_", "-")


def _arguments_to_repeat(given: dict[str, Any]) -> list[str]:
    arguments = []
    for name in _REPEATED:
        if value := given[name]:
            arguments.append(_spelled(name))
            arguments += [] if value is True else [",".join(value) if name in _LISTS else value]
    return arguments + commands.paths_to_repeat(given["paths"])
