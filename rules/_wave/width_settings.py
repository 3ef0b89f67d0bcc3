"""Constants that a project sets to the wave's width, or to a mask or shift that follows from it."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from migrator.gpu.compilation import Compilation
from migrator.gpu.cpp_functions import function_at, functions, parameters, statement_start, statements
from migrator.gpu.cpp_words import vocabulary
from migrator.gpu.gpu_macros import TARGET_MACRO, WAVEFRONT_MACROS
from migrator.memo import remembered
from migrator.source import Source, decode
from migrator.syntax.conditionals import Branch
from migrator.syntax.preprocessor import Directive, code, directive_at, guards_at

from .expressions import Expr
from .names import NAMES_A_WIDTH, lanes_meant, role_of
from .scope import expression_at, scope_of
from .values import type_bits, value

_NAMED = r"(?i)warp|wave|wf|simd|lane|mask|group|vector_?[ls]|width"
_VALUE = rb"((?:[^;,(){}#]|\((?:[^;(){}]|\([^;(){}]*\))*\)){1,160})"
_ASSIGNED = re.compile(rb"\s*(?:=(?!=)|\{(?=\s*\d))\s*" + _VALUE)
_DEFINED = re.compile(rb"[ \t]+((?:[^\n\\]|\\\r?\n)+)")
_RETURNED = re.compile(rb"\breturn\s+" + _VALUE)
_CONSTRUCTED = re.compile(rb"const(?:expr)?\s+(\w+)\s+\w+\s*=?\s*[({]([\d\s,]+)[)}]")
_SUB_GROUP = re.compile(rb"reqd_sub_group_size(?<!_reqd_sub_group_size)\s*\(\s*([\w:]+)\s*\)")


class Setting(NamedTuple):
    name: str
    role: str  # see `role_of`
    start: int
    value: tuple[int, int]


def sub_group_sizes(source: Source) -> Iterator[re.Match[bytes]]:
    return _SUB_GROUP.finditer(code(source))


@remembered
def required_names(source: Source) -> set[str]:
    """The constants that kernels give as their sub-group size."""
    return {decode(size[1]).rpartition(":")[2] for size in sub_group_sizes(source) if not size[1].isdigit()}


@remembered
def width_settings(source: Source) -> list[Setting]:
    required = required_names(source)
    names = {*vocabulary(source).matching(_NAMED), *required}
    roles = {name: role for name in names if (role := "size" if name in required else role_of(name))}
    found = [
        Setting(name, role, *given)
        for name, role in roles.items()
        for at in vocabulary(source).places(name)
        for given in _values(source, at, at + len(name))
    ]
    found += _constructed(source) if "size" in roles.values() else ()
    return sorted(found, key=lambda setting: setting.start)


def _values(source: Source, start: int, end: int) -> Iterator[tuple[int, tuple[int, int]]]:
    """Each place that gives this name a value, and the value's span."""
    text, function = code(source), function_at(source, start)
    is_head = function is not None and function.name_start == start
    if function and is_head and not function.is_macro:
        results = _RETURNED.finditer(text, function.body, function.end)
        yield from ((result.start(), _trimmed(result)) for result in results)
    elif given := (_DEFINED if is_head else _ASSIGNED).match(text, end):
        yield start, _trimmed(given)
    elif text.startswith(b";", end) and text.startswith(b"typedef", first := statement_start(source, start)):
        yield start, (first + len(b"typedef"), start)


def _trimmed(value: re.Match[bytes]) -> tuple[int, int]:
    """A template parameter's default ends at its bracket."""
    written = re.sub(rb"(?s)>\s*(?:struct|class|__\w+|void|static|inline)\b.*", b"", value[1]).rstrip()
    return value.start(1), value.start(1) + len(written)


def _constructed(source: Source) -> Iterator[Setting]:
    """The numbers in `constexpr Limits limits(64, 1024)`, under the names of the parameters or fields."""
    text = statements(source)
    for made in _CONSTRUCTED.finditer(text):
        built = [each for each in functions(source) if each.name == decode(made[1])]
        record = None if built else re.search(rb"struct\s+%s\s*\{([^{}()]*)\}" % made[1], text)
        fields = [decode(name) for name in re.findall(rb"(\w+)\s*[;,]", record[1])] if record else []
        names = [each.name for each in parameters(source, built[0])] if len(built) == 1 else fields
        for name, number in zip(names, re.compile(rb"\d+").finditer(text, *made.span(2)), strict=False):
            if role := role_of(name):
                yield Setting(name, role, number.start(), number.span())


def setting_value(compilation: Compilation, source: Source, setting: Setting) -> Expr | None:
    start, end = setting.value
    function = None if directive_at(source, start) else function_at(source, start)
    if function and start > function.body:
        return scope_of(compilation, source, function).at(start, end - start)
    return expression_at(compilation, source, setting.value)


def lanes_set(compilation: Compilation, source: Source, setting: Setting) -> int | None:
    """The width that the setting stands for in this pass, if it is read there."""
    if compilation.reaches(source, setting.start) is False:
        return None
    size = type_bits(source.text(*setting.value), compilation) if setting.role != "shift" else None
    if size in (32, 64):
        return size
    expr = setting_value(compilation, source, setting)
    return lanes_meant(setting.role, value(expr) if expr else None)


def chain_of(branch: Branch[Directive]) -> list[Branch[Directive]]:
    """The branches from the `#if` to the `#endif`."""
    while branch.previous:
        branch = branch.previous
    chain = [branch]
    while following := chain[-1].next:
        chain.append(following)
    return chain


def chain_settings(source: Source, branch: Branch[Directive]) -> list[Setting]:
    chain, every = chain_of(branch), width_settings(source)
    first, last = (
        bisect_left(every, at, key=lambda each: each.start) for at in (chain[0].opener.start, chain[-1].end)
    )
    return [setting for setting in every[first:last] if setting.role != "limit"]


def follows_target(source: Source, setting: Setting) -> bool:
    """Whether a branch picks it by target or by a switch of the project: other rules judge those."""
    for directive, _ in guards_at(source, setting.start):
        names = re.findall(r"\w+", decode(code(source)[directive.body_start : directive.end]))
        own = [
            name for name in names if name != setting.name and not re.search(r"(?i)_(?:h|hpp|cuh)_*\Z", name)
        ]
        if any(TARGET_MACRO.fullmatch(name) or name in WAVEFRONT_MACROS for name in names):
            return True
        if any(NAMES_A_WIDTH.search(name.replace("AMDGCN", "")) for name in own):
            return True
    return setting.name in WAVEFRONT_MACROS
