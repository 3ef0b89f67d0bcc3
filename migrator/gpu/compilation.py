"""A file as one pass of one compiler sees it: which branches are read, and which definitions hold."""

import re
from bisect import bisect_left
from itertools import pairwise

from migrator.gpu.cpp_definitions import Definition, macros_named
from migrator.gpu.gpu_build import build_says
from migrator.gpu.gpu_macros import Pass, builtin_value, switch_value, width_value
from migrator.gpu.symbols import Symbols
from migrator.memo import Memo, remembered
from migrator.source import Source, decode, encode
from migrator.syntax.conditionals import Branch
from migrator.syntax.conditions import Term, evaluate, is_reached, parse_condition
from migrator.syntax.preprocessor import Directive, branch_at, branches, code, directives

# Macros are followed through this many others. What lies deeper is unknown.
MAX_DEPTH = 12
# A project's own switches are followed into other files only where their names suggest a GPU.
_ABOUT_GPUS = re.compile(
    r"(?i)warp|wave|lane|gfx|dna|gcn|navi|mi\d|amd|hip|rocm|cuda|gpu|device|sub_?group|arch|dpp"
)

# An unknown macro that is compared with 32 or 64 most likely tells the wave size.
_IS_A_WIDTH = re.compile(rb"(?!\w*(?i:bit|word|sizeof|ptr|block|tile|dim))\w+\s*[=!]=\s*(?:32|64)\b")

_branches = remembered(branches)


class Compilation(Memo):
    def __init__(self, symbols: Symbols, run: Pass) -> None:
        super().__init__()
        self.symbols = symbols
        self.run = run
        self.lanes = run.gpu.lanes if run.gpu else 32
        self._reached: dict[Branch[Directive], bool | None] = {}
        self._following: list[str] = []

    def reaches(self, source: Source, offset: int) -> bool | None:
        """Whether this place is read. None where that depends on an unknown macro."""
        branch = branch_at(source, offset)
        if branch is None:
            return True
        if offset >= branch.opener.end and branch in self._reached:
            return self._reached[branch]
        reached = is_reached(source, offset, lambda term: self.macro(source, term))
        if offset >= branch.opener.end and not self._following:
            self._reached[branch] = reached
        return reached

    def unread(self, source: Source, start: int, end: int) -> tuple[tuple[int, int], ...]:
        """The branches that start inside a span, and that this pass skips."""
        every = _branches(source)
        first, last = (bisect_left(every, at, key=lambda branch: branch.opener.start) for at in (start, end))
        spans = ((branch.opener.end, min(branch.end, end)) for branch in every[first:last])
        return tuple(span for span in spans if span[0] < span[1] and self.reaches(source, span[0]) is False)

    @remembered
    def definitions(self, name: str, is_called: bool = False) -> list[Definition]:
        """Those that this pass may read. The file's own hide those of its headers."""
        own = self.read(self.symbols.own(name))
        return own or self.read(self.symbols.elsewhere(name, is_called))

    def read(self, candidates: list[Definition]) -> list[Definition]:
        return [each for each in candidates if self.reaches(each.source, each.start) is not False]

    def macro(self, source: Source, term: Term) -> int | None:
        """The value of a leaf of a condition in `source`."""
        if term.kind not in ("defined", "name"):
            return None
        guard = _guarded(source).get(term.name)
        if guard and term.start < guard.start and guard.end - guard.body_start == len(term.name):
            return 0  # an include guard
        value = builtin_value(term.name, self.run)
        is_about_gpus = _ABOUT_GPUS.search(term.name)
        if value is None and (is_about_gpus or macros_named(source, term.name)):
            if term.name in self._following or len(self._following) >= MAX_DEPTH:
                return None
            self._following.append(term.name)
            value = self._own_macro(source, term) if is_about_gpus else self._skipped(source, term.name)
            self._following.pop()
        if value is None and term.kind == "name" and _IS_A_WIDTH.match(code(source), term.start):
            return self.lanes
        return value if value is None or term.kind == "name" else int(bool(value))

    @remembered
    def _skipped(self, source: Source, name: str) -> int | None:
        """0 for a switch that this file defines only in branches that are not read."""
        places = (macro.start for macro in macros_named(source, name))
        return 0 if all(self.reaches(source, at) is False for at in places) else None

    @remembered
    def _own_macro(self, source: Source, term: Term) -> int | None:
        candidates = [
            each
            for each in (*self.symbols.own(term.name), *self.symbols.elsewhere(term.name))
            if each.kind == "macro" and not (each.source is source and each.start > term.start)
        ]
        if not candidates and term.kind == "name" and (lanes := width_value(term.name, self.run)):
            return lanes
        if not candidates:
            is_opt_out = re.search(r"DISABLE|(?:\A|_)NO_", term.name) and not build_says(
                self.symbols.project, self.symbols.source.path, encode(term.name)
            )
            return 0 if is_opt_out or term.name in _guarded(source) else switch_value(term.name, self.run)
        reached = [(each, self.reaches(each.source, each.start)) for each in candidates]
        possible = [each for each, state in reached if state is not False]
        if not possible:
            return 0
        if term.kind == "defined":
            return 1 if any(state for _, state in reached) else None
        values = {self._number(each) for each in possible}
        return values.pop() if len(values) == 1 else None

    def _number(self, macro: Definition) -> int | None:
        start, end = macro.value
        body = parse_condition(code(macro.source)[start:end], start)
        return evaluate(body, lambda term: self.macro(macro.source, term))


@remembered
def _guarded(source: Source) -> dict[str, Directive]:
    """The macros that the file defines if they are not defined yet."""
    text, every = code(source), directives(source)
    found = {}
    for test, define in pairwise(every):
        if define.keyword == "define" and test.keyword in ("if", "ifndef"):
            name = re.split(r"\W", decode(text[define.body_start : define.end]))[0]
            tested = re.sub(r"[\s()]", "", decode(text[test.body_start : test.end]))
            if tested == (name if test.keyword == "ifndef" else f"!defined{name}"):
                found[name] = define
    return found
