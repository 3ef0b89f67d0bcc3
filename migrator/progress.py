"""A progress bar, on a terminal, for a run that takes a while."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from time import monotonic

lazy import click

_PATIENCE = 1.0  # seconds


def with_progress(paths: Sequence[str]) -> Iterable[str]:
    return _with_late_bar(paths) if sys.stderr.isatty() else paths


def _with_late_bar(paths: Sequence[str]) -> Iterator[str]:
    deadline = monotonic() + _PATIENCE
    for done, path in enumerate(paths):
        if monotonic() > deadline:
            with click.progressbar(length=len(paths), label="Checking", file=sys.stderr) as bar:
                bar.update(done)
                for rest in paths[done:]:
                    yield rest
                    bar.update(1)
            return
        yield path
