"""The value and the size of an integer expression, where one compiler pass fixes them."""

import re
from collections.abc import Iterable, Iterator

from migrator.gpu.compilation import Compilation
from migrator.gpu.gpu_macros import WAVEFRONT_MACROS, builtin_value
from migrator.gpu.symbols import aliases_anywhere
from migrator.memo import remembered
from migrator.syntax.conditions import Term, evaluate, integer

from .expressions import Expr
from .lookup import MAX_WRAPPERS, callees, definitions, followed, meanings, result_type, returned
from .scope import Scope

_QUALIFIERS = re.compile(
    r"\b(?:const|constexpr|volatile|static|inline|extern|register|typename|signed(?= \w)|__\w+__"
    r"|[A-Z]+_[A-Z_]+)\b"
    r"|\b\w+::|::|\[\[.*?\]\]|\b(?:public|private|protected):"
)
_SIZES = (
    (1, re.compile(r"bool")),
    (16, re.compile(r"(?:unsigned )?short(?: int)?|ushort|u?int16(?:_t)?")),
    (32, re.compile(r"(?:unsigned )?int|unsigned|signed|uint|_*u?int32(?:_t)?|[ui]32|cl_u?int")),
    (64, re.compile(r"[\w ]*\blong\b[\w ]*|ulong|_*u?int64(?:_t)?|[ui]64|size_t|mask64_t")),
)
_WAVE_SIZE_CALL = re.compile(
    r"(?:.*\b)?(?:__builtin_amdgcn_wavefrontsize|gfx_wave::size|wavefront::size|get_sub_group_size"
    r"|get_max_sub_group_size)\(\)|.*(?:\bsg"
    r"|sub_?[gG]roup(?:\(\))?)\.get_(?:max_)?local_(?:linear_)?range\(\w?\).*"
)
_ROCPRIM_SIZE = re.compile(r"(?:.*\b)?(?:device_warp_size|rocprim::warp_size)\(\)")
_WIDTH_WORD = r"(?i)(?:warp|wave|wavefront|wf|group)(?:_?|::)(?:size|width|32|64)|\bws\b|dna"
_ABOUT_WIDTH = re.compile(_WIDTH_WORD + r"|\b(?:w|wf|lanes|width) ?[=!]= ?(?:32|64)")
_IS_A_WIDTH = re.compile(_WIDTH_WORD + r"|\A(?:w|wf|lanes|width)\Z")
_PREDEFINED = (*WAVEFRONT_MACROS, "HIPCUB_WARP_THREADS", "HIPCUB_DEVICE_WARP_THREADS", "C10_WARP_SIZE")
_SIGNED_ONES = re.compile(r"~\s*0[lL]*")
_SIGNED = re.compile(r"(?<!unsigned )(?<!long )\bint(?:32_t)?\s*\Z")
_VENDOR_SWITCH = re.compile(r"(?:[A-Z]+_)*USE_(?:ROCM|HIP)")
_LIMITS = {"UINT_MAX": 2**32 - 1, "UINT32_MAX": 2**32 - 1, "ULLONG_MAX": 2**64 - 1, "UINT64_MAX": 2**64 - 1}


def type_bits(written: str, compilation: Compilation, depth: int = 0) -> int | None:
    """The size of an integer type, through the project's aliases."""
    if "gfx_wave::mask_t" in written:
        return compilation.lanes
    name = " ".join(_QUALIFIERS.sub(" ", written).split()) or " ".join(written.split()[-1:])
    for size, pattern in _SIZES:
        if pattern.fullmatch(name):
            return size
    found = (
        compilation.definitions(name)
        if name.isidentifier() and name != "auto" and depth < MAX_WRAPPERS
        else []
    )
    texts = [each.source.text(*each.value) if each.kind in ("alias", "macro") else "" for each in found]
    return _agreed(type_bits(text, compilation, depth + 1) for text in texts)


def mask_type_bits(written: str, compilation: Compilation) -> int | None:
    """Like `type_bits`, for a type that takes a lane mask: worth a search of the whole project."""
    size, name = type_bits(written, compilation), "".join(written.split()[-1:])
    if size or not re.fullmatch(r"(?i)\w*(?:int|mask)\w*", name) or compilation.definitions(name):
        return size
    aliases = compilation.read(aliases_anywhere(compilation.symbols.project, name))
    return _agreed(type_bits(each.source.text(*each.value), compilation) for each in aliases)


def _agreed(answers: Iterable[int | None]) -> int | None:
    """It stops at the first doubt: a member's name may have hundreds of definitions."""
    rest = iter(answers)
    first = next(rest, None)
    return first if first is not None and all(each == first for each in rest) else None


def is_builtin_width(expr: Expr) -> bool:
    """Whether this is HIP's own `warpSize`, and not a variable or constant of the project."""
    is_named = expr.kind in ("identifier", "type_identifier") and expr.text == "warpSize"
    return is_named and not expr.scope.variable(expr) and not expr.scope.compilation.definitions("warpSize")


def _sources(expr: Expr) -> list[tuple[str, Expr]]:
    """For a name, a cast or a call: each value that it may have, and the type that this passes through."""
    if cast := expr.cast:
        return [cast]
    if expr.kind == "call_expression":
        return [
            (result_type(scope), result)
            for scope in callees(expr)
            for result in returned(scope)
            if may_run(result)
        ]
    return meanings(expr)


@followed
def value(expr: Expr) -> int | None:
    text, compilation = expr.text, expr.scope.compilation
    if expr.kind in ("number_literal", "true", "false"):
        return integer(text) if expr.kind == "number_literal" else int(expr.kind == "true")
    if expr.kind == "field_expression" and text.endswith("warpSize"):
        return compilation.lanes
    is_rocprims = expr.kind == "call_expression" and _ROCPRIM_SIZE.fullmatch(text)
    if is_builtin_width(expr) or is_rocprims or (text in _PREDEFINED and not definitions(expr, text)):
        # As it was before ROCm 7. That it is no longer a constant, or is gone, is reported by itself.
        return compilation.lanes if compilation.run.device else 64
    if expr.kind in ("call_expression", "subscript_expression") and _WAVE_SIZE_CALL.fullmatch(text):
        return compilation.lanes
    if text == "gfx_wave::full_mask()":
        return int(2**compilation.lanes - 1)
    if expr.kind in ("binary_expression", "unary_expression", "conditional_expression"):
        # `~0` is -1, which fills a wider type with ones, and `~0u` does not.
        wraps = expr.op in ("~", "<<") and not _SIGNED_ONES.fullmatch(text)
        return _wrapped(_computed(expr), bits(expr) if wraps else None)
    if text in _LIMITS:
        return _LIMITS[text]
    if _VENDOR_SWITCH.fullmatch(text) and not definitions(expr, text):
        return builtin_value(text, compilation.run)
    return _agreed(
        _wrapped(value(each), None if _SIGNED.search(kind) else type_bits(kind, compilation))
        for kind, each in _sources(expr)
    )


def _computed(expr: Expr) -> int | None:
    operands = [value(part) for part in expr.parts]
    leaves = tuple(Term("name", index, index) for index in range(len(operands)))
    if expr.kind == "conditional_expression" and len(leaves) != 3:
        return None
    return evaluate(Term(expr.op or "?:", 0, 0, leaves), lambda leaf: operands[leaf.start])


def _wrapped(number: int | None, size: int | None) -> int | None:
    return number if number is None or not size or size == 1 else number % (1 << size)


@followed
def bits(expr: Expr) -> int | None:
    text, compilation = expr.text, expr.scope.compilation
    if expr.kind == "number_literal":
        number = integer(text.lstrip("+-"))
        return (
            None if number is None else 64 if text.lower().rstrip("u").endswith("l") or number >> 32 else 32
        )
    if expr.kind == "unary_expression" and expr.op != "!":
        return bits(expr.parts[0])
    if expr.kind == "conditional_expression" or expr.op in ("<<", ">>", "&", "|", "^", "+", "-", "*"):
        sizes = [bits(part) for part in (expr.parts[:1] if expr.op in ("<<", ">>") else expr.parts[-2:])]
        return 64 if 64 in sizes else _agreed(sizes)
    if text in _LIMITS:
        return _LIMITS[text].bit_length()
    variable = expr.scope.variable(expr)
    if variable and variable.type and variable.type.split()[-1] != "auto":
        return None if variable.is_pointer else type_bits(variable.type, compilation)
    sources = [(variable.type, variable.initial)] if variable and variable.initial else _sources(expr)
    return _agreed(
        bits(each) if not kind or re.search(r"\bauto\b", kind) else type_bits(kind, compilation)
        for kind, each in sources
    )


def conditions(expr: Expr) -> Iterator[tuple[Expr, bool]]:
    """Each run-time test on the way to the expression, and the value that it must have."""
    inner = expr
    for outer in expr.ancestors():
        test = outer.field("condition") if outer.kind in ("if_statement", "conditional_expression") else None
        if test and inner != test:
            yield test.bare, inner == outer.field("consequence")
        inner = outer


def may_run(expr: Expr) -> bool:
    """False where a test or assertion of the wave size keeps this pass from getting here."""
    for test, wanted in conditions(expr):
        is_fixed = _VENDOR_SWITCH.search(test.text) or test.outer.outer.text.startswith("if constexpr")
        known = value(test) if is_fixed or _about_width(test) else None
        if known is not None and bool(known) != wanted:
            return False
    return not _is_dropped(expr) and not any(at < expr.start for at in _exits(expr.scope))


def is_tested_for_width(expr: Expr) -> bool:
    """Whether it runs under a test of some width whose outcome is not known, such as a template parameter."""
    tests = (test for test, _ in conditions(expr) if _about_width(test) and value(test) is None)
    return any(map(_asks_for_width, tests))


def _asks_for_width(test: Expr) -> bool:
    """`WaveSize == 32` and `is_rdna` do. `length <= warp_size` only measures by it."""
    test = test.bare
    if test.op in ("&&", "||", "!"):
        return any(map(_asks_for_width, test.parts))
    if not test.binary:
        return _about_width(test)
    unknown = [side.bare for side in test.parts if value(side) is None]
    return _about_width(test) and all(_IS_A_WIDTH.search(side.text) and not side.binary for side in unknown)


def _about_width(test: Expr) -> bool:
    return bool(_ABOUT_WIDTH.search(test.text))


def _is_dropped(expr: Expr) -> bool:
    """Whether it is in an argument that a macro such as `HIP_OR_CUDA(a, b)` leaves out."""
    calls = (each for each in expr.ancestors() if each.kind == "call_expression" and each.callee.isupper())
    return any(
        argument.holds(expr) and parameter.name not in (*macro.words, "...")
        for call in calls
        for macro in callees(call)
        for parameter, argument in zip(macro.parameters(), call.arguments, strict=False)
    )


@remembered
def _exits(scope: Scope) -> list[int]:
    """Where the function asserts another width than this pass has, or returns because of it."""
    found = []
    for word in (use for name in scope.words if "assert" in name.lower() for use in scope.uses(name)):
        test = next(iter(word.whole.arguments or word.outer.parts), None)
        if test and _about_width(test) and value(test) == 0 and not any(conditions(word)):
            found.append(word.start)
    for word in scope.uses("return"):
        tests = list(conditions(word))
        if len(tests) == 1 and _about_width(tests[0][0]) and value(tests[0][0]) == int(tests[0][1]):
            found.append(word.outer.end)
    return found
