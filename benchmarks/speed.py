"""Times every interface of the tool on a tree, beside other tools: python -m benchmarks.speed TREE"""

import argparse
import json
import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import rivals
from benchmarks.installs import CHECKOUT, commit_all, copy_tree, environment, export_tool, git, install_tool
from benchmarks.measuring import Case, measure

_FORMATS = ("concise", "json", "github", "gitlab", "sarif")
_PROBES = {
    "C++": ("probe.cpp", "#if defined(KOKKOS_ARCH_VEGA90A)\nint tile = 64;\n#endif\n"),
    "CMake": ("probe.cmake", 'set(Kokkos_ARCH_VEGA90A ON CACHE BOOL "")\n'),
}
_KERNEL = """__global__ void sum%d(float* p) {
  float v = p[threadIdx.x];
  for (int d = 16; d > 0; d /= 2) v += __shfl_down(v, d);
  if ((threadIdx.x & (warpSize - 1)) == 0) atomicAdd(p, v);
}
"""
_HOOK = ("--hook", "--force-exclude")
_SHORT_RUNS = 5  # times more runs for what takes milliseconds


class Benchmark:
    def __init__(self, tree: Path, scratch: Path, tools: Path, runs: int) -> None:
        self.tree, self.scratch, self.tools, self.runs = tree, scratch, tools, runs
        self.programs = install_tool(tools / "migrate")
        self.copy = scratch / "copy"
        copy_tree(tree, self.copy)
        listed = os.fsdecode(git(self.copy, "ls-files", "-z")).split("\0")
        self.paths = [path for path in listed if (self.copy / path).is_file()]
        size = sum((self.copy / path).stat().st_size for path in self.paths)
        print(f"{tree.name}: {len(self.paths):,} files, {size / 1e6:,.0f} MB; {os.cpu_count()} cores")

    def migrate(self, name: str, folder: Path, *arguments: str | Path) -> Case:
        return Case(name, [self.programs / "migrate", *arguments], folder)

    def table(self, title: str, cases: Sequence[Case], runs: int) -> None:
        print(f"\n| {title} | CPU, ms | wall, ms | peak MB | CPU over the first row |\n{'| --- ' * 5}|")
        costs = measure(cases, runs)
        for case, (cpu, wall, megabytes) in zip(cases, costs, strict=True):
            cells = f"{cpu * 1000:,.0f} | {wall * 1000:,.0f} | {megabytes:.0f} | {cpu / costs[0].cpu:.2f}"
            print(f"| {case.name} | {cells} |", flush=True)

    def grep(self) -> None:
        self.table("whole tree", [rivals.ripgrep(self.tree), self.migrate("migrate", self.tree)], self.runs)

    def linters(self) -> None:
        programs = environment(self.tools / "others", "ast-grep-cli", "semgrep")
        others = [rival(self.tree, programs, self.scratch) for rival in (rivals.ast_grep, rivals.semgrep)]
        self.table("whole tree", [self.migrate("migrate", self.tree), *others], min(self.runs, 3))

    def move(self) -> None:
        programs = environment(self.tools / "others", "ast-grep-cli", "semgrep")
        api_rules = "old-kokkos-name,dead-macro-test"
        runs = ("", f"--ignore {api_rules}", "--to kokkos", f"--to kokkos --select {api_rules}")
        cases = [self.migrate(f"migrate {flags}", self.tree, *flags.split()) for flags in runs]
        self.table("a move", [rivals.ast_grep(self.tree, programs, self.scratch), *cases], self.runs)

    def interfaces(self) -> None:
        def restore() -> None:
            git(self.copy, "reset", "--quiet", "--hard")
            git(self.copy, "clean", "--quiet", "-d", "--force")

        baseline = ("--baseline", self.scratch / "baseline.json")
        flag_sets = ["--statistics", "--diff", *(f"--output-format {name}" for name in _FORMATS)]
        cases = [self.migrate("check", self.copy)]
        cases += [self.migrate(flags, self.copy, *flags.split()) for flags in flag_sets]
        cases += [
            self.migrate(flags, self.copy, *flags.split())._replace(restore=restore)
            for flags in ("--fix", "--fix --unsafe-fixes")
        ]
        cases += [
            self.migrate("--write-baseline", self.copy, "--write-baseline", *baseline),
            self.migrate("check with a baseline", self.copy, *baseline),
        ]
        self.table("interface", cases, self.runs)

    def hook(self) -> None:
        quiet = self._ten_quiet_files()
        small = self.scratch / "small"
        self._copy_files(quiet, small)
        cases = [Case("python -c 'import click'", [self.programs / "python", "-c", "import click"], small)]
        for place, folder in (("alone", small), ("in the tree", self.copy)):
            for name, text in _PROBES.values():
                (folder / name).write_text(text)
            commit_all(folder)
            cases.append(self.migrate(f"{place}, no finding", folder, *_HOOK, *quiet))
            cases += [
                self.migrate(f"{place}, a {kind} finding", folder, *_HOOK, name, *quiet[1:])
                for kind, (name, _) in _PROBES.items()
            ]
        self.table("ten files", cases, self.runs * _SHORT_RUNS)
        git(self.copy, "reset", "--quiet", "--hard", "HEAD~")

    def pre_commit(self) -> None:
        program = environment(self.tools / "pre-commit", "pre-commit") / "pre-commit"
        source, config = self.scratch / "source", self.scratch / "pre-commit.yml"
        export_tool(source)
        commit_all(source)
        revision = git(source, "rev-parse", "HEAD").decode().strip()
        idle = {"id": "idle", "name": "idle", "entry": "true", "language": "system"}
        ours = {"repo": source.as_uri(), "rev": revision, "hooks": [{"id": "migrate"}]}
        config.write_text(json.dumps({"repos": [{"repo": "local", "hooks": [idle]}, ours]}))
        os.environ["PRE_COMMIT_HOME"] = str(self.scratch / "hooks")
        subprocess.run(
            [program, "install-hooks", "-c", config], cwd=self.copy, check=True, capture_output=True
        )
        cases = [
            Case(f"{label}, {extent}", [program, "run", "-c", config, hook, *files], self.copy)
            for extent, files in (("ten files", ["--files", *self._ten_quiet_files()]), ("all files", ["-a"]))
            for label, hook in (("a hook that does nothing", "idle"), ("migrate", "migrate"))
        ]
        self.table("pre-commit", cases, self.runs)

    def scale(self) -> None:
        cases = []
        for copies in (1, 10):
            folder = self.scratch / f"times-{copies}"
            for number in range(copies):
                self._copy_files(self.paths[::10], folder / str(number))
            commit_all(folder)
            cases.append(self.migrate(f"{copies} x {len(self.paths[::10]):,} files", folder))
        self.table("scale", cases, self.runs)

    def file_size(self) -> None:
        cases = []
        for count in (200, 2000):
            folder = self.scratch / f"kernels-{count}"
            folder.mkdir()
            (folder / "sums.hip").write_text("".join(_KERNEL % number for number in range(count)))
            cases.append(self.migrate(f"{count:,} kernels, each with a finding", folder))
        self.table("one file", cases, self.runs)

    def _ten_quiet_files(self) -> list[str]:
        """Spread over the tree's source files that have no finding."""
        command = self.migrate("report", self.copy, "--output-format", "json").command
        report = json.loads(subprocess.run(command, cwd=self.copy, stdout=subprocess.PIPE).stdout)
        loud = {finding["path"] for finding in report["findings"]}
        kinds = (".cpp", ".hpp", ".cc", ".cxx", ".h", ".cu", ".hip", ".cmake", "CMakeLists.txt", ".py")
        quiet = [path for path in self.paths if path.endswith(kinds) and path not in loud]
        if len(quiet) < 10:
            raise SystemExit("The tree has fewer than ten source files with no finding.")
        return quiet[:: len(quiet) // 10][:10]

    def _copy_files(self, paths: Sequence[str], folder: Path) -> None:
        for path in paths:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(self.copy / path, folder / path)


def main() -> None:
    parts = ("grep", "linters", "move", "interfaces", "hook", "pre-commit", "scale", "file-size")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="it is only read")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument(
        "--tools", type=Path, default=CHECKOUT / "build/tools", help="for virtual environments"
    )
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        benchmark = Benchmark(options.tree.resolve(), Path(scratch), options.tools.resolve(), options.runs)
        for part in options.only:
            getattr(benchmark, part.replace("-", "_"))()


if __name__ == "__main__":
    main()
