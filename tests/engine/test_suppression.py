import pytest

IGNORE = "migrate: ignore[old-word]"


@pytest.mark.parametrize(
    ("name", "text", "lines_left"),
    [
        ("a.sh", f"OLD # {IGNORE}\nOLD", [2]),
        ("a.sh", f"OLD\n  # {IGNORE} for the old cluster\r\nOLD\r\nOLD", [1, 4]),
        ("a.sh", "# migrate: ignore[faulty, old-word]\nOLD", []),
        ("a.sh", "# migrate: ignore[faulty]\nOLD", [2]),
        ("a.sh", "OLD # migrate: ignore", []),
        ("a.sh", f"# {IGNORE}\n# why\ncmake \\\n  -DA \\\n  OLD\nOLD", [6]),
        ("a.sh", f"# {IGNORE}\n\nOLD\nOLD", [4]),
        ("a.sh", f"# {IGNORE}\ncat <<'EOF'\nOLD\nEOF\nOLD", [5]),
        ("a.sh", f"# cmake OLD # {IGNORE}\nOLD", [2]),
        ("a.sh", f"# {IGNORE}\necho '('\nOLD", [3]),
        ("a.sh", f'echo "# {IGNORE}" OLD', [1]),
        ("a.cmake", f"# {IGNORE}\nset(A\n  OLD)\nOLD", [4]),
        ("a.cmake", f"set(A # {IGNORE}\n  OLD)\nOLD", [3]),
        ("a.cpp", f"// {IGNORE}\n#if A || \\\n  OLD\nOLD", [4]),
        ("a.cpp", f"/* {IGNORE} */\nint a =\n  OLD;\nOLD", [4]),
        ("a.cpp", f"// {IGNORE}\n#pragma OLD\nOLD", [3]),
        ("a.yml", f"a:\n  # {IGNORE}\n  run: >\n    cmake\n\n    OLD\n  b: OLD", [7]),
        ("a.md", f"<!-- {IGNORE} -->\n```sh\nOLD\n```\nOLD", [5]),
        ("a.rst", f".. {IGNORE}\n\n.. code:: sh\n\n   OLD\n\nOLD", [7]),
        ("a.sh", "OLD\n# migrate: ignore-file\nOLD FAULT crash", []),
        ("a.sh", "OLD\n\n# migrate: ignore-file[old-word]\nLINK:b", [4]),
        ("a.md", "Write `# migrate: ignore-file` there.\nOLD", [2]),
    ],
)
def test_what_a_comment_covers(box, name, text, lines_left):
    report = box.write({name: text}).report("--ignore", "unused-suppression")
    assert [finding["line"] for finding in report["findings"]] == lines_left
    assert not report["summary"]["failures"]


def test_a_suppressed_finding_is_not_fixed(box):
    box.write({"a.sh": f"OLD # {IGNORE}\nOLD"}).migrate("--fix")
    assert box.read("a.sh") == f"OLD # {IGNORE}\nNEW"


def test_an_unused_suppression_is_a_note(box):
    box.write({"a.sh": "OLD # migrate: ignore[old-word, faulty]\nx # migrate: ignore[oldword]"})
    first, second = box.report()["findings"]
    assert (first["rule"], first["level"]) == ("unused-suppression", "note")
    assert "`faulty`" in first["message"]
    assert "did you mean `old-word`" in second["message"]


def test_a_suppression_is_judged_only_for_the_rules_that_ran(box):
    box.write({"a.sh": f"OLD # {IGNORE}\nOLD # migrate: ignore\nx # {IGNORE}"})
    assert box.places() == box.places("--select", "old-word,unused-suppression") == ["a.sh:3"]
    assert box.places("--ignore", "old-word") == box.places("--select", "old-word") == []
