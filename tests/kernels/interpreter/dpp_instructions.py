"""DPP (data-parallel primitives) and permlane: operands from another lane, with no trip through LDS.

A row is 16 lanes, and a bank is 4 lanes of a row.
"""

import re
from functools import cache

import numpy as np

from .assembly import Instruction
from .errors import Unsupported
from .table import U32, define, look_up
from .wave import JUNK, SPARE_REGISTER

# In place of a source lane. OUTSIDE is past the end of the row or wave, and bound_ctrl decides what happens.
# UNSPECIFIED is a row that a broadcast does not serve. It reads junk, so that no kernel can rely on it.
OUTSIDE, UNSPECIFIED = -1, -2

_MASKS = ("row_mask", "bank_mask", "bound_ctrl")


def _source_lane(control, argument, lane):
    place = lane % 16
    match control, argument:
        case "quad_perm", _:
            return lane - lane % 4 + int(argument.strip("[]").split(",")[lane % 4])
        case "row_shr", _:
            return lane - int(argument) if place >= int(argument) else OUTSIDE
        case "row_ror", _:
            return lane - place + (place - int(argument)) % 16
        case "row_xmask", _:
            return lane ^ int(argument)
        case "row_mirror", "":
            return lane - place + 15 - place
        case "row_half_mirror", "":
            return lane - lane % 8 + 7 - lane % 8
        case "row_bcast", "15":
            return lane - place - 1 if lane >= 16 else UNSPECIFIED
        case "row_bcast", "31":
            return 31 if lane >= 32 else UNSPECIFIED
        case "wave_shr", "1":
            return lane - 1 if lane >= 1 else OUTSIDE
    raise Unsupported(f"unknown DPP control {control}")


@cache
def _decode(text, width):
    """Return the source register, each lane's source lane, the lanes that the masks enable, and the
    instruction without DPP, which reads the spare register."""
    modifiers = Instruction(text).modifiers
    controls = [name for name in modifiers if name not in _MASKS]
    if len(controls) != 1:
        raise Unsupported(f"unknown DPP modifiers {controls}")
    (control,) = controls
    sources = np.array([_source_lane(control, modifiers[control], lane) for lane in range(width)])

    lanes = np.arange(width)
    in_rows = int(modifiers["row_mask"], 0) >> lanes // 16 & 1
    in_banks = int(modifiers["bank_mask"], 0) >> lanes // 4 % 4 & 1

    plain = text.partition(f" {control}")[0].replace("_dpp", "")
    # The first source follows the target, except in a comparison, whose target is no vector register.
    registers = list(re.finditer(r"\bv(\d+)\b", plain))
    first_source = registers[0 if plain.startswith("v_cmp") else 1]
    plain = f"{plain[: first_source.start()]}v{SPARE_REGISTER}{plain[first_source.end() :]}"
    return int(first_source[1]), sources, (in_rows & in_banks).astype(bool), Instruction(plain)


def _fetch(wave, words, sources):
    """Return what each lane reads, which is 0 from an inactive or outside lane, and where it has a source."""
    has_source = (sources >= 0) & wave.active[sources]
    fetched = np.where(has_source, words[sources], np.uint32(0))
    fetched[sources == UNSPECIFIED] = JUNK
    return fetched, has_source | (sources == UNSPECIFIED)


@define("v_dpp", modifiers=None)
def with_operand_from_another_lane(wave, instruction):
    """A lane with no source computes with 0 under bound_ctrl, and otherwise keeps its old result."""
    register, sources, enabled, plain = _decode(instruction.text, wave.width)
    wave.vgpr[SPARE_REGISTER], has_source = _fetch(wave, wave.vgpr[register], sources)
    writes = enabled if "bound_ctrl" in instruction.modifiers else enabled & has_source
    wave.active = wave.active & writes
    look_up(plain).run(wave, plain)
    wave.active = wave.mask(wave.exec)


@define("v_permlanex16_b32", ["op_sel"])
def read_other_row(wave, instruction):
    """Two scalars hold 4 bits for each lane of a row: the lane of the other row that it reads."""
    target, source, low, high = instruction.operands
    fetches_inactive, bound_ctrl = instruction.modifiers.get("op_sel", "[0,0]").strip("[]").split(",")[:2]
    if fetches_inactive != "0":
        raise Unsupported("permlane from inactive lanes")
    selectors = wave.scalar(high, U32) << 32 | wave.scalar(low, U32)
    sources = [(lane // 16 ^ 1) * 16 + (selectors >> 4 * (lane % 16) & 15) for lane in range(wave.width)]
    fetched, has_source = _fetch(wave, wave.vector(source, U32), np.array(sources))
    wave.set_vector(target, np.where(has_source | (bound_ctrl == "1"), fetched, wave.vector(target, U32)))
