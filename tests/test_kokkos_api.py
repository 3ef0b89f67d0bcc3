"""The tables of Kokkos's changed API, and the count that a plain run gives."""

import json
import re

import pytest

from migrator.data.kokkos_api import api_changes, kokkos_macros
from tests.cases import lay, migrate


def a_use_of(change):
    if change.kind == "member":
        owner = f"Kokkos::{change.owners[0]}<int********>"
        joint = "()." if change.old.endswith("()") and "static" not in change.marks else "::"
        return f"auto x = {owner}{joint}{change.old};"
    return {
        "header": f"#include <{change.old}>",
        "argument": f'auto x = "{change.old}=1";',
        "environment": f'int x = setenv("{change.old}", "1", 1);',
    }.get(
        change.kind,
        f"auto x = {change.old}(simd);" if "simd" in change.marks else f"auto x = {change.old}(1);",
    )


@pytest.fixture(scope="module")
def every_row(tmp_path_factory):
    """A project with a file for each row that is a plain name."""
    changes = [change for change in api_changes() if change.kind not in ("call", "implied")]
    rows = {f"row{number}.cpp": change for number, change in enumerate(changes)}
    files = {
        name: f"{a_use_of(change)}\n#include <Kokkos_OffsetView.hpp>\n".encode()
        for name, change in rows.items()
    }
    return lay(tmp_path_factory.mktemp("rows"), files), rows


def reported(root, *arguments):
    findings = json.loads(migrate(root, "--output-format", "json", *arguments).stdout)["findings"]
    return {finding["path"] for finding in findings}


def test_a_move_reports_every_row(every_row):
    root, rows = every_row
    assert [rows[name].old for name in rows.keys() - reported(root, "--to", "kokkos")] == []


def test_a_plain_run_reports_every_row_that_has_a_trigger(every_row):
    root, rows = every_row
    gone = {name for name, change in rows.items() if change.trigger and change.lifetime.gone_in}
    assert [rows[name].old for name in gone - reported(root, "--kokkos-version", "5.3")] == []


def test_each_rewrite_has_one_comment_of_at_most_80_columns(every_row):
    root, rows = every_row
    patch = migrate(root, "--to", "kokkos", "--diff").stdout
    comments = re.findall(r"(?m)^\+(// .*deprecated.*)", patch)
    assert len(comments) == sum(bool(change.new) for change in rows.values())
    assert max(map(len, comments)) <= 80


def test_each_row_says_what_to_write_and_has_its_releases_in_order():
    for change in api_changes():
        releases = list(filter(None, change.lifetime))
        assert change.new or change.advice, change.old
        assert releases and releases == sorted(releases), change.old


def test_a_test_of_any_macro_that_is_gone_is_reported(tmp_path):
    gone = {f"{name}.hpp" for name, macro in kokkos_macros().items() if macro.kind not in ("", "switch")}
    lay(tmp_path, {name: f"#ifdef {name.removesuffix('.hpp')}\n#endif\n".encode() for name in gone})
    assert reported(tmp_path, "--to", "kokkos") == gone


def test_a_plain_run_stops_counting(tmp_path):
    lay(tmp_path, {"a.cpp": b"Kokkos::Impl::Timer t;\n" * 80})
    assert "At least 50 places" in migrate(tmp_path).output


def test_a_hook_run_does_not_count(tmp_path):
    lay(tmp_path, {"a.cpp": b"Kokkos::Impl::Timer t;\n"})
    assert "--to kokkos" in migrate(tmp_path).output
    assert "--to kokkos" not in migrate(tmp_path, "a.cpp").output
