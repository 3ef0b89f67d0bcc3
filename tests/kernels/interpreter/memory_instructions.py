"""Loads, stores and atomics. The lanes of one instruction take their turns in order."""

import operator

import numpy as np

from .operands import SHARED_APERTURE
from .table import U32, U64, define, dtypes

_MODIFIERS = ("offset", "glc", "slc", "dlc", "sc0", "sc1", "nt")

# An opcode's endings, old and new, by the size in bytes and whether a load extends the sign.
_SIZES = {
    (1, False): "ubyte byte u8 b8",
    (1, True): "sbyte i8",
    (2, False): "ushort short u16 b16",
    (2, True): "sshort i16",
    (4, False): "dword b32",
    (8, False): "dwordx2 b64",
    (12, False): "dwordx3 b96",
    (16, False): "dwordx4 b128",
    (32, False): "dwordx8 b256",
    (64, False): "dwordx16 b512",
}


def _names(stems, endings):
    return " ".join(f"{stem}_{ending}" for stem in stems.split() for ending in endings.split())


def _offset(instruction, modifier="offset"):
    return int(instruction.modifiers.get(modifier, "0"), 0)


def _cells(wave, instruction, address, size, offset):
    """The bytes that each active lane addresses, with the lane's number."""
    space = instruction.opcode.partition("_")[0]
    base = instruction.operands[-1]
    has_base = space == "global" and base.kind == "s"
    addresses = wave.vector(address, U32 if has_base or space == "ds" else U64).tolist()
    offset += wave.scalar(base, U64) if has_base else 0
    for lane in np.flatnonzero(wave.active):
        location = addresses[lane] + offset
        if space == "ds" or (space == "flat" and location >> 32 == SHARED_APERTURE):
            yield lane, wave.shared.cell(location % (1 << 32), size)
        else:
            yield lane, wave.memory.cell(location, size)


def _lane_bytes(wave, operand, lane):
    return wave.vgpr[operand.value : operand.value + operand.words, lane].tobytes()


def _set_lane(wave, register, lane, data):
    wave.vgpr[register : register + len(data) // 4, lane] = np.frombuffer(data, U32)


def _extend(cell, size, signed):
    return int.from_bytes(cell, "little", signed=signed).to_bytes(size, "little", signed=signed)


def _define_transfers(size, signed, endings):
    @define(_names("global_load flat_load ds_read ds_load", endings), _MODIFIERS, shares_memory=True)
    def load(wave, instruction):
        target, address = instruction.operands[:2]
        for lane, cell in _cells(wave, instruction, address, size, _offset(instruction)):
            _set_lane(wave, target.value, lane, _extend(cell, max(size, 4), signed))

    @define(_names("global_store flat_store ds_write ds_store", endings), _MODIFIERS, shares_memory=True)
    def store(wave, instruction):
        address, source = instruction.operands[:2]
        for lane, cell in _cells(wave, instruction, address, size, _offset(instruction)):
            cell[:] = _lane_bytes(wave, source, lane)[:size]

    @define(_names("s_load", endings), ["offset", "glc"])
    def scalar_load(wave, instruction):
        target, base, offset = instruction.operands
        displacement = wave.scalar(offset, U32) if offset.kind == "s" else offset.value
        cell = wave.memory.cell(wave.scalar(base, U64) + displacement + _offset(instruction), size)
        wave.set_scalar(target, int.from_bytes(cell, "little"))


for (_size, _signed), _endings in _SIZES.items():
    _define_transfers(_size, _signed, _endings)


def _define_half_transfers(size, signed, endings):
    """Loads into one half of a register, and stores from its upper half."""

    @define(_names("global_load_d16 global_load_d16_hi", endings), _MODIFIERS, shares_memory=True)
    def load(wave, instruction):
        target, address = instruction.operands[:2]
        halves = wave.vgpr[target.value].view(np.uint16)["_hi_" in instruction.opcode :: 2]
        for lane, cell in _cells(wave, instruction, address, size, _offset(instruction)):
            halves[lane] = int.from_bytes(_extend(cell, 2, signed), "little")

    @define(_names("global_store_d16_hi", endings), _MODIFIERS, shares_memory=True)
    def store(wave, instruction):
        address, source = instruction.operands[:2]
        for lane, cell in _cells(wave, instruction, address, size, _offset(instruction)):
            cell[:] = _lane_bytes(wave, source, lane)[2 : 2 + size]


_define_half_transfers(1, False, "u8 b8")
_define_half_transfers(1, True, "i8")
_define_half_transfers(2, False, "b16")


def _define_paired_transfers(size, stride, read_stems, write_stems):
    """Two accesses to shared memory from one address, whose offsets count elements."""
    offsets = ("offset0", "offset1")

    @define(_names(read_stems, f"b{8 * size}"), offsets, shares_memory=True)
    def load(wave, instruction):
        target, address = instruction.operands
        # Both are found first, since the target may overlap the address.
        found = [
            list(_cells(wave, instruction, address, size, stride * _offset(instruction, o))) for o in offsets
        ]
        for position, cells in enumerate(found):
            for lane, cell in cells:
                _set_lane(wave, target.value + position * size // 4, lane, cell)

    @define(_names(write_stems, f"b{8 * size}"), offsets, shares_memory=True)
    def store(wave, instruction):
        address, *sources = instruction.operands
        for source, offset in zip(sources, offsets, strict=True):
            for lane, cell in _cells(wave, instruction, address, size, stride * _offset(instruction, offset)):
                cell[:] = _lane_bytes(wave, source, lane)


for _size in (4, 8):
    _define_paired_transfers(_size, _size, "ds_read2 ds_load_2addr", "ds_write2 ds_store_2addr")
    _define_paired_transfers(
        _size, 64 * _size, "ds_read2st64 ds_load_2addr_stride64", "ds_write2st64 ds_store_2addr_stride64"
    )


def _atomic(names, type_name, update):
    """`update(old, *data)` gives the new value, or None for a swap that lost."""
    (dtype,) = dtypes(type_name)

    @define(names, _MODIFIERS, shares_memory=True)
    def run(wave, instruction):
        returns = "_rtn_" in instruction.opcode or instruction.modifiers.keys() & {"glc", "sc0"}
        address, *sources = instruction.operands[1 if returns else 0 :]
        for lane, cell in _cells(wave, instruction, address, dtype.itemsize, _offset(instruction)):
            data = b"".join(_lane_bytes(wave, source, lane) for source in sources if source.kind == "v")
            before = bytes(cell)
            after = update(np.frombuffer(before, dtype)[0], *np.frombuffer(data, dtype))
            wave.trace.atomics += 1
            if after is None:
                wave.trace.lost_swaps += 1
            else:
                cell[:] = after.tobytes()
            if returns:
                _set_lane(wave, instruction.operands[0].value, lane, before)


def _swap_if(old, new, expected):
    return new if old == expected else None


_GLOBAL = "global_atomic flat_atomic"
for _bits, _old_size in ((32, ""), (64, "_x2")):
    for _old_name, _name, _kind, _update in (
        ("add", "add", "u", operator.add),
        ("sub", "sub", "u", operator.sub),
        ("smin", "min", "i", min),
        ("smax", "max", "i", max),
        ("umin", "min", "u", min),
        ("umax", "max", "u", max),
        ("and", "and", "b", operator.and_),
        ("or", "or", "b", operator.or_),
        ("xor", "xor", "b", operator.xor),
        ("swap", "swap", "b", lambda old, new: new),
        ("cmpswap", "cmpswap", "b", _swap_if),
        (None, "add", "f", operator.add),
    ):
        _type = f"{_kind}{_bits}"
        _endings = f"{_name}_{_type} {_old_name}{_old_size}" if _old_name else f"{_name}_{_type}"
        _shared = "" if "swap" in _name else _names(f"ds_{_name} ds_{_name}_rtn", _type)
        _atomic(f"{_names(_GLOBAL, _endings)} {_shared}", _type.replace("b", "u"), _update)
    # gfx11 renamed the shared-memory swap, and exchanged its two operands.
    _atomic(_names("ds_cmpstore ds_cmpstore_rtn", f"b{_bits}"), f"u{_bits}", _swap_if)
    _atomic(_names("ds_cmpst ds_cmpst_rtn", f"b{_bits}"), f"u{_bits}", lambda old, a, b: _swap_if(old, b, a))
