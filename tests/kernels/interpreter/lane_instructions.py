"""Instructions that know which lane they are in, or that move values between lanes."""

import numpy as np

from .table import U32, define


@define("v_mbcnt_lo_u32_b32 v_mbcnt_hi_u32_b32")
def count_bits_below(wave, instruction):
    target, mask, addend = instruction.operands
    start = 32 if "_hi_" in instruction.opcode else 0
    masks = wave.vector(mask, U32).tolist()
    counts = [(bits << start & (1 << lane) - 1).bit_count() for lane, bits in enumerate(masks)]
    wave.set_vector(target, np.array(counts, U32) + wave.vector(addend, U32))


@define("v_readlane_b32")
def read_lane(wave, instruction):
    target, source, lane = instruction.operands
    wave.set_scalar(target, int(wave.vector(source, U32)[wave.scalar(lane, U32) % wave.width]))


@define("v_readfirstlane_b32")
def read_first_lane(wave, instruction):
    target, source = instruction.operands
    wave.set_scalar(target, int(wave.vector(source, U32)[wave.active.argmax()]))


@define("v_writelane_b32")
def write_lane(wave, instruction):
    target, source, lane = instruction.operands
    wave.vgpr[target.value, wave.scalar(lane, U32) % wave.width] = wave.scalar(source, U32)


@define("ds_bpermute_b32", ["offset"])
def pull_from_lane(wave, instruction):
    """The lane number wraps at the wave's width, and an inactive lane gives 0."""
    target, address, source = instruction.operands
    offset = np.uint32(int(instruction.modifiers.get("offset", "0"), 0))
    lanes = (wave.vector(address, U32) + offset) // 4 % wave.width
    wave.set_vector(target, np.where(wave.active, wave.vector(source, U32), np.uint32(0))[lanes])
