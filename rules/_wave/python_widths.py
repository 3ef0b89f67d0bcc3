"""Python code that takes HIP to mean 64 lanes."""

import re
from collections.abc import Iterator

from migrator.findings import Finding, Level
from migrator.source import decode
from migrator.syntax.statements import in_line_comment

from .names import role_of
from .unit import Unit, gpus_with

_IS_AMD = rb"(?!not\b)[^\n]*(?i:hip|rocm|amd)[^\n]*"
_SET_IN_PYTHON = rb"(?:(?P<name>[\w.]+)(?:[ \t]*:[ \t]*int)?[ \t]*=|return)[ \t]*"
_IN_PYTHON = (
    rb"(?m)^[ \t]*%s(?P<number>64) if %s else 32" % (_SET_IN_PYTHON, _IS_AMD),
    rb"(?m)^[ \t]*%s32 if not %s else (?P<number>64)" % (_SET_IN_PYTHON, _IS_AMD),
    rb"(?m)^[ \t]*(?:el)?if (?![^\n]*(?i:gfx|dna))%s:\s+%s(?P<number>64)\s*$" % (_IS_AMD, _SET_IN_PYTHON),
)


def python_widths(unit: Unit) -> Iterator[Finding]:
    file = unit.file
    for choice in (each for pattern in _IN_PYTHON for each in re.finditer(pattern, file.data)):
        above = re.findall(rb"def (\w+)", file.data[max(0, choice.start() - 1000) : choice.start()])
        name = decode(choice["name"] or b"".join(above[-1:])).rpartition(".")[2]
        if role_of(name) == "size" and not in_line_comment(file, choice.start("number")):
            message = (
                f"`{name}` is 64 on every AMD GPU, so kernels that use it are wrong on {gpus_with(32)}. "
                "Read `warpSize` from the device's properties."
            )
            yield Finding(Level.WARNING, *choice.span("number"), message)
