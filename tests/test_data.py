"""The tables agree with each other, and a release is added by rows alone."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import migrator
from migrator.data import rows
from migrator.data.gpus import gpus
from migrator.data.options import ARCH, make_keywords, options
from migrator.data.releases import named, releases, version
from migrator.data.requirements import requirements_of
from migrator.data.rocm_releases import RemovedKind, hipcc_renames, removals_of_kind, rocm_releases
from migrator.registry import all_rules


def test_every_version_in_a_table_is_a_release():
    versions = {
        each for option in options().values() for each in (option.first, option.removed_in, *option.absent_in)
    }
    versions |= {keyword.first for keyword in make_keywords().values()}
    versions |= {version(row[key]) for row in rows("bundles") for key in row if "kokkos" in key and row[key]}
    assert versions - {None} <= set(releases())


def test_every_amd_option_has_its_gpu():
    keywords = {ARCH + keyword for gpu in gpus() for keyword in (gpu.keyword, gpu.legacy_keyword) if keyword}
    assert keywords == {option.name for option in options().values() if option.kind == "amd_gpu"}


def test_a_successor_exists_once_its_option_is_gone():
    replaced = [option for option in options().values() if option.successor]
    assert replaced
    assert all(options()[option.successor.upper()].exists_in(option.removed_in) for option in replaced)


def test_the_requirements_name_releases_and_never_fall():
    table = [requirements_of(release) for release in releases()]
    assert {row.since for row in table} == {version(row["since"]) for row in rows("requirements")}
    assert {row.rocm for row in table} - {None} <= set(rocm_releases())
    assert [row.cxx_standard for row in table] == sorted(row.cxx_standard for row in table)


def test_every_make_setting_maps_to_an_option():
    named = {setting.partition("=")[0] for row in rows("make_settings") for setting in row["cmake"].split()}
    assert named
    assert named <= {option.name for option in options().values()}


@pytest.mark.parametrize(
    ("rule", "names"),
    [
        ("old-hip-macro", [macro.name for macro in removals_of_kind(RemovedKind.PLATFORM)]),
        ("removed-hip-member", [member.name for member in removals_of_kind(RemovedKind.MEMBER)]),
        ("removed-gpu-target", [target.name for target in removals_of_kind(RemovedKind.TARGET)]),
        ("old-hipcc-name", [rename.name for rename in hipcc_renames()]),
    ],
)
def test_every_old_rocm_name_has_a_trigger(rule, names):
    triggers = {word.decode() for words in all_rules()[rule].triggers.values() for word in words}
    assert names
    assert [name for name in names if not any(word in name for word in triggers)] == []


@pytest.mark.parametrize(
    ("pin", "expected"),
    [
        ("4.2", "4.2.00 4.2.01"),
        ("4.2.0", "4.2.00"),
        ("4.1.99", "4.1.00 4.2.00"),
        ("4.3.07", "4.3.01"),
        ("2.9.00", "3.0.00"),
    ],
)
def test_a_pin_stands_for_releases(pin, expected):
    assert " ".join(map(str, named(pin))) == expected


def test_a_new_release_is_rows_in_the_tables(tmp_path):
    package = shutil.copytree(Path(migrator.__file__).parent, tmp_path / "tool" / "migrator")
    shutil.copytree(Path(__file__).parent.parent / "rules", package / "rules", dirs_exist_ok=True)
    with open(package / "data" / "releases.csv", "a") as table:
        table.write("9.0.0,\n")
    table = package / "data" / "options.csv"
    removed = table.read_text().replace("ARCH_ZEN2,host,3.2.00,", "ARCH_ZEN2,host,3.2.00,9.0.0")
    table.write_text(removed + "ARCH_FUTURE1,host,9.0.0,,,,\n")
    script = tmp_path / "project" / "go.sh"
    script.parent.mkdir()
    script.write_text("KOKKOS_VERSION=9.0.0\ncmake -DKokkos_ARCH_FUTURE1=ON\ncmake -DKokkos_ARCH_ZEN2=ON\n")
    command = [sys.executable, "-m", "migrator", "--output-format", "concise", script]
    report = subprocess.run(command, cwd=package.parent, capture_output=True, text=True).stdout
    assert "error[removed-option]: Kokkos 9.0 removed" in report
    assert "FUTURE1" not in report
