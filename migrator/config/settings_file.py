"""Reads `.migrate.toml`, or `[tool.migrate]` in `pyproject.toml`."""

import os
from collections.abc import Callable, Collection
from typing import Any
lazy import tomllib

from migrator.config import validation
from migrator.config.settings import SETTINGS_FILE, Settings, Stated
from migrator.errors import MigrateError
from migrator.source import BOM

PYPROJECT = "pyproject.toml"


def load_settings(root: str, config: str | None, rule_names: Collection[str]) -> Settings:
    """From the file that was given, or else from the one at the project's root."""
    candidates = (f"{root}/{name}" for name in (SETTINGS_FILE, PYPROJECT))
    path = config or next(filter(os.path.isfile, candidates), None)
    if path is None:
        return Settings()
    try:
        return _settings(_table(path), os.path.basename(path), rule_names)
    except (MigrateError, ValueError) as error:
        raise MigrateError(f"{os.path.relpath(path)}: {error}") from error


def _table(path: str) -> dict[str, Any]:
    with open(path, "rb") as file:
        data = file.read().removeprefix(BOM)
    shared = os.path.basename(path) == PYPROJECT
    if shared and b"migrate" not in data:
        return {}
    table = tomllib.loads(data.decode())
    if not shared:
        return table
    ours = _section(table.get("tool", {})).get("migrate")
    for stray in ("per-file-ignores", "per-file-kokkos-version") if ours is not None else ():
        if stray in table:
            raise MigrateError(f"[{stray}] belongs to no tool here; write [tool.migrate.{stray}]")
    return _section(ours or {})


def _settings(table: dict[str, Any], origin: str, rule_names: Collection[str]) -> Settings:
    def version(value: object) -> Stated:
        return Stated(validation.kokkos_version(_text(value)), origin)

    def rules(value: object) -> frozenset[str]:
        return validation.rule_names(_texts(value), rule_names)

    readers: dict[str, Callable[[object], Any]] = {
        "kokkos-version": version,
        "rocm-version": lambda value: Stated(validation.rocm_version(_text(value)), origin),
        "gpu-targets": lambda value: validation.gpu_targets(_texts(value)),
        "amd-sources": _texts,
        "compile-commands": _text,
        "kernels-dir": _folder,
        "select": rules,
        "ignore": rules,
        "exclude": _texts,
        "force-exclude": _switch,
        "comments": _switch,
        "baseline": _text,
        "per-file-ignores": lambda value: _by_pattern(value, rules),
        "per-file-kokkos-version": lambda value: _by_pattern(value, version),
    }
    values = {}
    for key, value in table.items():
        if key not in readers:
            raise MigrateError(validation.unknown("setting", key, readers))
        try:
            values[key.replace("-", "_")] = readers[key](value)
        except MigrateError as error:
            raise MigrateError(f"{key}: {error}") from error
    return Settings(**values, origins=frozendict.fromkeys(values, origin))


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise MigrateError(f"expected a string in quotes, not {value!r}")
    return value


def _texts(value: object) -> tuple[str, ...]:
    if not isinstance(value, list):
        raise MigrateError(f"expected a list in brackets, not {value!r}")
    return tuple(map(_text, value))


def _switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise MigrateError(f"expected true or false, not {value!r}")
    return value


def _folder(value: object) -> str:
    folder = os.path.normpath(_text(value))
    if folder.partition("/")[0] in ("", ".", ".."):
        raise MigrateError(f"expected a folder below the project's root, not {value!r}")
    return folder


def _section(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise MigrateError(f"expected a table, not {value!r}")
    return value


def _by_pattern(value: object, read: Callable[[object], Any]) -> tuple[tuple[str, Any], ...]:
    return tuple((pattern, read(each)) for pattern, each in _section(value).items())
