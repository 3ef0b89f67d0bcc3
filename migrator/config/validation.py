"""Checks the values that come from the command line or from a settings file."""

from collections.abc import Callable, Collection, Iterable, Sequence
from fnmatch import filter as matching
lazy from difflib import get_close_matches

from migrator.config.settings import Move
from migrator.errors import MigrateError
lazy from migrator.data.amd_targets import amd_targets, parse_target, split_targets
lazy from migrator.data.releases import Version, releases, version
lazy from migrator.data.rocm_releases import may_be_rocm, rocm_releases
lazy from migrator.data.version_range import version_range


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
    """`4.3` or `4.3:4.7`, whichever way the range was written."""
    # The tables lag behind Kokkos, so only a number that is far off is taken for a slip.
    return _range("Kokkos", text, releases(), lambda each: 2 <= each.major <= releases()[-1].major + 1)


def rocm_version(text: str) -> str:
    return _range("ROCm", text, rocm_releases(), may_be_rocm)


def _range(product: str, text: str, known: Sequence[Version], may_exist: Callable[[Version], bool]) -> str:
    oldest, _, newest = text.partition(":")
    whole = f"{oldest or known[0].series}:{newest}" if newest else oldest
    try:
        wanted = version_range(whole)
    except ValueError:
        first, last = known[-3].series, known[-1].series
        raise MigrateError(
            f"`{text}` is no {product} version; write {first} for that release and later, or {first}:{last}"
        ) from None
    for end in filter(None, (oldest, newest)):
        if not may_exist(version(end)):
            raise MigrateError(f"there is no {product} {end}; the newest known release is {known[-1].series}")
    if not wanted.reaches(wanted.oldest):
        raise MigrateError(f"the range `{text}` is empty; write the older release first")
    return whole


def move(targets: Iterable[str]) -> Move:
    """The targets of `--to`, in Spack's spelling. `kokkos` or `rocm` alone is the newest release."""
    chosen: dict[str, str] = {}
    gpus: list[str] = []
    for target in targets:
        name, has_version, wanted = target.lower().partition("@")
        if name in ("kokkos", "rocm"):
            release = _target_release(name, wanted.removeprefix("=") if has_version else None)
            if chosen.setdefault(name, release) != release:
                raise MigrateError(f"--to names {name} twice; a run moves it to one release")
        elif name.startswith("gfx") and not has_version:
            gpus += gpu_targets([name])
        else:
            raise MigrateError(
                f"unknown target `{target}`; write kokkos@5.3, rocm@7.2 or a GPU such as gfx1100"
            )
    return Move(chosen.get("kokkos", ""), chosen.get("rocm", ""), tuple(dict.fromkeys(gpus)))


def _target_release(name: str, wanted: str | None) -> str:
    """The tables must have the release, or nothing could be said about it."""
    product, known = ("Kokkos", releases()) if name == "kokkos" else ("ROCm", rocm_releases())
    if wanted is None:
        return known[-1].series
    # ROCm's table has no patch releases.
    depth = min(wanted.count(".") + 1, 3 if name == "kokkos" else 2)
    try:
        matching_releases = [release for release in known if release[:depth] == version(wanted)[:depth]]
    except ValueError:
        matching_releases = []
    if not matching_releases:
        raise MigrateError(
            f"--to knows no {product} `{wanted}`; it knows {known[0].series} to {known[-1].series}"
        )
    return wanted if "." in wanted else matching_releases[-1].series


def gpu_targets(lists: Iterable[str]) -> tuple[str, ...]:
    """The names in these lists, without their features: gfx90a:xnack+ is gfx90a."""
    names = []
    for item in (item for text in lists for item in split_targets(text)):
        target = parse_target(item)
        if target is None:
            is_a_slip = get_close_matches(item.lower(), amd_targets(), 1, 0.5)
            hint = "" if is_a_slip else "; write the compiler's name for it, such as gfx942"
            raise MigrateError(unknown("GPU target", item, is_a_slip) + hint)
        names.append(target.name)
    return tuple(dict.fromkeys(names))
