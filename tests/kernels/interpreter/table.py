"""The table of instructions. The modules named `*_instructions` fill it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .errors import Unsupported

U16, U32, U64, F32 = (np.dtype(name) for name in ("u2", "u4", "u8", "f4"))


class Definition(NamedTuple):
    run: Callable
    modifiers: frozenset | None  # those that `run` honours; None where the operands do not matter
    shares_memory: bool  # whether another wave could see or change the outcome


TABLE = {}


def define(names, modifiers=(), shares_memory=False):
    """Register `run(wave, instruction)` under each of the names, since gfx11 renamed many opcodes."""

    def register(run):
        for name in names.split():
            assert name not in TABLE, name
            TABLE[name] = Definition(run, None if modifiers is None else frozenset(modifiers), shares_memory)
        return run

    return register


def dtypes(signature):
    """NumPy's types for a signature such as "f32 u32 u32": the result, then the sources."""
    return [np.dtype(f"{name[0]}{int(name[1:]) // 8}") for name in signature.split()]


def look_up(instruction):
    definition = TABLE.get(instruction.table_entry)
    if definition is None:
        raise Unsupported(f"unknown opcode {instruction.opcode}")
    if definition.modifiers is not None and (unknown := instruction.modifiers.keys() - definition.modifiers):
        raise Unsupported(f"unknown modifier {min(unknown)}")
    return definition
