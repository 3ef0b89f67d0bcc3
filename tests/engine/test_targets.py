"""Which files a run is about, and where their project begins."""

import os

import pytest

from tests.engine.sandbox import KOKKOS, Sandbox

VERSIONED = {".migrate.toml": 'kokkos-version = "4.1"', "src/deep/a.sh": "OLD"}


def test_git_decides_what_is_listed(box):
    box.write({".gitignore": "out/\n", "tracked.sh": "OLD", "gone.sh": "OLD", "build/a.sh": "OLD"}).commit()
    box.write({"untracked.sh": "OLD", "out/ignored.sh": "OLD"})
    (box.root / "gone.sh").unlink()
    assert box.places() == ["build/a.sh:1", "tracked.sh:1", "untracked.sh:1"]
    assert box.places("out") == box.places("out/ignored.sh") == ["out/ignored.sh:1"]


def test_the_summary_says_when_git_ignores_every_file(box):
    box.write({".gitignore": "*", "a.sh": "OLD"}).git("init", "-q")
    report = box.report()
    assert len(report["findings"]) == 1
    assert "Git lists no files" in report["summary"]["advice"][0]


@pytest.mark.parametrize("top", [".git", "LICENSE", "CMakeLists.txt", "Makefile", ".migrate.toml"])
@pytest.mark.parametrize(
    ("cwd", "path"), [(".", "."), (".", "src/deep/a.sh"), ("src", "."), ("src/deep", "a.sh"), ("/", "")]
)
def test_the_root_is_the_same_from_anywhere(box, top, cwd, path):
    box.write({"src/deep/a.sh": "LINK:made.sh", "src/CMakeLists.txt": "add_library(a)"})
    if top == ".git":
        box.commit()
    else:
        box.write({top: "cmake_minimum_required(VERSION 3.20)" if top == "CMakeLists.txt" else ""})
    box.migrate("--fix", path or str(box.root / "src"), cwd=cwd)
    assert box.read("made.sh") == "linked\n"


def test_a_worktree_under_the_variables_of_a_git_hook(box):
    box.write(VERSIONED).commit().git("worktree", "add", "../second")
    hook = {"GIT_DIR": box.git("rev-parse", "--git-dir", cwd="../second")}
    (finding,) = box.report(cwd="../second/src", env=hook)["findings"]
    assert (finding["path"], "4.1" in finding["message"]) == ("deep/a.sh", True)


@pytest.mark.parametrize("paths", [("one", "two/src/deep/a.sh"), ()])
def test_each_project_has_its_own_settings(box, paths):
    Sandbox(box.root / "one").write(VERSIONED).commit()
    Sandbox(box.root / "two").write({**VERSIONED, ".migrate.toml": 'kokkos-version = "4.6"'}).commit()
    assert sorted((each["path"], each["message"]) for each in box.report(*paths)["findings"]) == [
        ("one/src/deep/a.sh", "OLD is deprecated in 4.1 (.migrate.toml)."),
        ("two/src/deep/a.sh", "OLD is deprecated in 4.6 (.migrate.toml)."),
    ]


def test_a_file_that_is_given_twice_is_reported_once(box):
    assert box.write({"a/b.sh": "OLD"}).places(".", "a", "a/b.sh", "./a/b.sh") == ["a/b.sh:1"]


@pytest.mark.parametrize("kind", ["tarball", "copy", "submodule"])
def test_vendored_kokkos_is_skipped_unless_it_is_pointed_at(box, kind):
    box.write({f"lib/kokkos/{KOKKOS}": "OLD", "lib/kokkos/LICENSE": "", "a.sh": "OLD"})
    if kind == "submodule":
        box.commit("lib/kokkos")
    if kind != "tarball":
        box.commit()
    assert box.places() == box.places("a.sh", "lib", f"lib/kokkos/{KOKKOS}") == ["a.sh:1"]
    assert box.places("lib/kokkos/core") == [f"lib/kokkos/{KOKKOS}:1"]
    assert box.places(cwd="lib/kokkos") == box.places(KOKKOS, cwd="lib/kokkos") == [f"{KOKKOS}:1"]


def test_excludes_hold_for_named_paths_only_when_forced(box):
    box.write({".migrate.toml": 'exclude = ["old"]', "x/old/a.sh": "OLD", "b.sh": "OLD", "c.sh": "OLD"})
    assert box.places("--exclude", "c.*") == ["b.sh:1"]
    assert box.places("x/old/a.sh") == box.places("x/old") == ["x/old/a.sh:1"]
    assert box.places("--force-exclude", "x/old/a.sh", "x/old", "b.sh") == ["b.sh:1"]


@pytest.mark.parametrize("in_git", [False, True])
def test_links_pipes_devices_and_binaries_are_passed_over(box, in_git):
    outside = Sandbox(box.root.parent / "outside").write({"a.sh": "OLD"})
    box.write({"real.sh": "OLD", "binary": b"OLD \0", "swapped/a.sh": "OLD"})
    for name, target in {"inner.sh": "real.sh", "outer.sh": "../outside/a.sh", "null.sh": os.devnull}.items():
        (box.root / name).symlink_to(target)
    if in_git:
        box.commit()
    (box.root / "swapped/a.sh").unlink()
    (box.root / "swapped").rmdir()
    (box.root / "swapped").symlink_to("../outside")
    os.mkfifo(box.root / "pipe.sh")
    for paths in ([], ["inner.sh", "outer.sh", "null.sh", "swapped", "swapped/a.sh", "pipe.sh", "binary"]):
        assert box.migrate("--fix", *paths).returncode == 0
    assert (box.read("real.sh"), box.read("binary"), outside.read("a.sh")) == ("NEW", "OLD \0", "OLD")
    assert all((box.root / name).is_symlink() for name in ("inner.sh", "outer.sh", "swapped"))
