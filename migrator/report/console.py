"""Writes to the terminal, in UTF-8 whatever the locale."""

import os
import sys
from typing import TextIO

from migrator.report.text import printable


def wants_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (stream.isatty() and os.environ.get("TERM") != "dumb")


def write(stream: TextIO, data: bytes) -> None:
    try:
        stream.buffer.write(data)
        stream.buffer.flush()
    except OSError as error:
        # Python flushes once more as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if not isinstance(error, BrokenPipeError):
            raise


def say(text: str) -> None:
    write(sys.stdout, f"{text}\n".encode())


def complain(message: str) -> None:
    write(sys.stderr, f"migrate: {printable(message)}\n".encode())
