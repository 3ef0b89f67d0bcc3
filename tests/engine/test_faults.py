"""Whatever goes wrong, each file is wholly old or wholly new, and the others are still done."""

import os
import resource
import signal
import subprocess

import pytest

from migrator.files.reading import MAX_SIZE
from tests.engine.sandbox import REAL_RULES, Sandbox, environment

OLD = {"a.sh": b"LINK:b.sh LINK:new/c.sh", "b.sh": b"b", "d.sh": b"OLD"}
NEW = {"a.sh": b"done done", "b.sh": b"linked\nb", "new/c.sh": b"linked\n", "d.sh": b"NEW"}


def signalled_at(step, number):
    """Code that sends the signal before the given call among all those that touch the disk."""
    return f"""
import itertools
steps = itertools.count()
def counted(call):
    def step(*arguments):
        if next(steps) == {step}:
            os.kill(os.getpid(), {int(number)})
        return call(*arguments)
    return step
os.fsync, os.replace, os.unlink = map(counted, (os.fsync, os.replace, os.unlink))
"""


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_stopped_at_any_step_a_second_run_finishes_the_job(tmp_path, number):
    for step in range(99):
        box = Sandbox(tmp_path / str(step)).write(OLD)
        if box.migrate("--fix", env={"SABOTAGE": signalled_at(step, number)}).returncode == 0:
            break
        now = box.contents()
        assert all(now.get(name) in (OLD.get(name), NEW[name]) for name in NEW)
        if number == signal.SIGINT:
            assert len({now.get(name) == NEW[name] for name in ("a.sh", "b.sh", "new/c.sh")}) == 1
        assert box.migrate("--fix").returncode == 0
        assert box.contents() == NEW
    assert 10 < step < 98


def test_a_file_that_is_read_only_in_part_is_not_written(box):
    box.write({"d.sh": b"OLD and the rest"})
    short_reads = "whole = os.pread; os.pread = lambda descriptor, size, at: whole(descriptor, 4, at)"
    assert box.migrate("--fix", env={"SABOTAGE": short_reads}).returncode == 2
    assert box.contents() == {"d.sh": b"OLD and the rest"}


def test_a_fix_that_was_cut_short_is_not_finished_over_later_edits(box):
    kill_at_b = (
        "replace = os.replace; os.replace = lambda a, b: os._exit(9) if 'b.sh' in b else replace(a, b)"
    )
    box.write(OLD).migrate("--fix", env={"SABOTAGE": kill_at_b})
    done = box.write({"b.sh": "mine"}).migrate("--fix")
    assert (done.returncode, box.read("b.sh")) == (2, "mine")
    assert "b.sh has changed since" in done.stderr


def test_with_no_room_for_one_file_its_whole_fix_waits(box):
    large = {**OLD, "b.sh": b"b" * 9000}
    done = box.write(large).migrate(
        "--fix", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
    )
    assert (done.returncode, box.contents()) == (2, {**large, "d.sh": b"NEW"})
    assert (
        done.stderr == "migrate: b.sh: not written, nor the files that must change with it: file too large\n"
    )
    assert "Left: 2 warnings" in done.stdout
    assert box.migrate("--fix").returncode == 0


def test_a_read_only_file_holds_back_the_fixes_that_need_it(box):
    (box.write(OLD).root / "b.sh").chmod(0o444)
    done = box.migrate("--fix")
    assert (done.returncode, done.stderr) == (2, "migrate: b.sh: not written: it is read-only\n")
    assert "b.sh cannot be written" in done.stdout
    assert (box.read("a.sh"), box.read("b.sh"), box.read("d.sh")) == ("LINK:b.sh done", "b", "NEW")


def test_a_file_that_changed_since_it_was_read_is_not_overwritten(box):
    done = box.write({"edited.sh": "OLD\n", "later.sh": "FAULT meddle OLD"}).migrate("--fix")
    assert done.stderr == "migrate: edited.sh: not written: it has changed since it was read\n"
    assert box.read("edited.sh").startswith("OLD\n# saved meanwhile\n")
    assert (done.returncode, box.read("later.sh")) == (2, "FAULT meddle NEW")


def test_two_runs_at_once_apply_a_fix_once(box):
    box.write({**OLD, "e.sh": "FAULT linger"})
    runs = [subprocess.Popen([*box.command, "--fix"], cwd=box.root, env=environment()) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert box.contents() == {**NEW, "e.sh": b"FAULT linger"}


@pytest.mark.parametrize(
    ("fault", "says"),
    [
        ("refuse", "not checked: this cannot be read"),
        ("recurse", "not checked: it is nested too deeply"),
        ("crash", "not checked: internal error (KeyError"),
        ("grow", "not written: its fixes do not settle"),
    ],
)
def test_a_failure_in_one_file_is_one_line(box, fault, says):
    done = box.write({"a.sh": f"OLD FAULT {fault}", "b.sh": "OLD"}).migrate("--fix")
    (line,) = done.stderr.splitlines()
    assert line.startswith(f"migrate: a.sh: {says}")
    assert (done.returncode, box.read("a.sh"), box.read("b.sh")) == (2, f"OLD FAULT {fault}", "NEW")


def test_a_missing_or_unreadable_file_is_one_line(box):
    # Permissions would not stop root.
    deny = (
        "real = os.open; os.open = lambda path, *rest: real(path + 'x' * 300 * path.endswith('a.sh'), *rest)"
    )
    done = box.write({"a.sh": "", "b.sh": "OLD"}).migrate("--fix", "none.sh", ".", env={"SABOTAGE": deny})
    assert done.stderr.splitlines() == [
        "migrate: none.sh: no such file or directory",
        "migrate: a.sh: not checked: file name too long",
    ]
    assert (done.returncode, box.read("b.sh")) == (2, "NEW")


def test_a_file_over_the_size_limit_is_refused_only_if_a_rule_would_read_it(box):
    filler = b"1.0 " * (MAX_SIZE // 4)
    done = box.write({"data.txt": filler + b"1", "large.sh": filler + b"OLD"}).migrate()
    assert done.stderr == "migrate: large.sh: not checked: it is larger than the limit of 16 MiB\n"
    assert done.returncode == 2


def test_ctrl_c_ends_quietly(box):
    done = box.write({"a.sh": "OLD", "b.sh": "FAULT interrupt"}).migrate("--fix")
    assert (done.returncode, done.stdout, done.stderr, box.read("a.sh")) == (130, "", "", "OLD")


def test_a_closed_pipe_ends_quietly(box):
    reader, writer = os.pipe()
    os.close(reader)
    done = box.write({"a.sh": "OLD_HELD"}).migrate(stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("closed", [">&-", "2>&-", "<&- >&- 2>&-"])
@pytest.mark.parametrize(
    ("flags", "status"),
    [("", 1), ("--fix", 0), ("--diff", 1), ("--list-rules", 0), ("--help", 0), ("none", 2)],
)
def test_a_closed_stream_changes_nothing_else(box, closed, flags, status):
    done = box.write({"a.sh": "OLD"}).call("sh", "-c", f'"$@" {flags} {closed}', "sh", *box.command)
    assert (done.returncode, box.read("a.sh")) == (status, "NEW" if flags == "--fix" else "OLD")
    assert ("Traceback" in done.stderr, "internal error" in done.stderr) == (False, False)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="only Linux has a device that is always full")
@pytest.mark.parametrize("flags", ["", "--help", "--version"])
def test_output_to_a_full_disk_fails_in_one_line(box, flags):
    with open("/dev/full", "wb") as full:
        done = box.write({"a.sh": "OLD"}).migrate(*flags.split(), stdout=full)
    assert (done.returncode, done.stderr) == (2, "migrate: no space left on device\n")


@pytest.mark.parametrize("file", ["signal.py", "click/core.py", "migrator/run.py", "old_word.py"])
def test_ctrl_c_during_an_import_ends_quietly(box, file):
    interrupt = f"""
import sys
def interrupt(event, details):
    if event == "exec" and details[0].co_filename.endswith({file!r}):
        os.kill(os.getpid(), {int(signal.SIGINT)})
sys.addaudithook(interrupt)
"""
    done = box.write({"a.sh": "OLD"}).migrate("--fix", env={"SABOTAGE": interrupt})
    assert (done.returncode, done.stdout, done.stderr, box.read("a.sh")) == (130, "", "", "OLD")


def test_nothing_from_the_project_is_run(tmp_path):
    box = Sandbox(tmp_path / "project", REAL_RULES)
    trap = "open('sprung', 'w')\nargs = ['-DKokkos_ARCH_VEGA90A=ON']\n"
    box.write(dict.fromkeys(["click.py", "libcst.py", "json.py", "package.py", "setup.py"], trap))
    box.write({"monitor": "#!/bin/sh\ntouch sprung\n"}).commit()
    (box.root / "monitor").chmod(0o755)
    box.git("config", "core.fsmonitor", "./monitor")
    assert box.report("--fix")["summary"]["files"] == 6
    assert "sprung" not in box.contents()
