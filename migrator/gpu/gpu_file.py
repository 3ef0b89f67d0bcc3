"""One file of GPU code, with all that is worked out about it. The wave rules start from here."""

from collections.abc import Callable, Collection, Iterator
from functools import lru_cache, partial
from itertools import islice
from weakref import finalize

from migrator.data.amd_targets import GpuTarget, amd_targets
from migrator.data.builtins import Kind, builtins
from migrator.data.releases import Version
from migrator.data.rocm_releases import rocm_releases, rocm_removals
from migrator.facts.gpu_targets import gpus_for
from migrator.facts.include_graph import amd_includers, includer_paths, is_header
from migrator.facts.rocm import rocm_for
from migrator.files.project import Project
from migrator.gpu.compilation import Compilation, compilation_of, forget_all
from migrator.gpu.compiler_passes import NEWEST_ROCM, WAVEFRONT_MACROS, CompilerPass
from migrator.gpu.python_kernels import gpu_code
from migrator.gpu.units import TranslationUnit, kinds_at_hand, own_kinds
from migrator.languages import Language
from migrator.memo import Memo, remembered
from migrator.source import Source, encode
from migrator.syntax.cpp.expansion import Location
from migrator.syntax.cpp.functions import (
    Function,
    declaration_around,
    functions,
    words_of,
)
from migrator.syntax.cpp.symbols import names_outside_functions
from migrator.syntax.preprocessor import code

_USUAL_TARGETS = frozendict({64: "gfx942", 32: "gfx1100"})
_FILES_KEPT = 8
_MOST_INCLUDERS = 200
_MOST_USING_FILES = 12


class GpuFile(Memo):
    def __init__(self, project: Project, source: Source) -> None:
        super().__init__()
        self.project = project
        self.source = source

    @property
    def code(self) -> Source:
        """The file as C++. For Python, that is the kernels in its strings, at their own offsets."""
        return gpu_code(self.source)

    @property
    def is_header(self) -> bool:
        return self.source.language is Language.CPP and is_header(self.source.path)

    @remembered
    def _kinds_at_hand(self) -> frozenset[Kind]:
        return kinds_at_hand(self.project, self.source.path)

    def may_use(self, kinds: Collection[Kind]) -> bool:
        """Whether the file or one of its headers names such a builtin. This parses nothing."""
        return not self._kinds_at_hand().isdisjoint(kinds)

    @remembered
    def kinds_of_includers(self) -> frozenset[Kind]:
        """The same for the files that include this one."""
        paths = includer_paths(self.project, self.source.path) if self.is_header else ()
        return frozenset().union(*(own_kinds(self.project, each) for each in islice(paths, _MOST_INCLUDERS)))

    @remembered
    def unit(self) -> TranslationUnit:
        """A header is read as part of a file that includes it, since it may rely on what comes before."""
        compiled = (each.path for each in self._includers() if not is_header(each.path))
        unit = TranslationUnit(self.project, self.code, next(compiled, self.source.path))
        # Its answers refer to it, so only a costly garbage collection would free them.
        finalize(self, forget_all, unit)
        return unit

    def _includers(self) -> Iterator[Source]:
        return islice(amd_includers(self.project, self.source), 1, _MOST_INCLUDERS if self.is_header else 1)

    def compilation(self, run: CompilerPass) -> Compilation:
        return compilation_of(self.unit(), run)

    @remembered
    def device(self, lanes: int) -> Compilation:
        """The device pass for a GPU with this wave size. A usual one is best, since no list has missed it."""
        named = [each for each in gpus_for(self.project, self.source).value if each.widths == (lanes,)]
        usual = amd_targets()[_USUAL_TARGETS[lanes]]
        return self.compilation(self.pass_for(usual if usual in named or not named else named[-1], lanes))

    def pass_for(self, target: GpuTarget, lanes: int) -> CompilerPass:
        return CompilerPass(target, lanes, rocm=self.rocm())

    @remembered
    def rocm(self) -> Version:
        newest = rocm_for(self.project, self.source).value.newest
        return newest if newest and newest < rocm_releases()[-1] else NEWEST_ROCM

    def host(self, lanes: int) -> Compilation:
        """The host pass beside it. It has the wavefront macro only if the project's ROCm still does."""
        has_macro = self.rocm() < rocm_removals()[WAVEFRONT_MACROS[0]].removed_in
        return self.compilation(
            self.device(lanes).run._replace(is_device=False, has_wavefront_macro=has_macro)
        )

    def on_newest_rocm(self, lanes: int, has_wavefront_macro: bool = True) -> Compilation:
        run = self.device(lanes).run
        return self.compilation(run._replace(rocm=NEWEST_ROCM, has_wavefront_macro=has_wavefront_macro))

    def functions_using(self, kinds: Collection[Kind]) -> list[Function]:
        """Those that may reach such a builtin, themselves or through the project's macros and functions."""
        if not self.may_use(kinds):
            return []
        return [each for each in functions(self.code) if not self.unit().kinds_of(each).isdisjoint(kinds)]

    def declarations_using(self, kinds: Collection[Kind]) -> list[Location]:
        """The same for the statements outside functions."""
        unit, builtin_words = self.unit(), _last_words(kinds)
        offsets = sorted(
            offset
            for name, offsets in names_outside_functions(self.code).items()
            if name in builtin_words
            or (unit.may_define(name) and not unit.kinds_behind(name).isdisjoint(kinds))
            for offset in offsets
        )
        return list(
            dict.fromkeys(Location(self.code, *declaration_around(self.code, each)) for each in offsets)
        )

    def users(
        self, names: Collection[str], kinds: Collection[Kind] = ()
    ) -> Iterator[tuple[GpuFile, Function]]:
        """The functions that mention one of these names: in this file, and in the first that include it."""
        words = list(map(encode, names))
        mentioning = (each for each in self._includers() if any(map(each.data.__contains__, words)))
        others = (gpu_file(self.project, each) for each in mentioning)
        for file in (
            self,
            *islice((each for each in others if not kinds or each.may_use(kinds)), _MOST_USING_FILES),
        ):
            for function in functions(file.code):
                text = code(file.code)[function.start : function.end]
                if not set(words_of(text)).isdisjoint(names) and function.name not in names:
                    yield file, function


def _last_words(kinds: Collection[Kind]) -> set[str]:
    return {row.name.rpartition("::")[2] for row in builtins().values() if row.kind in kinds}


def gpu_file(project: Project, source: Source) -> GpuFile:
    return _recent_files(project)(source)


@remembered
def _recent_files(project: Project) -> Callable[[Source], GpuFile]:
    """The rules ask about a file one after the other. After that its trees and traces only take memory."""
    return lru_cache(_FILES_KEPT)(partial(GpuFile, project))
