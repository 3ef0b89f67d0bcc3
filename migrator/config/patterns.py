"""The path patterns of excludes and of per-file settings."""

import re
from collections.abc import Callable
from fnmatch import translate
from functools import cache


def matches(path: str, *patterns: str) -> bool:
    """Whether a pattern matches this path from the root, or a folder above it."""
    return bool(patterns) and _matcher(patterns)(f"/{path}/") is not None


def is_chosen(path: str, patterns: tuple[str, ...]) -> bool | None:
    """What the last pattern that matches says: one that starts with `!` says no. None if none matches."""
    matching = (pattern for pattern in reversed(patterns) if matches(path, pattern.removeprefix("!")))
    return next((not pattern.startswith("!") for pattern in matching), None)


@cache
def _matcher(patterns: tuple[str, ...]) -> Callable[[str], object]:
    return re.compile("|".join(translate(glob) for pattern in patterns for glob in _globs(pattern))).match


def _globs(pattern: str) -> set[str]:
    pattern = pattern.rstrip("/")
    if pattern == ".":
        return {"/*"}
    # As in .gitignore, a bare name matches at any depth, and `**` also stands for no folder at all.
    glob = f"/{pattern.removeprefix('./').lstrip('/')}/*" if "/" in pattern else f"*/{pattern}/*"
    return {glob, glob.replace("/**/", "/")}
