"""The byte strings that the Kokkos rules search for."""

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
