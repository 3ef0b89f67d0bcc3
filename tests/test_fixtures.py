"""Holds every fixture to the same invariants."""

import json
import re
import subprocess

import pytest

from migrator.registry import all_rules
from tests.cases import FAILS, NOTE, all_cases, contents, lay, marked, migrate, shell, snapshot

CASES = list(all_cases())
BOM = b"\xef\xbb\xbf"

# Each prints nothing for a file that its language accepts.
SYNTAX_JUDGES = {
    r"\.(sh|bash)$": "bash -n {}",
    r"\.(cmake|ctest)$|CMakeLists": "f=$(mktemp); (echo 'function(unused)'; cat {}; echo; echo 'endfunction()') > $f; cmake -P $f; rm $f",  # noqa: E501
    r"Makefile|\.mk$": "make -qf {} .never 2>&1 | grep -v 'No rule'",
    r"\.(cpp|hpp|h|c)$": "grep -v '#include' {} | cpp -x c++ -o /dev/null",
    r"\.py$": "python -m ast {} > /dev/null",
    r"\.json$": "python -m json.tool {} > /dev/null",
    r"\.ya?ml$": "python -c 'import sys, yaml; yaml.compose(open(sys.argv[1]))' {}",
}


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=[f"{case['folder']}: {case['name']}" for case in cases])


def changes_files(case):
    return any(case.get(key) for key in ("fixed", "like", "unsafe_fixed", "unsafe_fix"))


def laid(case, root, change=lambda data: data):
    return lay(
        root, {name: change(data) for name, data in contents(case["files"]).items()}, case.get("setup")
    )


def run(case, root, *arguments):
    return migrate(root, *case.get("args", []), *arguments)


def findings(case, root, *paths):
    return json.loads(run(case, root, "--output-format", "json", *paths).stdout)["findings"]


def sentences_in(message):
    return len(re.findall(r"[.?](?: |$)", re.sub(r"`[^`]*`", "code", message)))


def judge(case, root, before):
    for command, wanted in case.get("run", []):
        assert shell(root, command) == wanted, command
    for name, data in snapshot(root).items():
        for pattern, command in SYNTAX_JUDGES.items():
            if (
                before.get(name, data) != data
                and re.search(pattern, name)
                and (complaint := shell(root, command.format(name)))
            ):
                (root / name).write_bytes(before[name])
                assert shell(root, command.format(name)), f"the fix broke {name}: {complaint}"
                (root / name).write_bytes(data)


@each(CASES)
def test_reports_exactly_the_marked_lines(case, tmp_path):
    before = snapshot(laid(case, tmp_path))
    found = findings(case, tmp_path)
    assert {(f["path"], f["line"]) for f in found if f["level"] != "note"} == marked(case, FAILS)
    notes = {(f["path"], f["line"]) for f in found if f["level"] == "note"}
    assert notes == set() if case.get("quiet") else notes >= marked(case, NOTE)
    if case["folder"] in all_rules() and marked(case, FAILS):
        assert case.get("rule", case["folder"]) in {f["rule"] for f in found}
    if "level" in case:
        assert case["level"] in {f["level"] for f in found}
    for word in case.get("says", []):
        assert any(word in f["message"] for f in found), word
    for finding in found:
        assert sentences_in(finding["message"]) <= 3, "a message has two sentences, and the next step"
    assert run(case, tmp_path).exit_code == bool(marked(case, FAILS))
    assert snapshot(tmp_path) == before


@each([case for case in CASES if len(case["files"]) > 1])
def test_one_file_gets_the_answer_of_the_whole_tree(case, tmp_path):
    whole = findings(case, laid(case, tmp_path))
    for name in case["files"]:
        assert findings(case, tmp_path, "--force-exclude", name) == [f for f in whole if f["path"] == name]


@each(CASES)
def test_safe_fix_gives_the_expected_text(case, tmp_path):
    before = snapshot(laid(case, tmp_path))
    assert run(case, tmp_path, "--fix", "--no-comments").exit_code == case.get("exit_after", 0)
    after = snapshot(tmp_path)
    for name in case.get("like", {}):
        assert after.pop(name) != before[name]
    expected = {**before, **contents(case.get("fixed", {}))}
    assert after == {name: data for name, data in expected.items() if name not in case.get("like", {})}
    judge(case, tmp_path, before)


@each([case for case in CASES if case.get("fixed") or case.get("like")])
def test_comments_change_no_meaning_and_no_other_line(case, tmp_path):
    before = snapshot(laid(case, tmp_path))
    run(case, tmp_path, "--fix")
    after = snapshot(tmp_path)
    judge(case, tmp_path, before)
    for name in case.get("comment", []):
        assert re.search(rb"(//|/\*|#).*deprecated", after[name])
    for name, text in contents(case.get("commented", {})).items():
        assert after[name] == text
    for name, data in before.items():
        remaining = iter(after[name].split(b"\n"))
        fixed_lines = contents(case.get("fixed", {})).get(name, data).split(b"\n")
        unnamed = (line for line in data.split(b"\n") if not re.search(rb"(?i)kokkos|vega|navi|gfx", line))
        untouched = [line for line in unnamed if line in fixed_lines]
        assert all(line in remaining for line in untouched), name


@each([case for case in CASES if case.get("unsafe_fix") or case.get("unsafe_fixed")])
def test_unsafe_fix_leaves_a_green_gate(case, tmp_path):
    run(case, laid(case, tmp_path), "--fix", "--no-comments")
    before = snapshot(tmp_path)
    assert run(case, tmp_path, "--fix", "--unsafe-fixes", "--no-comments").exit_code == 0
    after = snapshot(tmp_path)
    assert after != before
    for name, data in contents(case.get("unsafe_fixed", {})).items():
        assert after[name] == data


@each([case for case in CASES if changes_files(case)])
@pytest.mark.parametrize("flags", [(), ("--unsafe-fixes",)], ids=["safe", "unsafe"])
def test_fix_settles_in_one_run_and_equals_the_diff(case, flags, tmp_path):
    fixed, patched = laid(case, tmp_path / "fixed"), laid(case, tmp_path / "patched")
    run(case, fixed, "--fix", *flags)
    once = snapshot(fixed)
    run(case, fixed, "--fix", *flags)
    assert snapshot(fixed) == once
    if patch := run(case, patched, "--diff", *flags).stdout_bytes:
        subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch, cwd=patched, check=True)
    assert snapshot(patched) == once


SAVED_AS = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "bom": lambda data: BOM + data,
    "latin-1": lambda data: data.replace("é".encode(), b"\xe9"),
    "no final newline": lambda data: data.removesuffix(b"\n"),
}


@each([case for case in CASES if "setup" not in case])
def test_a_file_as_people_save_it_gives_the_same_result(case, tmp_path):
    clean = laid(case, tmp_path / "clean")
    expected = findings(case, clean)
    run(case, clean, "--fix", "--unsafe-fixes")
    for form, change in SAVED_AS.items():
        saved = laid(case, tmp_path / form, change)
        assert findings(case, saved) == expected, form
        run(case, saved, "--fix", "--unsafe-fixes")
        for name in case["files"]:
            assert (saved / name).read_bytes() == change((clean / name).read_bytes()), (form, name)


@pytest.mark.parametrize("rule", sorted(all_rules()))
def test_each_rule_has_faults_and_near_misses(rule):
    kinds = {bool(marked(case, FAILS) or marked(case, NOTE)) for case in CASES if case["folder"] == rule}
    assert kinds == {True, False}
