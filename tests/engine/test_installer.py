"""--install-kernels, and what it does with a copy that is there already."""

import shutil
import subprocess
from codecs import BOM_UTF8

import pytest

from migrator import __version__
from migrator.kernels import UMBRELLA, bundled_files, stamps
from tests.engine.sandbox import CHECKOUT

BUNDLED = {f"lib/{name}": data for name, data in bundled_files().items()}
WAVE = f"lib/{UMBRELLA}"
ADVICE = "migrate --install-kernels lib"


@pytest.fixture
def first_release(box):
    shutil.copytree(CHECKOUT / "fixtures/stored-by-0.1.0/kernels", box.root / "lib")
    return box


def written_by(release, text, monkeypatch):
    monkeypatch.setattr(stamps, "__version__", release)
    return stamps.stamped(text)


def install(box):
    return box.migrate("--install-kernels", "lib")


def test_three_headers_are_written_and_name_their_release(box):
    assert install(box).returncode == 0
    assert box.contents() == BUNDLED
    assert len(BUNDLED) == 3
    assert all(f"gfx_wave {__version__}," in box.read(name).splitlines()[0] for name in BUNDLED)
    again = install(box)
    assert (again.returncode, again.stdout.split(" in ")[0]) == (0, "Wrote no header")


@pytest.mark.parametrize("name", ["wave.hpp", "sycl.hpp"])
def test_a_header_needs_no_other_and_is_the_same_code_as_its_sources(box, name):
    def tokens(folder):
        command = ["c++", "-E", "-P", "-D__CUDACC__", f"-I{box.root}", f"{folder}/gfx_wave/{name}"]
        return subprocess.run(command, capture_output=True, check=True).stdout.split()

    box.write(
        {
            f"lib/gfx_wave/{name}": BUNDLED[f"lib/gfx_wave/{name}"],
            "sycl/sycl.hpp": "",
            "cuda_runtime_api.h": "",
        }
    )
    assert b"inclusive_scan(" in b"".join(tokens(box.root / "lib"))
    assert tokens(box.root / "lib") == tokens(CHECKOUT / "migrator/kernels")


@pytest.mark.parametrize("saved", [bytes, lambda data: BOM_UTF8 + data.replace(b"\n", b"\r\n")])
def test_the_copy_of_the_first_release_is_replaced_whole(first_release, saved):
    first_release.write({name: saved(data) for name, data in first_release.contents().items()})
    first_release.write({"lib/gfx_wave/ours.hpp": "// mine"})
    assert ADVICE in first_release.migrate().stdout

    assert install(first_release).returncode == 0
    left = first_release.contents()
    assert left.keys() == {*BUNDLED, "lib/gfx_wave/ours.hpp"}
    assert left[WAVE] == BUNDLED[WAVE]
    assert ADVICE not in first_release.migrate().stdout


@pytest.mark.parametrize("changed", [WAVE, "lib/gfx_wave/reduce.hpp"])
def test_one_changed_file_keeps_the_whole_copy(first_release, changed):
    before = first_release.write({changed: first_release.read(changed) + "// mine\n"}).contents()
    done = install(first_release)
    assert done.returncode == 2
    assert changed in done.stderr
    assert before.items() <= first_release.contents().items()
    assert ADVICE not in first_release.migrate().stdout

    (first_release.root / changed).unlink()
    assert install(first_release).returncode == 0
    assert first_release.contents()[WAVE] == BUNDLED[WAVE]
    assert first_release.contents().keys() == BUNDLED.keys()


def test_an_earlier_header_is_replaced_even_where_it_is_excluded(box, monkeypatch):
    box.write(
        {WAVE: written_by("0.0.9", b"// other code\n", monkeypatch), ".migrate.toml": 'exclude = ["lib"]'}
    )
    checked = box.migrate()
    assert checked.returncode == 0
    assert "migrate 0.0.9" in checked.stdout
    assert install(box).returncode == 0
    assert box.contents()[WAVE] == BUNDLED[WAVE]


def test_the_same_code_from_an_earlier_release_is_up_to_date(box, monkeypatch):
    header = written_by("0.0.9", BUNDLED[WAVE].partition(b"\n")[2], monkeypatch)
    assert ADVICE not in box.write({WAVE: header}).migrate().stdout
    assert (install(box).returncode, box.contents()[WAVE]) == (0, header)


def test_a_later_header_and_a_changed_one_are_kept(box, monkeypatch):
    for header in (written_by("99.0.0", b"// other code\n", monkeypatch), BUNDLED[WAVE] + b"// mine\n"):
        done = install(box.write({WAVE: header}))
        assert (done.returncode, box.contents()) == (2, BUNDLED | {WAVE: header})
        assert WAVE in done.stderr
