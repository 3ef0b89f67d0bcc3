"""The Kokkos releases that a line of a Spack recipe serves."""

import re

from migrator.data.bundles import bundles_kokkos
from migrator.data.options import ARCH
from migrator.data.releases import Version, releases
from migrator.facts.versions.ranges import Basis, KokkosRange, unknown
from migrator.facts.versions.refs import range_of
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax.spack_spec import Package, parse_spec, satisfies
lazy from migrator.syntax.spack_recipe import Dependency, Guard, Recipe, read

# Variants that any build for an AMD GPU with Kokkos has.
_IMPLIED = frozenset((name, "true") for name in ("kokkos", "rocm", "hip"))
_OF_INTEREST = r"(?i)kokkos(?:_arch|_enable|[\"'@ +~])|vega|navi|version\("


@remembered
def is_recipe(source: Source) -> bool:
    is_named_so = source.language is Language.PYTHON and source.name == "package.py"
    return is_named_so and re.search(rb"(?m)^(?:from spack|class \w+\(.*Package)", source.data) is not None


def read_recipe(source: Source) -> Recipe | None:
    return read(source, _OF_INTEREST, ARCH)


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
            return unknown(f"{source.path} builds a package whose Kokkos is unknown", Basis.UNDECLARED)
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


def _part_of(spec: str, package: str) -> Package | None:
    """What a spec asks of a dependency, or of the package itself if no name is given."""
    own, *dependencies = parse_spec(spec.strip())
    if not package:
        return own
    return next((each for each in (own, *dependencies) if each.name == package), None)


def _allows(guard: Guard, package: str, release: str) -> bool:
    part = _part_of(guard.spec, package)
    if part is None or not part.versions or "?" in release + guard.spec:
        return True
    if guard.holds:
        return satisfies(release, part.versions)
    # A spec with further parts may fail for another reason than the version.
    others = [
        each for each in parse_spec(guard.spec.strip()) if each != part and (each.name or each.versions)
    ]
    is_only_a_version = not others and not _variants(guard.spec) - {(part.name, "")}
    return not (is_only_a_version and satisfies(release, part.versions))


def _served_by(source: Source, recipe: Recipe, own: str, guards: tuple[Guard, ...]) -> set[Version] | None:
    """The Kokkos releases of one version of the package. None if it is not shown to depend on Kokkos."""
    package = package_of(source)
    needs = [each for each in recipe.dependencies if parse_spec(each.spec)[0].name == "kokkos"]
    given = _IMPLIED.union(*(_variants(guard.spec) for guard in guards if guard.holds))
    applying = [need for need in needs if _applies(recipe, need, own, given)]
    if package == "kokkos" or (bundles_kokkos(package) and not applying):
        found = range_of(package, own, "")
        return set(found.releases if found else releases())
    if not applying:
        return None
    allowed = set(releases())
    for need in applying:
        if "?" not in need.spec and (versions := parse_spec(need.spec)[0].versions):
            allowed &= {release for release in releases() if satisfies(str(release), versions)} or {
                releases()[-1]
            }
    return allowed


def _applies(recipe: Recipe, need: Dependency, own: str, given: frozenset[tuple[str, str]]) -> bool:
    """Whether a dependency surely holds for this version of the package, with these variants."""
    guards = recipe.guards_at(need.offset)
    conditions = [need.when, *(guard.spec for guard in guards)]
    if any("?" in when or not _variants(when) <= given for when in conditions):
        return False
    versions = [asked for when in conditions if (asked := parse_spec(when.strip())[0].versions)]
    return all(guard.holds for guard in guards) and all(
        "?" not in own and satisfies(own, each) for each in versions
    )


def _variants(spec: str) -> set[tuple[str, str]]:
    """All that a spec asks for but versions: each variant with its value, and each dependency."""
    packages = parse_spec(spec.strip())
    variants = {(name, variant.value) for package in packages for name, variant in package.variants.items()}
    return variants | {(package.name, "") for package in packages[1:]}
