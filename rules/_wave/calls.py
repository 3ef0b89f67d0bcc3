"""Calls of HIP's and CUDA's wave functions, made directly or through the project's own wrappers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.gpu.cpp_definitions import wave_functions, wave_words
from migrator.gpu.cpp_functions import macros
from migrator.gpu.cpp_words import vocabulary
from migrator.gpu.symbols import Symbols
from migrator.memo import remembered
from migrator.source import Source, decode
from migrator.syntax.preprocessor import code

from .expressions import Expr
from .lookup import callees, definitions, followed, returned, spelled_out
from .scope import Scope, arguments
from .values import may_run

SHUFFLES = ("shfl", "shfl_up", "shfl_down", "shfl_xor")
MASK_BUILTINS = "ballot|mask|match_a|_exec"
GIVE_MASKS = ("ballot", "activemask", "match_any", "match_all", "lanemask")

_BUILTIN = re.compile(
    r"__(shfl(?:_up|_down|_xor)?|ballot|any|all|match_any|match_all|activemask|reduce(?=_\w+_sync)|syncwarp"
    r"|lanemask(?=_[lge][teq]\b))(?:_(?:add|min|max|and|or|xor|[lge][teq]|64))?(_sync)?"
)
_OTHER_BUILTINS = {
    "__ballot64": "ballot",
    "__builtin_amdgcn_ballot_w64": "ballot",
    "__builtin_amdgcn_read_exec": "activemask",
}
_LIBRARY_CALL = re.compile(
    r"(?i:[\w:]*(?:\w::|warp_)(?=ballot|activemask)|WARP_(?=(?-i:SHFL)))"
    r"((?i:ballot|activemask|shfl(?:_up|_down|_xor)?))\s*\("
)
_KERNEL_SET = {
    "shuffle": "shfl",
    "shuffle_up": "shfl_up",
    "shuffle_down": "shfl_down",
    "shuffle_xor": "shfl_xor",
    "broadcast": "shfl",
    "ballot": "ballot",
    "any": "any",
    "all": "all",
    "active_mask": "activemask",
    "lanes_below": "lanemask",
    "lane_bit": "lanemask",
}
_BUILTIN_WORDS = (
    b"shfl",
    b"allot",
    b"activemask",
    b"lanemask",
    b"read_exec",
    b"_sync",
    b"__match",
    b"__a",
    b"gfx_wave",
)
_ANY_BUILTIN = re.compile(
    rb"__(?:shfl|ballot|any|all|activemask|match_a|reduce_|syncwarp|lanemask|\w*_exec)\w*"
    rb"|gfx_wave::(?:ballot|any|all|shuffle|active_mask|lanes_below|lane_bit)\w*"
)
_LIKE_A_WRAPPER = r"(?i)shfl|ballot|active_?mask|lane_?mask|^__(?:any|all|match_a|reduce_|syncwarp)"
# A longer function is not taken for a wrapper.
_WRAPPER_STATEMENTS = 12


class WaveCall(NamedTuple):
    kind: str  # the builtin's name, without underscores and `_sync`
    expr: Expr  # the call as it is written in its function
    builtin: Expr  # the same, or the call inside the wrapper
    mask: Expr | None = None
    operand: Expr | None = None  # of a shuffle: the source lane or the distance
    width: Expr | None = None

    @property
    def is_direct(self) -> bool:
        return self.expr == self.builtin

    @property
    def is_from_kernel_set(self) -> bool:
        return self.builtin.text.startswith("gfx_wave::")


@followed
def wave_call(expr: Expr) -> WaveCall | None:
    if not expr.callee:
        return None
    if expr.text.startswith("gfx_wave::"):
        kind = _KERNEL_SET.get(expr.callee.removesuffix("_sync"))
        return _with_roles(kind, expr, expr.callee.endswith("_sync")) if kind else None
    name = spelled_out(expr)
    builtin = _BUILTIN.fullmatch(name)
    # A project may define a `_sync` function that its HIP lacked, but overloads leave the others as they are.
    own = [
        scope
        for scope in callees(expr)
        if scope.function != expr.scope.function
        and (not builtin or _is_macro(scope) or (builtin[2] and name not in scope.words))
    ]
    if own:
        inner = [
            wave_call(_produced(result)) for scope in own for result in returned(scope) if may_run(result)
        ]
        found = next(iter(inner), None)
        is_wrapper = found and all(each and each.kind == found.kind for each in inner)
        return found._replace(expr=expr) if found and is_wrapper else None
    if builtin:
        return _with_roles(builtin[1], expr, bool(builtin[2]) or builtin[1] == "syncwarp")
    if name in _OTHER_BUILTINS:
        return _with_roles(_OTHER_BUILTINS[name], expr, False)
    # A library's wrapper, such as `rocprim::ballot` or PyTorch's `WARP_SHFL`, is known only by its name.
    named = None if definitions(expr, name) else _LIBRARY_CALL.match(expr.text)
    return _with_roles(named[1].lower(), expr, False) if named else None


def _is_macro(scope: Scope) -> bool:
    return bool(scope.function and scope.function.is_macro)


def _produced(result: Expr) -> Expr:
    """What a wrapper returns, past casts and one local variable."""
    result = result.uncast
    variable = result.scope.variable(result)
    is_temporary = variable and variable.initial and not result.scope.changes(variable)
    return variable.initial.uncast if variable and variable.initial and is_temporary else result


def _with_roles(kind: str, call: Expr, takes_mask: bool) -> WaveCall:
    passed: list[Expr | None] = [*([] if takes_mask else [None]), *arguments(call), None, None, None, None]
    mask, _, operand, width = passed[:4]
    return WaveCall(kind, call, call, mask, *((operand, width) if kind in SHUFFLES else ()))


def as_passed(expr: Expr) -> Expr:
    """A wrapper's parameter, traced back to what the caller wrote."""
    while (variable := expr.scope.variable(expr.bare)) and (argument := expr.scope.argument(variable)):
        expr = argument
    return expr.bare


@remembered
def _wrappers_in(source: Source) -> dict[str, str]:
    """Macros and short functions, each with the builtins that it names."""
    found: dict[str, str] = {}
    if any(word.startswith(_BUILTIN_WORDS) for word in wave_words(source)):
        for each in (*macros(source), *(each for named in wave_functions(source).values() for each in named)):
            body = code(source)[each.body : each.end]
            if body.count(b";") <= _WRAPPER_STATEMENTS and (builtins := _ANY_BUILTIN.findall(body)):
                found[each.name] = found.get(each.name, "") + _as_builtins(decode(b" ".join(builtins)))
    return found


def _as_builtins(names: str) -> str:
    return re.sub(r"gfx_wave::(\w+?)(?=_sync|\b)", lambda name: _KERNEL_SET.get(name[1], ""), names)


@remembered
def _wave_names(symbols: Symbols) -> dict[str, str]:
    """The names in the file that may be wave functions or wrappers, with the builtins that they may reach."""
    words = vocabulary(symbols.source).words
    found = {name: name for name in vocabulary(symbols.source).matching(_LIKE_A_WRAPPER)}
    found |= {name: kind for name, kind in _OTHER_BUILTINS.items() if name in words}
    for name, kind in _KERNEL_SET.items() if "gfx_wave" in words else ():
        found |= {name: kind, f"{name}_sync": f"{kind}_sync"}
    for each in (symbols.source, *symbols.headers()):
        wrappers = _wrappers_in(each)
        found |= {name: f"{found.get(name, '')} {wrappers[name]}" for name in wrappers if name in words}
    return found


def wave_names(symbols: Symbols, builtins: str) -> list[str]:
    """The names in the file that may lead to a builtin in whose name the pattern is found."""
    return [name for name, reached in _wave_names(symbols).items() if re.search(builtins, reached, re.I)]


@remembered
def wave_calls(scope: Scope) -> list[WaveCall]:
    """Those that this pass may run, in order."""
    return sorted(_wave_calls(scope), key=lambda call: call.expr.start)


def _wave_calls(scope: Scope) -> Iterator[WaveCall]:
    known = _wave_names(scope.compilation.symbols)
    for name in sorted({*(known.keys() & scope.words), *scope.vocabulary.matching(_LIKE_A_WRAPPER)}):
        yield from (found for call in scope.calls(name) if (found := wave_call(call)) and may_run(call))
