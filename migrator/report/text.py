"""Keeps what comes from a project's files and file names from acting as anything but text."""

lazy import click

from migrator.source import encode

_COLOURS = frozendict({"error": "red", "warning": "yellow", "note": "cyan", "margin": "blue"})


def readable(text: str) -> str:
    """Valid Unicode, in which a byte that is not UTF-8 is spelled out."""
    return text if text.isascii() else encode(text).decode("utf-8", "backslashreplace")


def printable(text: str) -> str:
    """One line, which neither a terminal nor a CI runner takes for a command."""
    text = readable(text)
    if not text.isprintable():
        text = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
    if text.lstrip().startswith("::"):
        text = text.replace(":", r"\x3a", 1)
    return text.replace("##[", r"##\x5b")


def painted(text: str, role: str, colour: bool) -> str:
    return click.style(text, fg=_COLOURS.get(role), bold=True) if colour else text
