"""A compare-and-swap loop adds floats by hand.

## What it finds
A loop around `atomicCAS`, or OpenCL's `atomic_cmpxchg`, that adds to a `float` or `double`. It is a warning
when the loop ends on a comparison of floats, and a note when it compares bits. Loops for other operations
stay quiet.

## Why it matters
NaN never equals itself, so a loop that compares floats spins for ever once the sum is NaN; and -0.0 equals
0.0, so it can lose an update. A loop that compares bits is right, but slow under contention on the GPUs that
have a hardware add.

## Example
```cpp
do {                                   // before
  expected = seen;
  seen = __int_as_float(atomicCAS((int*)cell, __float_as_int(expected), __float_as_int(expected + v)));
} while (seen != expected);

gfx_wave::atomic_add(cell, v);         // after
```

## Fix safety
Unsafe. The loop and its variables become one call, when they do nothing else. OpenCL is not rewritten,
because its include path is set at run time: call `gfx_wave_atomic_add` from `gfx_wave/atomic_opencl.h`.
"""

from collections.abc import Iterable, Iterator

from migrator.files.project import Project
from migrator.findings import Finding, Level
from migrator.search import holds
from migrator.source import Source

from ._triggers import in_gpu_code
lazy from ._wave.examining import examine
lazy from ._wave.rewrite_swaps import rewrite_swap_loop
lazy from ._wave.rewriting import with_outcome
lazy from ._wave.swap_loops import SWAP, SwapLoop, swap_loops
lazy from ._wave.unit import Unit

TRIGGERS = in_gpu_code(b"atomicCAS", b"atomic_cmpxchg", b"atom_cmpxchg")


def check(source: Source, project: Project) -> Iterable[Finding]:
    if not holds(source.data, b"float", b"double"):
        return ()
    return examine(source, project, _find)


def _find(unit: Unit) -> Iterator[Finding]:
    for scope in unit.scopes(unit.names(SWAP), unit.widths()[0]) if unit.widths() else ():
        for loop in swap_loops(scope):
            yield with_outcome(_finding(loop), rewrite_swap_loop(unit, loop))


def _finding(loop: SwapLoop) -> Finding:
    remedy = "`gfx_wave_atomic_add`" if "cmpxchg" in loop.swap.callee else "`gfx_wave::atomic_add`"
    if test := loop.float_test:
        message = (
            f"This swap loop ends on `{test.written}`, which compares floats, so it never ends once the sum "
            f"is NaN. Compare the bits, or call {remedy}."
        )
        return Finding(Level.WARNING, test.start, test.end, message)
    message = (
        "This swap loop is a float atomic add, which is slow under contention on the GPUs that have one in "
        f"hardware. {remedy} uses the instruction where that is safe."
    )
    return Finding(Level.NOTE, loop.swap.start, loop.swap.end, message)
