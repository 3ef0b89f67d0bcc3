"""The flag `--to`: its targets, and the plan in the summary."""

import pytest

from tests.engine.sandbox import REAL_RULES, Sandbox

SCRIPT = "module load kokkos/4.1.00\ncmake -DKokkos_ARCH_VEGA90A=ON\n"


@pytest.fixture
def project(tmp_path):
    return Sandbox(tmp_path / "project", REAL_RULES).write({"go.sh": SCRIPT})


@pytest.mark.parametrize(
    ("targets", "complaint"),
    [
        ("cuda@13", "unknown target `cuda@13`"),
        ("kokkos@4.9", "no Kokkos `4.9`"),
        ("kokkos@", "no Kokkos ``"),
        ("rocm@next", "no ROCm `next`"),
        ("gfx9999", "unknown GPU target"),
        ("kokkos@4.6,kokkos@5.0", "twice"),
    ],
)
def test_an_unknown_target_is_refused(project, targets, complaint):
    done = project.migrate("--fix", "--to", targets)
    assert (done.returncode, complaint in done.stderr, project.read("go.sh")) == (2, True, SCRIPT)


def test_the_summary_is_a_plan(project):
    summary = project.report("--to", "kokkos@5", "--to", "gfx1100")["summary"]
    plan = summary["plan"]
    assert plan["targets"] == "Kokkos 5.3, gfx1100"
    assert plan["fixed_for_you"] == {"legacy-arch-option": 1}
    assert [(step["first"], "module" in step["step"]) for step in plan["for_you_to_do"]] == [
        ("go.sh:1", True)
    ]
    assert summary["next"] == "migrate --fix --to kokkos@5,gfx1100"


def test_a_move_never_gets_a_bare_all_clear(project):
    done = project.migrate("--to", "rocm")
    assert done.returncode == 0
    assert "Not checked:" in done.stdout
    assert "AMDGPU_TARGETS" in done.stdout
    assert project.report()["summary"]["plan"] is None
