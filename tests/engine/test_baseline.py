import pytest

BASELINE = ".migrate-baseline.json"


@pytest.fixture
def adopted(box):
    box.write({"LICENSE": "", "a.sh": "one OLD\ntwo OLD\n", "src/b.sh": "OLD\n", "src/c.sh": "LINK:d\n"})
    assert box.migrate("--write-baseline").returncode == 0
    return box


def stale(box, *flags):
    return [entry["path"] for entry in box.report(*flags)["summary"]["stale_baseline"]]


def test_it_survives_moved_lines_other_line_ends_and_other_wording(adopted):
    adopted.write({"a.sh": "\r\n\ttwo  OLD\r\nnew line\r\none OLD"})
    summary = adopted.report("--kokkos-version", "4.5")["summary"]
    assert (summary["warnings"], summary["baselined"], summary["stale_baseline"]) == (0, 4, [])
    assert adopted.migrate("b.sh", cwd="src").returncode == 0


def test_only_new_findings_are_reported_and_fixed(adopted):
    adopted.write({"a.sh": "three OLD\none OLD\ntwo OLD\ntwo OLD\n"})
    assert adopted.places() == ["a.sh:1", "a.sh:4"]
    assert adopted.migrate("--fix").returncode == 0
    assert adopted.read("a.sh") == "three NEW\none OLD\ntwo OLD\ntwo NEW\n"


def test_a_fix_does_not_change_a_line_that_is_in_the_baseline(box):
    box.write({"a.sh": "OLD LINK:b"}).migrate("--write-baseline", "--select", "old-word")
    assert "in the baseline" in box.report("--fix")["findings"][0]["message"]
    assert box.read("a.sh") == "OLD LINK:b"


def test_stale_entries_are_told_of_and_fail_nothing(adopted):
    adopted.write({"a.sh": "one OLD\n"})
    (adopted.root / "src/b.sh").unlink()
    assert stale(adopted) == ["a.sh", "src/b.sh"]
    assert stale(adopted, "src") == ["src/b.sh"]
    done = adopted.migrate()
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "Next: migrate --write-baseline")
    adopted.migrate("--write-baseline")
    assert stale(adopted) == []


@pytest.mark.parametrize("flags", ["a.sh", "src", "--select old-word", "--exclude src"])
def test_what_a_run_leaves_out_is_neither_stale_nor_dropped(adopted, flags):
    before = adopted.read(BASELINE)
    assert stale(adopted, *flags.split()) == []
    adopted.migrate("--write-baseline", *flags.split())
    assert adopted.read(BASELINE) == before


def test_a_file_that_fails_keeps_its_entries(adopted):
    before = adopted.read(BASELINE)
    assert stale(adopted.write({"a.sh": "FAULT crash"})) == []
    assert adopted.migrate("--write-baseline").returncode == 2
    assert adopted.read(BASELINE) == before


def test_a_baseline_of_another_name(box):
    box.write({"a.sh": "OLD"}).migrate("--write-baseline", "--baseline", "ci/known.json")
    assert (box.migrate().returncode, box.migrate("--baseline", "ci/known.json").returncode) == (1, 0)
    assert box.write({".migrate.toml": 'baseline = "ci/known.json"'}).migrate().returncode == 0


@pytest.mark.parametrize("text", ["<<<<<<<", "[]", '{"version": 2}', '{"version": 1, "findings": [{}]}'])
def test_a_damaged_baseline_is_refused_and_not_overwritten(box, text):
    done = box.write({BASELINE: text}).migrate("--write-baseline")
    assert (done.returncode, box.read(BASELINE)) == (2, text)
    assert f"{BASELINE}: not a baseline" in done.stderr
