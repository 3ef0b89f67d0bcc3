"""The `.migrate.toml` that `--init` writes: the facts as settings, so that a gate needs no build folder."""

import glob
import json
import os
import textwrap
from collections.abc import Iterator

from migrator.facts.amd_sources import built_for_amd
from migrator.facts.compile_database import compile_database
from migrator.facts.fact import Fact, Standing
from migrator.facts.gpu_targets import assumed_gpus, given_gpus, gpus_by_folder
from migrator.facts.include_graph import is_header
from migrator.facts.overview import kokkos_read
from migrator.facts.rocm import rocm_of_project
from migrator.files.project import Project
from migrator.languages import Language
from migrator.report.show_settings import plain_values
from migrator.report.text import printable

_HEAD = (
    "Settings for `migrate`. A setting replaces what the tool would read from the project, so keep it "
    "current. `migrate --show-settings` prints what is in force."
)
_WIDTH = 100

# What `patterns.is_chosen` may answer for a file.
type _Answers = tuple[bool | None, ...]
_CHOSEN: _Answers = (True,)
_TAKEN_OUT: _Answers = (False,)
_NOT_CHOSEN: _Answers = (False, None)


def render_first_settings(project: Project) -> str:
    parts = (_kokkos(project), _rocm(project), _gpus(project), _amd_sources(project), *_others(project))
    return "\n".join((_comment(_HEAD), *parts))


def _kokkos(project: Project) -> str:
    meaning = 'The Kokkos releases in use: "4.3" for 4.3 and later, or a range such as "4.3:4.7".'
    if stated := project.settings.kokkos_version:
        return _entry(meaning, "kokkos-version", Fact(stated.value, stated.origin, Standing.GIVEN))
    read = kokkos_read(project)
    # Stating the release settles hints of an older one, and so releases fixes. Only the user may do that.
    caution = "Set it only if no build of the project uses an older Kokkos."
    shown = Fact(str(read.value or "4.3"), read.place, read.standing if read.value else Standing.ASSUMED)
    return _entry(f"{meaning} {caution}", "kokkos-version", shown, is_set=False)


def _rocm(project: Project) -> str:
    rocm = rocm_of_project(project)
    meaning = 'The ROCm releases in use: "6.2" for 6.2 and later, or a range such as "6.2:6.4".'
    return _entry(meaning, "rocm-version", Fact(str(rocm.value), rocm.place, rocm.standing))


def _gpus(project: Project) -> str:
    meaning = "The GPUs that the project builds for. A fault at 32 lanes fails only if such a GPU is here."
    given = given_gpus(project)
    by_folder = {} if given else gpus_by_folder(project)
    gpus = given or by_folder.get("") or assumed_gpus()
    is_uniform = all(set(each.value) == set(gpus.value) for each in by_folder.values())
    if not is_uniform:
        meaning += " Some folders name GPUs of their own, which this setting would override."
    names = [target.name for target in gpus.value]
    return _entry(meaning, "gpu-targets", Fact(names, gpus.place, gpus.standing), is_set=is_uniform)


def _amd_sources(project: Project) -> str:
    meaning = (
        "Files and folders that are built for AMD, such as CUDA that is translated. What they include counts "
        "too, and so does HIP code that the build names, unless a pattern with `!` takes it out."
    )
    settings, database = project.settings, compile_database(project)
    if database:
        patterns = [*_patterns_for_database(project), *settings.amd_sources]
        return _entry(meaning, "amd-sources", Fact(patterns, database.place, Standing.GIVEN))
    if settings.amd_sources:
        given = Fact(list(settings.amd_sources), settings.origins["amd_sources"], Standing.GIVEN)
        return _entry(meaning, "amd-sources", given)
    return _comment(meaning) + '# amd-sources = ["src/gpu"]\n'


def _patterns_for_database(project: Project) -> list[str]:
    """Few patterns that choose the same compiled files as the database does. Headers follow from those."""
    without_facts = Project(project.root, project.settings._replace(compile_commands="", amd_sources=()))
    by_extension: dict[str, dict[str, _Answers]] = {}
    for path in project.paths_by_language().get(Language.CPP, ()):
        if not is_header(path) and (source := project.source(path)):
            if built_for_amd(project, source).is_established:
                answers = _CHOSEN
            else:
                counts_by_itself = built_for_amd(without_facts, source).is_established
                answers = _TAKEN_OUT if counts_by_itself else _NOT_CHOSEN
            by_extension.setdefault(os.path.splitext(path)[1], {})[path] = answers
    return [
        pattern for extension, files in by_extension.items() for pattern in _cover("", extension, files)[None]
    ]


def _cover(folder: str, extension: str, files: dict[str, _Answers]) -> dict[bool | None, list[str]]:
    """The fewest patterns for a folder's files, for each answer that earlier patterns may give them all."""
    by_subfolder: dict[str, dict[str, _Answers]] = {}
    own: dict[str, _Answers] = {}
    for path, answers in files.items():
        name, is_deeper, _ = path.removeprefix(folder).partition("/")
        (by_subfolder.setdefault(f"{folder}{name}/", {}) if is_deeper else own)[path] = answers
    inner = [_cover(subfolder, extension, inside) for subfolder, inside in by_subfolder.items()]

    def one_by_one(earlier: bool | None) -> list[str]:
        wrong = {path: answers for path, answers in own.items() if earlier not in answers}
        patterns = [_pattern(glob.escape(path), True in answers) for path, answers in wrong.items()]
        return patterns + [pattern for cover in inner for pattern in cover[earlier]]

    wildcard = f"{glob.escape(folder)}*{extension}"
    all_at_once = [[_pattern(wildcard, answer), *one_by_one(answer)] for answer in (True, False)]
    return {earlier: min(one_by_one(earlier), *all_at_once, key=len) for earlier in (None, True, False)}


def _pattern(path: str, is_chosen: bool) -> str:
    return f"/{path}" if is_chosen else f"!/{path}"


def _others(project: Project) -> Iterator[str]:
    """The other settings that were given with `--init`."""
    settings = project.settings
    for name, value in plain_values(settings).items():
        if name in settings.origins and name != "compile_commands":
            is_path = name == "baseline" and os.path.isabs(value)
            yield _assignment(
                name.replace("_", "-"), os.path.relpath(value, project.root) if is_path else value
            )


def _entry[Value](meaning: str, key: str, fact: Fact[Value], is_set: bool = True) -> str:
    """An assumption stays a comment, so that it does not pass for something that is known."""
    origins = {
        Standing.GIVEN: f"Given by {fact.place}.",
        Standing.READ: f"Read from {fact.place}.",
        Standing.ASSUMED: "The project does not say, so this is assumed.",
    }
    assignment = _assignment(key, fact.value)
    if not is_set or fact.standing is Standing.ASSUMED:
        assignment = textwrap.indent(assignment, "# ")
    return _comment(meaning) + _comment(origins[fact.standing]) + assignment


def _assignment(key: str, value: object) -> str:
    """JSON writes strings, switches and lists as TOML does."""
    line = f"{key} = {json.dumps(value, ensure_ascii=False)}\n"
    if len(line) > _WIDTH:
        line = f"{key} = {json.dumps(value, ensure_ascii=False, indent=2)}\n"
    return line


def _comment(text: str) -> str:
    lines = textwrap.wrap(printable(text), _WIDTH - 2, break_long_words=False, break_on_hyphens=False)
    return "".join(f"# {line}\n" for line in lines)
