"""What the user has told the tool about a project."""

from typing import NamedTuple

from migrator.config.patterns import matches

SETTINGS_FILE = ".migrate.toml"


class Stated(NamedTuple):
    value: str
    origin: str  # as a message cites it: "--kokkos-version", or the settings file


class Settings(NamedTuple):
    kokkos_version: Stated | None = None
    gpu_targets: tuple[str, ...] = ()
    kernels_dir: str = "third_party/gfx_kernels"  # from the project's root
    select: frozenset[str] | None = None  # None selects every rule
    ignore: frozenset[str] = frozenset()
    exclude: tuple[str, ...] = ()
    force_exclude: bool = False
    comments: bool = True
    baseline: str = ""  # absolute, or from the project's root
    per_file_ignores: tuple[tuple[str, frozenset[str]], ...] = ()
    per_file_kokkos_version: tuple[tuple[str, Stated], ...] = ()

    def kokkos_version_for(self, path: str) -> Stated | None:
        stated = [version for pattern, version in self.per_file_kokkos_version if matches(path, pattern)]
        return stated[-1] if stated else self.kokkos_version

    def selects(self, rule: str) -> bool:
        return (self.select is None or rule in self.select) and rule not in self.ignore

    def ignores_in(self, path: str, rule: str) -> bool:
        return any(rule in rules and matches(path, pattern) for pattern, rules in self.per_file_ignores)
