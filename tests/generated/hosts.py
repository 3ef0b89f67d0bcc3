"""Writes the steps of a build into a script, a CI file, a Dockerfile or a document.

Each host adds its text to the project, and returns the entry by which the judge runs it.
"""

import itertools
import json
import re
from dataclasses import dataclass
from textwrap import indent


@dataclass
class ShellTask:
    steps: list[str]
    variables: dict[str, list[str]]
    traits: set[str]
    # True if a user types it, and the project does not write it down.
    is_typed: bool = False
    # The steps that get Kokkos. If they leave it on the disk, they may run in a shell of their own.
    fetch: str = ""
    fetches_to_disk: bool = False

    def surround(self, form):
        self.steps = [steps for steps in (form.before, *self.steps, form.after) if steps]

    def fetch_with(self, pin):
        self.fetch = pin.before
        self.fetches_to_disk = pin.source == "folder"
        self.variables = pin.variables | self.variables

    @property
    def text(self):
        return "\n".join(steps for steps in (self.fetch, *self.steps) if steps)

    @property
    def rows(self):
        """Each combination of the variables' values."""
        combinations = itertools.product(*self.variables.values())
        return [dict(zip(self.variables, values, strict=True)) for values in combinations]

    @property
    def is_flat(self):
        """True if each line is a whole command, or is continued with a backslash."""
        return not re.search(r'<<|^#|(then|do|in|[{(]|="[^"\n]*)$', self.text, re.MULTILINE)


def write(task, project, random):
    weights = {script: 8, github_workflow: 3, gitlab_job: 3}
    if task.variables:
        weights |= {script_with_caller: 2, reusable_workflow: 1}
    if task.is_flat:
        weights[dockerfile] = 2
    if "'''" not in task.text and not re.search(r"\\.", task.text):
        weights[jenkins_stage] = 1
    # The pin in a document speaks for that document alone, so it cannot stand for the project's.
    if not task.fetch:
        weights[readme] = 2
    host = random.choices(list(weights), list(weights.values()))[0]
    project.forms.append(f"hosts: {host.__name__.replace('_', ' ')}")
    label = f"{random.choice(['amd', 'gpu', 'hip', 'rocm'])}{len(project.forms)}"
    return host(task, project, label, random)


def with_variables(task):
    """The task as plain shell, with a loop for each variable that has several values."""
    text = task.text if len(task.rows) == 1 else f"rm -rf build build-heat install\n{task.text}"
    for name, values in task.variables.items():
        if len(values) == 1:
            text = f"{name}={values[0]}\n{text}"
        else:
            # The end of a here-document may not be indented.
            body = text if "<<" in text else indent(text, "  ")
            text = f"for {name} in {' '.join(values)}; do\n{body}\ndone"
    return text


def script(task, project, label, random):
    path = random.choice([f"build-{label}.sh", f"scripts/{label}.sh", f"ci/{label}", f"jobs/{label}.slurm"])
    header = random.choice(["#!/bin/bash\n", "#!/usr/bin/env bash\n"])
    if path.endswith(".slurm"):
        header += "#SBATCH --nodes=1\n"
    project.files[path] = f"{header}set -e\n\n{with_variables(task)}\n"
    return f"./{path}"


def script_with_caller(task, project, label, random):
    """A script whose variables have defaults, which another script overrides."""
    defaults, *others = task.rows
    settings = "".join(f"{name}=${{{name}:-{value}}}\n" for name, value in defaults.items())
    project.files[f"scripts/{label}.sh"] = f"#!/bin/bash\nset -e\n{settings}{task.text}\n"
    calls = [f"scripts/{label}.sh"]
    for row in others:
        overrides = " ".join(f"{name}={value}" for name, value in row.items() if value != defaults[name])
        calls += ["rm -rf build build-heat install", f"{overrides} scripts/{label}.sh"]
    project.files[f"ci/{label}.sh"] = "\n".join(["#!/bin/bash", "set -e", *calls, ""])
    return f"ci/{label}.sh"


def yaml_command(text, depth):
    """Shell text as a YAML value whose key, or dash, is indented by `depth`."""
    if re.fullmatch(r"\w[^\n#]*", text) and ": " not in text:
        return text
    return "|\n" + indent(text, " " * (depth + 2))


def github_steps(task, context):
    """The steps, with each variable read from a context such as `matrix`, or else from the environment."""

    def expanded(text):
        for name in task.variables if context else ():
            text = text.replace(f"${{{name}}}", f"${{{{ {context}.{name.lower()} }}}}")
        return text

    lines = ["    steps:", "      - uses: actions/checkout@v4"]
    commands = [task.fetch, "\n".join(task.steps)] if task.fetches_to_disk else [task.text]
    clone = re.fullmatch(r"git clone -b (\S+) \S+ (\S+)", task.fetch)
    if clone and (context or "$" not in clone[1]):
        lines += ["      - uses: actions/checkout@v4", "        with:", "          repository: kokkos/kokkos"]
        lines += [f"          ref: {expanded(clone[1])}", f"          path: {clone[2]}"]
        del commands[0]
    lines += [f"      - run: {yaml_command(expanded(command), 8)}" for command in commands]
    return "\n".join(lines) + "\n"


def github_workflow(task, project, label, random):
    path = ".github/workflows/ci.yml"
    project.files.setdefault(path, "on: push\njobs:\n")
    lines = [f"  {label}:", "    runs-on: ubuntu-24.04"]
    if task.variables:
        lines += ["    strategy:", "      matrix:"]
        lines += [f"        {name.lower()}: [{', '.join(values)}]" for name, values in task.variables.items()]
    # Only a plain ${NAME} can be replaced with an expression.
    uses_environment = bool(task.variables) and (random.random() < 0.5 or needs_environment(task))
    if uses_environment:
        lines += ["    env:", *(f"      {name}: ${{{{ matrix.{name.lower()} }}}}" for name in task.variables)]
    project.append(path, "\n".join(lines) + "\n" + github_steps(task, None if uses_environment else "matrix"))
    return path


def needs_environment(task):
    return any(re.search(rf"\${{{name}[#:]", task.text) for name in task.variables)


def reusable_workflow(task, project, label, random):
    called = f".github/workflows/{label}.yml"
    lines = ["on:", "  workflow_call:", "    inputs:"]
    lines += [f"      {name.lower()}: {{type: string}}" for name in task.variables]
    lines += ["jobs:", "  build:", "    runs-on: ubuntu-24.04"]
    if needs_environment(task):
        lines += ["    env:", *(f"      {name}: ${{{{ inputs.{name.lower()} }}}}" for name in task.variables)]
    project.files[called] = "\n".join(lines) + "\n" + github_steps(task, "inputs")

    path = ".github/workflows/ci.yml"
    project.files.setdefault(path, "on: push\njobs:\n")
    for number, row in enumerate(task.rows):
        inputs = "".join(f"      {name.lower()}: {value}\n" for name, value in row.items())
        project.append(path, f"  {label}-{number}:\n    uses: ./{called}\n    with:\n{inputs}")
    return path


def gitlab_job(task, project, label, random):
    def section(key, text):
        commands = text.split("\n") if task.is_flat and "\\\n" not in text else [text]
        return f"  {key}:\n" + "".join(f"    - {yaml_command(command, 4)}\n" for command in commands)

    text = ""
    body = section("script", "\n".join(task.steps))
    if task.fetches_to_disk and not task.variables and random.random() < 0.5:
        text += f"fetch-{label}:\n{section('script', task.fetch)}  artifacts:\n    untracked: true\n\n"
        body = f"  needs: [fetch-{label}]\n{body}"
    elif task.fetch:
        body = section("before_script", task.fetch) + body

    if not task.variables:
        text += f"{label}:\n{body}\n"
    elif random.random() < 0.5:
        matrix = "\n        ".join(f"{name}: {json.dumps(values)}" for name, values in task.variables.items())
        text += f"{label}:\n  parallel:\n    matrix:\n      - {matrix}\n{body}\n"
    else:
        text += f".{label}:\n{body}\n"
        for number, row in enumerate(task.rows):
            variables = "".join(f'    {name}: "{value}"\n' for name, value in row.items())
            text += f"{label}-{number}:\n  extends: .{label}\n  variables:\n{variables}\n"
    project.append(".gitlab-ci.yml", text)
    return ".gitlab-ci.yml"


def dockerfile(task, project, label, random):
    path = f"docker/{label}/Dockerfile"
    defaults, *others = task.rows
    lines = ["FROM rocm/dev-ubuntu-24.04:6.2.4", 'SHELL ["/bin/bash", "-c"]', "COPY . ."]
    lines += [f"ARG {name}={value}" for name, value in defaults.items()]
    for commands in [task.fetch, "\n".join(task.steps)] if task.fetches_to_disk else [task.text]:
        lines.append("RUN " + re.sub(r"(?<!\\)\n", " && \\\\\n    ", commands))
    project.files[path] = "\n".join(lines) + "\n"
    if not others:
        return path
    calls = ["#!/bin/bash", f"docker build -f {path} ."]
    for row in others:
        overrides = [f"--build-arg {name}={value}" for name, value in row.items() if value != defaults[name]]
        calls.append(f"docker build -f {path} {' '.join(overrides)} .")
    project.files[f"docker/{label}/images.sh"] = "\n".join(calls) + "\n"
    return f"docker/{label}/images.sh"


def jenkins_stage(task, project, label, random):
    text = with_variables(task)
    body = text if "<<" in text else indent(text, "      ")
    project.append("Jenkinsfile", f"node {{\n  stage('{label}') {{\n    sh '''\n{body}\n    '''\n  }}\n}}\n")
    return "Jenkinsfile"


def readme(task, project, label, random):
    project.files.setdefault("README.md", "# heat\n\nA solver for the heat equation.\n")
    project.append("README.md", f"\nTo build it:\n\n```sh\n{with_variables(task)}\n```\n")
    return "README.md"
