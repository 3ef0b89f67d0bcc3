"""The Kokkos releases that a line of a Spack recipe serves."""

import re

from migrator.data.bundles import bundles_kokkos
from migrator.data.releases import Version, releases
from migrator.facts.versions.ranges import Basis, KokkosRange, unknown
from migrator.facts.versions.refs import range_of, satisfies
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source
lazy from migrator.syntax.spack_recipe import Guard, Recipe, read

_VERSIONS = r"@([\w.:,=-]+)"
# Variants that any build for an AMD GPU with Kokkos has.
_IMPLIED = {"+kokkos", "+rocm", "+hip"}


@remembered
def is_recipe(source: Source) -> bool:
    is_named_so = source.language is Language.PYTHON and source.name == "package.py"
    return is_named_so and re.search(rb"(?m)^(?:from spack|class \w+\(.*Package)", source.data) is not None


def read_recipe(source: Source) -> Recipe | None:
    return read(source)


@remembered
def package_of(source: Source) -> str:
    named = re.search(rb"(?m)^class (\w+)\(.*Package", source.data)
    return named[1].decode().lower() if named else ""


def version_query(source: Source) -> str | None:
    """How this recipe asks Spack for Kokkos's version: the start of a spec. None if it cannot."""
    if package_of(source) == "kokkos":
        return "@"
    return "^kokkos@" if re.search(rb"""depends_on\(\s*f?["']kokkos(?![\w-])""", source.data) else None


def range_in_recipe(source: Source, offset: int) -> KokkosRange:
    recipe = read_recipe(source)
    if recipe is None:
        return unknown(f"{source.path} is not valid Python")
    return _range_under(source, tuple(recipe.guards_at(offset)))


@remembered
def _range_under(source: Source, guards: tuple[Guard, ...]) -> KokkosRange:
    recipe = read_recipe(source)
    assert recipe is not None
    own = [each for each in recipe.versions or ["?"] if all(_allows(guard, "", each) for guard in guards)]
    found: set[Version] = set()
    for each in own:
        served = _served_by(source, recipe, each, guards)
        if served is None:
            return unknown(f"{source.path} builds a package whose Kokkos is unknown")
        found.update(served)
    allowed = tuple(r for r in sorted(found) if all(_allows(guard, "kokkos", str(r)) for guard in guards))
    narrowing = [guard for guard in guards if "@" in guard.spec]
    if narrowing:
        # Dead code is judged by what its own guard asks for.
        allowed = allowed or tuple(r for r in releases() if all(_allows(g, "kokkos", str(r)) for g in guards))
        where, basis = source.cite(narrowing[-1].span[0]), Basis.BRANCH
    else:
        declared = re.search(rb"""depends_on\(\s*f?["']kokkos(?![\w-])""", source.data) or re.search(
            rb"version\(", source.data
        )
        where, basis = source.cite(declared.start() if declared else 0), Basis.RECIPE
    allowed = allowed or releases()
    is_newer = package_of(source) == "kokkos" and any(_is_newer(each) for each in own)
    return KokkosRange(allowed, basis, f"{where} serves Kokkos {allowed[0]} to {allowed[-1]}", is_newer)


def _is_newer(release: str) -> bool:
    found = range_of("kokkos", release, "")
    return found is not None and found.beyond_tables


def _constraint(spec: str, package: str) -> str | None:
    """The versions that a spec asks of a dependency, or of the package itself if no name is given."""
    if package:
        found = re.search(rf"(?:^|\^){package}(?![\w-])[^@^%]*{_VERSIONS}", spec)
    else:
        found = re.match(rf"[^@^%]*{_VERSIONS}", spec)
    return found[1] if found else None


def _allows(guard: Guard, package: str, release: str) -> bool:
    constraint = _constraint(guard.spec, package)
    if constraint is None or "?" in release + guard.spec:
        return True
    if guard.holds:
        return satisfies(release, constraint)
    # A spec with further parts may fail for another reason than the version.
    is_only_a_version = re.fullmatch(rf"(?:\^{package})?\s*{_VERSIONS}", guard.spec.strip())
    return not (is_only_a_version and satisfies(release, constraint))


def _served_by(source: Source, recipe: Recipe, own: str, guards: tuple[Guard, ...]) -> set[Version] | None:
    package = package_of(source)
    needs = [each for each in recipe.dependencies if re.match(r"kokkos(?![\w-])", each.spec)]
    if package == "kokkos" or (bundles_kokkos(package) and not needs):
        found = range_of(package, own, "")
        return set(found.releases if found else releases())
    if not needs:
        return None
    given = _IMPLIED.union(*(_variants(guard.spec) for guard in guards if guard.holds))
    whens = [
        " ".join([each.when, *(guard.spec for guard in recipe.guards_at(each.offset))]) for each in needs
    ]
    given |= set.intersection(*map(_variants, whens))
    allowed = set(releases())
    for need, when in zip(needs, whens, strict=True):
        versions = re.findall(_VERSIONS, when)
        applies = "?" not in when + need.spec and _variants(when) <= given
        applies &= not versions or ("?" not in own and all(satisfies(own, each) for each in versions))
        if applies and (constraint := _constraint(need.spec, "kokkos")):
            allowed &= {release for release in releases() if satisfies(str(release), constraint)} or {
                releases()[-1]
            }
    return allowed


def _variants(spec: str) -> set[str]:
    """Every part of a spec but the package's own version."""
    return set(re.findall(r"[+~^%][\w-]+|\w+=\S+", re.sub(_VERSIONS, "", spec)))
