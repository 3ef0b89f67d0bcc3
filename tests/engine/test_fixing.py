"""What --fix writes, and that --diff gives the same."""

import os
import random
import shutil

import pytest

from tests.engine.sandbox import KOKKOS

AS_SAVED = {
    "crlf.sh": (b"a\r\nOLD_NOTED\r\n", b"a\r\n# old is deprecated\r\nNEW\r\n"),
    "mixed.sh": (b"OLD_NOTED\nOLD_NOTED\r\n", b"# old is deprecated\nNEW\n# old is deprecated\r\nNEW\r\n"),
    "bom.sh": (b"\xef\xbb\xbfOLD_NOTED\n", b"\xef\xbb\xbf# old is deprecated\nNEW\n"),
    "latin1.sh": (b"caf\xe9 OLD\n\xff\r\x0c\n", b"caf\xe9 NEW\n\xff\r\x0c\n"),
    "unended.sh": (b"a\r\nOLD_NOTED", b"a\r\n# old is deprecated\r\nNEW"),
    "with space/größe.sh": (b"OLD\n", b"NEW\n"),
    'odd"\\\n\tname.sh': (b"OLD\n", b"NEW\n"),
}
C_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


@pytest.mark.parametrize("env", [{}, C_LOCALE])
def test_every_other_byte_is_kept(box, env):
    box.write({name: before for name, (before, _) in AS_SAVED.items()}).commit()
    assert "größe.sh" in box.migrate(env=env).stdout
    assert box.migrate("--fix", env=env).returncode == 0
    assert box.contents() == {name: after for name, (_, after) in AS_SAVED.items()}


def test_the_mode_is_kept_and_a_build_tool_sees_the_change(box):
    path = box.write({"a.sh": "OLD"}).root / "a.sh"
    path.chmod(0o750)
    os.utime(path, (1, 1))
    box.migrate("--fix")
    assert (path.stat().st_mode & 0o777, path.stat().st_mtime > 1) == (0o750, True)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_utf16_file_is_reported_and_left(box, encoding):
    files = {"a.sh": "\ufeff\nx OLD".encode(encoding), "b.sh": "\ufefffine".encode(encoding)}
    (finding,) = box.write(files).report("--fix")["findings"]
    assert (finding["line"], finding["column"], finding["fix"]) == (2, 3, None)
    assert "a.sh is UTF-16" in finding["message"]
    assert box.contents() == files


def generated_files():
    generator = random.Random(6)
    lines = [b"OLD", b"OLD_NOTED OLD", b"-- a", b"\\ b", b"\xe9", *[b"same", b""] * 5]
    return {
        f"generated/{number}.sh": b"".join(
            generator.choice(lines) + generator.choice([b"\n", b"\n", b"\r\n", b" "])
            for _ in range(generator.randrange(60))
        )
        for number in range(60)
    }


@pytest.mark.parametrize("tool", [("git", "apply"), ("patch", "--binary", "-p1")])
def test_the_patch_gives_what_the_fix_writes(box, tool):
    if not shutil.which(tool[0]):
        pytest.skip(f"{tool[0]} is not installed")
    files = {name: before for name, (before, _) in AS_SAVED.items()} | generated_files()
    files |= {"links.sh": b"LINK:new/file.h LINK:empty.sh LINK:crlf.sh", "empty.sh": b""}
    patch = box.write(files).commit().migrate("--diff", text=False).stdout
    assert box.contents() == files
    box.call(*tool, input=patch, text=False, check=True)
    patched = box.contents()
    shutil.rmtree(box.root / "new")
    box.write(files).migrate("--fix")
    assert box.contents() == patched != files


def test_the_patch_shows_only_the_lines_that_change(box):
    box.write({"a.sh": "same\n" * 9 + "OLD\n" + "same\n" * 9})
    hunk = "@@ -7,7 +7,7 @@\n" + " same\n" * 3 + "-OLD\n+NEW\n" + " same\n" * 3
    assert box.migrate("--diff").stdout == "--- a/a.sh\n+++ b/a.sh\n" + hunk


@pytest.mark.parametrize(("text", "folder"), [("OLD\n", "src"), ("LINK:top.sh\n", ".")])
def test_a_patch_made_in_a_subfolder_applies_where_the_summary_says(box, text, folder):
    done = box.write({"src/a.sh": text}).commit().migrate("--diff", cwd="src")
    assert ("The patch applies in ..." in done.stderr) == (folder == ".")
    box.call("git", "apply", input=done.stdout, cwd=folder, check=True)
    assert box.migrate().returncode == 0


def test_a_fix_is_applied_whole_beyond_the_paths_given(box):
    box.write({"a.sh": "LINK:b.sh LINK:new/c.sh", "b.sh": "OLD"})
    assert box.report("--fix", "a.sh")["summary"]["extra_files"] == ["b.sh", "new/c.sh"]
    assert box.contents() == {"a.sh": b"done done", "b.sh": b"linked\nOLD", "new/c.sh": b"linked\n"}


@pytest.mark.parametrize(
    ("other", "files", "says"),
    [
        ("b.sh", {".migrate.toml": 'exclude = ["b.sh"]'}, "b.sh is excluded"),
        ("b.sh", {".migrate.toml": '[per-file-ignores]\n"b.sh" = ["linked-files"]'}, "the settings ignore"),
        ("b.sh", {"b.sh": "x\n# migrate: ignore-file"}, "`ignore-file` comment at b.sh:2"),
        ("b.sh", {"b.sh": "x # migrate: ignore[linked-files]"}, "`ignore` comment at b.sh:1"),
        ("b.sh", {"b.sh": "x".encode("utf-16")}, "b.sh is UTF-16"),
        ("b.sh", {"b.sh": "\0"}, "b.sh cannot be read as source"),
        ("kokkos/b.sh", {f"kokkos/{KOKKOS}": ""}, "kokkos/b.sh is in a copy of Kokkos"),
        ("../b.sh", {}, "outside the project"),
    ],
)
def test_a_fix_is_held_when_one_of_its_files_is_off_limits(box, other, files, says):
    before = box.write({"a.sh": f"LINK:{other}", **files}).contents()
    report = box.report("--fix", "a.sh")
    (finding,) = report["findings"]
    assert says in finding["message"]
    assert (finding["fix"], len(report["summary"]["held"]), box.contents()) == (None, 1, before)
