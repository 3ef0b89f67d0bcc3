"""A translation unit: the files that are compiled together, and the definitions that a name may mean."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from migrator.data.builtins import Kind, builtins
from migrator.facts.include_graph import amd_commands, included_paths
from migrator.files.project import Project
from migrator.languages import Language
from migrator.memo import Memo, remembered
from migrator.search import Words, holds
from migrator.source import Source, encode
from migrator.syntax.conditions import integer
from migrator.syntax.cpp.functions import Function, text_outside_functions, words_of
from migrator.syntax.cpp.symbols import (
    Symbol,
    declarations,
    functions_by_name,
    likely_names,
    macros,
    text_of,
)
from migrator.syntax.preprocessor import guards_at

# The offset of each `#include` on the way to a place, and then its own. Earlier places compare as less.
type ReadOrder = tuple[int, ...]

_KERNEL_SET = "gfx_wave/"  # is known by the table of builtins, and never read
_MOST_DEFINITIONS = 12  # a name with more, such as `type` or `run`, is unknown
SHORT_FUNCTION = 300  # bytes of its body
_MOST_STEPS = 4  # from a name to a builtin, through other definitions

# What HIP and Kokkos define as macros, as far as the evaluator needs them.
_LIBRARY_MACROS = b"""
#define hipLaunchKernelGGL(kernel, grid, block, bytes, stream, ...) kernel<<<grid, block>>>(__VA_ARGS__)
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define hipThreadIdx_x threadIdx.x
#define KOKKOS_LAMBDA [=]
#define KOKKOS_CLASS_LAMBDA [=]
#define KOKKOS_IF_ON_DEVICE(statements) [=] { KOKKOS_UNWRAP statements };
#define KOKKOS_IF_ON_HOST(statements)
#define KOKKOS_UNWRAP(...) __VA_ARGS__
"""
_COMMAND_LINE = "<command line>"
_NUMBER = re.compile(rb"(?:[=!]=\s*|[<>]\s*|(?<![\w.]))[01356]\w*")
_STEP = re.compile(rb"\+\s*([0136]\w+)\s*\]")


@cache
def _builtin_names() -> Words:
    return Words(map(encode, builtins()))


def kinds_in(text: bytes) -> frozenset[Kind]:
    """The kinds of the builtins that a text may name."""
    if b" ::" in text or b":: " in text:
        text = re.sub(rb"\s*::\s*", b"::", text)
    rows = [builtins()[name.decode()] for name in _builtin_names().found_in(text)]
    kinds = {row.kind for row in rows} | {Kind.SYNC for row in rows if row.takes_mask}
    if {integer(step.decode()) for step in _STEP.findall(text)} >= {64, 32, 16}:
        kinds.add(Kind.LOCKSTEP)
    return frozenset(kinds)


@remembered
def kinds_at_hand(project: Project, path: str) -> frozenset[Kind]:
    """Those that a file and its headers name. Most files are passed over by this alone."""
    found, seen = [path], {path}
    for each in found:
        new = {header for _, header in _includes(project, each)} - seen
        seen |= new
        found += new
    return frozenset().union(*(own_kinds(project, each) for each in found))


@remembered
def own_kinds(project: Project, path: str) -> frozenset[Kind]:
    return kinds_in(project.contents(path))


def _includes(project: Project, path: str) -> Iterator[tuple[int, str]]:
    return (each for each in included_paths(project, path) if _KERNEL_SET not in each[1])


class _NameIndex:
    """Which files define a name. It holds no file's text, since a library may have thousands of headers."""

    def __init__(self, project: Project) -> None:
        self.paths: dict[str, tuple[str, ...]] = {}
        self._project = project
        self._added: set[str] = set()

    def add(self, path: str) -> None:
        if path in self._added:
            return
        self._added.add(path)
        data = self._project.contents(path)
        has_functions = own_kinds(self._project, path) or holds(
            data, b"__device__", b"__global__", b"threadIdx"
        )
        source = self._project.source(path, data) if has_functions else None
        names = _defined_names(source) if source else likely_names(data)
        own = (path,)
        for name in names:
            self.paths[name] = self.paths[name] + own if name in self.paths else own


_name_index = remembered(_NameIndex)


@remembered
def _defined_names(source: Source) -> set[str]:
    """The constants inside functions are many, and of no use to other code."""
    names = likely_names(text_outside_functions(source))
    return names.union(macros(source), functions_by_name(source))


@lru_cache(maxsize=16)
def _given_macros(defines: frozendict[str, str]) -> Source:
    text = "".join(f"#define {name} {value}\n" for name, value in defines.items())
    return Source(_COMMAND_LINE, _LIBRARY_MACROS + encode(text), Language.CPP)


class TranslationUnit(Memo):
    def __init__(self, project: Project, source: Source, root: str) -> None:
        """`source` is the file in question, and `root` the path of the one that the compiler starts from."""
        super().__init__()
        self.project = project
        self.source = source
        self.root = root
        self.command = next(iter(amd_commands(project, source)), None)
        self.starts: dict[str, ReadOrder] = {_COMMAND_LINE: (-2,), root: ()}
        self.includers: dict[str, list[tuple[str, int]]] = {}
        self._follow_includes()
        given = _given_macros(self.command.defines if self.command else frozendict())
        self._at_hand = {source.path: source, _COMMAND_LINE: given}
        self._names_at_hand = _defined_names(source).union(macros(given))
        self._index = _name_index(project)
        for path in self.starts.keys() - self._at_hand.keys():
            self._index.add(path)

    def _follow_includes(self) -> None:
        """Depth first, as the preprocessor does, but through every branch."""
        forced = [(-1, path) for path in self.command.forced_includes] if self.command else []
        pending = [(self.root, *each) for each in (*forced, *_includes(self.project, self.root))][::-1]
        while pending:
            includer, offset, path = pending.pop()
            self.includers.setdefault(path, []).append((includer, offset))
            if path not in self.starts:
                self.starts[path] = (*self.starts[includer], offset)
                pending += [(path, *each) for each in _includes(self.project, path)][::-1]

    def file(self, path: str) -> Source | None:
        return self._at_hand.get(path) or self.project.source(path)

    def position(self, source: Source, offset: int) -> ReadOrder:
        return (*self.starts.get(source.path, ()), offset)

    def may_define(self, name: str) -> bool:
        return name in self._index.paths or name in self._names_at_hand

    @remembered
    def definitions(self, name: str) -> list[Symbol]:
        """From every branch, in the order in which the compiler meets them."""
        paths = [path for path in self._index.paths.get(name, ()) if path in self.starts]
        if name in self._names_at_hand:
            paths += self._at_hand
        found: list[Symbol] = []
        for source in filter(None, map(self.file, dict.fromkeys(paths))) if len(paths) < 50 else ():
            found += macros(source).get(name, ())
            found += functions_by_name(source).get(name, ())
            found += declarations(source, name)
        return sorted(found, key=lambda each: self.position(each.source, each.start))

    @remembered
    def fields(self, name: str) -> list[Symbol]:
        """The declarations of a data member. The index has none, so this searches the unit's files."""
        sources = self.project.search_in([encode(name)], self.starts.keys() - self._at_hand.keys())
        return [each for source in (self.source, *sources) for each in declarations(source, name)]

    @remembered
    def kinds_of(self, definition: Symbol, steps: int = _MOST_STEPS) -> frozenset[Kind]:
        """The kinds of the builtins that a definition uses, itself or through other definitions."""
        kinds, words = _surface(definition.source, definition)
        if steps == 0:
            return kinds
        return kinds.union(*(self.kinds_behind(word, steps - 1) for word in words if self.may_define(word)))

    def kinds_read_by(self, function: Function) -> frozenset[Kind]:
        """As `kinds_of`, but not through kernels and other long functions."""
        kinds, words = _surface(function.source, function)
        definitions = (
            each
            for word in words
            if self.may_define(word)
            for each in self.definitions(word)[:_MOST_DEFINITIONS]
        )
        values = (
            each
            for each in definitions
            if not isinstance(each, Function) or each.end - each.body < SHORT_FUNCTION
        )
        return kinds.union(*(self.kinds_of(each, _MOST_STEPS - 1) for each in values))

    @remembered
    def kinds_behind(self, name: str, steps: int = 1) -> frozenset[Kind]:
        definitions = self.definitions(name)
        if len(definitions) > _MOST_DEFINITIONS:
            return frozenset()
        return frozenset().union(*(self.kinds_of(each, steps) for each in definitions))


@remembered
def _surface(source: Source, definition: Symbol) -> tuple[frozenset[Kind], frozenset[str]]:
    """The builtins and all the words in a definition, and in the conditions under which it is read."""
    tests = (source.data[test.body_start : test.end] for test, _ in guards_at(source, definition.start))
    text = b" ".join((text_of(definition), *tests))
    # Assembly stands in strings, which `text_of` blanks.
    kinds = kinds_in(text)
    if isinstance(definition, Function) and b"asm" in text:
        kinds |= kinds_in(source.data[definition.start : definition.end])
    # A number that the GPU has chosen, or that is only tested for, does not assume a width.
    if Kind.PASS_MACRO not in kinds or isinstance(definition, Function):
        kinds = kinds.union(filter(None, map(_kind_of_number, set(_NUMBER.findall(text)))))
    return kinds, frozenset(words_of(text)) - {definition.name}


@lru_cache(maxsize=1 << 12)
def _kind_of_number(written: bytes) -> Kind | None:
    number = None if written.startswith((b"==", b"!=")) else integer(words_of(written)[0])
    if number in (5, 6) and not written.startswith((b"<", b">")):
        return None
    return (
        Kind.NARROW_NUMBER
        if number in (5, 16, 31, 32)
        else Kind.WIDE_NUMBER
        if number in (6, 63, 64)
        else None
    )
