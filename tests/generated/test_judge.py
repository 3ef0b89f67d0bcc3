"""The judge catches a wrong fix, and forgives only what forgiven.py lists."""

import re
import sys
from functools import partial

import pytest

from tests.cases import snapshot
from tests.generated.judge import changed_builds
from tests.generated.sample import SampleBuild, SampleProject
from tests.generated.trial import fix_with_command, try_seed

CONFIGURE = "cmake -S $KOKKOS_PATH -B build -DKokkos_ARCH_{}=ON"
MAKE = "make -f $KOKKOS_PATH/Makefile.kokkos KOKKOS_ARCH={} --eval=all:"
BOTH_FAMILIES = "defined(KOKKOS_ARCH_VEGA) || defined(KOKKOS_ARCH_NAVI)"
ANY_AMD_GPU = "defined(KOKKOS_ARCH_AMD_GPU)"


def replace_blindly(root):
    for path, data in snapshot(root).items():
        data = re.sub(rb"(?:VEGA|NAVI)(?=\d)", b"AMD_GFX", data)
        (root / path).write_bytes(re.sub(rb"KOKKOS_ARCH_(?:VEGA|NAVI)\b", b"KOKKOS_ARCH_AMD_GPU", data))


def script_changes(workbench, old, new, release, **more):
    build = SampleBuild("bash -e build.sh", (release,))
    project = SampleProject({"build.sh": old}, builds=[build], **more)
    changes = changed_builds(project, {"build.sh": new}, workbench)
    return [(change.probe, change.before, change.after) for change in changes]


def gpus_that_change(workbench, old, new, release, system="cmake", may_get=None):
    path = "src/a.cpp"
    code = "#if {}\nyes\n#else\nno\n#endif\n"
    project = SampleProject({path: code.format(old)}, sources=[path], releases={release}, systems=(system,))
    project.newer_gpus_may_get = {path: may_get} if may_get else {}
    return [
        change.build.split()[0] for change in changed_builds(project, {path: code.format(new)}, workbench)
    ]


def test_a_blind_search_and_replace_is_caught(workbench):
    verdicts = [try_seed(seed, replace_blindly, workbench) for seed in range(20)]
    faults = [fault for verdict in verdicts for fault in verdict.faults]
    assert sum(bool(verdict.faults) for verdict in verdicts) >= 5
    assert any(re.search(r"gpu was 'gfx\w+', and is 'none'", fault) for fault in faults)
    assert any("src/" in fault for fault in faults)
    # Where nothing is in the way, the same replacement is right.
    assert any(verdict.was_changed and not verdict.faults for verdict in verdicts)


def test_a_tool_that_does_nothing_has_fixed_nothing(workbench):
    verdict = try_seed(0, lambda root: None, workbench)
    assert verdict.names > 0
    assert (verdict.was_changed, verdict.names_fixed, verdict.faults) == (False, 0, [])


def test_a_tool_that_fails_is_a_fault(workbench):
    fix = partial(fix_with_command, [sys.executable, "-c", "raise ValueError('no good')"])
    [fault] = try_seed(0, fix, workbench).faults
    assert "no good" in fault


@pytest.mark.parametrize(
    ("command", "last_without", "first_with"), [(CONFIGURE, "4.1.00", "4.2.01"), (MAKE, "4.2.01", "4.3.01")]
)
def test_a_rename_needs_a_release_with_the_new_name(workbench, command, last_without, first_with):
    old, new = command.format("VEGA90A"), command.format("AMD_GFX90A")
    assert script_changes(workbench, old, new, last_without) == [("gpu", "gfx90a", "none")]
    assert script_changes(workbench, old, new, first_with) == []


def test_both_names_at_once_fail(workbench):
    old = CONFIGURE.format("VEGA90A")
    changes = script_changes(workbench, old, f"{old} -DKokkos_ARCH_AMD_GFX90A=ON", "4.4.01")
    assert changes[0] == ("status", "passes", "fails")


@pytest.mark.parametrize(
    ("name", "successor", "release"),
    [("NAVI1100", "AMD_GFX1100", "4.5.01"), ("VEGA90A", "AMD_GFX90A", "5.3.0")],
)
def test_a_removed_name_may_be_repaired_only_to_its_own_gpu(workbench, name, successor, release):
    old = CONFIGURE.format(name)
    assert script_changes(workbench, old, CONFIGURE.format(successor), release) == []
    assert script_changes(workbench, old, CONFIGURE.format("AMD_GFX908"), release) == [
        ("gpu", "none", "gfx908")
    ]


@pytest.mark.parametrize(
    ("keyword", "may_get", "is_forgiven"),
    [("AMD_GFX942", "hipcc", True), ("AMD_GFX942", "clang", False), ("VOLTA70", "hipcc", False)],
)
def test_a_script_may_widen_only_for_a_newer_gpu(workbench, keyword, may_get, is_forgiven):
    old, new = (f"echo [compiler] {name}; {CONFIGURE.format(keyword)}" for name in ("g++", "hipcc"))
    changes = script_changes(workbench, old, new, "4.4.01", newer_gpus_may_get={"compiler": may_get})
    assert changes == ([] if is_forgiven else [("compiler", "g++", "hipcc")])


@pytest.mark.parametrize(
    ("release", "system", "changed"),
    [
        ("4.1.00", "cmake", ["gfx90a"]),
        ("4.4.01", "cmake", []),
        ("4.4.01", "make", []),
        ("5.3.0", "cmake", []),
    ],
)
def test_a_dead_branch_may_live_again_and_a_live_one_may_not_die(workbench, release, system, changed):
    old, new = "defined(KOKKOS_ARCH_VEGA90A)", "defined(KOKKOS_ARCH_AMD_GFX90A)"
    assert gpus_that_change(workbench, old, new, release, system) == changed


def test_a_dead_branch_may_not_live_for_another_gpu(workbench):
    old, new = "defined(KOKKOS_ARCH_VEGA90A)", "defined(KOKKOS_ARCH_AMD_GFX908)"
    assert gpus_that_change(workbench, old, new, "5.3.0") == ["gfx908"]


def test_gfx1100_may_count_as_navi_again(workbench):
    members = "defined(KOKKOS_ARCH_AMD_GFX1030) || defined(KOKKOS_ARCH_AMD_GFX1100)"
    assert gpus_that_change(workbench, "defined(KOKKOS_ARCH_NAVI)", members, "4.5.01") == []


def test_newer_gpus_may_match_only_where_the_form_says_so(workbench):
    assert gpus_that_change(workbench, BOTH_FAMILIES, ANY_AMD_GPU, "4.5.01", may_get="yes") == []
    assert gpus_that_change(workbench, BOTH_FAMILIES, ANY_AMD_GPU, "4.5.01") == ["gfx942", "gfx1103"]


def test_a_preprocessor_error_counts_for_its_own_gpu_alone(workbench):
    old = "defined(KOKKOS_ARCH_VEGA90A)"
    assert gpus_that_change(workbench, old, "KOKKOS_ARCH_AMD_GFX90A", "4.4.01") == ["gfx90a"]


def test_a_ci_file_that_is_no_longer_yaml_is_a_fault(workbench):
    path = ".gitlab-ci.yml"
    project = SampleProject({path: "build:\n  script: [make]\n"}, builds=[SampleBuild(path)])
    [change] = changed_builds(project, {path: "build:\n  script: [make # comment]\n"}, workbench)
    assert change.probe == "the file"
