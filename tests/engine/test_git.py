"""What the tool asks of git, and what it does when git will not answer.

To try another release of git, put it first on the path.
"""

import os
import shutil

import pytest

from migrator.files.git import git
from tests.engine.sandbox import Sandbox

FILES = {".gitignore": "private/\n", "a.sh": "OLD", "private/notes.sh": "OLD"}
WAYS_TO_WRITE = ["--fix", "--fix a.sh", "--fix private", "--write-baseline", "--output-file report.txt"]


def refusal(box, flags, **options):
    before = box.contents()
    done = box.migrate(*flags.split(), **options)
    assert (done.returncode, done.stdout, box.contents()) == (2, "", before)
    (line,) = done.stderr.splitlines()
    return line


@pytest.fixture
def as_a_stranger(box):
    """The environment in which git takes the repository for another user's. Only root could make it so."""
    env = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1", "GIT_CONFIG_NOSYSTEM": "1"}
    if box.write(FILES).commit().call("git", "status", env=env).returncode == 0:
        pytest.skip("this git does not check the owner")
    return env


@pytest.mark.parametrize("flags", WAYS_TO_WRITE)
def test_another_users_repository_is_refused(box, as_a_stranger, flags):
    assert "another user owns" in refusal(box, flags, env=as_a_stranger)


def test_the_refusal_gives_the_command_that_ends_it(tmp_path, as_a_stranger):
    box = Sandbox(tmp_path / "it's mine").write({**FILES, "src/b.sh": "OLD"}).commit()
    env = {**as_a_stranger, "GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig")}
    command = refusal(box, "", cwd="src", env=env).partition("run: ")[2]
    box.call("sh", "-c", command, env=env, check=True)
    assert box.places(env=env) == ["a.sh:1", "src/b.sh:1"]


@pytest.mark.parametrize("flags", WAYS_TO_WRITE)
def test_a_repository_needs_git(box, tmp_path, flags):
    box.write(FILES).commit()
    assert "git is not installed" in refusal(box, flags, env={"PATH": str(tmp_path)})


def test_a_plain_folder_needs_no_git(box, tmp_path):
    assert box.write({"a.sh": "OLD"}).places(env={"PATH": str(tmp_path)}) == ["a.sh:1"]


def test_a_work_tree_that_has_lost_its_repository_is_refused(box):
    line = refusal(box.write({**FILES, ".git": "gitdir: ../gone"}), "--fix")
    assert box.call("git", "status").stderr.splitlines()[0] in line


def test_a_damaged_index_is_refused(box):
    box.write(FILES).commit().write({".git/index": "damaged" * 9})
    assert "index file corrupt" in refusal(box, "--fix")


def test_one_refused_project_stops_the_run_before_another_is_written(box):
    Sandbox(box.root / "good").write(FILES).commit()
    box.write({"lost/.git": "gitdir: ../gone", "lost/a.sh": "OLD"})
    assert "lost" in refusal(box, "--fix")


def test_no_program_is_run_as_the_file_monitor(box, tmp_path):
    # Before 2.36, git takes any value of the setting for the name of a program.
    programs = Sandbox(tmp_path / "programs")
    for name in ("monitor", "false"):
        programs.write({name: f"#!/bin/sh\n: > '{tmp_path}/ran'\nexit 1\n"})
        (programs.root / name).chmod(0o755)
    box.write(FILES).commit().git("config", "core.fsmonitor", "monitor")
    assert box.places(env={"PATH": f"{programs.root}:{os.environ['PATH']}"}) == ["a.sh:1"]
    assert not (tmp_path / "ran").exists()


def test_a_hooks_index_serves_its_own_repository_alone(box, monkeypatch):
    other = Sandbox(box.root.parent / "other").write({"other.sh": ""}).commit()
    box.write({"a.sh": ""}).commit().write({"b.sh": ""})
    shutil.copy(box.root / ".git/index", box.root / ".git/next-index")
    box.call("git", "add", "b.sh", env={"GIT_INDEX_FILE": ".git/next-index"}, check=True)
    monkeypatch.chdir(box.root)
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/next-index")
    assert git(str(box.root), "ls-files") == b"a.sh\nb.sh\n"
    assert git(str(other.root), "ls-files") == b"other.sh\n"


def test_a_partial_clone_is_read_and_never_fetched_into(box, monkeypatch):
    monkeypatch.delenv("GIT_NO_LAZY_FETCH", raising=False)
    box.write({"here.sh": "OLD", "far/.gitignore": "out\n", "far/away.sh": "pin"}).commit()
    box.git("config", "uploadpack.allowFilter", "true")
    box.git("config", "uploadpack.allowAnySHA1InWant", "true")
    if box.call("git", "clone", "--filter=blob:none", "-n", box.root.as_uri(), "../part").returncode:
        pytest.skip("this git has no partial clones")
    part = box.root.parent / "part"
    box.write({"../part/.git/info/sparse-checkout": "/here.sh\n"})
    box.git("-c", "core.sparseCheckout=true", "read-tree", "-mu", "HEAD", cwd=part)
    if "?" not in box.git("rev-list", "--objects", "--missing=print", "HEAD", cwd=part):
        pytest.skip("this git has fetched what the checkout leaves out")
    (part / "far").mkdir()
    before = sorted(part.glob(".git/objects/*/*"))

    assert box.places(cwd=part) == ["here.sh:1"]
    assert git(str(part), "ls-files", "-z", "-t") == b"S far/.gitignore\0S far/away.sh\0H here.sh\0"
    assert git(str(part), "ls-files", "-z", "--stage").count(b"100644 ") == 3
    assert git(str(part), "cat-file", "blob", ":here.sh") == b"OLD"
    assert git(str(part), "cat-file", "blob", ":far/away.sh") is None
    assert sorted(part.glob(".git/objects/*/*")) == before
