"""Rewrites the legacy macros of one preprocessor condition, with the smallest edits."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from migrator.data.macros import ANY_AMD_GPU, successors
from migrator.syntax.conditions import Term


class Splice(NamedTuple):
    start: int
    end: int
    text: str


def tested_macros(term: Term) -> Iterator[Term]:
    return (leaf for leaf in term.walk() if leaf.kind in ("defined", "name"))


def unions(root: Term) -> dict[int, list[Term]]:
    """For each macro test, by its offset, the tests that it is OR-ed with; `!A && !B` is such a union too."""
    found: dict[int, list[Term]] = {}
    for term in root.walk():
        members = _members(term, term.kind != "&&") if term.kind in ("||", "&&", "defined", "name") else []
        for leaf in members:
            found.setdefault(leaf.start, members)
    return found


def _members(term: Term, is_positive: bool) -> list[Term]:
    if term.kind in ("()", "!"):
        return _members(term.operands[0], is_positive == (term.kind == "()"))
    if term.kind == ("||" if is_positive else "&&"):
        return [leaf for operand in term.operands for leaf in _members(operand, is_positive)]
    return [term] if is_positive and term.kind in ("defined", "name") else []


def missing_from(union: set[str], macro: str, may_widen: bool) -> list[str]:
    """The new macros that a union lacks, to match the GPUs of one of its legacy ones."""
    if ANY_AMD_GPU in union:
        return []
    if may_widen:
        return [ANY_AMD_GPU]
    return [new for new in successors()[macro] if new not in union]


def splices(root: Term, text: bytes, offset: int, wanted: Mapping[int, list[str]]) -> list[Splice]:
    """Put a union of these macros in the place of each leaf, by its offset; an empty one drops the leaf."""

    def visit(term: Term, parent: str) -> list[Splice] | None:
        if not term.operands or term.kind == "call":
            names = wanted.get(term.start) if term.kind in ("defined", "name") else None
            return [] if names is None else [_replaced(term, text, offset, names, parent)] if names else None
        results = [visit(operand, term.kind) for operand in term.operands]
        if all(result is None for result in results):
            return None
        return [*(splice for result in results for splice in result or ()), *_cuts(term, results)]

    return sorted(visit(root, "()") or ())


def _replaced(leaf: Term, text: bytes, offset: int, names: list[str], parent: str) -> Splice:
    written = text[leaf.start - offset : leaf.end - offset].decode("latin-1")
    if leaf.kind == "defined" and len(names) == 1:
        start = leaf.start + written.rindex(leaf.name)
        return Splice(start, start + len(leaf.name), names[0])
    union = " || ".join(f"defined({name})" for name in names)
    return Splice(leaf.start, leaf.end, union if len(names) == 1 or parent in ("||", "()") else f"({union})")


def _cuts(chain: Term, results: list[list[Splice] | None]) -> Iterator[Splice]:
    """Each dropped operand goes with the operator before it or, at the front, with the one after it."""
    operands, first_kept = (
        chain.operands,
        next(index for index, result in enumerate(results) if result is not None),
    )
    if first_kept:
        yield Splice(operands[0].start, operands[first_kept].start, "")
    for index in range(first_kept + 1, len(operands)):
        if results[index] is None:
            yield Splice(operands[index - 1].end, operands[index].end, "")


def applied(text: bytes, offset: int, changes: list[Splice]) -> bytes:
    pieces, done = [], 0
    for start, end, replacement in changes:
        pieces += [text[done : start - offset], replacement.encode()]
        done = end - offset
    return b"".join([*pieces, text[done:]])
