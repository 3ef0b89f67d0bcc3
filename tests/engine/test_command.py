"""Flags, exit statuses and the summary."""

import os
import pty
import shlex

import pytest

from migrator.report import FORMATS
from tests.engine.sandbox import REAL_RULES, Sandbox


@pytest.mark.parametrize("output_format", FORMATS)
@pytest.mark.parametrize(
    ("text", "status"), [("fine", 0), ("OLD_HELD", 0), ("OLD", 1), ("OLD_GUESS", 1), ("FAULT refuse", 2)]
)
def test_the_exit_status_is_the_same_in_every_format(box, output_format, text, status):
    box.write({"a.sh": text})
    assert box.migrate("--output-format", output_format).returncode == status
    assert box.read("a.sh") == text


@pytest.mark.parametrize(
    ("text", "flags", "status", "after"),
    [
        ("OLD", "--fix", 0, "NEW"),
        ("OLD OLD_GUESS", "--fix", 1, "NEW OLD_GUESS"),
        ("OLD OLD_GUESS", "--fix --unsafe-fixes", 0, "NEW NEW"),
        ("OLD", "--unsafe-fixes", 1, "OLD"),
        ("OLD", "--diff", 1, "OLD"),
        ("OLD", "--diff --fix", 1, "OLD"),
        ("OLD_GUESS", "--diff", 1, "OLD_GUESS"),
        ("OLD_HELD", "--diff", 0, "OLD_HELD"),
        ("OLD", "--exit-zero", 0, "OLD"),
        ("FAULT crash", "--exit-zero", 2, "FAULT crash"),
        ("OLD", "--fix --exit-non-zero-on-fix", 1, "NEW"),
        ("fine", "--fix --exit-non-zero-on-fix", 0, "fine"),
        ("OLD_NOTED\n", "--fix", 0, "# old is deprecated\nNEW\n"),
        ("OLD_NOTED\n", "--fix --no-comments", 0, "NEW\n"),
        ("OLD", "--fix --select linked-files", 0, "OLD"),
        ("OLD", "--fix --select old-*,faulty", 0, "NEW"),
        ("OLD", "--fix --select ALL --ignore old-word", 0, "OLD"),
    ],
)
def test_flags(box, text, flags, status, after):
    box.write({"a.sh": text})
    assert (box.migrate(*flags.split()).returncode, box.read("a.sh")) == (status, after)


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("--select old-wrod", "did you mean `old-word`"),
        ("--explain old-wrod", "did you mean `old-word`"),
        ("--kokkos-version latest", "no Kokkos version"),
        ("--kokkos-version 43", "no Kokkos 43"),
        ("--gpu-targets gxf90a", "did you mean `gfx90a`"),
        ("--config none.toml", "none.toml: no such file"),
        ("--baseline none.json", "none.json: no such baseline"),
        ("--write-baseline", "does not go with"),
        ("--statistics --output-format sarif", "no sarif format"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(box, flags, says):
    done = box.write({"a.sh": "OLD"}).migrate("--fix", *flags.split())
    assert (done.returncode, box.read("a.sh")) == (2, "OLD")
    assert says in done.stderr


def test_rules_are_listed_and_explained(box):
    assert "old-word            The word OLD, which should be NEW.\n" in box.migrate("--list-rules").stdout
    assert "OLD_GUESS an error" in box.migrate("--explain", "old-word").stdout


def test_the_summary_says_what_was_fixed_and_held_and_gives_each_advice_once(box):
    box.write({"a.sh": "OLD OLD OLD_HELD OLD_HELD OLD_GUESS"})
    assert box.report()["summary"]["advice"] == ["Wait."]
    assert box.migrate("--fix").stdout.split("\n\n")[-1].splitlines() == [
        "Fixed 2 findings in 1 file.",
        "Left: 1 error, 2 notes.",
        "1 has an unsafe fix.",
        "2 fixes are held back:",
        "  2: it is too early",
        "Facts: Kokkos 4.3 and later (assumed); ROCm 7.2 and later (assumed); GPUs gfx9 (assumed); "
        "AMD sources found file by file (read).",
        "Wait.",
        "Rebuild.",
        "Next: migrate --diff --unsafe-fixes",
    ]


def test_the_next_commands_lead_to_a_clean_run_and_keep_its_limits(box):
    box.write({"a b/a.sh": "OLD OLD_GUESS", "a b/skip.sh": "OLD", "c.sh": "OLD"})
    command, steps = "migrate 'a b' --exclude skip.sh", 0
    while command and steps < 9:
        done = box.migrate(*shlex.split(command)[1:])
        command, steps = (done.stderr or done.stdout).partition("Next: ")[2], steps + 1
    assert steps == 4
    assert box.contents() == {"a b/a.sh": b"NEW NEW", "a b/skip.sh": b"OLD", "c.sh": b"OLD"}


def test_statistics(box):
    rows = box.write({"a.sh": "OLD OLD OLD_GUESS"}).migrate("--statistics").stdout.splitlines()
    assert [row.split() for row in rows[1:3]] == [
        ["2", "old-word", "warning", "2", "0"],
        ["1", "old-word", "error", "0", "1"],
    ]


def test_the_output_file_is_not_checked_by_the_next_run(box):
    box.write({"a.sh": "OLD"})
    printed = box.migrate().stdout
    for _ in range(2):
        done = box.migrate("--output-file", "report.txt")
        assert (done.stdout, box.read("report.txt")) == ("", printed)
        assert "Found 1 warning" in done.stderr


def test_rule_names_are_completed(box):
    request = {
        "_MIGRATE_COMPLETE": "bash_complete",
        "COMP_WORDS": "migrate --select faulty,ol",
        "COMP_CWORD": "2",
    }
    assert box.migrate(env=request).stdout == "plain,faulty,old-word\n"


@pytest.mark.parametrize(("text", "shows_bar"), [("FAULT linger", True), ("fine", False)])
def test_a_terminal_gets_colour_and_a_bar_when_the_run_is_slow(box, text, shows_bar):
    box.write({"a.sh": text, "b.sh": "OLD"})
    ours, theirs = pty.openpty()
    box.migrate(stdout=theirs, stderr=theirs, env={"TERM": "xterm"})
    os.write(theirs, b"the end")
    shown = b""
    while b"the end" not in shown:
        shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert b"\x1b[33m" in shown
    assert (b"Checking" in shown) == shows_bar


@pytest.mark.parametrize("flags", ["", "--hook --force-exclude"])
def test_a_run_with_no_hit_loads_no_parser_and_no_click(tmp_path, flags):
    box = Sandbox(tmp_path / "project", REAL_RULES)
    box.write({"a.cpp": "int main() {}", "b.py": "x = 1", "c.sh": "ls"}).commit()
    done = box.migrate(*flags.split(), "a.cpp", "b.py", "c.sh", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "hyperscan" in imported) == (0, True)
    assert not imported & {"click", "libcst", "tree_sitter"}
