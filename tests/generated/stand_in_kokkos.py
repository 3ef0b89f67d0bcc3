"""What each Kokkos release does with the AMD names, written apart from the tool's own tables."""

from functools import cache
from pathlib import Path

from tests.cases import snapshot

STAND_IN = Path(__file__).with_name("stand_in")
# The commits are those of the release tags. A generated submodule points at one.
COMMITS = {
    "3.6.01": "d19aab9981a2c447e832a7b4eb7b16992328fb14",
    "3.7.02": "1a0c2ff6daf1068c65529ec04c2c046177847869",
    "4.0.01": "62d2b6c879b74b6ae7bd06eb3e5e80139c4708e6",
    "4.1.00": "1a3ea28f6e97b4c9dd2c8ceed53ad58ed5f94dfe",
    "4.2.01": "e0dc0128e04f18c2bbbaefceef3616e7ddcfa3c4",
    "4.3.01": "6ecdf605e0f7639adec599d25cf0e206d7b8f9f5",
    "4.4.01": "15dc143e5f39949eece972a798e175c4b463d4b8",
    "4.5.01": "175257a51ff29a0059ec48bcd233ee096b2c0438",
    "4.7.01": "b95780f4ea5b50c765046a8b694a4f196837653d",
    "5.0.2": "dfceb77277e23361cccfbcf72c0468fd8475153e",
    "5.3.0": "dc826b0fad122b57fee60223e86154aecb8e60f4",
}
# No major or minor number has two digits, so releases are compared as text.
RELEASES = tuple(COMMITS)
LEGACY_NAMES = {
    "gfx906": "VEGA906",
    "gfx908": "VEGA908",
    "gfx90a": "VEGA90A",
    "gfx1030": "NAVI1030",
    "gfx1100": "NAVI1100",
}
NEWER_GPUS = ("gfx942", "gfx1103")
NEVER = "9"
# A keyword, its GPU, and for CMake and for Make the first release that has it and the first that lacks it.
KEYWORDS = [
    ("VOLTA70", "sm_70", ("3.0", NEVER), ("3.0", "5.0")),
    ("VEGA906", "gfx906", ("3.1", "5.3"), ("3.1", "5.0")),
    ("VEGA908", "gfx908", ("3.3", "5.3"), ("3.3", "5.0")),
    ("VEGA90A", "gfx90a", ("3.5", "5.3"), ("3.5", "5.0")),
    ("NAVI1030", "gfx1030", ("4.0", "5.3"), ("4.0", "5.0")),
    ("NAVI1100", "gfx1100", ("4.0.01", "4.5"), ("4.2", "5.0")),
    *((f"AMD_{gpu.upper()}", gpu, ("4.2", NEVER), ("4.3", "5.0")) for gpu in LEGACY_NAMES),
    ("AMD_GFX942", "gfx942", ("4.2", NEVER), ("4.2.01", "5.0")),
    ("AMD_GFX1103", "gfx1103", ("4.5", NEVER), ("4.5", "5.0")),
]


def keywords(release, system):
    """The keywords that "cmake" or "make" accepts in this release, each with its GPU."""
    accepted = {}
    for keyword, gpu, in_cmake, in_make in KEYWORDS:
        first, gone = in_cmake if system == "cmake" else in_make
        if first <= release < gone:
            accepted[keyword] = gpu
    return accepted


def legacy_macros(gpu):
    """The old macros of a GPU: its own, and its family's."""
    name = LEGACY_NAMES.get(gpu)
    return {f"KOKKOS_ARCH_{name}": "", f"KOKKOS_ARCH_{name[:4]}": ""} if name else {}


def macros(release, system, gpu):
    """What KokkosCore_config.h defines in a build for this GPU."""
    major, minor, patch = map(int, release.split("."))
    defined = {"KOKKOS_VERSION": str(major * 10000 + minor * 100 + patch)}
    if gpu == "sm_70":
        return defined | {"KOKKOS_ENABLE_CUDA": "", "KOKKOS_ARCH_VOLTA": "", "KOKKOS_ARCH_VOLTA70": ""}
    defined["KOKKOS_ENABLE_HIP"] = ""
    if release >= "4.2":
        defined[f"KOKKOS_ARCH_AMD_{gpu.upper()}"] = ""
        defined["KOKKOS_ARCH_AMD_GPU"] = f'"{gpu}"' if release >= "4.5" else ""
    if release < ("5.3" if system == "cmake" else "4.2"):
        defined |= legacy_macros(gpu)
    if gpu == "gfx1100" and release >= "4.5":
        defined.pop("KOKKOS_ARCH_NAVI", None)
    return defined


@cache
def source_tree(release):
    """The files of one release of the stand-in, by their paths."""
    major, minor, patch = release.split(".")
    blanks = {"<release>": release, "<major>": major, "<minor>": minor, "<patch>": str(int(patch))}
    for system in ("cmake", "make"):
        blanks[f"<{system} keywords>"] = " ".join(map("=".join, keywords(release, system).items()))
    files = {}
    for path, data in snapshot(STAND_IN / "kokkos").items():
        if release >= "5.0" and path in ("Makefile.kokkos", "generate_makefile.bash"):
            continue
        files[path] = data.decode()
        for blank, value in blanks.items():
            files[path] = files[path].replace(blank, value)
    return files
