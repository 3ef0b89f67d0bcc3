"""Puts any exception into one line."""

import os

from migrator.errors import MigrateError


def describe(error: Exception) -> str:
    if os.environ.get("MIGRATE_TRACEBACK"):
        import traceback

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
