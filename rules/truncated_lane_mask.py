"""A lane mask is cut to 32 bits, which drops half of a 64-lane wave.

## What it finds
- A ballot, active mask or match that is stored in, cast to, passed as or returned as a 32-bit type.
- One that is given to `__popc`, `__ffs`, `__clz` or `__brev`, or compared with `0xffffffff`.
- A 32-bit constant shifted by a lane number, as in `1u << lane`.

Masks are followed through local variables, and through the project's aliases, macros and short wrappers.
Code that counts both halves of a mask, or that only 32 lanes run, is left alone.

## Why it matters
On gfx9 (MI50 to MI350) a mask has 64 bits. Lanes 32 to 63 silently vanish from counts, ranks and leader
elections, and `-Wall -Wextra` says nothing.

## Example
```cpp
unsigned voters = __ballot(flag);                  // before
int n = __popc(voters);

gfx_wave::mask_t voters = gfx_wave::ballot(flag);  // after
int n = gfx_wave::count(voters);
```

## Fix safety
Unsafe. A function is rewritten whole or not at all. Code that never asks for the wave's size keeps its
groups of 32. A wave's mask that is kept in memory is not rewritten: change it to `gfx_wave::mask64_t`.
"""

import re
from collections.abc import Iterable, Iterator

from migrator.data.builtins import MASKS, WIDTHS, Kind
from migrator.files.project import Project
from migrator.findings import Finding
from migrator.source import Source
lazy from migrator.gpu.events import Conversion, Operation, Trace
lazy from migrator.gpu.gpu_file import GpuFile, gpu_file
lazy from migrator.gpu.values import Const, Mask, Origin, Tag, numbers_of, tag_of
lazy from migrator.syntax.cpp.functions import Function
lazy from migrator.syntax.cpp.symbols import text_of

from ._triggers import in_or_near_gpu_code
lazy from ._faults import Fault, find
lazy from ._gate import widths_to_check
lazy from ._rewrite.device_functions import rewrite_functions
lazy from ._rewrite.offering import with_rewrite

_KINDS = MASKS | WIDTHS | {Kind.LANE}
TRIGGERS = in_or_near_gpu_code(_KINDS)

_SHIFT = re.compile(rb"(?<!<)<<(?!<)\s*[(\w]")
_LOST = "so lanes 32 to 63 are lost on a 64-lane GPU (MI50 to MI350)"


def check(source: Source, project: Project) -> Iterator[Finding]:
    file = gpu_file(project, source)
    for found in find(file, _KINDS, _faults, _widths):
        yield with_rewrite(file, "truncated-lane-mask", found.finding, rewrite_functions, found.functions)


def _widths(file: GpuFile, function: Function) -> Iterable[int]:
    """A function without a mask can only go wrong by a shift."""
    if file.unit().kinds_of(function).isdisjoint(MASKS) and not _SHIFT.search(text_of(function)):
        return ()
    return {64}.intersection(widths_to_check(file))


def _faults(trace: Trace) -> Iterator[Fault]:
    operations = list(trace.of(Operation))
    if not any(map(_takes_the_upper_half, operations)):
        yield from _conversions(trace)
    for operation in operations:
        if shift := _narrow_shift(operation):
            message = (
                f"{shift.code.quoted} shifts a 32-bit number to a lane's place, {_LOST}. Shift a 64-bit one."
            )
            yield Fault(operation, message, shift, at_event=shift.code == operation.code)
        elif _compares_with_32_ones(operation):
            message = f"{operation.code.quoted} compares a lane mask with 32 ones, {_LOST}."
            yield Fault(operation, f"{message} Compare with `gfx_wave::full_mask()`.")


def _conversions(trace: Trace) -> Iterator[Fault]:
    for conversion in trace.of(Conversion):
        mask, bits, variable = conversion.value, conversion.type.bits, conversion.variable
        if (
            isinstance(mask, Mask)
            and bits == 32
            and mask.possible >> bits
            and (not variable or variable.is_read)
        ):
            remedy = "`gfx_wave::mask_t`" if variable else "64 bits"
            message = f"The lane mask in {conversion.code.quoted} is {conversion.how} 32 bits, {_LOST}."
            yield Fault(conversion, f"{message} Keep it in {remedy}.")


def _takes_the_upper_half(operation: Operation) -> bool:
    """Code that splits a mask into two words means to convert each."""
    return operation.op == ">>" and isinstance(operation.left, Mask) and numbers_of(operation.right) == (32,)


def _narrow_shift(operation: Operation) -> Origin | None:
    """The `1` of `1 << lane`."""
    left, right = operation.left, operation.right
    if operation.op == "<<" and isinstance(left, Const) and left.type.bits == 32:
        counts = numbers_of(right, operation.context.threads)
        return Origin(operation.code, 1) if 32 <= max(counts, default=0) < 64 else None
    for mask, bit in ((left, right), (right, left)):
        is_narrow_bit = tag_of(bit) is Tag.SHIFTED_BIT and bit.type.bits == 32
        if isinstance(mask, Mask) and mask.possible >> 32 and is_narrow_bit and bit.origins:
            return Origin(bit.origins[0].code.parent, 1)
    return None


def _compares_with_32_ones(operation: Operation) -> bool:
    operands = (operation.left, operation.right)
    is_wide = any(isinstance(each, Mask) and each.possible >> 32 for each in operands)
    return operation.op in ("==", "!=") and is_wide and (0xFFFFFFFF,) in map(numbers_of, operands)
