"""The real rules on extreme and on damaged files. The caps only catch a run that has gone off the rails."""

import random
import resource

import pytest

from tests.engine import extremes
from tests.engine.fuzzing import damaged, fault_in
from tests.engine.sandbox import REAL_RULES, Sandbox


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))


def report_on(folder, files):
    """Each file is a project of its own, so that none is evidence for another."""
    box = Sandbox(folder / "projects", REAL_RULES)
    for name, text in files.items():
        box.write({f"{name}.d/{name}": text, f"{name}.d/.migrate.toml": ""})
    report = box.report(*(f"{name}.d" for name in files), preexec_fn=cap)
    return [each["path"].partition("/")[2] for each in report["findings"]], report["summary"]["failures"]


@pytest.mark.parametrize("name", ["a.cpp", "a.json"])
def test_a_line_of_ten_megabytes(tmp_path, name):
    assert report_on(tmp_path, {name: extremes.long_lines(10_000_000)[name]}) == ([name], [])


def test_ten_thousand_findings_in_a_file(tmp_path):
    assert report_on(tmp_path, {"a.sh": extremes.many_findings(10_000)["a.sh"]}) == (["a.sh"] * 10_000, [])


@pytest.mark.parametrize(
    "files",
    [extremes.long_lines(200_000), extremes.many_findings(200), extremes.deep_nesting(190)],
    ids=["long", "many", "deep"],
)
def test_within_the_limits_every_language_is_read(tmp_path, files):
    found, failures = report_on(tmp_path, files)
    assert (set(found), failures) == (files.keys(), [])


def test_deeper_nesting_is_read_or_refused_by_name(tmp_path):
    # In a kernel, what lies this deep is unknown: see tests/wave/test_large_inputs.py.
    files = {name: text for name, text in extremes.deep_nesting(5000).items() if not name.endswith(".hip")}
    found, failures = report_on(tmp_path, files)
    refused = [line.partition("/")[2].partition(":")[0] for line in failures if "is nested more than" in line]
    assert (sorted(found + refused), len(refused)) == (sorted(files), len(failures))
    assert "a.cpp" in refused


def test_yaml_that_would_crash_its_grammar_is_refused(tmp_path):
    files = {
        "dashes.yml": "- " * 300 + extremes.FLAG,
        "blocks.yml": "".join(f"{'  ' * depth}- a:\n# note\n" for depth in range(130)) + extremes.FLAG,
    }
    _, failures = report_on(tmp_path, files)
    assert ["is nested more than" in line for line in failures] == [True, True]


def test_a_very_long_word_in_a_kernel(tmp_path):
    kernel = f"{extremes.HIP}__global__ void f(int x) {{ x = {'a' * 300_000}; {extremes.MASK} }}\n"
    assert report_on(tmp_path, {"a.hip": kernel}) == (["a.hip"], [])


@pytest.mark.parametrize("seed", range(100))
def test_damaged_fixtures(seed):
    assert fault_in(damaged(random.Random(seed))) is None


@pytest.mark.parametrize(
    "files",
    [
        {"a.cmake": b"\xe9set(Kokkos_ARCH_VEGA90A ON)\n"},
        {"a.cpp": b"#if IS_ON(KOKKOS_ARCH_VEGA90A)\n#endif\n"},
        {"a.cpp": b"#if IS_ON(KOKKOS_ARCH_VEGA90A) || defined(KOKKOS_ARCH_VEGA908)\n#endif\n"},
    ],
)
def test_what_fuzzing_has_found(files):
    assert fault_in(files) is None


def test_the_fuzzer_notices_a_failure():
    assert "nested" in fault_in({"a.cpp": extremes.deep_nesting(999)["a.cpp"].encode()})
