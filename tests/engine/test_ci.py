"""The hooks, the action and the snippets of docs/ci.md, with the real rules."""

import json
import re
import shutil
import sys

import pytest
import yaml

from tests.engine.sandbox import CHECKOUT, KOKKOS, Sandbox

OLD, NEW = "cmake -DKokkos_ARCH_VEGA90A=ON ..\n", "cmake -DKokkos_ARCH_AMD_GFX90A=ON ..\n"
ACTION = (CHECKOUT / "action.yml").read_text()


def snippet(heading):
    page = (CHECKOUT / "docs/ci.md").read_text()
    return re.search(rf"(?ms)^## {heading}$.*?^```\w+\n(.*?)^```", page)[1]


@pytest.fixture
def project(box):
    return box.write({"build.sh": OLD}).commit()


@pytest.fixture(scope="module")
def hook_repository(tmp_path_factory):
    """This project in a repository of its own. pre-commit installs it once, into a folder beside it."""
    tool = Sandbox(tmp_path_factory.mktemp("hooks") / "tool")
    for name in ("migrator", "rules"):
        shutil.copytree(CHECKOUT / name, tool.root / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(CHECKOUT / name, tool.root)
    return tool.commit()


@pytest.fixture
def commit(project, hook_repository):
    """Commits everything with one of the hooks, which pre-commit is told to run at each step of a commit."""
    config = snippet("pre-commit").replace("REPOSITORY_URL", hook_repository.root.as_uri())
    config = config.replace("REVISION", hook_repository.git("rev-parse", "HEAD"))
    home = {"PRE_COMMIT_HOME": str(hook_repository.root.parent / "cache")}
    steps = ("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit")
    project.call("pre-commit", "install", *(f"--hook-type={step}" for step in steps), env=home, check=True)

    def commit(hook, message="Change"):
        project.write({".pre-commit-config.yaml": config.replace("id: migrate", f"id: {hook}")})
        project.git("add", ".")
        return project.call("git", "commit", "-m", message, env=home)

    return commit


def test_the_hooks_installed_by_pre_commit_from_a_git_url(project, commit):
    off_limits = {"old/a.sh": OLD, "lib/kokkos/a.sh": OLD}
    project.write({**off_limits, ".migrate.toml": 'exclude = ["old"]', "build.sh": f"\n{OLD}"})
    version = "set(Kokkos_VERSION_MAJOR 4)\nset(Kokkos_VERSION_MINOR 5)\nset(Kokkos_VERSION_PATCH 0)\n"
    project.write({f"lib/kokkos/{KOKKOS}": "", "lib/kokkos/CMakeLists.txt": version})

    refused = commit("migrate")
    assert "build.sh:2:" in refused.stderr
    assert (refused.returncode, project.read("build.sh")) == (1, f"\n{OLD}")
    assert commit("migrate-fix").returncode == 1
    assert project.read("build.sh").endswith(NEW)
    assert commit("migrate").returncode == 0
    assert {name: project.read(name) for name in off_limits} == off_limits


@pytest.mark.parametrize("hook", ["migrate", "migrate-fix"])
def test_the_hooks_run_once_and_leave_the_commit_message_alone(project, commit, hook):
    message = f"Stop using this\n\n{OLD.strip()}"
    done = commit(hook, message)
    assert (done.returncode, done.stderr.count("migrate")) == (0, 1)
    assert project.git("log", "-1", "--format=%B") == message


@pytest.mark.parametrize("hook", ["migrate", "migrate-fix"])
def test_the_hooks_run_for_a_commit_that_only_deletes_a_pin(project, commit, hook):
    project.write({".migrate.toml": 'kokkos-version = "4.1"'})
    assert commit(hook).returncode == 0
    (project.root / ".migrate.toml").unlink()
    assert commit(hook).returncode == 1
    assert project.read("build.sh").endswith(NEW if hook == "migrate-fix" else OLD)


@pytest.mark.parametrize(
    ("schema", "text"),
    [
        ("github-actions", ACTION),
        ("github-workflows", snippet("GitHub Actions")),
        ("gitlab-ci", snippet("GitLab CI")),
    ],
    ids=["action", "workflow", "gitlab"],
)
def test_the_ci_files_follow_their_schemas(box, schema, text):
    done = box.write({"a.yml": text}).call("check-jsonschema", "--builtin-schema", schema, "a.yml")
    assert done.returncode == 0, done.stdout


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint(box):
    # actionlint reads only an action's metadata, so its steps are given to it as a workflow too.
    action = yaml.safe_load(ACTION)
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": action["runs"]["steps"]}
    files = {
        "action.yml": ACTION,
        ".github/workflows/user.yml": snippet("GitHub Actions").replace("OWNER/REPOSITORY@REVISION", "./"),
        ".github/workflows/steps.yml": yaml.dump(
            {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"a": job}}
        ),
    }
    done = box.write(files).commit().call("actionlint")
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(("args", "status"), [("", 1), ("--exit-zero\nbuild.sh", 0)])
def test_the_action_annotates(project, tmp_path, args, status):
    (tmp_path / "migrate").symlink_to(sys.prefix)
    script = yaml.safe_load(ACTION)["runs"]["steps"][-1]["run"]
    done = project.call("bash", "-ec", script, env={"RUNNER_TEMP": str(tmp_path), "ARGS": args})
    assert (done.returncode, "file=build.sh,line=1" in done.stdout) == (status, True)


def test_the_gitlab_job_leaves_its_report(project):
    job = yaml.safe_load(snippet("GitLab CI"))["migrate"]
    assert project.call("sh", "-c", job["script"][-1]).returncode == 1
    (issue,) = json.loads(project.read(job["artifacts"]["reports"]["codequality"]))
    assert issue["location"]["path"] == "build.sh"


@pytest.mark.parametrize("command", ["make lint", "cmake -B ../out && ctest --test-dir ../out"])
def test_make_and_ctest_are_gates(project, command):
    preamble = "cmake_minimum_required(VERSION 3.20)\nproject(a NONE)\nenable_testing()\n"
    project.write({"Makefile": snippet("Make"), "CMakeLists.txt": preamble + snippet("CTest")})
    assert project.call("sh", "-c", command).returncode != 0
    assert project.write({"build.sh": NEW}).call("sh", "-c", command).returncode == 0
