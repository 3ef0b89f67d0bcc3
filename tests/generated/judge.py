"""Builds a project before and after a fix, and finds what differs."""

import itertools
from dataclasses import dataclass

import yaml

from tests.generated import forgiven, runners
from tests.generated.preprocessing import preprocess
from tests.generated.sample import write_files
from tests.generated.stand_in_kokkos import keywords, macros


@dataclass(frozen=True)
class ChangedBuild:
    build: str
    probe: str
    before: str | None
    after: str | None

    def __str__(self):
        before, after = (
            "not printed" if value is None else repr(value) for value in (self.before, self.after)
        )
        return f"{self.build}: {self.probe} was {before}, and is {after}"


def changed_builds(project, fixed_files, workbench):
    changed = {path for path, text in project.files.items() if fixed_files.get(path) != text}
    # No build reads a file of `sources`, and those files include only what is beside them.
    if changed - set(project.sources):
        for build in project.builds:
            yield from compare_build(project, build, fixed_files, workbench)
    if any(path.startswith("src/") for path in changed):
        yield from compare_sources(project, fixed_files, workbench)


def scripts_of(build, files):
    return [f"{build.first}\n{script}" for script in runners.scripts(build.entry, files)]


def compare_build(project, build, fixed_files, workbench):
    name = build.entry.splitlines()[0]
    old_scripts = scripts_of(build, project.files)
    try:
        new_scripts = scripts_of(build, fixed_files)
    except yaml.YAMLError as error:
        yield ChangedBuild(name, "the file", "YAML", str(error))
        return
    if len(new_scripts) != len(old_scripts):
        yield ChangedBuild(name, "the number of jobs", str(len(old_scripts)), str(len(new_scripts)))
        return

    jobs = enumerate(zip(old_scripts, new_scripts, strict=True), 1)
    for (number, (old_script, new_script)), release in itertools.product(jobs, build.supplied):
        before = workbench.run(old_script, project.files, release)
        after = workbench.run(new_script, fixed_files, release)
        if after != before:
            with_kept_names = workbench.run(old_script, project.files, release, forgiven.KEPT_KEYWORDS)
            where = f"{name}, job {number}, Kokkos {before.get('release')}"
            yield from differences(project, where, before, after, with_kept_names)


def compare_sources(project, fixed_files, workbench):
    """Preprocess each source for each GPU, release and build system that the project allows."""
    builds = [
        (release, system, gpu)
        for release, system in itertools.product(sorted(project.releases), project.systems)
        for gpu in dict.fromkeys(keywords(release, system).values())
    ]
    real = [macros(release, system, gpu) for release, system, gpu in builds]
    kept = [forgiven.with_kept_macros(macros(release, system, gpu), gpu) for release, system, gpu in builds]
    with workbench.folder() as old, workbench.folder() as new:
        write_files(old, project.files)
        write_files(new, fixed_files)
        for path in project.sources:
            old_results = preprocess(old, path, real + kept)
            new_results = preprocess(new, path, real)
            for index, (release, system, gpu) in enumerate(builds):
                before, after = {path: old_results[index]}, {path: new_results[index]}
                with_kept_names = {path: old_results[len(builds) + index], "gpu": gpu}
                where = f"{gpu} with {system}, Kokkos {release}"
                yield from differences(project, where, before, after, with_kept_names)


def differences(project, where, before, after, with_kept_names):
    for probe in before | after:
        value = after.get(probe)
        if value != before.get(probe) and not forgiven.is_forgiven(project, probe, value, with_kept_names):
            yield ChangedBuild(where, probe, before.get(probe), value)
