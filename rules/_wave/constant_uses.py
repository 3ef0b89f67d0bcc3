"""Places where HIP's `warpSize` stands, and the compiler needs a constant."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from migrator.gpu.cpp_definitions import Definition
from migrator.gpu.cpp_functions import function_at, macros, statement_start, statements
from migrator.gpu.cpp_words import vocabulary
from migrator.memo import remembered
from migrator.source import Source, decode, encode
from migrator.syntax.preprocessor import code

from .lookup import MAX_WRAPPERS
from .scope import scope_of
from .unit import Unit

_BUILTIN = re.compile(rb"(?<![\w.])(?<!->)(?<!\w::)warpSize\b")
_NOT_A_TYPE = rb"(?!(?:return|else|do|case|delete|new|goto|throw)\b)"
_ARRAY_BOUND, _GLOBAL = "an array bound", "the initializer of a global constant"
RUN_TIME_ON_HOST = (_ARRAY_BOUND, _GLOBAL)  # the host can do without a constant there
_CONTEXTS = (
    (
        "a launch bound",
        re.compile(
            rb"(?:__launch_bounds__|amdgpu_flat_work_group_size|alignas)\s*\((?:[^()]|\([^()]*\)|\()*\Z"
        ),
    ),
    ("a `static_assert`", re.compile(rb"\Astatic_assert\b")),
    ("an `if constexpr`", re.compile(rb"\bif\s+constexpr\s*\((?:[^()]|\([^()]*\))*\(*\Z")),
    ("a `constexpr`", re.compile(rb"\A[^(]*\bconstexpr\b[^(]*=")),
    ("a `case` label", re.compile(rb"\bcase\b[^:]*\Z")),
    (
        _ARRAY_BOUND,
        re.compile(
            rb"\A(?:(?:alignas|__align__)\(\w+\)\s*)?%s[A-Za-z_][\w:\s]*(?:<[^;]*>)?[\s*]+\w+\s*"
            rb"(?:\[[^\[\]]*\]\s*(?:,\s*\w+\s*)?)*\[[^\[\]]*\Z" % _NOT_A_TYPE
        ),
    ),
)
_BRACED_CONSTANT = re.compile(rb"([^(]*\bconstexpr\b[^(]*\w\s*)\{")
_TEMPLATE_BEFORE = re.compile(rb"(?:\w|\btemplate\s*)<(?![<=])(?:[^<>;&|()]|\([^()]*\)|<[^<>]*>)*\(*\Z")
_TEMPLATE_AFTER = re.compile(
    rb"(?:[^<>;&|?()]|\([^()]*\)|<[^<>]*>|\)(?=\s*[-+*/,>]))*>(?:\s*(?:[(;{>,]|::|<<<)|\s+[A-Za-z_])"
)


class ConstantUse(NamedTuple):
    name: str
    start: int
    context: str
    macro: Definition | None = None


@remembered
def builtin_aliases(unit: Unit) -> dict[str, Definition | None]:
    """`warpSize`, if it is HIP's here, and the macros that expand to it."""
    compilation = unit.device(unit.widths()[0]) if unit.widths() else None
    if compilation is None or compilation.definitions("warpSize"):
        return {}
    found: dict[str, Definition | None] = {"warpSize": None}
    holders = [each for each in (unit.source, *unit.symbols.headers()) if _has_macro_for_builtin(each)]
    for _ in range(MAX_WRAPPERS if holders else 0):
        pattern = _pattern(found)
        bodies = ((macro, source) for source in {*holders, unit.source} for macro in macros(source))
        names = {
            macro.name for macro, source in bodies if pattern.search(code(source), macro.body, macro.end)
        }
        new = sorted(names - found.keys())
        for name in new:
            for each in compilation.definitions(name):
                is_plain = each.function and each.function.is_macro and not each.function.parameters
                if is_plain and pattern.search(code(each.source), *each.value):
                    found[name] = each
        if found.keys().isdisjoint(new):
            break
    return found


@remembered
def _has_macro_for_builtin(source: Source) -> bool:
    return b"warpSize" in source.data and bool(
        re.search(rb"define[^\n]*(?:\\\s*[^\n]*)?warpSize", source.data)
    )


def _pattern(names: dict[str, Definition | None]) -> re.Pattern[bytes]:
    return re.compile(_BUILTIN.pattern.replace(b"warpSize", b"(?:%s)" % encode("|".join(names))))


def builtin_uses(unit: Unit) -> Iterator[ConstantUse]:
    """Each mention of the builtin or of a macro for it, with no context yet."""
    source = unit.source
    for name, macro in builtin_aliases(unit).items():
        for at in vocabulary(source).places(name):
            is_read = unit.is_read(at)
            if (
                is_read
                and not re.search(rb"(?:\.|->|\w::)\Z", code(source)[max(0, at - 3) : at])
                and not _is_shadowed(unit, name, at)
            ):
                yield ConstantUse(name, at, "", macro)


def _is_shadowed(unit: Unit, name: str, at: int) -> bool:
    """Whether this declares the name, or follows a declaration of it in the same function."""
    function, declared = function_at(unit.source, at), _declarations(unit, name)
    index = bisect_right(declared, at)
    if index > 0 and declared[index - 1] >= (function.start if function else at):
        return True
    return bool(function) and _is_assigned(unit.source, name)


@remembered
def _is_assigned(source: Source, name: str) -> bool:
    """The builtin cannot be, so this is a member or a variable that a header declares."""
    text, places = statements(source), vocabulary(source).places(name)
    starts = (at for at in places if re.compile(rb"\w+\s*=[^=]").match(text, at))
    return any(statement_start(source, at) == at for at in starts)


@remembered
def _declarations(unit: Unit, name: str) -> list[int]:
    source = unit.source
    pattern = re.compile(rb"\b(?:int|unsigned|auto|\w+_t|uint|define)[\s&]+\Z")
    read = (at for at in vocabulary(source).places(name) if unit.reaches(at, unit.widths()[0]))
    return [at for at in read if pattern.search(code(source), max(0, at - 40), at)]


@remembered
def constant_uses(unit: Unit) -> list[ConstantUse]:
    found, pending = [], list(builtin_uses(unit))
    seen = set(pending)
    for use in pending:
        if context := constant_context(unit.source, use.name, use.start):
            found.append(use._replace(context=context))
        else:
            later = [each for each in _through_local(unit, use) if each not in seen]
            seen.update(later)
            pending += later
    return sorted(found, key=lambda use: use.start)


def _before(source: Source, at: int) -> bytes:
    """The statement up to this place, with single blanks."""
    function = function_at(source, at)
    if function and function.is_macro:
        written = re.split(rb"[;{}]", code(source)[function.body : at].replace(b"\\", b" "))[-1]
    else:
        text, start = statements(source), statement_start(source, at)
        earlier = text[statement_start(source, start - 1) : start]
        written = text[start:at]
        if declared := _BRACED_CONSTANT.fullmatch(earlier):
            written = declared[1] + b"=" + written
    return re.sub(rb"\A ?(?:(?:public|private|protected) ?: ?)?", b"", re.sub(rb"\s+", b" ", written))


def constant_context(source: Source, name: str, at: int) -> str | None:
    """What needs a constant at this place, if anything does."""
    function = function_at(source, at)
    if not function and statements(source)[at : at + 1].isspace():
        return None  # in a directive
    before, end = _before(source, at), at + len(name)
    context = next((kind for kind, pattern in _CONTEXTS if pattern.search(before)), None)
    if context:
        return context
    if _TEMPLATE_BEFORE.search(before) and _TEMPLATE_AFTER.match(code(source), end, end + 400):
        return "a template argument"
    if function is None and b"=" in before and b"(" not in before.partition(b"=")[0]:
        is_field = not re.search(rb"\b(?:static|const|__constant__|__device__)\b|\A\w+\s*=", before)
        return None if is_field else _GLOBAL
    is_constexpr = function and re.search(
        rb"\bconstexpr\b", statements(source)[function.start : function.name_start]
    )
    return "a `constexpr` function" if is_constexpr and before.startswith(b"return") else None


def _through_local(unit: Unit, use: ConstantUse) -> list[ConstantUse]:
    """The uses of `n` after `const int n = warpSize`, which used to be a constant too."""
    function = function_at(unit.source, use.start)
    declared = re.match(rb"[^(=]*\bconst\b[^(=]*\b(\w+)\s*=", _before(unit.source, use.start))
    if function is None or declared is None:
        return []
    scope = scope_of(unit.device(unit.widths()[0]), unit.source, function)
    name = decode(declared[1])
    variables = {scope.variable(each) for each in scope.uses(name)}
    own = [
        each
        for each in variables
        if each and each.initial and each.initial.start <= use.start < each.initial.end
    ]
    return [ConstantUse(name, later.start, "") for each in own for later in scope.references(each)]


def misused_macros(unit: Unit) -> Iterator[tuple[Definition, str | None]]:
    """The file's own macros for `warpSize`, each with a place that needs it to be a constant, if any."""
    for name, macro in builtin_aliases(unit).items():
        if macro and macro.source is unit.source:
            users = (each for each in unit.with_includers() if encode(name) in each.source.data)
            uses = ((each.source, use) for each in users for use in constant_uses(each))
            places = (
                source.cite(use.start) for source, use in uses if use.macro and use.macro.cite == macro.cite
            )
            yield macro, next(places, None)
