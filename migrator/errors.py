"""The failures that a user is told about in one line."""

import os
lazy import traceback


class MigrateError(Exception):
    """The run cannot do what was asked. The message is complete, and the exit status is 2."""


def describe(error: Exception) -> str:
    if os.environ.get("MIGRATE_TRACEBACK"):
        traceback.print_exception(error)
    if isinstance(error, MigrateError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return error.strerror[0].lower() + error.strerror[1:]
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    if isinstance(error, MemoryError):
        return "out of memory"
    return f"internal error ({type(error).__name__}: {error}); MIGRATE_TRACEBACK=1 shows where"


def describe_with_file(error: Exception) -> str:
    file = error.filename if isinstance(error, OSError) else None
    return f"{os.path.relpath(file)}: {describe(error)}" if file else describe(error)
