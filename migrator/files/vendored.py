"""Copies of Kokkos inside a project: evidence of its version, and never a target."""

from migrator.files.project import Project
from migrator.memo import remembered

KOKKOS_MARKER = "core/src/Kokkos_Core.hpp"


def vendored_root(project: Project, path: str) -> str | None:
    """The folder of the Kokkos copy that holds this path. Kokkos's own repository is no copy."""
    return _root_at_or_above(project, path.rpartition("/")[0])


@remembered
def _root_at_or_above(project: Project, folder: str) -> str | None:
    if not folder:
        return None
    return folder if project.exists(f"{folder}/{KOKKOS_MARKER}") else vendored_root(project, folder)
