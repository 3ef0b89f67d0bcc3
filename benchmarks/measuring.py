"""The cost of whole processes, with all their children."""

import os
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile
from typing import NamedTuple


class Case(NamedTuple):
    name: str
    command: Sequence[str | Path]
    folder: Path
    statuses: tuple[int, ...] = (0, 1)
    restore: Callable[[], object] = lambda: None


class Cost(NamedTuple):
    cpu: float  # seconds, user and system
    wall: float
    megabytes: float  # the peak of the largest process


def measure(cases: Sequence[Case], runs: int) -> list[Cost]:
    """Medians. The cases take turns, so that a busy spell on the machine hits all of them."""
    rounds = [[_run(case) for case in cases] for _ in range(runs)]
    return [Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def _run(case: Case) -> Cost:
    with TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            case.command, cwd=case.folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in case.statuses:
            output.seek(0)
            tail = output.read()[-2000:].decode(errors="replace")
            raise SystemExit(f"{case.name}: exit status {process.returncode}\n{tail}")
    case.restore()
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024)
