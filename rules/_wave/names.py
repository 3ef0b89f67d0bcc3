"""What the name of a constant says that it holds."""

import re
from functools import cache

NAMES_A_WIDTH = re.compile(r"(?i)wave|warp|gfx|dna|gcn\b|navi|vega|mi\d[\dx]|(?:32|64)\b")

_WAVE = r"(?:warp|wave(?:front)?|\bwf|sub ?group)"
_ROLES = (
    ("limit", rf"vector (?:len|length|size)|max (?:\w+ )?{_WAVE} ?(?:size|width)"),
    (
        "",
        r"\d|\b(?:max|min|logical|virtual|sub ?warp|subwf|num|n|count|id|idx|tile|small|medium)\b"
        r"|per (?:block|cu)|size (?!t$)[a-z]{1,2}$",  # the last is a tile's side, as in WARP_SIZE_M
    ),
    ("shift", rf"(?:{_WAVE}|lane) (?:\w+ )?(?:(?:bit)?shift|bits|log)\b|\b(?:log|lg) (?:\w+ )?{_WAVE}"),
    ("mask", rf"(?:{_WAVE}|lane|ballot|full|final)s? ?(?:\w+ )?mask|\bmask (?:t|type)$|all lanes"),
    (
        "size",
        rf"{_WAVE} ?(?:size|sz|width|len|length|threads|lanes)\b|(?:threads|lanes) (?:per|in) {_WAVE}$"
        rf"|^(?:[a-z] |hip |amd |gpu )?{_WAVE}$|execution width|simd size|^(?:[a-z] )?lanes$",
    ),
)


@cache
def role_of(name: str) -> str:
    """ "size", "mask", "shift", "limit" (a tuning bound), or nothing."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_+", " ", name).lower().replace("log2", "log").strip()
    return next((role for role, pattern in _ROLES if re.search(pattern, words)), "")


def lanes_meant(role: str, number: int | None) -> int | None:
    """The wave width for which this is the right value."""
    for lanes in (32, 64):
        right = {"shift": (lanes.bit_length() - 1,), "mask": (lanes - 1, 2**lanes - 1)}.get(role, (lanes,))
        if number in right:
            return lanes
    return None
