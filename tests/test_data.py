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
