"""Constants that a project sets to the wave's width, or to a mask or shift that follows from it."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from migrator.memo import remembered
from migrator.project.compilation import Compilation
from migrator.source import Source, decode
from migrator.syntax.cpp_functions import function_at
from migrator.syntax.preprocessor import Branch, code, directive_at

from .expressions import Expr
from .names import lanes_meant, role_of
from .scope import expression_at, scope_of
from .values import type_bits, value

_SETTING = re.compile(
    rb"\bdefine[ \t]+(\w+)[ \t]+((?:[^\n\\]|\\\r?\n)+)|\b(\w+)\s*(?:=(?!=)|\{(?=\s*\d))\s*([^;,{}#]{1,160})"
    rb"|\b(return)\s+([^;{}#]{1,160});|\btypedef\s([\w\s:]+?)\s(\w+)\s*;"
)
_SUB_GROUP = re.compile(rb"reqd_sub_group_size\s*\(\s*([\w:]+)\s*\)")


class Setting(NamedTuple):
    name: str
    role: str  # see `role_of`
    start: int
    value: tuple[int, int]


def sub_group_sizes(source: Source) -> Iterator[re.Match[bytes]]:
    return _SUB_GROUP.finditer(code(source))


@remembered
def width_settings(source: Source) -> list[Setting]:
    text, found = code(source), []
    required = {decode(size[1]).rpartition(":")[2] for size in sub_group_sizes(source)}
    for setting in _SETTING.finditer(text):
        last = setting.lastindex or 0
        named, valued = (last, last - 1) if setting[8] else (last - 1, last)
        function = function_at(source, setting.start()) if setting[5] else None
        name = function.name if function else decode(setting[named])
        role = "size" if name in required else role_of(name)
        if role:
            written = re.sub(
                rb"(?s)>\s*(?:struct|class|__\w+|void|static|inline)\b.*", b"", setting[valued]
            ).rstrip()
            start = setting.start(valued)
            found.append(Setting(name, role, setting.start(named), (start, start + len(written))))
    return found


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
    size = type_bits(source.text(*setting.value), compilation) if setting.role == "mask" else None
    if size in (32, 64):
        return size
    expr = setting_value(compilation, source, setting)
    return lanes_meant(setting.role, value(expr) if expr else None)


def chain_of(branch: Branch) -> list[Branch]:
    """The branches from the `#if` to the `#endif`."""
    while branch.previous:
        branch = branch.previous
    chain = [branch]
    while following := chain[-1].next:
        chain.append(following)
    return chain


def chain_settings(source: Source, branch: Branch) -> list[Setting]:
    chain, every = chain_of(branch), width_settings(source)
    first, last = (
        bisect_left(every, at, key=lambda each: each.start)
        for at in (chain[0].directive.start, chain[-1].end)
    )
    return [setting for setting in every[first:last] if setting.role != "limit"]
