"""How threads fall into waves and groups, and the inputs that they are given."""

import numpy as np


def groups(blocks, block, width):
    """The threads of each run of `width` lanes, as slices. A block's last one may be short."""
    return [
        slice(first + offset, first + min(offset + width, block))
        for first in range(0, blocks * block, block)
        for offset in range(0, block, width)
    ]


def integers(count, low=-999, high=1000, dtype=np.int32, seed=0):
    return np.random.default_rng(seed).integers(low, high, count).astype(dtype)


def mask_of(flags):
    return sum(1 << lane for lane, flag in enumerate(flags) if flag)
