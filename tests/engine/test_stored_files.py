"""What 0.1.0 wrote or read still means the same: settings, suppression comments and a baseline.

0.1.0 itself wrote the fixture's baseline, and found nothing new in that project.
"""

import shutil

import pytest

from tests.engine.sandbox import CHECKOUT, REAL_RULES, Sandbox


@pytest.fixture
def project(tmp_path):
    box = Sandbox(tmp_path / "project", REAL_RULES)
    shutil.copytree(CHECKOUT / "fixtures/stored-by-0.1.0/project", box.root, dirs_exist_ok=True)
    return box


def test_every_entry_of_the_baseline_matches(project):
    before = project.contents()
    report = project.report("--fix", "--unsafe-fixes")
    assert report["findings"] == []
    assert (report["summary"]["baselined"], report["summary"]["stale_baseline"]) == (6, [])
    assert project.contents() == before


def test_the_settings_and_the_comments_silence_what_they_did(project):
    project.write({"accepted.json": '{"version": 1, "findings": []}'})
    assert [(each["path"], each["line"], each["level"]) for each in project.report()["findings"]] == [
        ("build.sh", 1, "warning"),
        ("build.sh", 1, "error"),
        ("old-cluster/build.sh", 1, "note"),
        ("src/kernels.hip", 3, "warning"),
        ("src/kernels.hip", 8, "warning"),
        ("src/kernels.hip", 15, "warning"),
    ]


def test_a_changed_line_is_new_again(project):
    kernels = project.read("src/kernels.hip").replace("unsigned votes", "const unsigned votes")
    assert project.write({"src/kernels.hip": kernels}).places() == ["src/kernels.hip:8"]
