import pytest

from migrator.config.patterns import matches
from migrator.config.validation import kokkos_version


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        ("old", "a/old/b.sh", "a/older/b.sh"),
        ("old/", "a/old/b.sh", "bold/b.sh"),
        ("*.md", "docs/a.md", "a.mdx"),
        ("a/b", "a/b/c.sh", "x/a/b/c.sh"),
        ("./a", "a/c.sh", "x/a/c.sh"),
        ("/a", "a", "x/a"),
        ("./*.cu", "a/b.cu", "a/b.cuh"),
        ("a/**", "a/b/c.sh", "ab/c.sh"),
        ("**/gen/*.h", "gen/a.h", "regen/a.h"),
        ("a/**/c.sh", "a/c.sh", "a/bc.sh"),
    ],
)
def test_patterns(pattern, inside, outside):
    assert matches(inside, pattern)
    assert not matches(outside, pattern)


@pytest.mark.parametrize(
    ("files", "flags"),
    [
        ({".migrate.toml": 'ignore = ["old-word"]'}, ()),
        ({".migrate.toml": '\ufeffselect = ["faulty"]\r\n'}, ()),
        ({"pyproject.toml": '[tool.migrate]\nexclude = ["a.sh"]'}, ()),
        ({"pyproject.toml": "[tool.migrate]\nwrong = 1", ".migrate.toml": "select = []"}, ()),
        ({"ci/x.toml": 'ignore = ["old-word"]', ".migrate.toml": "wrong = 1"}, ("--config", "ci/x.toml")),
    ],
)
def test_where_settings_are_read(box, files, flags):
    assert box.write({"a.sh": "OLD", **files}).migrate(*flags).returncode == 0


def test_a_settings_file_below_the_root_is_not_passed_over_in_silence(box):
    (advice,) = box.write({"a/.migrate.toml": ""}).commit().report()["summary"]["advice"]
    assert "a/.migrate.toml is not read" in advice


def test_select_on_the_command_line_replaces_the_choice_in_the_file(box):
    box.write({"a.sh": "OLD", ".migrate.toml": 'select = ["faulty"]\nignore = ["old-word"]'})
    assert box.places("--select", "old-word") == ["a.sh:1"]


def test_excludes_and_ignores_of_the_flags_add_to_those_of_the_file(box):
    box.write({".migrate.toml": 'exclude = ["a"]\nignore = ["faulty"]'})
    (project,) = box.report("--show-settings", "--exclude", "b", "--ignore", "old-word")["projects"]
    assert project["settings"]["exclude"] == {"value": ["b", "a"], "place": "--exclude, .migrate.toml"}
    assert project["settings"]["ignore"]["value"] == ["faulty", "old-word"]


@pytest.mark.parametrize(
    ("written", "read"), [("4.3", "4.3"), ("4.3:", "4.3"), ("4.3:4.7", "4.3:4.7"), (":4.7", "3.0:4.7")]
)
def test_ranges_as_spack_writes_them(written, read):
    assert kokkos_version(written) == read


def test_per_file_settings(box):
    settings = """
        kokkos-version = "4.2"
        per-file-ignores = { "docs" = ["old-word"] }
        per-file-kokkos-version = { "legacy" = "3.7", "legacy/b.sh" = "4.0" }
    """
    box.write(dict.fromkeys(["a.sh", "docs/a.md", "legacy/a.sh", "legacy/b.sh"], "OLD"))
    box.write({".migrate.toml": settings})

    def versions(*flags):
        return {each["path"]: each["message"].split()[4] for each in box.report(*flags)["findings"]}

    assert versions() == {"a.sh": "4.2", "legacy/a.sh": "3.7", "legacy/b.sh": "4.0"}
    assert versions("--kokkos-version", "4.5") == {"a.sh": "4.5", "legacy/a.sh": "3.7", "legacy/b.sh": "4.0"}


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ('kokkos_version = "4.3"', "did you mean `kokkos-version`"),
        ("kokkos-version = 4.3", "kokkos-version: expected a string in quotes"),
        ('ignore = "old-word"', "ignore: expected a list"),
        ('per-file-ignores = { a = ["oldword"] }', "did you mean `old-word`"),
        ('per-file-kokkos-version = { a = "new" }', "no Kokkos version"),
        ('kokkos-version = "4.7:4.3"', "write the older release first"),
        ('rocm-version = "60200000"', "no ROCm version"),
        ('rocm-version = "6.2:24.04"', "there is no ROCm 24.04"),
        ('gpu-targets = ["gfx90a;gfx94"]', "unknown GPU target `gfx94`"),
        ('amd-sources = "src"', "amd-sources: expected a list"),
        ('kernels-dir = "../x"', "below the project's root"),
        ('comments = "no"', "true or false"),
        ("\nselect = ]", "line 2"),
        (b"# caf\xe9", "utf-8"),
    ],
)
def test_a_wrong_setting_is_one_clear_line(box, settings, says):
    done = box.write({".migrate.toml": settings}).migrate()
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2
    assert line.startswith("migrate: .migrate.toml: ")
    assert says in line
