"""The CMakeLists.txt and the Makefile that every project starts from."""

CMAKE_LISTS = """\
cmake_minimum_required(VERSION 3.21)
project(heat LANGUAGES NONE)

{cmake_early}{cmake_kokkos}{cmake_late}"""

MAKEFILE = """\
KOKKOS_DEVICES = HIP

all:
\t@echo built

{make_early}{make_kokkos}{make_late}"""


def build_files(traits, kokkos, slots):
    """`kokkos` is Kokkos's source folder as a shell names it, and `slots` is the text that the forms add."""
    if "installed" in traits:
        cmake_kokkos = "find_package(Kokkos REQUIRED)\n"
    else:
        cmake_kokkos = f"add_subdirectory({kokkos.replace('${', '$ENV{')} kokkos)\n"
    texts = dict.fromkeys(("cmake_early", "cmake_late", "make_early", "make_late"), "")
    texts |= {"cmake_kokkos": cmake_kokkos, "make_kokkos": f"include {kokkos}/Makefile.kokkos\n"} | slots
    files = {}
    if "cmake" in traits:
        files["CMakeLists.txt"] = CMAKE_LISTS.format(**texts)
    if "make" in traits:
        files["Makefile"] = MAKEFILE.format(**texts)
    return files


def configure_command(traits, kokkos):
    """The start of the command that configures Kokkos, alone or as a part of the project."""
    if "installed" in traits:
        return f"cmake -S {kokkos} -B build -DCMAKE_INSTALL_PREFIX=install -DKokkos_ENABLE_HIP=ON"
    return "cmake -S . -B build -DKokkos_ENABLE_HIP=ON"


def steps_after_configure(traits):
    if "installed" in traits:
        return (
            "cmake --build build --target install\ncmake -S . -B build-heat -DCMAKE_PREFIX_PATH=$PWD/install"
        )
    return "cmake --build build"
