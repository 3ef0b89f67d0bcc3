"""Thread numbers, and the idioms that split one into a lane and a wave."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from migrator.gpu.cpp_words import words_of
from migrator.memo import remembered
from migrator.source import decode

from .calls import wave_call
from .expressions import Expr
from .lookup import callees, followed, meanings, returned
from .scope import Scope
from .unit import HARDWARE, Unit
from .values import conditions, may_run, value
from .width_settings import required_names

_THREAD = re.compile(
    r"threadIdx\.x|hipThreadIdx_x|.*\b(?:get_local_(?:linear_)?id|thread_rank|workitem_id_x)\(\d?\)"
)
_THREAD_NAME = re.compile(r"t_?idx?|thread_?(?:id|idx|index|rank)|(?:flat|local|linear)_?t?id", re.I)
_LANE_BUILTIN = re.compile(
    r"(?:::)?__lane_id|gfx_wave::lane_id|(?:::)?rocprim::lane_id|__builtin_amdgcn_mbcnt_hi"
)
_THREAD_WORD = rf"(?i)threadIdx|workitem_id_x\Z|\A(?:get_local_\w*id|{_THREAD_NAME.pattern})\Z"
_LANE_CALL = r"(?i)(?:lane|warp|wave)_?(?:id|idx|index)\Z|lane\Z|mbcnt_hi"
_DIVISION = re.compile(rb"(?:[%/]|&(?!&)|>>)(?=\s*(?:[(A-Za-z_]|(?:3[12]|6[34]?|5|0[xX]0*[13][fF])[uU]?\b))")
_LANE_NAME = re.compile(r"(?i)lane|warp|wave|\b[wl]_?idx?\b|\bw?tid_?in")
_AS_WIDTH = {"%": int, "/": int, "&": lambda mask: mask + 1, ">>": lambda shift: 1 << min(abs(shift), 8)}


class Split(NamedTuple):
    """`thread % 32`, `thread >> 6`, `thread / warpSize` and the like."""

    is_lane: bool  # or else the wave's number
    width: int  # 32, 64 or HARDWARE
    expr: Expr
    thread: Expr | None = None  # None for a builtin
    divisor: Expr | None = None


@followed
def is_thread(expr: Expr) -> bool:
    """Whether it rises by one from each thread to the next."""
    expr = expr.uncast
    if expr.kind in ("field_expression", "call_expression", "identifier") and _THREAD.fullmatch(expr.text):
        return True
    if expr.op == "+" and expr.kind == "binary_expression":
        return any(is_thread(part) for part in expr.parts)
    variable = expr.scope.variable(expr)
    if variable and variable.initial:
        return bool(is_thread(variable.initial) or _THREAD_NAME.fullmatch(variable.name))
    if variable and (argument := expr.scope.argument(variable)):
        return bool(is_thread(argument))
    return bool(variable and _THREAD_NAME.fullmatch(variable.name))


def split_of(unit: Unit, expr: Expr) -> Split | None:
    if expr.kind == "call_expression" and _LANE_BUILTIN.fullmatch(expr.text.partition("(")[0].strip()):
        return Split(True, HARDWARE, expr)
    parts = expr.binary if expr.kind == "binary_expression" else None
    if not parts or parts[1] not in _AS_WIDTH or not is_thread(parts[0]):
        return None
    width = unit.width(parts[2], _AS_WIDTH[parts[1]])
    if width is None and is_required_size(unit, parts[2]):
        width = HARDWARE
    if width is None or width not in (HARDWARE, 32, 64):
        return None
    return Split(parts[1] in "%&", width, expr, parts[0], parts[2])


def is_required_size(unit: Unit, divisor: Expr) -> bool:
    required = required_names(unit.source)
    return bool(required) and any(each.name in required for each in divisor.walk())


def traced_split(unit: Unit, expr: Expr, depth: int = 6) -> Split | None:
    """The split that a value comes from, through variables, casts and wrappers."""
    expr = expr.uncast
    found = split_of(unit, expr)
    if found or not depth:
        return found
    origins = [each for _, each in meanings(expr)] or [
        each for scope in callees(expr) for each in returned(scope)
    ]
    return traced_split(unit, origins[0], depth - 1) if len(origins) == 1 else None


@remembered
def splits(unit: Unit, scope: Scope) -> list[Split]:
    """Those that are written in the function, or that it gets from a wrapper such as `lane_id()`."""
    found = [split_of(unit, division) for division in _divisions_of_threads(scope)]
    for call in (call for name in scope.vocabulary.matching(_LANE_CALL) for call in scope.calls(name)):
        split = traced_split(unit, call)
        found.append(split._replace(expr=call) if split else None)
    return sorted(
        (split for split in found if split and may_run(split.expr)), key=lambda split: split.expr.start
    )


def _divisions_of_threads(scope: Scope) -> Iterator[Expr]:
    """Picked by the text alone, so that most functions are never parsed."""
    threads = _thread_names(scope)
    for mark in _DIVISION.finditer(scope.text) if threads else ():
        dividend = scope.text[max(0, mark.start() - 80) : mark.start()].rstrip()
        last = words_of(dividend)[-2 if dividend.endswith(b".x") else -1 :]
        if not threads.isdisjoint(words_of(dividend) if dividend.endswith(b")") else last):
            yield scope.at(scope.span[0] + mark.start(), len(mark[0])).outer


def _thread_names(scope: Scope) -> set[str]:
    """The words that may stand for a thread's number."""
    names = set(scope.vocabulary.matching(_THREAD_WORD))
    names |= {each.name for each in scope.parameters()} if scope.call else set()
    for statement in scope.text.split(b";") if names else ():
        for target, given in pairwise(statement.split(b"=")):
            if b"[" not in given and not names.isdisjoint(words_of(given)):
                names.add(decode(b"".join(target.split()[-1:])))
    return names


def names_a_lane(split: Split) -> bool:
    """Whether it is used as a lane or wave number, and not, say, as the column of a tile."""
    outer = split.expr.outer
    while outer.cast:
        outer = outer.outer
    if outer.kind in ("init_declarator", "assignment_expression"):
        return bool(_LANE_NAME.search(outer.parts[0].text))
    if outer.op in ("==", "!="):
        return any(value(part) in (0, split.width - 1) for part in outer.parts)
    if _is_bit_set(split):
        return False
    return _is_slot(split) or bool(wave_call(outer)) or outer.op in ("<<", "!", ">=") or not split.thread


def _is_slot(split: Split) -> bool:
    """Whether it picks a wave's own element: of an array that is no input, or where one lane stores."""
    if split.is_lane:
        return False
    access = split.expr.outer
    is_for_one_lane = any(wanted and re.search(r"== ?0\b", test.text) for test, wanted in conditions(access))
    while is_for_one_lane and access.op in ("*", "+"):
        access = access.outer
    if access.kind != "subscript_expression":
        return False
    array = access.scope.variable(access.parts[0].bare)
    return not (array and array.declaration is None and "const" in array.type)


def _is_bit_set(split: Split) -> bool:
    """`words[i >> 5] |= 1 << (i & 31)` counts the bits of a word."""
    statement = split.expr.statement.text
    return all(re.search(half, statement) for half in (r"(?:>> ?5|/ ?32)\)?\]", r"(?:<<|>>) ?\([\w.]+ ?[&%]"))


def is_lane_of_wave(unit: Unit, expr: Expr, depth: int = 6) -> bool:
    """Whether, on 64 lanes, it is a lane number or count that can reach 32."""
    expr = expr.uncast
    split = traced_split(unit, expr)
    if split or not depth:
        return bool(split and split.is_lane and split.width != 32)
    if unit.width(expr) == HARDWARE:
        return True
    if expr.op in ("+", "-"):
        return any(is_lane_of_wave(unit, part, depth - 1) for part in expr.parts)
    if expr.callee in ("__ffsll", "first_lane", "__builtin_ctzll"):
        return any(wave_call(each) or "mask" in each.text.lower() for each in expr.arguments)
    return any(is_lane_of_wave(unit, each, depth - 1) for _, each in meanings(expr))


def in_first_32(unit: Unit, expr: Expr) -> bool:
    """Whether only the first 32 threads of a block get here, which are lanes 0 to 31 at either width."""
    for test, wanted in conditions(expr):
        for part in _conjuncts(test) if wanted else ():
            left, op, right = part.binary or (part, "", part)
            split, limit = traced_split(unit, left), value(right)
            if (
                limit is not None
                and op in ("<", "<=")
                and limit + (op == "<=") <= 32
                and (split or is_thread(left))
            ):
                return not split or (split.is_lane and split.width != 32)
            if op == "==" and limit == 0 and split and not split.is_lane and split.width == 32:
                return True
    return False


def _conjuncts(test: Expr) -> list[Expr]:
    found, pending = [], [test]
    while pending:
        each = pending.pop().bare
        pending += each.parts if each.op == "&&" else []
        found.append(each)
    return found


def has_rows(scope: Scope) -> bool:
    """Whether it numbers threads along a second axis, so that `threadIdx.x` may be its lane."""
    return bool(re.search(rb"[tT]hreadIdx[._][yz]", scope.text))
