"""A wheel holds the whole tool, and does the main job away from the checkout."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
IGNORED = shutil.ignore_patterns("__pycache__")


def test_a_wheel_holds_every_source_file_and_runs(tmp_path):
    tree, site = tmp_path / "tree", tmp_path / "site"
    for folder in ("migrator", "rules", "tests"):
        shutil.copytree(ROOT / folder, tree / folder, ignore=IGNORED)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, tree)
    expected = {path.relative_to(tree).as_posix() for path in tree.glob("[mr]*/**/*.*")}
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, tree], check=True
    )

    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {
            name.replace("migrator/rules/", "rules/") for name in wheel.namelist() if ".dist-info" not in name
        }
        wheel.extractall(site)
    assert packed == expected

    example = shutil.copytree(ROOT / "examples" / "heat", tmp_path / "heat")
    subprocess.run([sys.executable, "-m", "migrator", "--fix", example], cwd=site, check=True)
    assert "-DKokkos_ARCH_AMD_GFX90A=ON" in (example / "scripts" / "build-kokkos.sh").read_text()
