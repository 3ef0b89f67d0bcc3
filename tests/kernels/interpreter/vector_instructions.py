"""Instructions that every active lane runs: how their operands and modifiers reach the arithmetic."""

import operator

import numpy as np

from .errors import Unsupported
from .table import F32, U16, U32, U64, define, dtypes, look_up
from .vector_operations import OPERATIONS, fused

# Sub-word addressing: the start and size of the part of a register that an operand stands for.
_PARTS = {"WORD_0": (0, 16), "WORD_1": (16, 16), **{f"BYTE_{n}": (8 * n, 8) for n in range(4)}}
_SUB_WORD = ("src0_sel", "src1_sel", "dst_sel", "dst_unused")
_SATURATING = {
    **dict.fromkeys(["v_add_u32", "v_add_nc_u32"], lambda a, b: a + np.minimum(b, ~a)),
    **dict.fromkeys(["v_sub_u32", "v_sub_nc_u32"], lambda a, b: a - np.minimum(a, b)),
}


def _sources(wave, instruction, operands, types):
    values = []
    for position, (operand, dtype) in enumerate(zip(operands, types, strict=True)):
        part = _PARTS.get(instruction.modifiers.get(f"src{position}_sel"))
        if part is None:
            values.append(wave.vector(operand, dtype))
            continue
        start, size = part
        top = wave.vector(operand, U32) << np.uint32(32 - start - size)
        bits = (top.view(np.int32) if operand.sign_extend else top) >> 32 - size
        values.append(bits.astype(f"u{dtype.itemsize}").view(dtype))
    return values


def _store(wave, instruction, values):
    target = instruction.operands[0]
    if "dst_sel" in instruction.modifiers:
        if instruction.modifiers["dst_unused"] != "UNUSED_PAD":
            raise Unsupported("unknown dst_unused")
        start, size = _PARTS.get(instruction.modifiers["dst_sel"], (0, 32))
        bits = values.view(f"u{values.itemsize}").astype(np.uint32)
        values = (bits & np.uint32((1 << size) - 1)) << np.uint32(start)
    wave.set_vector(target, values)


def _arithmetic(name, signature, compute):
    result, *types = dtypes(signature)
    accumulates = name.startswith(("v_fmac", "v_mac"))

    @define(name, [*_SUB_WORD, "clamp"] if name in _SATURATING else _SUB_WORD)
    def run(wave, instruction):
        target, *operands = instruction.operands
        values = _sources(wave, instruction, [*operands, target] if accumulates else operands, types)
        chosen = _SATURATING[name] if "clamp" in instruction.modifiers else compute
        _store(wave, instruction, chosen(*values).astype(result))


for _names, _signature, _compute in OPERATIONS:
    for _name in _names.split():
        _arithmetic(_name, _signature, _compute)


def _comparison(condition, signature, compare):
    types = dtypes(signature)

    @define(f"v_cmp_{condition} v_cmpx_{condition}", _SUB_WORD)
    def run(wave, instruction):
        flags = compare(*_sources(wave, instruction, instruction.operands[-2:], types))
        if len(instruction.operands) == 3:
            wave.set_mask(instruction.operands[0], flags)
        if instruction.opcode.startswith("v_cmpx"):
            wave.set_mask(wave.exec, flags)


def _in_class(value, classes):
    """The bits, from 0: two kinds of NaN, then -inf, -normal, -denormal, -0, and the same upwards to +inf."""
    size = np.abs(value)
    rank = (size > 0).astype(np.uint32) + (size >= np.finfo(value.dtype).tiny) + np.isinf(size)
    bit = np.where(np.isnan(value), 1, np.where(np.signbit(value), 5 - rank, 6 + rank))
    return (classes >> bit.astype(np.uint32) & 1).astype(bool)


_ORDERS = {name: getattr(operator, name) for name in ("eq", "lt", "le", "gt", "ge")}
for _type in ("i16", "u16", "i32", "u32", "i64", "u64"):
    for _name, _compare in {**_ORDERS, "ne": operator.ne}.items():
        _comparison(f"{_name}_{_type}", f"{_type} {_type}", _compare)
for _type in ("f32", "f64"):
    for _name, _compare in {**_ORDERS, "lg": lambda a, b: (a < b) | (a > b)}.items():
        _comparison(f"{_name}_{_type}", f"{_type} {_type}", _compare)
        _comparison(f"n{_name}_{_type}", f"{_type} {_type}", lambda a, b, compare=_compare: ~compare(a, b))
    _comparison(f"o_{_type}", f"{_type} {_type}", lambda a, b: ~(np.isnan(a) | np.isnan(b)))
    _comparison(f"u_{_type}", f"{_type} {_type}", lambda a, b: np.isnan(a) | np.isnan(b))
    _comparison(f"class_{_type}", f"{_type} u32", _in_class)


@define("v_cndmask_b32 v_cndmask_b16", _SUB_WORD)
def select(wave, instruction):
    _, no, yes, *named = instruction.operands
    dtype = U16 if instruction.opcode.endswith("16") else U32
    if_clear, if_set = _sources(wave, instruction, [no, yes], [dtype, dtype])
    _store(wave, instruction, np.where(wave.mask(named[0] if named else wave.vcc), if_set, if_clear))


def _with_carry(names, compute):
    @define(names, _SUB_WORD)
    def run(wave, instruction):
        _, carry_out, *operands = instruction.operands
        a, b = (value.astype(np.int64) for value in _sources(wave, instruction, operands[:2], [U32, U32]))
        exact = compute(a, b, wave.mask(operands[2]) if operands[2:] else 0)
        _store(wave, instruction, exact.astype(np.uint32))
        wave.set_mask(carry_out, exact >> 32 != 0)


_with_carry("v_add_co_u32 v_addc_co_u32 v_add_co_ci_u32", lambda a, b, carry: a + b + carry)
_with_carry("v_sub_co_u32 v_subb_co_u32 v_sub_co_ci_u32", lambda a, b, borrow: a - b - borrow)
_with_carry("v_subrev_co_u32 v_subbrev_co_u32 v_subrev_co_ci_u32", lambda a, b, borrow: b - a - borrow)


@define("v_mad_u64_u32 v_mad_i64_i32")
def wide_multiply_add(wave, instruction):
    target, carry_out, *operands = instruction.operands
    types = dtypes("u32 u32 u64" if instruction.opcode.endswith("u32") else "i32 i32 i64")
    a, b, addend = _sources(wave, instruction, operands, types)
    total = a.astype(addend.dtype) * b + addend
    wave.set_vector(target, total)
    wave.set_mask(carry_out, total.view(U64) < addend.view(U64))


@define("v_div_scale_f32 v_div_scale_f64")
def scale_for_division(wave, instruction):
    # Nothing needs scaling, since v_div_fixup divides exactly.
    target, scaled, value, *_ = instruction.operands
    wave.set_vector(target, wave.vector(value, *dtypes(instruction.opcode[-3:])))
    wave.set_scalar(scaled, 0)


def _flags(instruction, modifier, default):
    text = instruction.modifiers.get(modifier)
    return [int(flag) for flag in text.strip("[]").split(",")] if text else [default] * 3


def _pair(wave, operand):
    if operand.kind in ("s", "v"):
        return wave.vector(operand, U64).view(F32).reshape(-1, 2).T
    return np.stack([wave.vector(operand, F32), np.zeros(wave.width, F32)])


_PACKED = {"v_pk_add_f32": operator.add, "v_pk_mul_f32": operator.mul, "v_pk_fma_f32": fused}


@define(" ".join(_PACKED), ["op_sel", "op_sel_hi", "neg_lo", "neg_hi"])
def packed_arithmetic(wave, instruction):
    target, *operands = instruction.operands
    pairs = [_pair(wave, operand) for operand in operands]
    results = []
    for half, (selector, negation) in enumerate([("op_sel", "neg_lo"), ("op_sel_hi", "neg_hi")]):
        choices = zip(
            pairs, _flags(instruction, selector, half), _flags(instruction, negation, 0), strict=False
        )
        results.append(_PACKED[instruction.opcode](*(-p[i] if minus else p[i] for p, i, minus in choices)))
    wave.set_vector(target, np.stack(results, axis=1))


@define("v_pk_mov_b32", ["op_sel"])
def packed_move(wave, instruction):
    target, *operands = instruction.operands
    choices = zip(operands, _flags(instruction, "op_sel", 0), strict=False)
    wave.set_vector(target, np.stack([_pair(wave, operand)[half] for operand, half in choices], axis=1))


@define("v_dual", modifiers=None)
def two_at_once(wave, instruction):
    """Both halves read their sources before either writes."""
    first, second = instruction.halves
    register = wave.vgpr[first.operands[0].value]
    before = register.copy()
    look_up(first).run(wave, first)
    after = register.copy()
    register[:] = before
    look_up(second).run(wave, second)
    register[:] = after
