"""Reads the shell scripts out of a CI file, a Dockerfile or a document, as its own program would run them.

They know only what hosts.py writes, and whatever comments a fix adds to that.
"""

import itertools
import re
import shlex

import yaml


def scripts(entry, files):
    """One script for each job that this entry runs. Each starts from a fresh checkout."""
    if entry not in files:
        return [entry]
    if entry.startswith(".github/"):
        return github_jobs(entry, files, {})
    if entry == ".gitlab-ci.yml":
        return gitlab_jobs(load_yaml(files[entry]))
    if entry.endswith("Dockerfile"):
        return [docker_build(files[entry], {})]
    if entry.endswith("images.sh"):
        return docker_builds(files[entry], files)
    if entry == "Jenkinsfile":
        # Groovy joins continued lines before the shell sees them.
        return re.findall(r"sh '''(.*?)'''", files[entry].replace("\\\n", ""), re.DOTALL)
    if entry.endswith(".md"):
        return re.findall(r"^```sh\n(.*?)^```", files[entry], re.DOTALL | re.MULTILINE)
    return [entry]


def load_yaml(text):
    """Every value is read as text, so that a release stays as it is written."""
    return yaml.load(text, yaml.CBaseLoader)


def exports(variables):
    return "".join(f"export {name}={shlex.quote(value)}\n" for name, value in variables.items())


def own_shell(commands):
    return f"(\n{commands}\n)\n"


def combinations(matrix):
    return [dict(zip(matrix, values, strict=True)) for values in itertools.product(*matrix.values())]


def github_jobs(path, files, inputs):
    found = []
    for job in load_yaml(files[path])["jobs"].values():
        if "uses" in job:
            found += github_jobs(job["uses"].removeprefix("./"), files, job["with"])
            continue
        for row in combinations(job.get("strategy", {}).get("matrix", {})):
            script = exports(job.get("env", {})) + "".join(map(github_step, job["steps"]))
            for context, values in (("matrix", row), ("inputs", inputs)):
                for name, value in values.items():
                    script = script.replace(f"${{{{ {context}.{name} }}}}", value)
            found.append(script)
    return found


def github_step(step):
    if "run" in step:
        return own_shell(step["run"])
    if given := step.get("with"):
        return f"git clone -b {given['ref']} {given['repository']} {given['path']}\n"
    return ""


def gitlab_jobs(jobs):
    found = []
    for name, own_keys in jobs.items():
        job = jobs.get(own_keys.get("extends"), {}) | own_keys
        # A template runs only through the jobs that extend it, and artifacts are made where they are needed.
        if name.startswith(".") or "artifacts" in job:
            continue
        needed = "".join(own_shell("\n".join(jobs[other]["script"])) for other in job.get("needs", []))
        commands = "\n".join([*job.get("before_script", []), *job["script"]])
        for matrix in job.get("parallel", {"matrix": [{}]})["matrix"]:
            for row in combinations(matrix):
                found.append(needed + exports(job.get("variables", {}) | row) + commands)
    return found


def docker_build(text, arguments):
    script = ""
    # Docker drops comment lines first, also inside a continued instruction.
    for line in re.sub(r"(?m)^\s*#.*\n", "", text).replace("\\\n", "").splitlines():
        instruction, _, rest = line.partition(" ")
        if instruction == "ARG":
            name, _, default = rest.partition("=")
            script += exports({name: arguments.get(name, default)})
        elif instruction == "RUN":
            script += own_shell(rest)
    return script


def docker_builds(text, files):
    return [
        docker_build(files[path], dict(re.findall(r"--build-arg (\w+)=(\S+)", rest)))
        for path, rest in re.findall(r"(?m)^docker build -f (\S+)(.*)", text)
    ]
