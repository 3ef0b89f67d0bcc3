"""Pins in CI files. One holds for its job, with what the job extends and its matrix."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.facts.build_files import holding, names
from migrator.facts.versions.fetches import fetches
from migrator.facts.versions.pins import is_of_kokkos, resolve
from migrator.facts.versions.ranges import KokkosRange, union
from migrator.files.project import Project
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, decode
from migrator.syntax import yaml
from migrator.syntax.variables import assignments

_SHARED_BY_ALL_JOBS = ("env", "variables", "default", "before_script")
_WAITS_FOR = ("needs", "dependencies")


class Job(NamedTuple):
    source: Source
    entry: yaml.Entry

    def holds(self, offset: int) -> bool:
        return self.entry.start <= offset < self.entry.end


def job_at(source: Source, offset: int) -> Job:
    lineage = list(yaml.entry_at(source, offset).lineage())
    under_jobs = [entry for entry in lineage if entry.parent and entry.parent.key == "jobs"]
    return Job(source, under_jobs[-1] if under_jobs else lineage[max(0, len(lineage) - 2)])


@remembered
def _jobs(source: Source) -> list[Job]:
    top = yaml.outline(source).children
    return [Job(source, job) for entry in top for job in (entry.children if entry.key == "jobs" else [entry])]


@remembered
def _anchors(source: Source) -> dict[bytes, Job]:
    return {
        anchor[1]: job_at(source, anchor.start()) for anchor in re.finditer(rb"\s&([\w.-]+)", source.data)
    }


@remembered
def _pipeline(project: Project, source: Source) -> list[Job]:
    """This file's jobs, and those of the files that share GitLab templates with it."""
    sources, wanted, sought = {source: None}, _template_names(source), set[bytes]()
    while wanted:
        sought |= wanted
        found = holding(project, tuple(sorted(wanted)), (Language.YAML,))
        sources.update(dict.fromkeys(each for each in found if not wanted.isdisjoint(_template_names(each))))
        wanted = {name for each in sources for name in _template_names(each)} - sought
    return [job for each in sources for job in _jobs(each)]


@remembered
def _by_name(project: Project, source: Source) -> dict[str, Job]:
    return {job.entry.key: job for job in reversed(_pipeline(project, source))}


@remembered
def _template_names(source: Source) -> set[bytes]:
    """The templates that a file defines or uses."""
    lines = re.findall(rb"(?m)^\.[\w.-]+(?=:)|(?:extends:|!reference)[^\n]*(?:\n +- [^\n]*)*", source.data)
    return {name for line in lines for name in re.findall(rb"\.[\w.-]+", line)}


@remembered
def _parents(project: Project, source: Source) -> dict[Job, list[Job]]:
    """What each job takes settings from, the strongest first."""
    jobs = _pipeline(project, source)
    by_name = _by_name(project, source)
    parents = {}
    for job in jobs:
        text = job.source.data[job.entry.start : job.entry.end]
        bases = yaml.values(job.source, job.entry.child("extends"))
        bases += map(decode, re.findall(rb"""!reference\s*\[\s*["']?([\w.:-]+)""", text))
        anchors = _anchors(job.source)
        aliased = [anchors[alias] for alias in re.findall(rb"\s\*([\w.-]+)", text) if alias in anchors]
        parents[job] = [*(by_name[name] for name in reversed(bases) if name in by_name), *aliased]
    return parents


def _with_ancestors(job: Job, parents: dict[Job, list[Job]]) -> list[Job]:
    line = {job: None}
    pending = list(reversed(parents.get(job, [])))
    while pending:
        if (parent := pending.pop()) not in line:
            line[parent] = None
            pending += reversed(parents.get(parent, []))
    return list(line)


@remembered
def _heirs(project: Project, source: Source) -> dict[Job, list[list[Job]]]:
    """For each job or template, the jobs that run with its settings, each with all its ancestors."""
    parents = _parents(project, source)
    heirs: dict[Job, list[list[Job]]] = {}
    for job in parents:
        if not job.entry.key.startswith(".") and job.entry.key not in _SHARED_BY_ALL_JOBS:
            line = _line_of(project, job)
            for ancestor in line:
                heirs.setdefault(ancestor, []).append(line)
    return heirs


def together_with(project: Project, job: Job) -> set[Job]:
    """This job or template, the jobs that extend it, and all that they inherit or wait for."""
    lines = _heirs(project, job.source).get(job) or [_line_of(project, job)]
    found = {job, *(each for line in lines for each in line)}
    by_name = _by_name(project, job.source)
    pending = list(found)
    while pending:
        waiting = pending.pop()
        names = (name for key in _WAITS_FOR for name in yaml.values(waiting.source, waiting.entry.child(key)))
        awaited = {each for name in names if name in by_name for each in _line_of(project, by_name[name])}
        pending += awaited - found
        found |= awaited
    return found


def _line_of(project: Project, job: Job) -> list[Job]:
    return [*_with_ancestors(job, _parents(project, job.source)), *_shared(project, job.source)]


@remembered
def _shared(project: Project, source: Source) -> list[Job]:
    """The settings of all jobs: this file's, and those of the GitLab file that includes it."""
    top = project.source(".gitlab-ci.yml")
    sources = [source, top] if top and top is not source and names(top, source) else [source]
    return [
        Job(each, entry)
        for each in sources
        for entry in yaml.outline(each).children
        if entry.key in _SHARED_BY_ALL_JOBS
    ]


def _pin_of(line: tuple[Job, ...]) -> KokkosRange | None:
    def lookup(name: str) -> list[str]:
        of_jobs = (
            [
                value
                for each in assignments(job.source, name)
                if job.holds(each.start)
                for value in each.values
            ]
            for job in line
        )
        return next(filter(None, of_jobs), [])

    ranges = [
        found
        for job in line
        for fetch in fetches(job.source)
        if job.holds(fetch.offset) and is_of_kokkos(fetch) and (found := resolve(job.source, fetch, lookup))
    ]
    return union(ranges) if ranges else None


def _matrix_row(source: Source, offset: int) -> Iterator[Job]:
    """A row of a matrix may give its own version."""
    for entry in yaml.entry_at(source, offset).lineage():
        if (
            entry.kind == "item"
            and "matrix" in entry.key_path()
            and any(child.key for child in entry.children)
        ):
            yield Job(source, entry)


def pins_at(project: Project, source: Source, offset: int) -> list[KokkosRange | None]:
    """The pin of each job that runs this line; None for a job that has none."""
    if not _may_hold_pins(project, source):
        return [None]
    return _pins_of(project, job_at(source, offset), tuple(_matrix_row(source, offset)))


@remembered
def _may_hold_pins(project: Project, source: Source) -> bool:
    """Most CI files name no version, and need not be parsed."""
    top = project.source(".gitlab-ci.yml")
    return bool(fetches(source) or _template_names(source) or (top and names(top, source)))


@remembered
def _pins_of(project: Project, job: Job, row: tuple[Job, ...]) -> list[KokkosRange | None]:
    lines = _heirs(project, job.source).get(job) or [_line_of(project, job)]
    pins = [_pin_of((*row, *line)) for line in lines]
    # A job that only inherits a variable, as one that tests an earlier job's build does, has no say.
    voting = [pin for pin, line in zip(pins, lines, strict=True) if pin or _builds(line)]
    return voting or [None]


def _builds(line: list[Job]) -> bool:
    texts = (job.source.data[job.entry.start : job.entry.end] for job in line)
    return any(re.search(rb"\bc?make\s|\.(?:sh|bash|py)\b", text) for text in texts)
