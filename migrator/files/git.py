"""Finds a git work tree, and runs read-only git commands in it.

Every command must work with the oldest git that docs/command.md names.
"""

import os
from functools import cache
lazy import shlex
lazy import subprocess

from migrator.errors import MigrateError
from migrator.files.folders import folders_up

# A git hook inherits these. They would point every command at the hook's repository, or change its meaning.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_LITERAL_PATHSPECS")
# A partial clone fetches the objects that it lacks. Old gits know only the second way to stop that.
_NO_FETCH = frozendict({"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""})
# A repository's configuration could name a program to run as the file monitor. The value must be empty:
# before 2.36, git takes `false` for the name of a program too.
_NO_MONITOR = ("-c", "core.fsmonitor=")


def is_work_tree(folder: str) -> bool:
    return os.path.lexists(f"{folder}/.git")


def work_tree(folder: str) -> str | None:
    return next(filter(is_work_tree, folders_up(folder)), None)


def require_git(folder: str) -> None:
    """Raises MigrateError in a work tree that git cannot read, where nothing tells what is ignored."""
    if top := work_tree(folder):
        _git_folder(top)


def git(folder: str, *arguments: str, given: bytes = b"", must_succeed: bool = False) -> bytes | None:
    """What a read-only git command prints, with `given` as its input; None outside a work tree.

    A command that fails gives None too, unless it must succeed. It raises wherever `require_git` does.
    """
    top = work_tree(folder)
    if top is None:
        return None
    done = _run(folder, arguments, _index_of_hook(_git_folder(top)), given)
    if done.returncode and must_succeed:
        raise _refusal(top, done)
    return None if done.returncode else done.stdout


@cache
def _git_folder(top: str) -> str:
    try:
        done = _run(top, ("rev-parse", "--git-dir"), {})
    except FileNotFoundError as error:
        raise MigrateError(
            f"{top} is a git repository, and git is not installed. "
            "Install git, since only git can tell which files are ignored"
        ) from error
    if done.returncode:
        raise _refusal(top, done)
    return os.path.realpath(os.path.join(top, os.fsdecode(done.stdout.removesuffix(b"\n"))))


def _index_of_hook(git_folder: str) -> dict[str, str]:
    """`git commit --all` and `git commit FILE` stage into an index of their own, and name it to the hook."""
    index = os.environ.get("GIT_INDEX_FILE")
    if index and os.path.realpath(os.path.dirname(index)) == git_folder:
        return {"GIT_INDEX_FILE": os.path.abspath(index)}
    return {}


def _run(
    folder: str, arguments: tuple[str, ...], variables: dict[str, str], given: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    inherited = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
    command = ["git", "-C", folder, *_NO_MONITOR, *arguments]
    return subprocess.run(command, env=inherited | _NO_FETCH | variables, input=given, capture_output=True)


def _refusal(top: str, done: subprocess.CompletedProcess[bytes]) -> MigrateError:
    said = os.fsdecode(done.stderr)
    if "safe.directory" in said:
        return MigrateError(
            "git refuses this repository because another user owns it, as is usual in a container. "
            f"If you trust it, run: git config --global --add safe.directory {shlex.quote(top)}"
        )
    reason = " ".join(said.split()).rstrip(".") or f"exit status {done.returncode}"
    return MigrateError(
        f"git cannot read {top} ({reason}). Repair the repository, or check a copy that has no .git"
    )
