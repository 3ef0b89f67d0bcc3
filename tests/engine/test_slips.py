"""Slips of the hand cost nothing, and hide nothing."""

import pytest

from tests.engine.sandbox import REAL_RULES, Sandbox

FLAG = "cmake -DKokkos_ARCH_VEGA90A=ON .."


@pytest.fixture
def project(tmp_path):
    return (
        Sandbox(tmp_path / "project", REAL_RULES)
        .write({"a.sh": f"{FLAG}\n", "README.md": "Hello\n"})
        .commit()
    )


@pytest.mark.parametrize("victim", ["a.sh", "README.md"])
def test_a_report_does_not_replace_a_source(project, victim):
    before = project.contents()
    assert project.migrate("--output-file", victim).returncode == 2
    assert project.contents() == before


@pytest.mark.parametrize("form", ["full", "concise", "json", "github", "gitlab", "sarif"])
def test_a_saved_report_is_not_checked_and_may_be_replaced(project, form):
    for _ in range(2):
        assert project.migrate("--output-format", form, "--output-file", "saved.txt").returncode == 1
        project.git("add", ".")
    assert project.places() == ["a.sh:1"]


@pytest.mark.parametrize("tail", [" [{}]", "[{}", "({})", ": {}", "-file [{}]"])
def test_a_mistyped_list_of_rules_silences_only_those(project, tail):
    for rule, status in (("unknown-option", 1), ("legacy-arch-option", 0)):
        project.write({"a.sh": f"{FLAG} # migrate: ignore{tail.format(rule)}\n"})
        assert project.migrate().returncode == status


@pytest.mark.parametrize(
    ("name", "text", "status"),
    [
        ("a.sh", f"echo '# migrate: ignore-file'\n{FLAG}\n", 1),
        ("a.sh", f'{FLAG} "it\'s" # migrate: ignore\n', 0),
        ("a.md", f"```\n# migrate: ignore-file\n```\n\n    {FLAG}\n", 1),
        ("a.cmake", "set(Kokkos_ARCH_VEGA90A ON) #[[ migrate: ignore ]]\n", 0),
        ("a.cpp", "/** migrate: ignore */\n#ifdef KOKKOS_ARCH_VEGA90A\n#endif\n", 0),
        ("a.bat", f"REM migrate: ignore\n{FLAG}\n", 0),
        ("a.cpp", "#ifdef KOKKOS_ARCH_VEGA90A\r#endif\r", 2),
        ("-x.sh", FLAG, 1),
    ],
)
def test_exit_status_for_a_file(project, name, text, status):
    assert project.write({name: text}).migrate(name).returncode == status


def test_a_baseline_holds_in_an_ascii_locale(project):
    project.write({"é.sh": FLAG}).migrate("--write-baseline")
    assert project.migrate(env={"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}).returncode == 0


def test_a_stray_table_in_pyproject_is_an_error(project):
    done = project.write({"pyproject.toml": "[tool.migrate]\n[per-file-ignores]\n"}).migrate()
    assert (done.returncode, "[tool.migrate.per-file-ignores]" in done.stderr) == (2, True)


def test_diff_installs_nothing(project):
    assert project.migrate("--install-kernels", "kernels", "--diff").returncode == 2
    assert not (project.root / "kernels").exists()


def test_the_next_command_stays_short(project):
    names = [f"{number}.sh" for number in range(50)]
    assert project.write(dict.fromkeys(names, FLAG)).report(*names)["summary"]["next"] == "migrate --fix"


def test_a_script_too_large_to_parse_is_fixed_without_a_comment(project):
    project.write({"a.sh": f"echo {'x ' * 600_000}\n{FLAG}\n"})
    assert project.migrate("--fix").returncode == 0
    assert project.read("a.sh").endswith("x \ncmake -DKokkos_ARCH_AMD_GFX90A=ON ..\n")


def test_yaml_too_large_to_parse_is_refused_by_name(project):
    done = project.write({"b.yml": f"a: [{'1,' * 600_000}]\nb: {FLAG}\n"}).migrate("--fix")
    assert (done.returncode, "b.yml is larger than the limit" in done.stderr) == (2, True)


def test_a_file_too_large_to_parse_holds_the_names_that_it_has(project):
    project.write({"a.sh": f"{FLAG}\n", "b.yml": f"a: [{'1,' * 600_000}]\nb: {FLAG}\n"})
    (finding,) = project.report("--fix", "a.sh")["findings"]
    assert (finding["level"], "b.yml cannot be read" in finding["message"]) == ("note", True)
