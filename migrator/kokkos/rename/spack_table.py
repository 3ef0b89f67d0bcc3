"""Legacy fragments in a Spack recipe, which are upper-cased and joined to `Kokkos_ARCH_` later."""

import re
from collections.abc import Iterator

from migrator.data.gpus import gpus_by_keyword, renamed
from migrator.data.macros import RENAME
from migrator.data.options import architecture
from migrator.facts.versions.ranges import KokkosRange
from migrator.facts.versions.recipes import range_in_recipe, version_query
from migrator.findings import Comment, CommentSlot, Edit, Finding, Fix, Level
from migrator.kokkos.coverage import Coverage, coverage
from migrator.kokkos.rename.legacy import consequence, held
from migrator.source import Source
lazy from migrator.syntax.spack_recipe import Recipe

_METHOD = "current_arch_name"
_WHY = (
    f"Kokkos {RENAME.series} renamed the deprecated {{}}. Older releases and other recipes still need them."
)


def in_a_recipe(old: str, found: KokkosRange) -> tuple[Level, str]:
    """A recipe promises each of its versions, so the newest one decides how bad a name is."""
    return consequence(old, found._replace(releases=found.releases[-1:]))


def check_tables(source: Source, recipe: Recipe) -> Iterator[Finding]:
    fragments = [
        (start + 1, end - 1, text)
        for start, end in (literal.span for literal in recipe.literals)
        if (text := source.text(start + 1, end - 1)).upper() in gpus_by_keyword()
        and not text.upper().startswith("AMD_")
    ]
    mapped = _mapped(source)
    wanted = {
        text: new.lower() for _, _, text in fragments if (new := renamed(text)) and text.lower() not in mapped
    }
    fix = _map_by_version(source, recipe, wanted) if wanted else None
    for start, end, text in fragments:
        new, found = renamed(text), range_in_recipe(source, start)
        if new is None:
            yield Finding(Level.NOTE, start, end, f"`{text}` has no successor: Kokkos 4.0 dropped that GPU.")
        elif text.lower() in mapped:
            if not recipe.method_at(start):
                message = (
                    f"`{text}` is deprecated. It stays for older releases and other recipes, and is "
                    f"mapped to `{new}`."
                )
                yield Finding(Level.NOTE, start, end, message)
        elif coverage(found, architecture(new)) in (Coverage.NONE, Coverage.UNKNOWN):
            yield from held(start, end, text, new, found, new)
        elif fix is None:
            message = (
                f"Kokkos {RENAME.series} renamed `{text}` to `{new}`. How it reaches Kokkos is not "
                "clear, so it is left as it is."
            )
            yield Finding(Level.NOTE, start, end, message)
        else:
            level, problem = in_a_recipe(f"Kokkos_ARCH_{text.upper()}", found)
            yield Finding(
                level,
                start,
                end,
                f"{problem} Choose `{new}` from Kokkos {RENAME.series} on: {found.evidence}.",
                fix,
            )


def _mapped(source: Source) -> set[str]:
    """The legacy fragments, in lower case, that the recipe already turns into new ones."""
    pairs = re.findall(
        r"""(?i)["']((?:vega|navi)\w+)["']\s*:\s*["']amd_gfx\w+["']""", source.text(0, len(source.data))
    )
    return {old.lower() for old in pairs}


def _map_by_version(source: Source, recipe: Recipe, wanted: dict[str, str]) -> Fix | None:
    query = version_query(source)
    methods = [recipe.method_at(assembly[0]) for assembly in recipe.assemblies]
    if (
        query is None
        or not methods
        or methods[0] is None
        or None in methods
        or _METHOD.encode() in source.data
    ):
        return None
    # A builder class of the same file would not have the method.
    if re.search(rb"(?m)^class ", source.data[methods[0][0] : recipe.assemblies[-1][0]]):
        return None
    top = _above_comments(source, source.line_start(methods[0][0]))
    indent = source.indent(methods[0][0])
    body = indent * 2
    rows = "".join(
        f'{indent * 3}"{old.lower()}": "{new}",\n'
        for old, new in {k.lower(): v for k, v in wanted.items()}.items()
    )
    method = (
        f"{indent}def {_METHOD}(self, name):\n"
        f"{body}renamed = {{\n{rows}{body}}}\n"
        f'{body}if self.spec.satisfies("{query}{RENAME.series}:"):\n'
        f"{body}{indent}return renamed.get(name.lower(), name)\n"
        f"{body}return name\n\n"
    )
    # As a replacement, it comes after the comment that is inserted at the same place.
    edits = [Edit(source.path, top, top + 1, method + source.text(top, top + 1))]
    for start, end, is_upper_cased in recipe.assemblies:
        edits += [
            Edit(source.path, start, start, f"self.{_METHOD}("),
            Edit(source.path, end, end, ")" if is_upper_cased else ").upper()"),
        ]
    slot = CommentSlot(top, f"{indent}# ")
    return Fix(tuple(edits), True, tuple(Comment(source.path, slot, _WHY, old) for old in wanted))


def _above_comments(source: Source, line: int) -> int:
    while line > 0 and source.line(line - 1).lstrip().startswith(b"#"):
        line = source.line_start(line - 1)
    return line
