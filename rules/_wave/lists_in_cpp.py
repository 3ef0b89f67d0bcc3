"""Preprocessor conditions that pick the wave size by target."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from migrator.data.gpus import Gpu, gpus
from migrator.findings import Edit, Finding
from migrator.gpu.cpp_functions import macros
from migrator.gpu.gpu_macros import TARGET_MACRO, Pass, generation, names_gpu
from migrator.source import Source, decode
from migrator.syntax.conditionals import Branch
from migrator.syntax.conditions import Term, condition
from migrator.syntax.preprocessor import Directive, branch_at, branches, code, guards_at, statement_at

from .names import role_of
from .target_lists import WIDTH_FLAG, Entry, judge
from .unit import Unit
from .wide_instructions import wide_instructions
from .width_settings import Setting, chain_of, chain_settings, lanes_set

_WIDTH_CHECK = re.compile(rb"#[ \t]*if[ \t(]+(\w+)[ \t]*!=[ \t]*(32|64)[\s)]*#[ \t]*error")


class _Sign(NamedTuple):
    """What keeps a branch to one width without setting it: a flag, a check or an instruction."""

    start: int
    lanes: int
    is_flag: bool = False


def stale_lists(unit: Unit) -> Iterator[Finding]:
    source = unit.source
    signs = {branch: sign for sign in _signs(unit) if (branch := branch_at(source, sign.start))}
    for first in (branch for branch in branches(source) if branch.previous is None):
        chain = chain_of(first)
        settings = [each for each in chain_settings(source, first) if branch_at(source, each.start) in chain]
        raised = [signs[branch] for branch in chain if branch in signs]
        tests = list(_tests(unit, chain)) if settings or raised else []
        if not tests:
            continue
        entries = [entry for _, _, entry in tests]
        own = next((directive for holder, directive, _ in tests if holder is source), first.opener)
        chosen = partial(_picks, unit, first, settings, raised)
        bodies = (source.text(each.opener.end, each.end) for each in chain)
        if finding := judge((own.start, own.end), entries, chosen, unit.targets(), bodies):
            yield finding


def _signs(unit: Unit) -> Iterator[_Sign]:
    source = unit.source
    for macro in macros(source):
        flag = WIDTH_FLAG.search(macro.name)
        if flag and source.text(macro.body, macro.end) in ("", "1", "true"):
            yield _Sign(macro.start, int(flag[1]), is_flag=True)
    for check in _WIDTH_CHECK.finditer(code(source)):
        if role_of(decode(check[1])) == "size":
            yield _Sign(check.start() - 1, int(check[2]))
    yield from (_Sign(span[0], 64) for span, _ in wide_instructions(unit))


def _picks(
    unit: Unit, first: Branch[Directive], settings: list[Setting], signs: list[_Sign], gpu: Gpu
) -> set[int] | None:
    source, compilation = unit.source, unit.compilation(Pass(gpu))
    if compilation.reaches(source, first.opener.start) is False:
        return None
    read = [each for each in settings if compilation.reaches(source, each.start) is not False]
    widths = {lanes for each in read if (lanes := lanes_set(compilation, source, each))}
    widths |= {sign.lanes for sign in signs if compilation.reaches(source, sign.start) is not False}
    if not widths and not settings and len(signs) == 1:
        # To go without a flag is to get the other width. To go without an instruction does no harm.
        return {96 - signs[0].lanes} if signs[0].is_flag or gpu.lanes != signs[0].lanes else None
    # A branch that sets something else, or asks the compiler, is not judged.
    return widths if widths or not (read or _takes_other_code(unit, first, gpu)) else None


def _takes_other_code(unit: Unit, first: Branch[Directive], gpu: Gpu) -> bool:
    source, compilation = unit.source, unit.compilation(Pass(gpu))
    taken = (each for each in chain_of(first) if compilation.reaches(source, each.opener.end) is not False)
    return any(b"error" not in source.data[each.opener.end : each.end] for each in taken)


def _tests(unit: Unit, chain: list[Branch[Directive]]) -> Iterator[tuple[Source, Directive, Entry]]:
    """The tests of targets in the chain's conditions, and in those that define the macros that they read."""
    for directive in (branch.opener for branch in chain if branch.opener.keyword != "else"):
        yield from _entries(unit.source, directive)
        names = (
            term.name for term in condition(unit.source, directive).walk() if term.kind in ("defined", "name")
        )
        for name in (
            name for name in names if not TARGET_MACRO.fullmatch(name) and not WIDTH_FLAG.search(name)
        ):
            for macro in unit.symbols.own(name) or unit.symbols.elsewhere(name):
                for guard, _ in guards_at(macro.source, macro.start):
                    yield from _entries(macro.source, guard)


def _entries(source: Source, directive: Directive) -> Iterator[tuple[Source, Directive, Entry]]:
    root = condition(source, directive)
    alternatives = {root} | {
        each for term in root.walk() if term.kind in ("||", "()") for each in term.operands
    }
    for term in root.walk():
        if term.kind in ("defined", "name") and TARGET_MACRO.fullmatch(term.name):
            extended = partial(_extended, source, directive, term, term in alternatives)
            slot = statement_at(source, directive.start).slot
            yield (
                source,
                directive,
                Entry(partial(names_gpu, term.name), extended, "KOKKOS" in term.name, slot),
            )


def _extended(
    source: Source, directive: Directive, term: Term, is_alternative: bool, added: list[Gpu]
) -> Edit:
    names = dict.fromkeys(name for gpu in added for name in _names_like(term.name, gpu))
    more = "".join(f" || defined({name})" for name in names)
    if directive.keyword.endswith("def"):
        keyword, tests = directive.keyword.removesuffix("def"), f"defined({term.name}){more}"
        text = f"{keyword[:-1]} !({tests})" if keyword.endswith("n") else f"{keyword} {tests}"
        return Edit(source.path, directive.keyword_end - len(directive.keyword), directive.end, text)
    if is_alternative:
        return Edit(source.path, term.end, term.end, more)
    return Edit(source.path, term.start, term.end, f"({source.text(term.start, term.end)}{more})")


def _names_like(macro: str, gpu: Gpu) -> list[str]:
    if macro.startswith("__"):
        return [f"__GFX{generation(gpu)}__" if macro.startswith("__GFX") else f"__{gpu.target}__"]
    prefix = macro[: max(macro.upper().rfind(word) for word in ("_VEGA", "_NAVI", "_GFX")) + 1]
    if "KOKKOS" not in macro:
        return [prefix + gpu.target.upper()]
    return [prefix.removesuffix("AMD_") + each.keyword for each in gpus() if each.target == gpu.target]
