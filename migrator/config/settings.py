"""What the user has told the tool about a project."""

from typing import NamedTuple

from migrator.config.patterns import matches

SETTINGS_FILE = ".migrate.toml"


class Stated(NamedTuple):
    value: str  # `4.3` for that release and later, or a range such as `4.3:4.7`
    origin: str  # as a message cites it: "--kokkos-version", or the settings file


class Move(NamedTuple):
    """The targets of `--to`. Each is empty where the project stays as it is."""

    kokkos: str = ""  # a version, such as `5.0` or `5.0.2`
    rocm: str = ""
    gpus: tuple[str, ...] = ()

    def in_words(self) -> str:
        releases = [
            f"{name} {version}" for name, version in (("Kokkos", self.kokkos), ("ROCm", self.rocm)) if version
        ]
        return ", ".join([*releases, *self.gpus])


class Settings(NamedTuple):
    to: Move = Move()
    kokkos_version: Stated | None = None
    rocm_version: Stated | None = None
    gpu_targets: tuple[str, ...] = ()
    amd_sources: tuple[str, ...] = ()
    compile_commands: str = ""  # absolute, or from the project's root
    kernels_dir: str = "third_party/gfx_kernels"  # from the project's root
    select: frozenset[str] | None = None  # None selects every rule
    ignore: frozenset[str] = frozenset()
    exclude: tuple[str, ...] = ()
    force_exclude: bool = False
    comments: bool = True
    baseline: str = ""  # absolute, or from the project's root
    per_file_ignores: tuple[tuple[str, frozenset[str]], ...] = ()
    per_file_kokkos_version: tuple[tuple[str, Stated], ...] = ()
    origins: frozendict[str, str] = frozendict()  # by field: the flag or the file that set it

    def with_flags(self, flags: Settings) -> Settings:
        """A flag wins over the file, but `exclude` and `ignore` add to it."""
        given = {field: getattr(flags, field) for field in flags.origins}
        origins = {**self.origins, **flags.origins}
        both = {"exclude": flags.exclude + self.exclude, "ignore": flags.ignore | self.ignore}
        if flags.select:
            del both["ignore"]
            given["ignore"] = flags.ignore
            if not flags.ignore:
                origins.pop("ignore", None)
        for field in both.keys() & self.origins.keys() & flags.origins.keys():
            given[field] = both[field]
            origins[field] = f"{flags.origins[field]}, {self.origins[field]}"
        return self._replace(**given, origins=frozendict(origins))

    def kokkos_version_for(self, path: str) -> Stated | None:
        stated = [version for pattern, version in self.per_file_kokkos_version if matches(path, pattern)]
        return stated[-1] if stated else self.kokkos_version

    def selects(self, rule: str) -> bool:
        return (self.select is None or rule in self.select) and rule not in self.ignore

    def ignores_in(self, path: str, rule: str) -> bool:
        return any(rule in rules and matches(path, pattern) for pattern, rules in self.per_file_ignores)
