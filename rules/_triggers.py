"""The byte strings that the rules search for."""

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

SHUFFLES_AND_VOTES = (b"shfl", b"SHFL", b"allot", b"BALLOT")
MASK_WORDS = (
    *(b"activemask", b"ACTIVEMASK", b"ctive_mask", b"lanemask", b"read_exec"),
    *(b"__popc", b"__ffs", b"__clz", b"__match_a"),
)
MASK_NAMES = (b"FULL_MASK", b"FINAL_MASK", b"LANE_MASK", b"ACTIVE_MASK", b"full_mask", b"FullMask")
SYNC_CALLS = (b"any_sync", b"all_sync", b"__reduce_", b"syncwarp", b"gfx_wave::")
GFX9_INSTRUCTIONS = (b"row_bcast", b"_dpp", b"Dpp", b"0, exec")
WAVE_CALLS = (*SHUFFLES_AND_VOTES, b"warpSize", b"lane_id", b"reqd_sub_group", *GFX9_INSTRUCTIONS)
SPLITS_BY_64 = (b"x & 63", b"x % 64", b"x & 0x3", b"x >> 6")
STEPS_OF_64 = (b"+ 64]", b"+64]")
WIDTH_WORDS = (
    *(b"warp", b"Warp", b"WARP", b"WAVE", b"Wave", b"wave_s", b"waveS", b"wavef", b"wave_w"),
    *(b"kLanes", b"LANES"),
)
OTHER_WIDTH_NAMES = (b"max_vector_", b"WF_SIZE", b"SIMD_SIZE", b"ub_group_size", b"ubGroupSize")
LAUNCH_WORDS = (b"<<<", b"hipLaunchKernelGGL")
TARGET_WORDS = (b"__gfx", b"__GFX")
ARCH_MACRO_WORDS = (b"_AMD_GFX", b"_ARCH_VEGA", b"_ARCH_NAVI", b"_ARCH_GFX")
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


def in_gpu_code(*words: bytes) -> dict[Language, tuple[bytes, ...]]:
    """C++, and the kernels that Python holds in strings."""
    return {Language.CPP: words, Language.PYTHON: words}


def in_cmake_and_make(*words: bytes) -> dict[Language, tuple[bytes, ...]]:
    return {Language.CMAKE: words, Language.MAKE: words}


def in_compiler_flags(*words: bytes) -> dict[Language, tuple[bytes, ...]]:
    return in_cmake_and_make(*words) | dict.fromkeys((Language.SHELL, Language.PYTHON, Language.JSON), words)
