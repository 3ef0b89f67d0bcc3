"""The real name that was meant by one that Kokkos never had."""

import re
from functools import lru_cache
from typing import NamedTuple
lazy from difflib import SequenceMatcher

from migrator.data.gpus import gpu_meant_by
from migrator.data.options import ARCH, BuildSystem, Option, architecture, make_keywords, options
from migrator.facts.versions.ranges import KokkosRange
from migrator.kokkos.coverage import Coverage, coverage

_STAND_INS = "NAME|FOO|BAR|GPU|CPU|HOST|DEVICE|BACKEND|OPTION|TARGET|ID|NONE|AUTO|DEFAULT"
_PLACEHOLDER = rf"XX|XYZ|YY|(?:^|_)X?$|ARCH$|^(?:MY|YOUR|SOME)|^(?:{_STAND_INS})(?:_?(?:NAME|TYPE|ID))?$"
_CLOSE = 0.76


class Guess(NamedTuple):
    name: str
    is_repair: bool = False  # nothing else can have been meant


def is_placeholder(keyword: str) -> bool:
    return re.search(_PLACEHOLDER, keyword.upper()) is not None


def guess(keyword: str, prefix: str, found: KokkosRange, system: BuildSystem) -> Guess | None:
    """An option is given with its prefix apart, and a bare keyword with none."""
    keyword, shown = keyword.upper(), ARCH if prefix else ""
    gpu = gpu_meant_by(keyword)
    if gpu and (system is BuildSystem.CMAKE or gpu.keyword in make_keywords()):
        having = coverage(found, architecture(gpu.keyword, system), system)
        if gpu.legacy_keyword and having in (Coverage.NONE, Coverage.SOME):
            return Guess(shown + gpu.legacy_keyword)
        # Without an old name to go back to, a release that lacks the new one ignores either.
        return Guess(shown + gpu.keyword, having in (Coverage.ALL, Coverage.SOME) and prefix in ("", ARCH))
    table = make_keywords() if system is BuildSystem.MAKE else options()
    usable = [each for each in table.values() if coverage(found, each, system) is not Coverage.NONE]
    misfiled = [each for each in usable if prefix and _keyword_of(each) == keyword]
    of_its_kind = [
        each for each in usable if system is BuildSystem.MAKE or each.name.startswith(prefix or ARCH)
    ]
    candidates = misfiled or [each for each in of_its_kind if _may_be_meant(keyword, each)]
    best = max(candidates, key=lambda each: _likeness(keyword, each), default=None)
    if best is None or _likeness(keyword, best) < _CLOSE:
        return None
    return Guess(best.name if prefix else _keyword_of(best))


def _may_be_meant(keyword: str, option: Option) -> bool:
    """A suggestion never names another GPU: its number must be the one written, and its name nearly so."""
    if not option.kind.endswith("_gpu"):
        return True
    (name, number), (other_name, other_number) = (
        _name_and_number(each) for each in (keyword, _keyword_of(option))
    )
    return number == other_number and SequenceMatcher(None, name[:100], other_name).ratio() >= _CLOSE


def _name_and_number(keyword: str) -> tuple[str, str]:
    name = re.split(r"\d", keyword, maxsplit=1)[0]
    return name, keyword.removeprefix(name)


def _keyword_of(option: Option) -> str:
    return option.name.split("_", 2)[2] if option.name.startswith("Kokkos_") else option.name


@lru_cache(maxsize=4096)
def _likeness(keyword: str, option: Option) -> float:
    other = _keyword_of(option)
    matcher = SequenceMatcher(None, keyword[:100], other)
    score = matcher.ratio() if matcher.quick_ratio() >= _CLOSE else 0
    words, others = set(keyword.split("_")), set(other.split("_"))
    lacks_a_word = len(others - words) == 1 and words < others
    return max(score, 0.8 + score / 10 if lacks_a_word else 0)
