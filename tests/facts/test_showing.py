"""The facts as the command shows them: in the summary, with --show-settings and with --init."""

import json
import tomllib

import pytest

PROJECT = {
    "CMakeLists.txt": "find_package(Kokkos 4.4)\nset(GPU_TARGETS gfx90a gfx1100)\nadd_library(a k.hip)",
    "Dockerfile": "FROM rocm/dev-ubuntu-22.04:6.1.2",
    "k.hip": "",
    "k.cu": "",
}


def facts_line(done):
    return next(line for line in done.stdout.splitlines() if line.startswith("Facts: "))


def shown(box, *arguments):
    (project,) = box.report("--show-settings", *arguments)["projects"]
    return {(each["name"], each["path"]): each for each in project["facts"]}


def test_a_clean_run_says_what_it_rests_on(box):
    assert facts_line(box.write(PROJECT).migrate()) == (
        "Facts: Kokkos 4.4 and later (CMakeLists.txt:1); ROCm 6.1.2 (Dockerfile:1); "
        "GPUs gfx90a, gfx1100 (CMakeLists.txt:2); AMD sources found file by file (read)."
    )


def test_a_hook_that_finds_nothing_shows_only_what_was_given(box):
    done = box.write(PROJECT).migrate("--rocm-version", "6.2:6.4", "k.hip")
    assert facts_line(done) == "Facts: ROCm 6.2 to 6.4 (--rocm-version); --show-settings lists the others."


def test_a_flag_wins_over_the_setting_and_both_over_the_project(box):
    box.write({**PROJECT, ".migrate.toml": 'rocm-version = "6.4"\ngpu-targets = ["gfx942"]'})
    facts = shown(box, "--gpu-targets", "gfx908:xnack-;native")
    assert [tuple(facts[name, ""].values())[1:4] for name in ("rocm-version", "gpu-targets")] == [
        ("6.4 and later", ".migrate.toml", "given"),
        ("gfx908, native", "--gpu-targets", "given"),
    ]


def test_show_settings_tells_of_each_file_that_is_named(box):
    facts = shown(box.write(PROJECT), "k.hip", "k.cu")
    assert facts["amd-sources", "k.hip"]["place"] == "CMakeLists.txt:3"
    assert facts["amd-sources", "k.cu"]["value"] == "not known"
    assert "--amd-sources" in box.migrate("--show-settings", "k.cu").stdout


def test_a_pattern_that_matches_nothing_is_remarked_on(box):
    assert "`scr` in amd-sources matches no file" in box.write(PROJECT).migrate("--amd-sources", "scr").stdout


def test_init_sets_what_is_known_but_no_kokkos_release(box):
    assert box.write(PROJECT).migrate("--init", "--exclude", "docs").returncode == 0
    assert tomllib.loads(box.read(".migrate.toml")) == {
        "rocm-version": "6.1.2:6.1.2",
        "gpu-targets": ["gfx90a", "gfx1100"],
        "exclude": ["docs"],
    }
    assert '# kokkos-version = "4.4"' in box.read(".migrate.toml")


@pytest.mark.parametrize("files", [{}, {"a/Makefile": "GPU_ARCH = gfx1100", "a/k.hip": ""}])
def test_init_sets_nothing_that_would_change_a_result(box, files):
    assert box.write(files).migrate("--init").returncode == 0
    assert tomllib.loads(box.read(".migrate.toml")) == {}


def test_after_init_the_gate_needs_no_database(box):
    compiled = [f"gpu/{name}.cu" for name in "abcd"] + ["gpu/sub/[e].cu", "main.cpp"]
    files = dict.fromkeys([*compiled, "gpu/hopper/a.cu", "gpu/sum.h", "gpu/ptx.h", "host.cpp", "old.hip"], "")
    entries = [
        {"directory": ".", "file": path, "command": "hipcc --offload-arch=gfx942"} for path in compiled
    ]
    box.write({**files, "gpu/a.cu": '#include "sum.h"', "db.json": json.dumps(entries), "used.hip": ""})
    entries.append({"directory": ".", "file": "used.hip", "command": "hipcc"})
    box.write({"db.json": json.dumps(entries)})

    def values(*flags):
        facts = shown(box, *flags, *files)
        return {key: fact["value"] for key, fact in facts.items() if key[1] and key[0] != "compile-commands"}

    with_database = values("--compile-commands", "db.json")
    box.migrate("--init", "--compile-commands", "db.json")
    (box.root / "db.json").unlink()
    assert values() == with_database
    assert len(tomllib.loads(box.read(".migrate.toml"))["amd-sources"]) == 5


@pytest.mark.parametrize(
    "files", [{".migrate.toml": "# mine"}, {"pyproject.toml": "tool.migrate.select = []"}]
)
def test_init_neither_overwrites_nor_hides_settings(box, files):
    before = box.write(files).contents()
    done = box.migrate("--init")
    assert (done.returncode, box.contents()) == (2, before)
    assert next(iter(files)) in done.stderr
