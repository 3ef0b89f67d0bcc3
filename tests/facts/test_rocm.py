import pytest

from migrator.config.settings import Stated
from migrator.data.releases import Version
from migrator.data.rocm_releases import rocm_releases, rocm_removals
from migrator.facts.rocm import doubt_about_release, rocm_for, rocm_pins

SEVEN = Version(7)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Dockerfile", "FROM rocm/dev-ubuntu-22.04:6.1.2-complete", "6.1.2"),
        ("Dockerfile", "FROM rocm/pytorch:rocm6.4_ubuntu24.04_py3.12_pytorch_release_2.6.0", "6.4"),
        ("Dockerfile", "FROM rocm/dev-ubuntu-24.04:latest", "latest"),
        ("Dockerfile", "ARG ROCM_VERSION=6.2\r\nFROM rocm/dev-ubuntu-22.04:${ROCM_VERSION}", "6.2"),
        ("go.sh", "wget https://repo.radeon.com/amdgpu-install/6.3.1/ubuntu/x.deb", "6.3.1"),
        ("go.sh", "module load PrgEnv-amd/8.5.0 amd/6.0.0 rocm/5.7.1", "6.0.0 5.7.1"),
        ("go.sh", "ROCM_VER=${ROCM_VER:-7.0.2}", "7.0.2"),
        ("go.sh", "spack install app +rocm ^hip@6.4.3", "6.4.3"),
        ("Makefile", "ROCM_PATH ?= /opt/rocm-5.4.3", "5.4.3"),
        ("ci.yml", 'matrix:\n  rocm_version: ["6.4", "7.1"]', "6.4 7.1"),
        ("ci.yml", "matrix:\n  rocm-version:\n    - 6.4\n    - 7.1", "6.4 7.1"),
        # These are no pins.
        ("go.sh", "spack install app ^hip@6.1:", ""),
        ("go.sh", "# module load rocm/5.7.1\necho 'tested with rocm/6.0'", ""),
        ("go.sh", "MIN_ROCM_VERSION=5.5\nif [ -d /opt/rocm-5.7 ]; then old; fi", ""),
        ("Dockerfile", "FROM rocm/megatron-lm:24.12", ""),
        ("CMakeLists.txt", "find_package(ROCM 0.7.3)\nif(ROCM_VERSION VERSION_LESS 5.5)\nendif()", ""),
        ("CMakeLists.txt", 'set(ROCM_VERSION "5.0")', ""),
        ("README.md", "module load rocm/5.7.1", ""),
        ("k.hip", "#if HIP_VERSION < 60000000\n#endif", ""),
    ],
)
def test_pins_and_their_spans(project_of, name, text, expected):
    pins = rocm_pins(project_of({name: text}))
    assert " ".join(pin.source.text(pin.start, pin.end) for pin in pins) == expected


def test_a_script_has_its_own_pin_and_a_source_meets_them_all(project_of):
    files = {"old.sh": "module load rocm/5.7.1", "new.sh": "\nmodule load rocm/7.0", "k.hip": ""}
    project = project_of({**files, "INSTALL.md": "    module load rocm/6.2"})
    found = {path: rocm_for(project, project.source(path)) for path in (*files, "INSTALL.md")}
    assert {path: (fact.value.in_words(), fact.place) for path, fact in found.items()} == {
        "old.sh": ("5.7.1", "old.sh:1"),
        "new.sh": ("7.0", "new.sh:2"),
        "INSTALL.md": ("6.2", "INSTALL.md:1"),
        "k.hip": ("5.7.1 to 7.0", "old.sh:1, new.sh:2"),
    }


@pytest.mark.parametrize(
    ("pin", "given", "counts"),
    [
        ("", None, True),
        ("module load rocm/6.4.3", None, False),
        ("module load rocm/6.4.3", "6.2", True),
        ("module load rocm/7.1", "6.2:6", False),
        ("", "6.2:7", True),
    ],
)
def test_whether_a_removal_counts(project_of, pin, given, counts):
    project = project_of({"go.sh": pin, "k.hip": ""}, rocm_version=given and Stated(given, "--rocm-version"))
    assert (not doubt_about_release(project, project.source("k.hip"), 0, SEVEN)) == counts


def test_every_version_in_the_removals_is_a_release():
    removals = rocm_removals().values()
    named = {release for each in removals for release in (each.removed_in, each.successor_since) if release}
    assert named
    assert named <= set(rocm_releases())
