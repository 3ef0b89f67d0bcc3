"""How much the terminal shows: folded notes, --all-notes and --quiet."""

import pytest

NOTE = "note[old-word]"


@pytest.mark.parametrize(
    ("number", "flags", "listed", "is_folded"),
    [(3, (), 3, False), (4, (), 0, True), (4, ("--all-notes",), 4, False)],
)
@pytest.mark.parametrize("format", ["full", "concise"])
def test_many_notes_with_one_cause_are_one_line(box, format, number, flags, listed, is_folded):
    box.write({"a.sh": "OLD_DOUBT\n" * number})
    text = box.migrate("--output-format", format, *flags).stdout
    assert text.count(NOTE) == listed
    assert (f"  {number}: Is it built?" in text) == is_folded
    assert f"Found {number} notes" in text


def test_json_lists_every_note(box):
    report = box.write({"a.sh": "OLD_DOUBT\n" * 9}).report("--quiet")
    assert (len(report["findings"]), report["summary"]["doubts"]) == (9, {"Is it built?": 9})


def test_quiet_prints_only_what_fails_the_gate(box):
    done = box.write({"a.sh": "OLD_DOUBT"}).migrate("-q")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    done = box.write({"b.sh": "OLD"}).migrate("--quiet", "--output-format", "concise")
    assert (done.returncode, [line[:4] for line in done.stdout.splitlines()]) == (1, ["b.sh"])
    assert box.migrate("--quiet", "--output-format", "github").stderr == ""
