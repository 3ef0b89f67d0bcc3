"""The kernel launches of a HIP or CUDA file."""

import re
from typing import NamedTuple

from migrator.gpu.cpp_functions import closing
from migrator.memo import remembered
from migrator.source import Source, decode
from migrator.syntax.preprocessor import code

_CHEVRONS = re.compile(rb"<<<([^;]*?)>>>\s*\(")
_KERNEL = re.compile(rb"\b(\w+)\s*(?:<[^;]*>)?[\s\\]*\Z")
_MACRO = re.compile(rb"hipLaunchKernelGGL\s*\((?=[\s(]*(?:HIP_KERNEL_NAME\()?(?:\w+::)*(\w+))")
_LONGEST_NAME = 200


class Launch(NamedTuple):
    block: str
    arguments: list[str]


@remembered
def launches(source: Source) -> dict[str, list[Launch]]:
    """By the kernel's name."""
    text = code(source)
    found: dict[str, list[Launch]] = {}
    for launch in _CHEVRONS.finditer(text):
        before = re.split(rb"[;{}]", text[max(0, launch.start() - _LONGEST_NAME) : launch.start()])[-1]
        if kernel := _KERNEL.search(before):
            block = "".join(_listed(launch[1])[1:2])
            found.setdefault(decode(kernel[1]), []).append(Launch(block, _arguments(launch)))
    for launch in _MACRO.finditer(text):
        passed = _arguments(launch)
        found.setdefault(decode(launch[1]), []).append(Launch("".join(passed[2:3]), passed[5:]))
    return found


def _arguments(call: re.Match[bytes]) -> list[str]:
    return _listed(call.string[call.end() : closing(call.string, call.end() - 1)])


def _listed(text: bytes) -> list[str]:
    """The items between commas, without casts and the insides of calls."""
    text = re.sub(rb"dim3\((\w+)\)", rb"\1", text)
    return [item.strip() for item in decode(re.sub(rb"\((?:[^()]|\([^()]*\))*\)", b"", text)).split(",")]
