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
Unsafe, and only for a function that does nothing but add. OpenCL is not rewritten, because its include path
is set at run time: call `gfx_wave_atomic_add` from `gfx_wave/atomic_opencl.h`.
"""

from collections.abc import Iterator

from migrator.data.builtins import Kind
from migrator.files.project import Project
from migrator.findings import Finding, Level
from migrator.search import holds
from migrator.source import Source
lazy from migrator.gpu.events import BuiltinCall, Operation, Trace
lazy from migrator.gpu.gpu_file import GpuFile, gpu_file
lazy from migrator.gpu.values import Tag, tag_of
lazy from migrator.syntax.cpp.functions import Function

from ._triggers import in_gpu_code
lazy from ._faults import Fault, find
lazy from ._gate import widths_to_check
lazy from ._rewrite.atomics import rewrite_swap_loop
lazy from ._rewrite.offering import with_rewrite

TRIGGERS = in_gpu_code([Kind.SWAP])


def check(source: Source, project: Project) -> Iterator[Finding]:
    if not holds(source.data, b"float", b"double"):
        return
    file = gpu_file(project, source)
    for found in find(file, [Kind.SWAP], _faults, _widths):
        yield with_rewrite(file, "float-cas-loop", found.finding, rewrite_swap_loop, found.fault.blamed)


def _widths(file: GpuFile, function: Function) -> tuple[int, ...]:
    """The loop is the same on every GPU, and stands in the function that swaps."""
    return widths_to_check(file)[:1] if Kind.SWAP in file.unit().kinds_of(function, 1) else ()


def _faults(trace: Trace) -> Iterator[Fault]:
    for swap in trace.of(BuiltinCall):
        loop = swap.context.loop
        if (
            swap.builtin.kind is not Kind.SWAP
            or not loop
            or Tag.FLOAT_SUM not in map(tag_of, swap.arguments[2:])
        ):
            continue
        remedy = "`gfx_wave_atomic_add`" if "cmpxchg" in swap.builtin.name else "`gfx_wave::atomic_add`"
        tests = [
            each for each in trace.of(Operation) if each.context.loop == loop and each.op in ("==", "!=")
        ]
        if tests and all(each.left.type.is_float or each.right.type.is_float for each in tests):
            message = (
                f"This swap loop ends on {tests[0].code.quoted}, which compares floats, so it never "
                f"ends once the sum is NaN. Compare the bits, or call {remedy}."
            )
            yield Fault(tests[0], message, on_any_width=True)
        else:
            message = (
                "This swap loop is a float atomic add, which is slow under contention on the GPUs "
                f"that have one in hardware. {remedy} uses the instruction where that is safe."
            )
            yield Fault(swap, message, level=Level.NOTE, on_any_width=True)
