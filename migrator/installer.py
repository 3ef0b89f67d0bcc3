"""Installs the kernel set in a project, and replaces what an earlier release installed there."""

import os
import shlex
from enum import Enum, auto
from typing import NamedTuple

from migrator import __version__
from migrator.data.releases import version
from migrator.files.reading import read_file
from migrator.fix.writer import write_file
from migrator.kernels import UMBRELLA, bundled_files
from migrator.kernels.stamps import Stamp, checksum_in_stamp, stamp_of, unstamped_headers


class _Copy(Enum):
    MISSING = auto()
    CURRENT = auto()
    OLDER = auto()
    NEWER = auto()
    CHANGED = auto()


_WHY_KEPT = frozendict(
    {
        _Copy.NEWER: "a later release of migrate wrote it. Upgrade migrate",
        _Copy.CHANGED: "it has changes of your own. Move it away, and run the command again",
    }
)


class Installation(NamedTuple):
    to_write: dict[str, bytes]
    to_remove: list[str]
    refusals: list[str]


def plan_installation(folder: str) -> Installation:
    headers = bundled_files()
    copies = {name: _compare(os.path.join(folder, name), data) for name, data in headers.items()}
    to_write = {name for name, copy in copies.items() if copy in (_Copy.MISSING, _Copy.OLDER)}
    refusals = [
        f"{os.path.join(folder, name)}: not replaced: {_WHY_KEPT[copy]}"
        for name, copy in copies.items()
        if copy in _WHY_KEPT
    ]

    # The wave.hpp of 0.1.0 includes the files beside it, so they are all replaced or all kept.
    parts = [os.path.join(folder, name) for name in unstamped_headers() if name not in headers]
    leftovers = list(filter(os.path.lexists, parts))
    changed = [path for path in leftovers if _stamp_at(path) is None]
    umbrella = os.path.join(folder, UMBRELLA)
    if changed and _stamp_at(umbrella) == unstamped_headers()[UMBRELLA]:
        to_write.discard(UMBRELLA)
        refusals.append(
            f"{umbrella}: not replaced: it includes {', '.join(changed)}, which has changes of your own. "
            "Move that away, and run the command again"
        )
    if changed or copies[UMBRELLA] is _Copy.CHANGED:
        leftovers = []
    return Installation(
        {os.path.join(folder, name): headers[name] for name in sorted(to_write)}, leftovers, refusals
    )


def install(installation: Installation) -> None:
    for path, data in installation.to_write.items():
        write_file(path, data)
    for path in installation.to_remove:
        os.unlink(path)


def advice_on_copy(folder: str) -> str | None:
    """What to tell the user, if the kernel set in this folder is old and can be replaced."""
    umbrella = os.path.join(folder, UMBRELLA)
    stamp = _stamp_at(umbrella)
    if stamp is None or umbrella not in plan_installation(folder).to_write:
        return None
    return (
        f"{os.path.normpath(umbrella)} is the kernel set of migrate {stamp.release}, and this release has a "
        f"newer one. To replace it, run: migrate --install-kernels {shlex.quote(folder)}"
    )


def _compare(path: str, bundled: bytes) -> _Copy:
    if not os.path.lexists(path):
        return _Copy.MISSING
    stamp = _stamp_at(path)
    if stamp is None:
        return _Copy.CHANGED
    if stamp.checksum == checksum_in_stamp(bundled):
        return _Copy.CURRENT
    return _Copy.NEWER if version(stamp.release) > version(__version__) else _Copy.OLDER


def _stamp_at(path: str) -> Stamp | None:
    return stamp_of(read_file(path) or b"")
