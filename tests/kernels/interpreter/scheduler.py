"""Runs waves in a seeded random order, and may switch after each memory access, so that races do happen."""

import random
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from . import (  # noqa: F401  They fill the table.
    control_instructions,
    dpp_instructions,
    lane_instructions,
    memory_instructions,
    scalar_instructions,
    vector_instructions,
)
from .errors import Hang, MemoryFault, Unsupported
from .table import look_up


@dataclass
class Trace:
    """What a launch did. Opcodes are counted by wave, and atomics by lane."""

    opcodes: Counter = field(default_factory=Counter)
    steps: int = 0
    atomics: int = 0
    lost_swaps: int = 0


def run_blocks(blocks, seed, max_steps):
    chooser = random.Random(seed)
    # Uneven speeds let one wave get far ahead of another, which is what shows a missing barrier.
    speeds = {wave: chooser.choice((1, 4, 16)) for waves in blocks for wave in waves}
    with np.errstate(all="ignore"):
        while ready := [wave for waves in blocks for wave in _ready(waves)]:
            _take_turn(chooser.choices(ready, [speeds[wave] for wave in ready])[0], max_steps)


def _ready(waves):
    if all(wave.state != "running" for wave in waves):
        for wave in waves:
            if wave.state == "barrier":
                wave.state = "running"
    return [wave for wave in waves if wave.state == "running"]


def _take_turn(wave, max_steps):
    while wave.state == "running":
        instruction = wave.kernel.instructions[wave.pc]
        wave.pc += 1
        wave.trace.opcodes[instruction.opcode] += 1
        wave.trace.steps += 1
        if wave.trace.steps > max_steps:
            raise Hang(f"{wave.kernel.name} is still running after {max_steps} instructions")
        try:
            definition = look_up(instruction)
            definition.run(wave, instruction)
        except (Unsupported, MemoryFault) as error:
            raise type(error)(
                f"{wave.kernel.name} on {wave.kernel.target}: {instruction.text}: {error}"
            ) from None
        if definition.shares_memory:
            return
