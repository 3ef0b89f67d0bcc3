"""Data with a fixed layout is indexed by the hardware's wave size.

## What it finds
- An array of at most 32 elements that is indexed by a lane number of the whole wave.
- An array with one element per 64 threads that is indexed by the wave's number.

A shared array with 32 elements, one per wave, is large enough at both widths and is left alone.

## Why it matters
A layout that the host builds for groups of 32 stays that way when the wave has 64 lanes. Indexing it by the
wave reads the wrong record, or past the end.

## Example
```cpp
unsigned excluded = record.pair[threadIdx.x & (warpSize - 1)];  // before: `unsigned pair[32]`
unsigned excluded = record.pair[threadIdx.x & 31];              // after
```

## Fix safety
There is no fix: only the author knows whether the layout or the index should change.
`gfx_wave::pair_list` shows a layout that is kept apart from the width.
"""

import re
from collections.abc import Iterator

from migrator.data.builtins import WIDTHS, Kind
from migrator.files.project import Project
from migrator.findings import Finding
from migrator.source import Source
lazy from migrator.gpu.events import Index, Operation, Trace
lazy from migrator.gpu.gpu_file import GpuFile, gpu_file
lazy from migrator.gpu.values import Const, PerThread, numbers_of
lazy from migrator.syntax.cpp.functions import Function
lazy from migrator.syntax.cpp.symbols import text_of

from ._triggers import in_or_near_gpu_code
lazy from ._faults import Fault, find
lazy from ._gate import ON_WIDTH, widths_to_check

_KINDS = WIDTHS | {Kind.LANE}
TRIGGERS = in_or_near_gpu_code(_KINDS)

_SHARED_OR_FIELD = re.compile(rb"__shared__|(?:\.|->)\s*\w+\s*\[")
_REMEDY = "Index it by the layout's own constant, or size it by `gfx_wave::max_size` or `gfx_wave::min_size`."


def check(source: Source, project: Project) -> Iterator[Finding]:
    for found in find(gpu_file(project, source), _KINDS, _faults, _widths):
        yield found.finding


def _widths(file: GpuFile, function: Function) -> list[int]:
    """The arrays that matter are shared by a block's threads, or are fields."""
    kinds = file.unit().kinds_read_by(function)
    if kinds.isdisjoint(_KINDS) or not _SHARED_OR_FIELD.search(text_of(function)):
        return []
    return [lanes for lanes in widths_to_check(file) if lanes == 64 or Kind.WIDE_NUMBER in kinds]


def _faults(trace: Trace) -> Iterator[Fault]:
    for access in trace.of(Index):
        index, length = access.index, access.length
        if not isinstance(index, PerThread) or not isinstance(length, Const) or index.has_offset:
            continue
        if index.lane_group == 64 and length.number <= 32 and _is_overrun(trace, access, length):
            layout = f"has {length.number} elements and is indexed by the lane"
        elif index.wave_group == trace.lanes == 32 and _counts_waves_of_64(length) and not _is_fixed(index):
            layout = "has one element per 64 threads and is indexed by the wave"
        else:
            continue
        message = f"The array in {access.code.quoted} {layout}, so it is overrun {ON_WIDTH[trace.lanes]}."
        yield Fault(access, f"{message} {_REMEDY}", length.cause, at_event=True)


def _is_overrun(trace: Trace, access: Index, length: Const) -> bool:
    """A test against something unknown, such as the number of waves, may keep the upper lanes away."""
    for test in trace.of(Operation):
        is_open = test.op in ("<", "<=", ">", ">=") and not (numbers_of(test.left) and numbers_of(test.right))
        if is_open and _guards(test, access):
            return False
    return trace.lanes == 64 and max(numbers_of(access.index, access.context.threads)) >= length.number


def _guards(test: Operation, access: Index) -> bool:
    """True if the test is in the condition of a statement that holds the access, or returns before it."""
    owner = test.code.node
    while owner.parent and owner.type not in ("if_statement", "conditional_expression", "declaration"):
        owner = owner.parent
    inner = access.code if test.code.snippet is access.code.snippet else access.outermost
    is_around = owner.start_byte <= inner.node.start_byte < owner.end_byte
    may_leave = owner.type == "declaration" or b"return" in (owner.text or b"")
    return is_around or (may_leave and owner.end_byte <= inner.node.start_byte)


def _counts_waves_of_64(length: Const) -> bool:
    """As `256 / 64` does."""
    numbers = [origin.number for origin in length.origins]
    return not length.builtin and 64 in numbers and length.number * 64 in numbers and length.number > 1


def _is_fixed(index: PerThread) -> bool:
    return not index.builtin
