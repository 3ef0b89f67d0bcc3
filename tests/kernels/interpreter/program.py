"""A compiled file, whose kernels can be launched."""

from .assembly import parse_kernels
from .dispatch import start_blocks
from .scheduler import Trace, run_blocks


class Program:
    def __init__(self, assembly):
        self.assembly = assembly
        self.kernels = parse_kernels(assembly)

    @property
    def width(self):
        """The lanes in a wave, as the compiler recorded them."""
        (width,) = {kernel.width for kernel in self.kernels.values()}
        return width

    def kernel(self, name):
        return self.kernels[find_symbol(name, self.kernels)]

    def launch(self, name, grid, block, *arguments, shared_bytes=0, seed=0, max_steps=1_000_000):
        """Run a kernel to its end, and return its Trace.

        `grid` and `block` are numbers or tuples. A NumPy array is passed as a pointer and changed in place;
        a Python number, NumPy scalar or NumPy record is passed by value. `seed` picks the order of the waves.
        """
        trace = Trace()
        blocks = start_blocks(
            self.kernel(name), three_axes(grid), three_axes(block), arguments, shared_bytes, trace
        )
        run_blocks(blocks, seed, max_steps)
        return trace


def find_symbol(name, symbols):
    """The symbol of that name, or else the only C++ symbol that mangles it."""
    found = [name] if name in symbols else [symbol for symbol in symbols if f"{len(name)}{name}" in symbol]
    if len(found) != 1:
        raise LookupError(f"{name} matches {len(found)} of the kernels {sorted(symbols)}")
    return found[0]


def three_axes(extent):
    return (*extent, 1, 1)[:3] if isinstance(extent, tuple) else (extent, 1, 1)
