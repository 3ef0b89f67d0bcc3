"""A file of GPU code, seen by the compiler passes that matter: 64 lanes, 32 lanes, the host and NVIDIA."""

import re
from collections.abc import Callable, Iterable, Iterator

from migrator.data.gpus import Gpu, gpus
from migrator.files.project import Project
from migrator.gpu.compilation import Compilation
from migrator.gpu.cpp_functions import Function, function_at, head
from migrator.gpu.cpp_words import vocabulary
from migrator.gpu.gpu_build import Targets, declared_gpus, targets_of
from migrator.gpu.gpu_macros import WAVEFRONT_MACROS, Pass
from migrator.gpu.includes import includers, is_header
from migrator.gpu.python_kernels import gpu_code
from migrator.gpu.symbols import Symbols
from migrator.memo import Memo, remembered
from migrator.source import Source, encode
from migrator.syntax.preprocessor import directives

from .expressions import Expr
from .scope import Scope, scope_of
from .values import value

# The uses of what a header defines are sought in this many of the files that include it.
MAX_INCLUDERS = 40
WIDTHS = (64, 32)
HARDWARE = 0  # as a width: whatever the wave's is

_RESERVED = (
    rb"(?is)(?:wave|wavefront|wf|_w)_?N(?!\d)|(?:warp|wave|wf)\w*(?:\(\))?\s*==\s*N\b"
    rb"|template\s*<\s*>.*[<,]\s*N\s*[>,]|integral_constant<[^<>]*,\s*Nu?>"
)


class Unit(Memo):
    def __init__(self, project: Project, file: Source) -> None:
        super().__init__()
        self.project = project
        self.file = file
        self.source = gpu_code(file)
        self.symbols = Symbols(project, self.source)

    def release(self) -> None:
        self.answers.clear()
        self.symbols.answers.clear()
        self.file.answers.clear()

    @remembered
    def declared(self) -> tuple[Gpu, ...]:
        return declared_gpus(self.project, self.file.path)

    def targets(self) -> Targets:
        return targets_of(self.project, self.file.path)

    @remembered
    def compilation(self, run: Pass) -> Compilation:
        return Compilation(self.symbols, run)

    @remembered
    def device(self, lanes: int) -> Compilation:
        """The device pass for a declared GPU of this width, or else for one that every list knows."""
        usual = [gpu for gpu in reversed(gpus()) if gpu.legacy_keyword]
        return self.compilation(Pass(next(gpu for gpu in (*self.declared(), *usual) if gpu.lanes == lanes)))

    @remembered
    def widths(self) -> list[int]:
        """Those that the file is built for."""
        declared = {gpu.lanes for gpu in self.declared()} or WIDTHS
        return [lanes for lanes in WIDTHS if lanes in declared and not self._refuses(self.device(lanes).run)]

    def _refuses(self, run: Pass) -> bool:
        """An `#error` that only the loss of the wavefront macro sets off is a fault, and no refusal."""
        errors = (each.start for each in directives(self.source) if each.keyword == "error")
        runs = (run, run._replace(has_wavefront_macro=True))
        return any(all(self.compilation(each).reaches(self.source, at) for each in runs) for at in errors)

    def reaches(self, offset: int, lanes: int) -> bool:
        return self.device(lanes).reaches(self.source, offset) is not False

    def is_read(self, offset: int) -> bool:
        """At some width that the file is built for."""
        return any(self.reaches(offset, lanes) for lanes in self.widths())

    def with_includers(self) -> Iterator[Unit]:
        """This file, and then those that include it, directly or not."""
        files, seen = [self.file], {self.file.path}
        for file in files:
            yield self if file is self.file else Unit(self.project, file)
            for includer, _ in includers(self.project, file) if is_header(file.path) else ():
                if includer.path not in seen and len(seen) <= MAX_INCLUDERS:
                    seen.add(includer.path)
                    files.append(includer)

    def names(self, pattern: str) -> list[str]:
        """The words of the file in which the pattern is found."""
        return vocabulary(self.source).matching(pattern)

    def scopes(self, names: Iterable[str], lanes: int) -> Iterator[Scope]:
        """The functions and macros that hold one of the names, where code for this width is compiled."""
        return self.scopes_at(
            sorted(at for name in names for at in vocabulary(self.source).places(name)), lanes
        )

    def scopes_at(self, places: Iterable[int], lanes: int) -> Iterator[Scope]:
        holders = (function_at(self.source, at) for at in places if self.reaches(at, lanes))
        for function in dict.fromkeys(holders):
            if function and not self._is_meant_for(function, 96 - lanes):
                yield scope_of(self.device(lanes), self.source, function)

    def _is_meant_for(self, function: Function, lanes: int) -> bool:
        """Whether its name or its template head reserves it for one width."""
        written = encode(function.name) if function.is_macro else head(self.source, function)
        return b"%d" % lanes in written and bool(re.search(_RESERVED.replace(b"N", b"%d" % lanes), written))

    @remembered
    def _as_meant(self, lanes: int) -> Compilation:
        """A width that is picked by the wavefront macro means the wave's. Its loss is reported by itself."""
        files = (self.source, *self.symbols.headers())
        run = self.device(lanes).run._replace(has_wavefront_macro=any(map(_has_wavefront_macro, files)))
        return self.compilation(run)

    def value_at(self, expr: Expr, lanes: int) -> int | None:
        return value(Expr(expr.node, expr.scope.under(self._as_meant(lanes))))

    def width(self, expr: Expr, as_width: Callable[[int], int] = int) -> int | None:
        """The width that an expression stands for: HARDWARE, a fixed number, or None."""
        numbers = (self.value_at(expr, lanes) for lanes in WIDTHS)
        wide, narrow = (None if number is None else as_width(number) for number in numbers)
        return HARDWARE if (wide, narrow) == WIDTHS else wide if wide == narrow and wide else None


@remembered
def _has_wavefront_macro(source: Source) -> bool:
    return encode(WAVEFRONT_MACROS[0]) in source.data


def unit_for(project: Project, file: Source) -> Unit:
    """Only the last is kept: the rules run file by file, and its trees are large."""
    kept = _kept(project)
    if kept and kept[0].file is not file:
        kept.pop().release()
    if not kept:
        kept.append(Unit(project, file))
    return kept[0]


@remembered
def _kept(project: Project) -> list[Unit]:
    return []


def gpus_with(lanes: int) -> str:
    return "64 lanes (gfx9: MI50 to MI350)" if lanes == 64 else "32 lanes (gfx10 and later: Radeon)"
