"""Paths as GitHub and GitLab take them: from the top of the repository, wherever the command runs."""

import os

from migrator.files.project import Project
from migrator.files.roots import repository_root
from migrator.memo import remembered
from migrator.report.entries import Entry


def hosted_path(entry: Entry) -> str:
    return path_in_repository(entry.project, entry.diagnostic.source.path)


@remembered
def path_in_repository(project: Project, path: str) -> str:
    return os.path.relpath(os.path.join(project.root, path), repository_root(project.root))
