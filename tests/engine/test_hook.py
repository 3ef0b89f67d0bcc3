"""Which files a commit gets checked, with the real rules, in a hook that git itself starts."""

import re
import shlex

import pytest

from tests.engine.sandbox import KOKKOS, REAL_RULES, Sandbox

BUILD = "cmake -DKokkos_ARCH_VEGA90A=ON ..\n"  # a note before Kokkos 4.2, and a warning from then on
UNRELATED = {"tools/typo.sh": "cmake -DKokkos_ENABLE_HPI=ON ..\n"}  # fails with every Kokkos
PROJECT = "cmake_minimum_required(VERSION 3.20)\nproject(heat NONE)\n"
FETCH = "FetchContent_Declare(kokkos GIT_REPOSITORY https://example.org/kokkos/kokkos\n  GIT_TAG {})\n"
MODULE = '[submodule "k"]\n\tpath = lib/kokkos\n\turl = https://example.org/kokkos/{}\n'
RELEASE_COMMITS = {
    "4.1": "1a3ea28f6e97b4c9dd2c8ceed53ad58ed5f94dfe",
    "4.5": "09e775bfc585840bb9ab1156cbd8d7d1c9e0cc6d",
}


@pytest.fixture
def project(tmp_path):
    return Sandbox(tmp_path / "project", REAL_RULES).write({"build.sh": BUILD, **UNRELATED})


def commit(project, *flags):
    """Commits with a hook that names the files as pre-commit does. Gives the files that it reports on."""
    names = "git diff --cached --name-only --diff-filter=d --ignore-submodules"
    command = f"{shlex.join(project.command)} --hook --force-exclude --output-format concise"
    project.write({".git/hooks/pre-commit": f"#!/bin/sh\nexec {command} $({names})\n"})
    (project.root / ".git/hooks/pre-commit").chmod(0o755)
    done = project.call("git", "commit", "-qm", "Change", *flags)
    failing = set(re.findall(r"(?m)^(.*):\d+:\d+: (?:error|warning)\[", done.stderr))
    assert done.returncode == bool(failing), done.stderr
    return sorted(failing)


def stage(project, files):
    for name, content in files.items():
        if content is None:
            (project.root / name).unlink()
        else:
            project.write({name: content})
    project.git("add", "--all")
    return project


def kokkos_tree(minor):
    parts = {"MAJOR": 4, "MINOR": minor, "PATCH": 0}
    version = "".join(f"set(Kokkos_VERSION_{part} {number})\n" for part, number in parts.items())
    return {f"lib/kokkos/{KOKKOS}": "", "lib/kokkos/CMakeLists.txt": version}


PINS = {
    "CMake": (
        {"CMakeLists.txt": PROJECT + "find_package(Kokkos 4.1)\n"},
        {"CMakeLists.txt": PROJECT + "find_package(Kokkos 4.5)\n"},
    ),
    "a file that does not name Kokkos": (
        {
            "CMakeLists.txt": PROJECT + "include(tags.cmake)\n" + FETCH.format("${TAG}"),
            "tags.cmake": "set(TAG 4.1.00)\n",
        },
        {"tags.cmake": "set(TAG 4.5.00)\n"},
    ),
    "a line with no number": (
        {"CMakeLists.txt": PROJECT + FETCH.format("ours")},
        {"CMakeLists.txt": PROJECT + FETCH.format("develop")},
    ),
    "a script": (
        {"build.sh": "source env.sh\n" + BUILD, "env.sh": "module load kokkos/4.1.00\n"},
        {"env.sh": "module load kokkos/4.5.00\n"},
    ),
    "CI": (
        {".gitlab-ci.yml": "job:\n  script:\n    - spack load kokkos@4.1.00\n    - ./build.sh\n"},
        {".gitlab-ci.yml": "job:\n  script:\n    - spack load kokkos@4.5.00\n    - ./build.sh\n"},
    ),
    "the settings": (
        {".migrate.toml": 'kokkos-version = "4.1"'},
        {".migrate.toml": 'kokkos-version = "4.5"'},
    ),
    "pyproject.toml": (
        {"pyproject.toml": '[tool.migrate]\nkokkos-version = "4.1"'},
        {"pyproject.toml": '[tool.migrate]\nkokkos-version = "4.5"'},
    ),
    "an exclude": ({".migrate.toml": 'exclude = ["build.sh"]'}, {".migrate.toml": ""}),
    "deleted settings": ({".migrate.toml": 'kokkos-version = "4.1"'}, {".migrate.toml": None}),
    "a deleted file": ({"CMakeLists.txt": PROJECT + "find_package(Kokkos 4.1)\n"}, {"CMakeLists.txt": None}),
    "a deleted line": (
        {"CMakeLists.txt": PROJECT + "find_package(Kokkos 4.1)\n"},
        {"CMakeLists.txt": PROJECT},
    ),
    ".gitmodules": ({".gitmodules": MODULE.format("kokkos")}, {".gitmodules": ""}),
    "a copy of Kokkos": (kokkos_tree(1), kokkos_tree(5)),
}


@pytest.mark.parametrize(("before", "after"), PINS.values(), ids=PINS)
def test_a_changed_pin_gets_its_dependents_checked_and_no_other_file(project, before, after):
    project.write(before).commit()
    assert project.migrate("build.sh", "--force-exclude").returncode == 0
    assert commit(stage(project, after)) == ["build.sh"]


def test_a_new_pin_that_makes_a_warning_an_error(project):
    project.write({"build.sh": "cmake -DKokkos_ARCH_AMD_GFX942=ON ..\n"}).commit()
    assert commit(stage(project, {"CMakeLists.txt": PROJECT + FETCH.format("4.0.00")})) == ["build.sh"]


@pytest.mark.parametrize("flags", [["--all"], ["CMakeLists.txt"]])
def test_a_commit_that_stages_for_itself(project, flags):
    before, after = PINS["CMake"]
    assert commit(project.write(before).commit().write(after), *flags) == ["build.sh"]


def test_a_pin_that_changes_no_finding_passes(project):
    project.write({"CMakeLists.txt": PROJECT + "find_package(Kokkos 4.4)\n"}).commit()
    assert commit(stage(project, PINS["CMake"][1])) == []


def test_files_that_are_untracked_excluded_or_in_the_baseline_fail_no_commit(project):
    before, after = PINS["CMake"]
    project.write({**after, "old/build.sh": BUILD, ".migrate.toml": 'exclude = ["old"]'})
    project.migrate("--write-baseline")
    stage(project.write(before).commit(), after).write({"scratch.sh": BUILD})
    assert commit(project) == []


@pytest.mark.parametrize("history", ["whole", "shallow"])
def test_a_submodule_at_a_newer_commit(project, history):
    project.write({".gitmodules": MODULE.format("fork"), **kokkos_tree(1)}).commit("lib/kokkos").commit()
    if history == "shallow":
        project.write({".gitmodules": MODULE.format("kokkos")}).commit()
        (project.root / "lib/kokkos/.git").rename(project.root.parent / "lost")
    project.write(kokkos_tree(5)).commit("lib/kokkos")
    assert commit(stage(project, {})) == ["build.sh"]


def test_a_submodule_that_changes_no_finding_passes(project):
    project.write({".gitmodules": MODULE.format("kokkos"), **kokkos_tree(4)}).commit("lib/kokkos").commit()
    project.write(kokkos_tree(5)).commit("lib/kokkos")
    assert commit(stage(project, {})) == []


def test_a_submodule_that_is_not_checked_out(project):
    def move_to(release):
        project.git("update-index", "--add", "--cacheinfo", f"160000,{RELEASE_COMMITS[release]},lib/kokkos")

    project.write({".gitmodules": MODULE.format("kokkos")}).commit()
    (project.root / "lib/kokkos").mkdir(parents=True)
    move_to("4.1")
    project.git("commit", "-qm", "Add Kokkos")
    move_to("4.5")
    assert commit(project) == ["build.sh"]


def test_a_push_is_compared_with_where_it_branched_off(project):
    before, after = PINS["CMake"]
    start = project.write(before).commit().git("rev-parse", "HEAD")
    project.write(after).commit()
    assert project.places("--hook", "CMakeLists.txt") == []
    push = {"PRE_COMMIT_FROM_REF": start, "PRE_COMMIT_TO_REF": "HEAD"}
    assert project.places("--hook", "CMakeLists.txt", env=push) == ["build.sh:1"]


def test_the_summary_names_the_cause_and_a_command_that_mends_the_dependents(project):
    before, after = PINS["CMake"]
    summary = stage(project.write(before).commit(), after).report("--hook", "CMakeLists.txt")["summary"]
    assert "The change to CMakeLists.txt gives new findings in 1 other file." in summary["advice"]
    assert summary["next"] == "migrate --fix CMakeLists.txt build.sh"
    assert project.migrate("--hook", "--fix", "CMakeLists.txt").returncode == 0
    assert "AMD_GFX90A" in project.read("build.sh")


def test_a_file_that_is_named_by_hand_is_reported_alone(project):
    before, after = PINS["CMake"]
    assert stage(project.write(before).commit(), after).places("CMakeLists.txt") == []


def test_broken_settings_can_be_mended(project):
    project.write({".migrate.toml": "kokkos-version = 4.5"}).commit()
    assert commit(stage(project, {".migrate.toml": 'kokkos-version = "4.5"'})) == []


def test_the_first_commit_and_an_empty_one(project):
    project.git("init", "-q")
    project.git("add", "build.sh")
    assert commit(project) == ["build.sh"]
    project.git("commit", "-qm", "Add a script", "--no-verify")
    assert commit(project, "--allow-empty") == []


@pytest.mark.parametrize(
    ("name", "line", "is_searched"),
    [
        ("heat.cpp", "Kokkos::View<double*> cells(4.1 * 100);", False),
        ("heat.cpp", "static_assert(KOKKOS_VERSION >= 40500);", True),
        ("README.md", "It is built on Kokkos.", False),
        ("CMakeLists.txt", "add_library(heat heat.cpp)", False),
        ("deps/tag.txt", "4.5.00", True),
    ],
)
def test_an_ordinary_commit_reads_no_other_file(box, name, line, is_searched):
    # The sample rule writes to edited.sh when it is run on this file.
    box.write({"other.sh": "FAULT meddle", name: "first line, number 1\n"}).commit()
    stage(box, {name: f"first line, number 1\n{line}\n"})
    assert box.migrate("--hook", name).returncode == 0
    assert ("edited.sh" in box.contents()) == is_searched


@pytest.mark.parametrize("flags", ["", "--force-exclude", "--hook", "--fix", "--hook --force-exclude --fix"])
def test_the_hooks_flags_mean_the_same_with_and_without_click(tmp_path, flags):
    before, after = PINS["CMake"]
    results = []
    for name, needs_click in (("without", []), ("with", ["--"])):
        box = Sandbox(tmp_path / name, REAL_RULES)
        box.write({"build.sh": BUILD, "old.sh": BUILD, ".migrate.toml": 'exclude = ["old.sh"]', **UNRELATED})
        stage(box.write(before).commit(), after)
        done = box.migrate(*flags.split(), *needs_click, "CMakeLists.txt", "old.sh", *UNRELATED, "missing.sh")
        results.append((done.returncode, done.stdout, done.stderr, box.contents()))
    assert results[0] == results[1]
