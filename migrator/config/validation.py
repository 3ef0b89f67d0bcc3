"""Checks the values that come from the command line or from a settings file."""

import re
from collections.abc import Collection, Iterable
from fnmatch import filter as matching
lazy from difflib import get_close_matches

from migrator.errors import MigrateError
lazy from migrator.data.gpus import gpus
lazy from migrator.data.releases import releases, version


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    nearest = get_close_matches(name.lower(), list(known), 1, 0.4)
    return f"unknown {kind} `{name}`" + (f"; did you mean `{nearest[0]}`?" if nearest else "")


def rule_names(selectors: Iterable[str], known: Collection[str]) -> frozenset[str]:
    names: set[str] = set()
    for selector in selectors:
        found = matching(known, "*" if selector == "ALL" else selector)
        if not found:
            raise MigrateError(unknown("rule", selector, known))
        names.update(found)
    return frozenset(names)


def kokkos_version(text: str) -> str:
    try:
        major = version(text).major
    except ValueError:
        raise MigrateError(f"`{text}` is no Kokkos version; write one such as 4.3 or 4.2.01") from None
    # The tables lag behind Kokkos, so only a number that is far off is taken for a slip.
    if not 2 <= major <= releases()[-1].major + 1:
        raise MigrateError(f"there is no Kokkos {text}; the newest known release is {releases()[-1]}")
    return text


def gpu_targets(names: Iterable[str]) -> tuple[str, ...]:
    """Without their features: gfx90a:xnack+ is gfx90a."""
    targets = tuple(name.partition(":")[0].lower() for name in names)
    for target in targets:
        if not re.fullmatch(r"gfx([6-9]|1[0-9])[0-9][0-9a-f]", target):
            raise MigrateError(unknown("GPU target", target, (gpu.target for gpu in gpus())))
    return targets
