"""What each lane computes, as a table: opcodes, then the types of the result and sources, then a function."""

import operator

import numpy as np


def _each(compute):
    """Lift a function of Python integers, which never overflow, to lanes."""

    def lifted(*sources):
        results = map(compute, *(source.tolist() for source in sources))
        return np.array([result % (1 << 64) for result in results], np.uint64)

    return lifted


def fused(a, b, c):
    # Wider arithmetic stands in for a single rounding, and may differ from it in the last bit.
    wide = np.float64 if a.dtype == np.float32 else np.longdouble
    return (a.astype(wide) * b + c).astype(a.dtype)


def _truncate(dtype):
    limits = np.iinfo(dtype)
    return lambda a: np.clip(np.nan_to_num(a.astype(np.float64)), limits.min, limits.max).astype(dtype)


def _u24(a):
    return a & 0xFF_FFFF


def _i24(a):
    return a << 8 >> 8


def _signed_field(a, start, size):
    bits = a >> (start & 31) & (1 << (size & 31)) - 1
    return bits - (bits << 1 & 1 << (size & 31))


def _permute_bytes(high, low, selectors):
    pool = (high << 32 | low).to_bytes(8, "little")
    signs = bytes(0xFF * (byte >> 7) for byte in pool[1::2])
    choices = pool + signs + b"\x00\xff"
    return int.from_bytes(bytes(choices[min(pick, 13)] for pick in selectors.to_bytes(4, "little")), "little")


def _median(a, b, c):
    return np.fmax(np.fmin(a, b), np.fmin(np.fmax(a, b), c))


def _same(a):
    return a


U2, U3, U4 = "u32 " * 2, "u32 " * 3, "u32 " * 4

OPERATIONS = [
    ("v_mov_b32", U2, _same),
    ("v_mov_b64", "u64 u64", _same),
    ("v_mov_b16", "u16 u16", _same),
    # Integer arithmetic
    ("v_add_u32 v_add_nc_u32", U3, operator.add),
    ("v_sub_u32 v_sub_nc_u32", U3, operator.sub),
    ("v_subrev_u32 v_subrev_nc_u32", U3, lambda a, b: b - a),
    ("v_add3_u32", U4, lambda a, b, c: a + b + c),
    ("v_xad_u32", U4, lambda a, b, c: (a ^ b) + c),
    ("v_mul_lo_u32", U3, operator.mul),
    ("v_mul_hi_u32", U3, _each(lambda a, b: a * b >> 32)),
    ("v_mul_hi_i32", "i32 i32 i32", _each(lambda a, b: a * b >> 32)),
    ("v_mul_u32_u24", U3, lambda a, b: _u24(a) * _u24(b)),
    ("v_mul_hi_u32_u24", U3, _each(lambda a, b: _u24(a) * _u24(b) >> 32)),
    ("v_mad_u32_u24", U4, lambda a, b, c: _u24(a) * _u24(b) + c),
    ("v_mul_i32_i24", "i32 i32 i32", lambda a, b: _i24(a) * _i24(b)),
    ("v_mul_hi_i32_i24", "i32 i32 i32", lambda a, b: _i24(a).astype(np.int64) * _i24(b) >> 32),
    ("v_mad_i32_i24", "i32 i32 i32 i32", lambda a, b, c: _i24(a) * _i24(b) + c),
    ("v_add_u16 v_add_nc_u16", "u16 u16 u16", operator.add),
    ("v_sub_u16 v_sub_nc_u16", "u16 u16 u16", operator.sub),
    ("v_subrev_u16", "u16 u16 u16", lambda a, b: b - a),
    ("v_mul_lo_u16", "u16 u16 u16", operator.mul),
    ("v_mad_u16 v_mad_legacy_u16", "u16 u16 u16 u16", lambda a, b, c: a * b + c),
    ("v_mad_u32_u16", "u32 u16 u16 u32", lambda a, b, c: a.astype(np.uint32) * b + c),
    # Shifts, in which "rev" puts the count first
    ("v_lshlrev_b16", "u16 u16 u16", lambda n, a: a << (n & 15)),
    ("v_lshrrev_b16", "u16 u16 u16", lambda n, a: a >> (n & 15)),
    ("v_ashrrev_i16", "i16 i16 i16", lambda n, a: a >> (n & 15)),
    ("v_lshlrev_b32", U3, lambda n, a: a << (n & 31)),
    ("v_lshrrev_b32", U3, lambda n, a: a >> (n & 31)),
    ("v_ashrrev_i32", "i32 i32 i32", lambda n, a: a >> (n & 31)),
    ("v_lshlrev_b64", "u64 u32 u64", lambda n, a: a << (n & 63)),
    ("v_lshrrev_b64", "u64 u32 u64", lambda n, a: a >> (n & 63)),
    ("v_ashrrev_i64", "i64 i32 i64", lambda n, a: a >> (n & 63)),
    ("v_lshl_add_u32", U4, lambda a, n, b: (a << (n & 31)) + b),
    ("v_lshl_add_u64", "u64 u64 u32 u64", lambda a, n, b: (a << (n & 7)) + b),
    ("v_add_lshl_u32", U4, lambda a, b, n: a + b << (n & 31)),
    ("v_lshl_or_b32", U4, lambda a, n, b: a << (n & 31) | b),
    ("v_alignbit_b32", U4, _each(lambda high, low, n: (high << 32 | low) >> (n & 31))),
    # Bits
    ("v_not_b32", U2, operator.invert),
    ("v_and_b32", U3, operator.and_),
    ("v_or_b32", U3, operator.or_),
    ("v_xor_b32", U3, operator.xor),
    ("v_and_b16", "u16 u16 u16", operator.and_),
    ("v_or_b16", "u16 u16 u16", operator.or_),
    ("v_xor_b16", "u16 u16 u16", operator.xor),
    ("v_xnor_b32", U3, lambda a, b: ~(a ^ b)),
    ("v_or3_b32", U4, lambda a, b, c: a | b | c),
    ("v_xor3_b32", U4, lambda a, b, c: a ^ b ^ c),
    ("v_and_or_b32", U4, lambda a, b, c: a & b | c),
    ("v_bfi_b32", U4, lambda mask, a, b: mask & a | ~mask & b),
    ("v_bfm_b32", U3, _each(lambda size, start: (1 << (size & 31)) - 1 << (start & 31))),
    ("v_bfe_u32", U4, _each(lambda a, start, size: a >> (start & 31) & (1 << (size & 31)) - 1)),
    ("v_bfe_i32", "i32 i32 u32 u32", _each(_signed_field)),
    ("v_bfrev_b32", U2, _each(lambda a: int(f"{a:032b}"[::-1], 2))),
    ("v_perm_b32", U4, _each(_permute_bytes)),
    ("v_bcnt_u32_b32", U3, _each(lambda a, b: a.bit_count() + b)),
    ("v_ffbl_b32 v_ctz_i32_b32", U2, _each(lambda a: (a & -a).bit_length() - 1)),
    ("v_ffbh_u32 v_clz_i32_u32", U2, _each(lambda a: 32 - a.bit_length() if a else -1)),
    # Conversions
    ("v_cvt_f32_f64", "f32 f64", _same),
    ("v_cvt_f64_f32", "f64 f32", _same),
    ("v_cvt_u32_u16", "u32 u16", _same),
    ("v_cvt_i32_i16", "i32 i16", _same),
    *((f"v_cvt_f32_ubyte{n}", "f32 u32", lambda a, n=n: a >> 8 * n & 0xFF) for n in range(4)),
    ("v_rcp_iflag_f32", "f32 f32", np.reciprocal),
    ("v_exp_f32", "f32 f32", np.exp2),
    ("v_log_f32", "f32 f32", np.log2),
    ("v_fmaak_f32 v_madak_f32", "f32 f32 f32 f32", fused),
    ("v_fmamk_f32 v_madmk_f32", "f32 f32 f32 f32", fused),
    ("v_subrev_f32", "f32 f32 f32", lambda a, b: b - a),
]

for _type in ("i16", "u16", "i32", "u32", "f32", "f64"):
    _binary, _ternary = f"{_type} " * 3, f"{_type} " * 4
    OPERATIONS += [
        (f"v_min_{_type}", _binary, np.fmin),
        (f"v_max_{_type}", _binary, np.fmax),
        (f"v_min3_{_type}", _ternary, lambda a, b, c: np.fmin(np.fmin(a, b), c)),
        (f"v_max3_{_type}", _ternary, lambda a, b, c: np.fmax(np.fmax(a, b), c)),
        (f"v_minmax_{_type}", _ternary, lambda a, b, c: np.fmax(np.fmin(a, b), c)),
        (f"v_maxmin_{_type}", _ternary, lambda a, b, c: np.fmin(np.fmax(a, b), c)),
        (f"v_med3_{_type}", _ternary, _median),
    ]

for _type in ("f32", "f64"):
    _unary, _binary, _ternary = (f"{_type} " * count for count in (2, 3, 4))
    OPERATIONS += [
        (f"v_add_{_type}", _binary, operator.add),
        (f"v_sub_{_type}", _binary, operator.sub),
        (f"v_mul_{_type}", _binary, operator.mul),
        (f"v_fma_{_type} v_fmac_{_type} v_mad_{_type} v_mac_{_type}", _ternary, fused),
        (f"v_rcp_{_type}", _unary, np.reciprocal),
        (f"v_sqrt_{_type}", _unary, np.sqrt),
        (f"v_rsq_{_type}", _unary, lambda a: 1 / np.sqrt(a)),
        (f"v_trunc_{_type}", _unary, np.trunc),
        (f"v_floor_{_type}", _unary, np.floor),
        (f"v_ceil_{_type}", _unary, np.ceil),
        (f"v_rndne_{_type}", _unary, np.rint),
        (f"v_ldexp_{_type}", f"{_binary[:-4]}i32", np.ldexp),
        # A division is a refined estimate and then a fix-up, which is given the operands: divide there.
        (f"v_div_fmas_{_type}", _ternary, fused),
        (f"v_div_fixup_{_type}", _ternary, lambda estimate, divisor, dividend: dividend / divisor),
        (f"v_cvt_{_type}_i32", f"{_type} i32", _same),
        (f"v_cvt_{_type}_u32", f"{_type} u32", _same),
        (f"v_cvt_i32_{_type}", f"i32 {_type}", _truncate(np.int32)),
        (f"v_cvt_u32_{_type}", f"u32 {_type}", _truncate(np.uint32)),
    ]
