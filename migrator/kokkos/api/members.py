"""Uses of old members of Kokkos's classes, such as `HostMirror` and `h_view`."""

from collections.abc import Iterator, Sequence

from migrator.data.kokkos_api import ApiChange, classes_by_name
from migrator.files.project import Project
from migrator.findings import Edit
from migrator.kokkos.api.accessors import as_accessor
from migrator.kokkos.api.lookup import visible_files
from migrator.kokkos.api.namespaces import is_a_known_namespace
from migrator.kokkos.api.old_use import OldUse
from migrator.kokkos.api.owners import Origin, Owners, owners_of
from migrator.kokkos.api.rivals import own_members, rival_of
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, encode
from migrator.syntax.cpp_names.declarations import (
    declarations,
    is_using_declaration,
)
from migrator.syntax.cpp_names.paths import NamePath, path_ending_at
from migrator.syntax.cpp_names.scopes import Braces, BracesKind, braces_at
from migrator.syntax.cpp_names.tokens import tokens


def member_uses(project: Project, source: Source, changes: Sequence[ApiChange]) -> Iterator[OldUse]:
    """The changes are the rows of one word. The first is for the class that has that member most often."""
    if not changes[0].is_distinctive and not any(_sees_an_owner(project, source, each) for each in changes):
        return
    text, word = tokens(source), changes[0].word
    for start in text.offsets_of(word):
        path = path_ending_at(source, start + len(word)) if _has_its_shape(source, start, changes[0]) else ()
        if len(path) < 2 or (path[-1].joint == "::" and is_a_known_namespace(project, source, path[:-1])):
            continue
        if use := _use(project, source, path, changes):
            yield use


def _sees_an_owner(project: Project, source: Source, change: ApiChange) -> bool:
    """Whether the file or its headers name one of the row's classes. If not, no owner can be shown."""
    return any(_names_one_of(file, change.owners) for file in visible_files(project, source))


@remembered
def _names_one_of(source: Source, classes: tuple[str, ...]) -> bool:
    if b"Kokkos" not in source.data:
        return False
    names = (*classes, *(name for name, class_ in classes_by_name().items() if class_ in classes))
    return any(encode(name) in source.data for name in names)


def _has_its_shape(source: Source, start: int, change: ApiChange) -> bool:
    text, end = tokens(source), start + len(change.word)
    joint, following = text.before(start).text, text.after(end).text
    if joint not in (("::",) if "static" in change.marks else (".", "->", "::")):
        return False
    if change.old.endswith("()"):
        return following == "("
    # `Kokkos::Rank<2>` and `comm.Rank()` are other things.
    return "constant" not in change.marks or (following != "(" and not text.text.startswith(b"<", end))


def _use(project: Project, source: Source, path: NamePath, changes: Sequence[ApiChange]) -> OldUse | None:
    if path[-1].joint != "::" and _is_only_kokkos_that_has(project, changes[0]):
        return as_accessor(project, source, path, OldUse(changes[0], path[-1].start, path[-1].end))
    owners = owners_of(project, source, path)
    classes = {owner.name for owner in owners if owner.origin is Origin.KOKKOS}
    fitting = [change for change in changes if not classes.isdisjoint(change.owners)]
    is_shown = all(
        owner.origin is Origin.KOKKOS and any(owner.name in change.owners for change in fitting)
        for owner in owners
    )
    change = fitting[-1] if fitting else changes[0]
    use = OldUse(change, path[-1].start, path[-1].end)
    if not change.is_distinctive:
        is_sure = is_shown and not any(owner.is_guess for owner in owners)
        return _with_fix(project, source, path, use, owners) if is_sure else None
    if is_shown:
        return _with_fix(project, source, path, use, owners)
    if not fitting and all(owner.origin in (Origin.KOKKOS, Origin.PROJECT) for owner in owners):
        return None
    if not _uses_kokkos(project):
        return None
    if library := next((owner.name for owner in owners if owner.origin is Origin.LIBRARY), ""):
        return use._replace(doubt=f"But `{library}` is another library's, and may have a member of its own.")
    use = _with_fix(project, source, path, use, owners)
    rival = rival_of(project, source, path, change)
    return use._replace(doubt=f"But {rival} has such a member too, so check the type.") if rival else use


def _is_only_kokkos_that_has(project: Project, change: ApiChange) -> bool:
    """Projects use `h_view` and `d_view` thousands of times, and it is slow to follow each owner."""
    return "read_only" in change.marks and _uses_kokkos(project) and not own_members(project, change, False)


@remembered
def _uses_kokkos(project: Project) -> bool:
    return any(project.search((b"Kokkos", b"KOKKOS"), (Language.CPP,)))


def _with_fix(project: Project, source: Source, path: NamePath, use: OldUse, owners: Owners) -> OldUse:
    change, text = use.change, tokens(source)
    if not change.new:
        return use
    if is_using_declaration(source, path):
        return use._replace(advice=f"Write `{change.new}`, here and where the code uses this declaration.")
    if "read_only" in change.marks:
        return as_accessor(project, source, path, use)
    if "static" in change.marks:
        return _on_an_instance(source, path, use)
    if not change.old.endswith("()") or change.new.endswith("()"):
        new = change.new.removesuffix("()")
        return use._replace(edits=(Edit(source.path, use.start, use.end, new),))
    # The new function takes the number that the old one had in its name.
    name, number = change.new.removesuffix(")").split("(")
    opener = text.after(use.end)
    closer = text.after(opener.end)
    if closer.text != ")":
        return use
    edits = (
        Edit(source.path, use.start, use.end, name),
        Edit(source.path, opener.start, closer.end, f"({number})"),
    )
    is_in_range = "below_rank" not in change.marks or _rank(source, path, owners) > int(number)
    risk = f"the view must have more than {number} dimension{'s' * (number != '1')}, which is not shown here"
    return use._replace(edits=edits, risk="" if is_in_range else risk)


def _on_an_instance(source: Source, path: NamePath, use: OldUse) -> OldUse:
    """`Space::concurrency()` becomes `Space().concurrency()`."""
    joint = tokens(source).before(use.start)
    edits = [Edit(source.path, joint.start, joint.end, "().")]
    may_be_dependent = len(path) > 2 and (
        path[0].name != "Kokkos" or any(part.template_arguments for part in path)
    )
    if may_be_dependent and not path[0].joint and tokens(source).before(path[0].start).text != "typename":
        edits.append(Edit(source.path, path[0].start, path[0].start, "typename "))
    return use._replace(
        edits=tuple(edits), advice=f"Call it on an instance: `{path[-2].name}().{use.change.new}`."
    )


def _rank(source: Source, path: NamePath, owners: Owners) -> int:
    """The fewest dimensions that the view has: by its type, or by the indexes that it is given nearby."""
    declared, block = min(owner.rank for owner in owners), braces_at(source, path[0].start)
    if len(path) != 2 or path[0].calls or block is None or block.kind is not BracesKind.BLOCK:
        return declared
    return max(declared, _most_indexes(source, path[0].name).get(block, 0))


@remembered
def _most_indexes(source: Source, variable: str) -> dict[Braces | None, int]:
    """For each block, the most arguments in a use such as `variable(i, j)`."""
    text, declared_at = tokens(source), {each.start for each in declarations(source, variable)}
    found: dict[Braces | None, int] = {}
    for start in text.offsets_of(variable):
        opener = text.after(start + len(variable))
        if opener.text == "(" and start not in declared_at and text.before(start).text not in (".", "->"):
            block = braces_at(source, start)
            found[block] = max(found.get(block, 0), len(text.arguments(opener.start)))
    return found
