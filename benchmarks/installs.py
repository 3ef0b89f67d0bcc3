"""Virtual environments with the tool installed as a user has it: from a wheel, with compiled bytecode."""

import shutil
import subprocess
import sys
import tarfile
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

CHECKOUT = Path(__file__).resolve().parents[1]
_PACKAGE = ("migrator", "rules", "pyproject.toml", "README.md", ".pre-commit-hooks.yaml")


def git(folder: Path, *arguments: str) -> bytes:
    identity = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.org", "-c", "gc.auto=0")
    return subprocess.run(
        ["git", *identity, *arguments], cwd=folder, check=True, stdout=subprocess.PIPE
    ).stdout


def commit_all(folder: Path) -> None:
    git(folder, "init", "--quiet")
    git(folder, "add", "--force", ".")
    git(folder, "commit", "--quiet", "--no-verify", "--allow-empty", "--message", "Snapshot")


def copy_tree(tree: Path, copy: Path) -> None:
    """With a history of its own, in which the submodules are still known."""
    shutil.copytree(tree, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
    git(copy, "init", "--quiet")
    has_git = (tree / ".git").exists()
    for entry in git(tree, "ls-files", "--stage", "-z").split(b"\0") if has_git else ():
        if entry.startswith(b"160000"):
            mode, commit, _, path = entry.decode().split(maxsplit=3)
            (copy / path).mkdir(parents=True, exist_ok=True)
            git(copy, "update-index", "--add", "--cacheinfo", mode, commit, path)
    commit_all(copy)


def export_tool(folder: Path, revision: str | None = None) -> None:
    """The tool's sources at a revision, or as they are in the work tree."""
    folder.mkdir(exist_ok=True)
    if revision:
        with tarfile.open(fileobj=BytesIO(git(CHECKOUT, "archive", revision))) as archive:
            archive.extractall(folder, filter="data")
        return
    for name in _PACKAGE:
        if (CHECKOUT / name).is_dir():
            shutil.copytree(CHECKOUT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(CHECKOUT / name, folder)


def environment(folder: Path, *requirements: str) -> Path:
    """Returns the folder of its programs."""
    if not folder.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    # Twice quiet leaves only errors.
    subprocess.run([folder / "bin/pip", "install", "-qq", *requirements], check=True)
    return folder / "bin"


def install_tool(folder: Path, revision: str | None = None) -> Path:
    with TemporaryDirectory() as sources:
        export_tool(Path(sources), revision)
        return environment(folder, sources)
