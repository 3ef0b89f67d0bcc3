"""A `_sync` function is given a mask that does not cover a 64-lane wave.

## What it finds
- A 32-bit literal, macro, constant or parameter as the mask of `__shfl_sync`, `__ballot_sync` and their kin.
- A mask whose type follows the target, and so has 32 bits for 32 lanes or in the host pass.
- A 64-bit mask that is meant to be full and is not: `0xffffffffULL`, or one with 15 digits.

It is quiet where the project's own macro drops the mask under HIP, and under a test for 32 lanes.

## Why it matters
HIP's `_sync` functions need a mask of 8 bytes at either width, so a 32-bit one does not compile. The mask
must also equal the active lanes, so a wide type with too few bits compiles, and is wrong on gfx9.

## Example
```cpp
v = __shfl_down_sync(0xffffffff, v, 1);  // before
v = gfx_wave::shuffle_down(v, 1, 32);    // after
```

## Fix safety
Unsafe. A function is rewritten whole or not at all. Code that never asks for the wave's size keeps its
groups of 32, by an explicit width.
"""

from collections.abc import Iterator

from migrator.data.builtins import Kind, builtins
from migrator.data.releases import Version
from migrator.files.project import Project
from migrator.findings import Finding, Level
from migrator.source import Source
lazy from migrator.facts.gpu_targets import widths_for
lazy from migrator.gpu.events import BuiltinCall, Trace
lazy from migrator.gpu.gpu_file import GpuFile, gpu_file
lazy from migrator.gpu.values import Const
lazy from migrator.syntax.cpp.functions import Function

from ._triggers import in_or_near_gpu_code
lazy from ._faults import Fault, find
lazy from ._gate import ON_WIDTH
lazy from ._rewrite.device_functions import rewrite_functions
lazy from ._rewrite.offering import with_rewrite

_KINDS = frozenset(row.kind for row in builtins().values() if row.takes_mask)
TRIGGERS = in_or_near_gpu_code(_KINDS)

_FIRST_ROCM = Version(6, 2)  # with the `_sync` functions


def check(source: Source, project: Project) -> Iterator[Finding]:
    file = gpu_file(project, source)
    on_device = find(file, [Kind.SYNC], _faults, lambda user, _: widths_for(project, user.source))
    on_host = find(file, [Kind.SYNC], _faults, _host_widths, GpuFile.host)
    for found in {each.fault.blamed: each for each in (*on_host, *on_device)}.values():
        yield with_rewrite(file, "narrow-sync-mask", found.finding, rewrite_functions, found.functions)


def _host_widths(file: GpuFile, function: Function) -> list[int]:
    """The host pass checks the calls in a kernel too, with the types that it has itself."""
    return [64] if Kind.PASS_MACRO in file.unit().kinds_of(function) else []


def _faults(trace: Trace) -> Iterator[Fault]:
    for call in trace.of(BuiltinCall):
        mask = call.mask
        if mask is None or not mask.type.is_integer:
            continue
        name = f"`{mask.cause.name}`" if mask.cause and mask.cause.name else f"The mask of {call.code.quoted}"
        cause = mask.cause if isinstance(mask, Const) else None
        if mask.type.bits < 64:
            message = (
                f"{name} has 32 bits, and HIP's `{call.builtin.name}` needs 64 at either width, so this "
                "does not compile for AMD. Pass a 64-bit mask, or call the `gfx_wave::` function."
            )
            yield Fault(call, message, cause, Level.ERROR, on_any_width=True, since=_FIRST_ROCM)
        elif isinstance(mask, Const) and _is_meant_to_be_full(mask.number) and trace.lanes == 64:
            named = mask.number.bit_length()
            if any(thread % 64 >= named for thread in call.context.threads):
                message = (
                    f"{name} names only {named} lanes, and HIP's `{call.builtin.name}` needs all "
                    f"that are active, so this is wrong {ON_WIDTH[64]}. Pass `gfx_wave::full_mask()`."
                )
                yield Fault(call, message, cause)


def _is_meant_to_be_full(mask: int) -> bool:
    return 32 <= mask.bit_length() == mask.bit_count() < 64 and mask > 0
