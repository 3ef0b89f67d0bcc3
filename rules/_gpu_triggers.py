"""The words that make a file worth reading for the wave-size rules."""

from migrator.languages import Language

SHUFFLE_WORDS = (b"shfl", b"SHFL")
MASK_WORDS = (
    b"allot",
    b"BALLOT",
    b"activemask",
    b"ACTIVEMASK",
    b"ctive_mask",
    b"lanemask",
    b"__popc",
    b"__ffs",
    b"__clz",
    b"__match_a",
)
WIDTH_WORDS = (
    b"warp",
    b"Warp",
    b"WARP",
    b"WAVE",
    b"Wave",
    b"wave_s",
    b"waveS",
    b"wavef",
    b"wave_w",
    b"kLanes",
    b"LANES",
)
TARGET_WORDS = (b"__gfx", b"__GFX")


def in_gpu_code(*words: bytes) -> dict[Language, tuple[bytes, ...]]:
    """Triggers for C++, and for the kernels that Python holds in strings."""
    return {Language.CPP: words, Language.PYTHON: words}
