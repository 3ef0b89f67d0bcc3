"""The byte strings that the rules search for."""

from collections.abc import Iterable

from migrator.data.builtins import Kind, builtin_words
from migrator.languages import NOT_CPP, Language
from migrator.search import usual_cases

LEGACY_KEYWORDS = usual_cases(b"VEGA9", b"NAVI1")
FAMILY_WORDS = (b"VEGA", b"Vega", b"NAVI", b"Navi1", b"vega9", b"navi1")
ARCH_OPTIONS = (
    b"Kokkos_ARCH",
    b"KOKKOS_ARCH",
    b"Kokkos_Arch",
    b"Kokkos_arch",
    b"kokkos_arch",
    b"kokkos_ARCH",
)
GENERATOR = b"generate_makefile"
ENABLE_OPTIONS = (
    b"Kokkos_ENABLE_",
    b"KOKKOS_ENABLE_",
    b"Kokkos_Enable_",
    b"Kokkos_enable_",
    b"kokkos_ENABLE_",
)

# Any GPU code may reach a builtin through the project's own macros and functions.
_GPU_CODE = (b"__device__", b"__global__", b"<<<", b"LaunchKernel")
# A header with these may hold a constant that such code uses.
_VENDORS = (b"HIP", b"ROCM", b"hip/", b"AMD", b"__NVCC__", b"__CUDACC__")
TARGET_WORDS = (b"gfx", b"GFX", b"_ARCH_VEGA", b"_ARCH_NAVI")
UNSAFE_ATOMICS_FLAG = b"-munsafe-fp-atomics"


def outside_cpp(*words: bytes) -> dict[Language, tuple[bytes, ...]]:
    return dict.fromkeys(NOT_CPP, words)


def in_build_code(*words: bytes) -> dict[Language, tuple[bytes, ...]]:
    scripts = (Language.SHELL, Language.YAML, Language.DOCKER, Language.JENKINS)
    return dict.fromkeys((Language.CMAKE, Language.MAKE, *scripts), words)


def everywhere(*words: bytes) -> dict[Language, tuple[bytes, ...]]:
    return dict.fromkeys(Language, words)


def in_cpp(*words: bytes) -> dict[Language, tuple[bytes, ...]]:
    return {Language.CPP: words}


def in_python(*words: bytes) -> dict[Language, tuple[bytes, ...]]:
    return {Language.PYTHON: words}


def in_gpu_code(kinds: Iterable[Kind]) -> dict[Language, tuple[bytes, ...]]:
    """C++, and the kernels that Python holds in strings, that name a builtin of these kinds."""
    return dict.fromkeys((Language.CPP, Language.PYTHON), builtin_words(*kinds))


def in_or_near_gpu_code(kinds: Iterable[Kind]) -> dict[Language, tuple[bytes, ...]]:
    """Also the C++ that may use such a builtin by another name."""
    words = builtin_words(*kinds)
    return {Language.CPP: (*words, *_GPU_CODE, *_VENDORS), Language.PYTHON: words}


def in_cmake_and_make(*words: bytes) -> dict[Language, tuple[bytes, ...]]:
    return {Language.CMAKE: words, Language.MAKE: words}


def in_compiler_flags(*words: bytes) -> dict[Language, tuple[bytes, ...]]:
    return in_cmake_and_make(*words) | dict.fromkeys((Language.SHELL, Language.PYTHON, Language.JSON), words)
