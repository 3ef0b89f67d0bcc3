"""Sets up a launch as the driver and the hardware do: the arguments in memory, and each wave's registers."""

import itertools
import math
import struct

import numpy as np

from .errors import Unsupported
from .memory import GlobalMemory, SharedMemory
from .operands import Operand
from .wave import Wave

# The scalar registers that a kernel may ask for, in the order in which they are filled, with their sizes.
_USER_REGISTERS = {
    "private_segment_buffer": 4,
    "dispatch_ptr": 2,
    "queue_ptr": 2,
    "kernarg_segment_ptr": 2,
    "dispatch_id": 2,
    "flat_scratch_init": 2,
}
_ONE_ID_A_REGISTER = ("gfx900", "gfx906", "gfx908", "gfx10")


def start_blocks(kernel, grid, block, values, shared_bytes, trace):
    """Return the waves of each block, ready to run."""
    if kernel.settings["private_segment_fixed_size"]:
        raise Unsupported(f"{kernel.name} uses scratch memory")
    memory = GlobalMemory()
    threads = [count * size for count, size in zip(grid, block, strict=True)]
    pointers = {
        "kernarg_segment_ptr": memory.attach(_pack_arguments(kernel, grid, block, values, memory)),
        "dispatch_ptr": memory.attach(struct.pack("<4x3H2x3I40x", *block, *threads)),
    }
    blocks = []
    for position in itertools.product(*map(range, grid)):
        shared = SharedMemory(kernel.settings["group_segment_fixed_size"] + shared_bytes)
        waves = [Wave(kernel, memory, shared, trace) for _ in range(0, math.prod(block), kernel.width)]
        for number, wave in enumerate(waves):
            _fill_scalars(wave, pointers, position)
            _fill_threads(wave, block, number)
        blocks.append(waves)
    return blocks


def _pack_arguments(kernel, grid, block, values, memory):
    explicit = [argument for argument in kernel.arguments if not argument.kind.startswith("hidden_")]
    if len(values) != len(explicit):
        raise TypeError(f"{kernel.name} takes {len(explicit)} arguments, not {len(values)}")
    given = dict(zip(explicit, values, strict=True))
    hidden = {f"hidden_block_count_{axis}": count for axis, count in zip("xyz", grid, strict=True)}
    hidden |= {f"hidden_group_size_{axis}": size for axis, size in zip("xyz", block, strict=True)}
    # The compiler may round a load up past the last argument.
    segment = bytearray(kernel.settings["kernarg_size"] + 64)
    for argument in kernel.arguments:
        value = given.get(argument, hidden.get(argument.kind, 0))
        if isinstance(value, np.ndarray):
            if not value.flags.c_contiguous or argument.size != 8:
                raise TypeError(f"the array at offset {argument.offset} is not contiguous, or not a pointer")
            value = memory.attach(value.reshape(-1).view(np.uint8))
        segment[argument.offset : argument.offset + argument.size] = argument_bytes(value, argument.size)
    return segment


def argument_bytes(value, size):
    """A Python number takes the parameter's size; a NumPy scalar or record must have it."""
    if isinstance(value, np.generic):
        if value.nbytes != size:
            raise TypeError(f"{value!r} has {value.nbytes} bytes, and its parameter {size}")
        return value.tobytes()
    if isinstance(value, float):
        return struct.pack("<f" if size == 4 else "<d", value)
    return value.to_bytes(size, "little", signed=value < 0)


def _fill_scalars(wave, pointers, position):
    settings = wave.kernel.settings
    register = 0
    for name, words in _USER_REGISTERS.items():
        if settings.get(f"user_sgpr_{name}"):
            wave.set_scalar(Operand("s", register, words), pointers.get(name, 0))
            register += words
    register = settings["user_sgpr_count"]
    for axis, index in zip("xyz", position, strict=True):
        if settings[f"system_sgpr_workgroup_id_{axis}"]:
            wave.sgpr[register] = index
            register += 1


def _fill_threads(wave, block, number):
    threads = np.arange(wave.width) + number * wave.width
    x, y, z = threads % block[0], threads // block[0] % block[1], threads // (block[0] * block[1])
    if wave.kernel.target.startswith(_ONE_ID_A_REGISTER):
        wave.vgpr[:3] = x, y, z
    else:
        wave.vgpr[0] = x | y << 10 | z << 20
    present = min(wave.width, math.prod(block) - number * wave.width)
    wave.set_scalar(wave.exec, (1 << present) - 1)
