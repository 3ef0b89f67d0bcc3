"""The generated projects are varied, repeatable, and build before any fix."""

import pytest

from tests.generated.catalog import forms
from tests.generated.forgiven import KEPT_KEYWORDS
from tests.generated.generator import generate
from tests.generated.judge import scripts_of

KINDS = ("pins", "options", "readers", "conditions", "mentions", "side_builds")


@pytest.fixture(scope="module")
def projects():
    return [generate(seed) for seed in range(2000)]


def test_a_seed_always_gives_the_same_project(projects):
    assert [generate(seed) for seed in range(50)] == projects[:50]


def test_every_form_is_drawn(projects):
    drawn = {name for project in projects for name in project.forms}
    assert {form.name for kind in KINDS for form in forms(kind)} - drawn == set()


def test_many_projects_have_no_obstacle_and_no_old_kokkos(projects):
    plain = [project for project in projects if project.is_plain]
    assert len(plain) > len(projects) / 3
    assert min(release for project in plain for release in project.releases) >= "4.3"


def test_every_form_builds_with_the_release_that_it_states(projects, workbench):
    """A build that fails before the fix could not show a fault."""
    seen = set()
    for seed, project in enumerate(projects):
        if seen.issuperset(project.forms):
            continue
        seen.update(project.forms)
        has_side_build = any(name.startswith("side_builds") for name in project.forms)
        for build in project.builds:
            for script in scripts_of(build, project.files):
                probes = workbench.run(script, project.files, build.supplied[0], KEPT_KEYWORDS)
                assert probes["status"] == "passes", (seed, script)
                assert probes["release"] in project.releases or has_side_build, (seed, script)
