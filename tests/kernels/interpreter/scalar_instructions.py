"""Arithmetic that a wave does once, on Python integers. Most of it also sets the condition code, `scc`."""

import operator

from .table import U32, define, dtypes


def _signed(bits, size):
    return bits - (bits >> size - 1 << size)


def _read(wave, operand, dtype):
    bits = wave.scalar(operand, dtype)
    return _signed(bits, 8 * dtype.itemsize) if dtype.kind == "i" else bits


def _field(value, selector, signed):
    size = selector >> 16 & 0x7F
    bits = value >> (selector & 63) & (1 << size) - 1
    return _signed(bits, size) if signed and size else bits


# How the condition code follows from the exact result, the stored bits and the first source.
_CONDITIONS = {
    "nonzero": lambda exact, stored, first: stored != 0,
    "carry": lambda exact, stored, first: exact != stored,
    "overflow": lambda exact, stored, first: exact != _signed(stored, 32),
    "first": lambda exact, stored, first: exact == first,
}


def _arithmetic(names, signature, compute, condition=None, reads_scc=False):
    result, *sources = dtypes(signature)

    @define(names)
    def run(wave, instruction):
        target, *operands = instruction.operands
        values = [_read(wave, *pair) for pair in zip(operands, sources, strict=True)]
        exact = compute(*values, wave.scc) if reads_scc else compute(*values)
        stored = exact % (1 << 8 * result.itemsize)
        wave.set_scalar(target, stored)
        if condition:
            wave.scc = _CONDITIONS[condition](exact, stored, values[0])


_arithmetic("s_add_u32", "u32 u32 u32", operator.add, "carry")
_arithmetic("s_sub_u32", "u32 u32 u32", operator.sub, "carry")
_arithmetic("s_addc_u32", "u32 u32 u32", lambda a, b, carry: a + b + carry, "carry", reads_scc=True)
_arithmetic("s_subb_u32", "u32 u32 u32", lambda a, b, borrow: a - b - borrow, "carry", reads_scc=True)
_arithmetic("s_add_i32", "i32 i32 i32", operator.add, "overflow")
_arithmetic("s_sub_i32", "i32 i32 i32", operator.sub, "overflow")
_arithmetic("s_mul_i32", "i32 i32 i32", operator.mul)
_arithmetic("s_abs_i32", "i32 i32", abs, "nonzero")
_arithmetic("s_ashr_i32", "i32 i32 u32", lambda a, n: a >> (n & 31), "nonzero")
_arithmetic("s_ashr_i64", "i64 i64 u32", lambda a, n: a >> (n & 63), "nonzero")
_arithmetic("s_sext_i32_i8", "i32 u32", lambda a: _signed(a & 0xFF, 8))
_arithmetic("s_sext_i32_i16", "i32 u32", lambda a: _signed(a & 0xFFFF, 16))
_arithmetic("s_movk_i32", "i32 i16", lambda a: a)
_arithmetic("s_pack_ll_b32_b16", "u32 u32 u32", lambda low, high: low & 0xFFFF | high << 16)
for _shift in (1, 2, 3, 4):
    _arithmetic(f"s_lshl{_shift}_add_u32", "u32 u32 u32", lambda a, b, n=_shift: (a << n) + b, "carry")
for _type in ("i32", "u32"):
    _arithmetic(f"s_min_{_type}", f"{_type} " * 3, min, "first")
    _arithmetic(f"s_max_{_type}", f"{_type} " * 3, max, "first")
    _arithmetic(f"s_mul_hi_{_type}", f"{_type} " * 3, lambda a, b: a * b >> 32)

_LOGIC = {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "nand": lambda a, b: ~(a & b),
    "nor": lambda a, b: ~(a | b),
    "xnor": lambda a, b: ~(a ^ b),
    "andn2": lambda a, b: a & ~b,
    "and_not1": lambda a, b: a & ~b,
    "orn2": lambda a, b: a | ~b,
    "or_not1": lambda a, b: a | ~b,
}


def _save_exec(name, combine):
    @define(name)
    def run(wave, instruction):
        target, source = instruction.operands
        before = wave.mask_bits(wave.exec)
        wave.set_scalar(wave.exec, combine(wave.mask_bits(source), before))
        wave.set_scalar(target, before)
        wave.scc = bool(wave.mask_bits(wave.exec))


def _define_bit_operations(size):
    b, u = f"b{size}", f"u{size}"
    for name, combine in _LOGIC.items():
        _arithmetic(f"s_{name}_{b}", f"{u} {u} {u}", combine, "nonzero")
        _save_exec(f"s_{name}_saveexec_{b}", combine)
    _arithmetic(f"s_mov_{b}", f"{u} {u}", lambda a: a)
    _arithmetic(f"s_not_{b}", f"{u} {u}", operator.invert, "nonzero")
    _arithmetic(f"s_cselect_{b}", f"{u} {u} {u}", lambda yes, no, scc: yes if scc else no, reads_scc=True)
    _arithmetic(f"s_lshl_{b}", f"{u} {u} u32", lambda a, n: a << n % size, "nonzero")
    _arithmetic(f"s_lshr_{b}", f"{u} {u} u32", lambda a, n: a >> n % size, "nonzero")
    _arithmetic(f"s_bfm_{b}", f"{u} u32 u32", lambda n, start: (1 << n % size) - 1 << start % size)
    _arithmetic(f"s_bfe_{u}", f"{u} {u} u32", lambda a, field: _field(a, field, False), "nonzero")
    _arithmetic(f"s_bfe_i{size}", f"{u} i{size} u32", lambda a, field: _field(a, field, True), "nonzero")
    _arithmetic(f"s_brev_{b}", f"{u} {u}", lambda a: int(f"{a:0{size}b}"[::-1], 2))
    _arithmetic(f"s_bcnt1_i32_{b}", f"u32 {u}", int.bit_count, "nonzero")
    _arithmetic(f"s_ff1_i32_{b} s_ctz_i32_{b}", f"i32 {u}", lambda a: (a & -a).bit_length() - 1)
    _arithmetic(f"s_flbit_i32_{b} s_clz_i32_{u}", f"i32 {u}", lambda a: size - a.bit_length() if a else -1)
    _in_place(f"s_bitset0_{b}", f"{u} u32", lambda a, n: a & ~(1 << n % size))
    _in_place(f"s_bitset1_{b}", f"{u} u32", lambda a, n: a | 1 << n % size)
    _comparison(f"s_bitcmp0_{b}", f"{u} u32", lambda a, n: not a >> n % size & 1)
    _comparison(f"s_bitcmp1_{b}", f"{u} u32", lambda a, n: bool(a >> n % size & 1))


def _in_place(name, signature, compute):
    own, other = dtypes(signature)

    @define(name)
    def run(wave, instruction):
        target, source = instruction.operands
        wave.set_scalar(target, compute(_read(wave, target, own), _read(wave, source, other)))


def _comparison(name, signature, compare):
    sources = dtypes(signature)

    @define(name)
    def run(wave, instruction):
        wave.scc = compare(*(_read(wave, *pair) for pair in zip(instruction.operands, sources, strict=True)))


_define_bit_operations(32)
_define_bit_operations(64)
_in_place("s_mulk_i32", "i32 i16", operator.mul)
for _name in ("eq", "lg", "lt", "le", "gt", "ge"):
    _compare = getattr(operator, "ne" if _name == "lg" else _name)
    for _type in ("i32", "u32", "u64"):
        _comparison(f"s_cmp_{_name}_{_type}", f"{_type} {_type}", _compare)
    for _sign in "iu":
        _comparison(f"s_cmpk_{_name}_{_sign}32", f"{_sign}32 {_sign}16", _compare)


@define("s_addk_i32")
def add_constant(wave, instruction):
    target, constant = instruction.operands
    exact = _signed(wave.scalar(target, U32), 32) + _signed(constant.value & 0xFFFF, 16)
    wave.set_scalar(target, exact)
    wave.scc = exact != _signed(wave.scalar(target, U32), 32)
