"""What the user has told the tool about a project."""

from typing import NamedTuple


class Stated(NamedTuple):
    value: str
    origin: str  # as a message cites it: "--kokkos-version", or the settings file


class Settings(NamedTuple):
    kokkos_version: Stated | None = None
    gpu_targets: tuple[str, ...] = ()
    kernels_dir: str = "third_party/gfx_kernels"  # from the project's root

    def kokkos_version_for(self, path: str) -> Stated | None:
        return self.kokkos_version
