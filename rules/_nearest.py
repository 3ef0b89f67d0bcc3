"""The real name that was meant by one that Kokkos never had."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from migrator.data.gpus import gpus_by_keyword
from migrator.data.options import Option

_PLACEHOLDER = (
    r"XX|XYZ|YY|^X$|_X$|_$|ARCH$|^(?:MY|YOUR|SOME)_?|^(?:NAME|FOO|BAR|GPU|CPU|HOST|DEVICE|BACKEND"
    r"|OPTION|TARGET|ID)(?:_?(?:NAME|TYPE|ID))?$"
)
_CLOSE = 0.76


def is_placeholder(keyword: str) -> bool:
    return re.search(_PLACEHOLDER, keyword.upper()) is not None


def repaired(keyword: str) -> str | None:
    """For a real GPU's number behind a wrong prefix, as in `GFX90A` or `VEGA942`, the keyword."""
    number = re.fullmatch(r"(?:AMD_?)?(?:GFX|VEGA|NAVI)_?(\w+)", keyword.upper())
    return f"AMD_GFX{number[1]}" if number and f"AMD_GFX{number[1]}" in gpus_by_keyword() else None


def nearest(keyword: str, candidates: Sequence[Option]) -> Option | None:
    def likeness(option: Option) -> float:
        other = re.sub(r"^KOKKOS_(?:ARCH|ENABLE)_", "", option.name.upper())
        score = SequenceMatcher(None, keyword.upper(), other).ratio()
        # A dropped or added word, and a GPU's number under another generation's name.
        words, others = set(keyword.upper().split("_")), set(other.split("_"))
        if len(words ^ others) == 1 and words & others and (len(words & others) > 1 or words < others):
            score = max(score, 0.8 + score / 10)
        number = re.search(r"[A-Z]{4}(\d\d+)$", keyword.upper())
        return (
            max(score, 0.9)
            if number and option.kind == "nvidia_gpu" and re.search(rf"\D{number[1]}$", other)
            else score
        )

    best = max(candidates, key=likeness, default=None)
    return best if best and likeness(best) >= _CLOSE else None
