"""The list of checks, with the width that each kernel's naive twin was written for."""

from collections.abc import Callable
from typing import NamedTuple


class Check(NamedTuple):
    file: str
    kernel: str
    run: Callable
    twin_width: int | None  # None for a kernel with no twin


CHECKS = []


def check(twin_width=None):
    def register(run):
        CHECKS.append(Check(run.__module__.rpartition(".")[2], run.__name__, run, twin_width))
        return run

    return register
