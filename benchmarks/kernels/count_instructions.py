"""Counts the instructions of the kernel set's reductions and scans on AMD targets, beside rocPRIM's.

These are counts, not times, and need no GPU. The exit status is 1 if a target is missed.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
TARGETS = ("gfx942", "gfx1100")
TYPES = ("int", "float", "double")
OPERATORS = ("sum", "maximum", "product")
# By the names that the kernels have in against_rocprim.hip.
OPERATIONS = {
    "reduce": "reduce",
    "reduce8": "reduce<8>",
    "scan": "inclusive_scan",
    "block": "block_reduce<256>",
}
LEAST_RATIO_FOR_SUMS = 2.0
WAITS = ("s_waitcnt", "s_nop", "s_delay_alu", "s_clause")


class Comparison(NamedTuple):
    target: str
    operator: str
    operation: str
    type_name: str
    ours: int
    rocprim: int


def compile_kernels(clang: str, rocm: Path, library: Path, target: str) -> str:
    device_libraries = next(rocm.rglob("ockl.bc"), None)
    if device_libraries is None or not (rocm / "include" / "rocprim").is_dir():
        sys.exit(f"{rocm} must hold include/hip, include/rocprim and ROCm's device libraries (ockl.bc)")
    with tempfile.TemporaryDirectory() as headers:
        # Only these two, so that the folder's other headers do not replace the compiler's own.
        for name in ("hip", "rocprim"):
            Path(headers, name).symlink_to(rocm / "include" / name)
        command = [
            *(clang, "-x", "hip", "-std=c++17", "-O3", "--cuda-device-only", f"--offload-arch={target}"),
            *(f"--rocm-path={rocm}", f"--rocm-device-lib-path={device_libraries.parent}"),
            *(f"--hip-version={hip_version(rocm)}", "-isystem", headers, f"-I{library}"),
            *("-Wno-deprecated-declarations", "-S", "-o", "-", str(HERE / "against_rocprim.hip")),
        ]
        try:
            return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
        except FileNotFoundError:
            sys.exit(f"{clang} was not found; name a compiler with --clang")
        except subprocess.CalledProcessError:
            sys.exit(f"the kernels did not compile for {target}")


def hip_version(rocm: Path) -> str:
    header = (rocm / "include" / "hip" / "hip_version.h").read_text(encoding="utf-8")
    return ".".join(re.findall(r"#define HIP_VERSION_(?:MAJOR|MINOR|PATCH) +(\d+)", header))


def count_instructions(assembly: str, kernel: str) -> int:
    body = assembly.split(f"\n{kernel}:", 1)[1].split(".amdhsa_kernel", 1)[0]
    opcodes = re.findall(r"(?m)^\t([a-z]\w+)", body)
    return sum(not opcode.startswith(WAITS) for opcode in opcodes)


def compare(assembly: str, target: str) -> Iterable[Comparison]:
    for type_name in TYPES:
        overhead = count_instructions(assembly, f"copy_{type_name}")
        for operator in OPERATORS:
            for operation in OPERATIONS:
                kernel = f"{operation}_{operator}_{type_name}"
                ours = count_instructions(assembly, f"ours_{kernel}") - overhead
                rocprim = count_instructions(assembly, f"rocprim_{kernel}") - overhead
                yield Comparison(target, operator, operation, type_name, ours, rocprim)


def mean_ratio(comparisons: list[Comparison], operator: str) -> float:
    in_a_wave = [row for row in comparisons if row.operator == operator and row.operation != "block"]
    return geometric_mean(row.rocprim / row.ours for row in in_a_wave)


def print_table(comparisons: list[Comparison]) -> None:
    columns = [(operator, target) for operator in OPERATORS for target in TARGETS]
    cells = {row[:4]: f"{row.ours} / {row.rocprim}" for row in comparisons}
    print("| ours / rocPRIM |", " | ".join(f"{operator}, {target}" for operator, target in columns), "|")
    print("| --- " * (1 + len(columns)) + "|")
    for operation, title in OPERATIONS.items():
        for type_name in TYPES:
            counts = (cells[target, operator, operation, type_name] for operator, target in columns)
            print(f"| `{title}`, {type_name} |", " | ".join(counts), "|")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rocm", type=Path, help="the folder where HIP and rocPRIM are, such as /opt/rocm")
    parser.add_argument("--clang", default="clang++-22", help="the compiler (default: %(default)s)")
    parser.add_argument(
        "--library",
        type=Path,
        default=HERE.parents[1] / "migrator" / "kernels",
        help="the folder that holds gfx_wave/ (default: this checkout's)",
    )
    options = parser.parse_args()

    comparisons: list[Comparison] = []
    for target in TARGETS:
        assembly = compile_kernels(options.clang, options.rocm.resolve(), options.library, target)
        comparisons += compare(assembly, target)
    print_table(comparisons)
    print("\nrocPRIM's count over ours, as the geometric mean without block_reduce:")
    for operator in OPERATORS:
        print(f"  {operator}: {mean_ratio(comparisons, operator):.2f}")

    misses = [
        f"block_reduce of {row.type_name} takes more instructions than rocPRIM's on {row.target}"
        for row in comparisons
        if (row.operator, row.operation) == ("sum", "block") and row.ours > row.rocprim
    ]
    if mean_ratio(comparisons, "sum") < LEAST_RATIO_FOR_SUMS:
        misses.append(f"the mean for sums is below {LEAST_RATIO_FOR_SUMS}")
    for miss in misses:
        print(f"MISSED: {miss}")
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
