"""Starts and ends the process. Its imports are lazy, so that Ctrl-C is caught while they load."""

import gc
import os
import sys
lazy import signal
lazy from contextlib import suppress

lazy from migrator import cli, commands
lazy from migrator.config.settings import Settings
lazy from migrator.errors import describe_with_file
lazy from migrator.hook import with_dependents
lazy from migrator.outcome import Mode
lazy from migrator.report import console
lazy from migrator.run import Request

_INTERRUPTED = 130
_HOOK_FLAGS = frozenset({"--hook", "--force-exclude", "--fix"})


def main() -> None:
    # A run keeps most of what it makes, so collecting is mostly wasted.
    gc.set_threshold(40_000, 5)
    # After `>&-` Python has no stream. What would go there is dropped, as it is for a closed pipe.
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    try:
        status = _run(sys.argv[1:])
    except SystemExit as end:
        status = int(end.code or 0)
    except KeyboardInterrupt:
        status = _INTERRUPTED
    # All output is flushed as it is written. To free each object before the end would only cost time.
    os._exit(status)


def _run(arguments: list[str]) -> int:
    # click would turn a KeyboardInterrupt into status 1, which means that there are findings.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, lambda number, frame: sys.exit(_INTERRUPTED))
    flags = {argument for argument in arguments if argument.startswith("-")}
    paths = tuple(argument for argument in arguments if argument not in flags)
    try:
        if paths and flags <= _HOOK_FLAGS:
            return _check_without_click(paths, flags)
        return int(cli.main(arguments, prog_name="migrate"))
    except Exception as error:
        with suppress(OSError):  # standard error may be what has failed
            console.complain(describe_with_file(error))
        return commands.FAILED


def _check_without_click(paths: tuple[str, ...], flags: set[str]) -> int:
    """Does what `cli.main` does with the hooks' flags. Importing click would be a quarter of such a run."""
    settings, repeated = Settings(), []
    if "--force-exclude" in flags:
        settings = Settings(force_exclude=True, origins=frozendict(force_exclude="--force-exclude"))
        repeated = ["--force-exclude"]
    mode = Mode.FIX if "--fix" in flags else Mode.CHECK
    request = Request(paths, mode, unsafe=False, flags=settings, config=None, output_file=None)
    if "--hook" in flags:
        request = with_dependents(request)
    repeated += commands.paths_to_repeat(request.paths)
    return commands.check(request, commands.Output(arguments=repeated))


if __name__ == "__main__":
    # `python -m` puts the working folder first, where a file of the scanned project could shadow a module.
    if sys.path[0] == os.getcwd():
        del sys.path[0]
    main()
