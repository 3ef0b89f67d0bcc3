"""What `--show-settings` prints: each fact with its place and standing, and then the other settings."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from migrator.baseline import DEFAULT_NAME
from migrator.config.settings import Settings
from migrator.facts.overview import ShownFact, facts_of_parts, file_facts, project_facts
from migrator.files.selection import SelectedFiles
from migrator.report.entries import as_json
from migrator.report.summary import FACT_LABELS
from migrator.report.text import printable

_SHOWN_AS_FACTS = ("kokkos_version", "rocm_version", "gpu_targets", "amd_sources", "per_file_kokkos_version")
_WIDEST_PADDED = 40  # a longer cell pushes the rest of its own row aside, and widens no other


def render_settings(projects: Iterable[SelectedFiles], format: str) -> str:
    if format == "json":
        return as_json({"projects": [_as_data(selected) for selected in projects]}, indent=2)
    return "\n".join("".join(f"{printable(line)}\n" for line in _lines(selected)) for selected in projects)


def plain_values(settings: Settings) -> dict[str, Any]:
    """Each setting that is no fact, by its key, with the value as TOML and JSON have it."""
    values = {name: value for name, value in settings._asdict().items() if name not in _SHOWN_AS_FACTS}
    del values["origins"], values["to"]  # no settings file has these
    values["select"] = ["ALL"] if settings.select is None else sorted(settings.select)
    values["ignore"] = sorted(settings.ignore)
    values["baseline"] = settings.baseline or DEFAULT_NAME
    values["exclude"] = list(settings.exclude)
    values["per_file_ignores"] = {pattern: sorted(rules) for pattern, rules in settings.per_file_ignores}
    return values


def _facts(selected: SelectedFiles) -> list[ShownFact]:
    project = selected.project
    named = filter(None, map(project.source, [] if selected.has_folders else sorted(selected.paths)))
    facts = [*project_facts(project), *facts_of_parts(project)]
    facts.sort(key=lambda fact: list(FACT_LABELS).index(fact.name))
    return facts + [fact for source in named for fact in file_facts(project, source)]


def _settings(settings: Settings) -> Iterator[tuple[str, Any, str]]:
    for name, value in plain_values(settings).items():
        yield name.replace("_", "-"), value, settings.origins.get(name, "default")


def _as_data(selected: SelectedFiles) -> dict[str, Any]:
    settings = {
        key: {"value": value, "place": place} for key, value, place in _settings(selected.project.settings)
    }
    return {
        "root": selected.project.root,
        "facts": [fact._asdict() for fact in _facts(selected)],
        "settings": settings,
    }


def _lines(selected: SelectedFiles) -> Iterator[str]:
    yield f"Project: {selected.project.root}"
    yield ""
    facts = [
        (each.name, each.path or "all", each.value, each.standing, each.place) for each in _facts(selected)
    ]
    yield from _table([("fact", "for", "value", "standing", "place"), *facts])
    yield ""
    settings = [
        (key, as_json(value).strip(), place) for key, value, place in _settings(selected.project.settings)
    ]
    yield from _table([("setting", "value", "place"), *settings])


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    columns = zip(*rows, strict=True)
    widths = [max(len(cell) for cell in column if len(cell) <= _WIDEST_PADDED) for column in columns]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
