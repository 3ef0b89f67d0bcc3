"""The manual agrees with the tool. `python -m tests.test_docs` rewrites what is generated."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from migrator import __version__
from migrator.registry import all_rules, known_rules
from tests.manual import with_real_output

ROOT = Path(__file__).parent.parent
REFERENCE = ROOT / "docs" / "rules.md"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
SECTIONS = ["What it finds", "Why it matters", "Example", "Fix safety"]


def reference():
    rules = known_rules().values()
    rows = "".join(f"| [`{rule.name}`](#{rule.name}) | {rule.summary} |\n" for rule in rules)
    pages = "".join(f"\n## {rule.name}\n\n{re.sub('(?m)^## ', '### ', rule.manual)}\n" for rule in rules)
    return (
        "# Rules\n\nThis page is generated from the rules by `make docs`. `migrate --explain "
        "RULE` prints one of them.\n\n"
        f"| rule | finds |\n| --- | --- |\n{rows}{pages}"
    )


def test_the_rule_reference_is_current():
    assert REFERENCE.read_text(encoding="utf-8") == reference(), "run `make docs`"


@pytest.mark.parametrize("name", sorted(all_rules()))
def test_each_rule_has_the_same_sections(name):
    assert re.findall(r"(?m)^## (.*)", all_rules()[name].manual) == SECTIONS


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)#?([\w-]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8")) if anchor else []
        assert not anchor or anchor in {
            re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
        }


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[2:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_command_runs_and_prints_what_the_page_shows(page, tmp_path):
    text = page.read_text(encoding="utf-8")
    assert text == with_real_output(text, tmp_path), "run `make docs`"


def test_a_wrong_output_is_replaced_and_a_wrong_command_fails(tmp_path):
    shown = "```console\n$ migrate --version\nmigrate 0\n```"
    assert with_real_output(shown, tmp_path) == shown.replace("migrate 0", f"migrate {__version__}")
    with pytest.raises(AssertionError, match="No such option"), TemporaryDirectory() as scratch:
        with_real_output("Run `migrate --mend`.", Path(scratch))


if __name__ == "__main__":
    REFERENCE.write_text(reference(), encoding="utf-8")
    for page in PAGES:
        with TemporaryDirectory() as scratch:
            page.write_text(
                with_real_output(page.read_text(encoding="utf-8"), Path(scratch)), encoding="utf-8"
            )
