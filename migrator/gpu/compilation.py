"""A translation unit as one compiler pass sees it: which branches are read, and which macros hold."""

import re
from functools import cache

from migrator.data.builtins import NUMBERS
from migrator.facts.build_folders import build_paths
from migrator.facts.vendor_words import Vendor, vendor_of
from migrator.gpu.compiler_passes import CompilerPass, predefined
from migrator.gpu.guesses import depends_on_the_gpu, switch_value
from migrator.gpu.units import ReadOrder, TranslationUnit
from migrator.languages import Language
from migrator.memo import Memo, remembered
from migrator.source import Source, encode
from migrator.syntax.conditionals import Branch
from migrator.syntax.conditions import Term, condition, evaluate, parse_condition
from migrator.syntax.cpp.expansion import Token, expand, tokens_of
from migrator.syntax.cpp.functions import statements, words_of
from migrator.syntax.cpp.symbols import Macro, Symbol
from migrator.syntax.cpp.types import literal_pattern
from migrator.syntax.preprocessor import Directive, branch_at, branches, code, directive_at, directives

_MOST_NESTED_QUESTIONS = 30  # a macro that rests on more others than this is unknown
_SHORT_MACRO = 120  # bytes
_COMPARED_WITH_A_WIDTH = re.compile(rb"\w+\s*\)?\s*(?:[=!]=|[<>]=?)\s*" + literal_pattern(32, 64))
_UNCERTAIN = Source("<uncertain>", b"_uncertain", Language.CPP)


class Compilation(Memo):
    def __init__(self, unit: TranslationUnit, run: CompilerPass) -> None:
        super().__init__()
        self.unit = unit
        self.run = run
        self.asks_the_gpu = False  # true once some macro could be different for another GPU or pass
        self._asked: list[object] = []

    def reads(self, source: Source, offset: int) -> bool | None:
        """Whether the compiler reads this place. None where that depends on an unknown macro."""
        branch = branch_at(source, offset)
        if branch and offset < branch.opener.end:
            branch = branch.parent  # a condition does not guard itself
        in_branch = self._takes(source, branch) if branch else True
        return in_branch is not False and _both(in_branch, self._includes(source.path))

    @remembered
    def _takes(self, source: Source, branch: Branch[Directive]) -> bool | None:
        outer = self._takes(source, branch.parent) if branch.parent else True
        return outer is not False and _both(outer, self._chooses(source, branch))

    def _chooses(self, source: Source, branch: Branch[Directive]) -> bool | None:
        """Among the branches of one `#if`."""
        is_open = False
        for each in branch.chain():
            holds = each.is_else or self.holds(source, each.opener)
            if holds and not each.is_else:
                # The tests before it are for other back ends or for overrides, which this build does not use.
                return each is branch
            if each is branch and holds is False:
                return False
            is_open |= holds is None
        return None if is_open else True

    @remembered
    def holds(self, source: Source, directive: Directive) -> bool | None:
        if _is_include_guard(source, directive):
            return True
        position = self.unit.position(source, directive.start)
        value = evaluate(condition(source, directive), lambda term: self._leaf(term, source, position))
        return None if value is None else bool(value)

    def _includes(self, path: str) -> bool | None:
        if path == self.unit.source.path or path not in self.unit.includers:
            return True
        if path in self._asked:
            return False  # headers include each other
        return self._is_included(path) if len(self._asked) < _MOST_NESTED_QUESTIONS else None

    @remembered
    def _is_included(self, path: str) -> bool | None:
        self._asked.append(path)
        verdict: bool | None = False
        for includer, offset in self.unit.includers[path]:
            source = self.unit.file(includer)
            is_directive = source is not None and directive_at(source, offset) is not None
            reads = offset < 0 or (source is not None and is_directive and self.reads(source, offset))
            if reads is not False:
                verdict = reads
            if verdict:
                break
        self._asked.pop()
        return verdict

    def _leaf(self, term: Term, source: Source, position: ReadOrder) -> int | None:
        """The value of a leaf of a condition."""
        if term.kind not in ("defined", "name"):
            return None
        self.asks_the_gpu |= depends_on_the_gpu(term.name) and (
            self.run.is_device or "__G" not in term.name.upper()
        )
        value = predefined(self.run, term.name)
        if not value and (own := self._own_value(term, position)) is not None:
            return own or (0 if value is not None else self._unless_built_in(term))
        if value is None:
            value = switch_value(self.run, term.name)
        if value is None and self._is_never_set(term.name):
            value = 0
        if value is None and term.kind == "name" and _COMPARED_WITH_A_WIDTH.match(code(source), term.start):
            self.asks_the_gpu = True
            return self.run.lanes  # whatever it is, code that tests it for a width has thought of both
        return value if value is None or term.kind == "name" else int(value != 0)

    def _is_never_set(self, name: str) -> bool:
        if name.startswith("__"):
            return False
        if self.unit.command:
            return True  # it has every `-D`
        project = self.unit.project
        return self.run.has_only_named_switches and not any(
            project.search_in([encode(name)], build_paths(project))
        )

    def switch(self, name: str) -> int | None:
        """What the build makes a macro that code tests at run time, as in `if (USE_ROCM)`."""
        return switch_value(self.run, name) if vendor_of(name) is Vendor.AMD else None

    def _unless_built_in(self, term: Term) -> int:
        """For a macro that the project defines, but not in this pass: the build may do so too."""
        is_defined_here = term.kind == "name" and self.readable(self.unit.definitions(term.name))
        return 0 if is_defined_here else switch_value(self.run, term.name) or 0

    def _own_value(self, term: Term, position: ReadOrder) -> int | None:
        """By the project's own definitions. None if they do not settle it."""
        if not self.unit.may_define(term.name) or len(self._asked) >= _MOST_NESTED_QUESTIONS:
            return None
        if term.name in self._asked or not (every := self._macros(term.name)):
            return None
        self._asked.append(term.name)
        candidates, is_certain = self._in_force(every, position)
        values = {self._number(macro, position) if term.kind == "name" else 1 for macro in candidates}
        self._asked.pop()
        if not candidates:
            return 0
        return values.pop() if len(values) == 1 and (is_certain or term.kind == "name") else None

    def _number(self, macro: Macro, position: ReadOrder) -> int | None:
        body = parse_condition(macro.text, macro.body[0] if macro.body else 0)
        return evaluate(body, lambda term: self._leaf(term, macro.source, position))

    def _macros(self, name: str) -> list[Macro]:
        return [each for each in self.unit.definitions(name) if isinstance(each, Macro)]

    def _in_force(self, macros: list[Macro], position: ReadOrder) -> tuple[list[Macro], bool]:
        """The definitions that may hold at a position, and whether one of them must."""
        candidates = []
        for macro in reversed(macros):
            if self.unit.position(macro.source, macro.start) < position:
                reads = self.reads(macro.source, macro.start)
                if reads is not False and macro.body:
                    candidates.append(macro)
                if reads:
                    return candidates, macro.body is not None
        return candidates, False

    def macro(self, name: str, start: ReadOrder, end: ReadOrder) -> Macro | None:
        """What a name expands to in a span. If that depends on an unknown switch, it is an unknown name."""
        # A function may define a macro, use it and remove it again.
        macros = [
            each
            for each in self._macros(name)
            if each.body or self.unit.position(each.source, each.start) < start
        ]
        candidates, _ = self._in_force(macros, end)
        if len({(macro.parameters, *macro.text.split()) for macro in candidates}) > 1:
            return Macro(_UNCERTAIN, name, 0, None, (0, len(_UNCERTAIN.data)))
        return candidates[0] if candidates else None

    def open_test(self, source: Source, offset: int) -> Branch[Directive] | None:
        """The innermost branch around a place that this pass may or may not take."""
        branch = branch_at(source, offset)
        while branch and self._chooses(source, branch) is not None:
            branch = branch.parent
        return branch

    def readable[Found: Symbol](self, definitions: list[Found]) -> list[Found]:
        return [each for each in definitions if self.reads(each.source, each.start) is not False]

    def tokens(self, source: Source, start: int, end: int) -> list[Token]:
        """A span of code, without the branches that this pass skips, and with its macros expanded."""
        text = bytearray(statements(source)[start:end])
        for branch in branches(source) if b"#" in code(source)[start:end] else ():
            first, last = max(start, branch.opener.end), min(end, branch.end)
            is_inside = start <= branch.opener.start < end or start <= branch.end < end
            if is_inside and first < last and self._takes(source, branch) is False:
                text[first - start : last - start] = b" " * (last - first)
        return self.expanded(bytes(text), source, start, end)

    def expanded(self, text: bytes, source: Source, start: int, end: int) -> list[Token]:
        """Text that stands at `start`, under the macros that hold at `end`."""
        span = self.unit.position(source, start), self.unit.position(source, end)

        @cache
        def macro_named(name: str) -> Macro | None:
            macro = self.macro(name, *span) if self.unit.may_define(name) else None
            # One that checks errors or logs is as good as a call of an unknown function.
            is_long = macro is not None and macro.parameters is not None and len(macro.text) > _SHORT_MACRO
            return None if is_long and self.unit.kinds_behind(name, 3) <= NUMBERS else macro

        if not any(map(macro_named, filter(self.unit.may_define, set(words_of(text))))):
            return [Token(text.decode("latin-1") or " ", source, start)]
        return expand(tokens_of(text, source, start), macro_named) or [Token(" ", source, start)]


compilation_of = remembered(Compilation)


def forget_all(unit: TranslationUnit) -> None:
    for answer in unit.answers.values():
        if isinstance(answer, Compilation):
            answer.answers.clear()
    unit.answers.clear()


def _both(first: bool | None, second: bool | None) -> bool | None:
    return False if first is False or second is False else first and second


def _is_include_guard(source: Source, directive: Directive) -> bool:
    first, second, *_ = (*directives(source), directive)
    if directive is not first or second.keyword != "define":
        return False
    tested, defined = (code(source)[each.body_start : each.end] for each in (first, second))
    return directive.keyword == "ifndef" and tested == defined
