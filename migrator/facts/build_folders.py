"""Which folder's sources a build file or script speaks for."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress

from migrator.files.project import Project
from migrator.files.vendored import KOKKOS_MARKER
from migrator.languages import Language, language_by_name
from migrator.memo import remembered
from migrator.source import Source

# A build starts from one of these.
_MAIN_FILE = re.compile(
    r"CMakeLists\.txt|(?:GNUm|[Mm])akefile(?:\.am|\.in)?|setup\.py|meson\.build|BUILD(?:\.bazel)?|build\.rs"
    r"|configure(?:\.ac)?|build\.toml|SConstruct|xmake\.lua"
)
_LICENCES = tuple(
    f"/{name}{end}" for name in ("LICENSE", "LICENCE", "COPYING") for end in ("", ".txt", ".TXT", ".md")
)
_LEGAL_WORDS = frozenset((b"all", b"rights", b"reserved", b"the", b"and", b"inc"))
_LICENCE_HEAD = 2000  # bytes; the owner is named before the terms
_PRESETS = "CMakePresets.json"
_SCRIPTS = (Language.SHELL, Language.DOCKER, Language.JENKINS)
# Deep in a tree, YAML is mostly data, such as tuning tables that name each GPU thousands of times.
_YAML_THAT_BUILDS = re.compile(r"\A(?:[^/]*/){0,2}[^/]*\Z|(?:\A|/)(?:\.|ci/|spack|docker|compose)")


def folders_above(path: str) -> list[str]:
    """From the file's own folder up to the root, which is the empty string."""
    parts = path.split("/")[:-1]
    return ["/".join(parts[:length]) for length in range(len(parts), -1, -1)]


def is_build_file(path: str) -> bool:
    """Whether a build system reads this file. A script only runs one."""
    is_in_a_build_language = language_by_name(path) in (Language.CMAKE, Language.MAKE)
    return is_in_a_build_language or _is_main_file(path)


def _is_main_file(path: str) -> bool:
    return _MAIN_FILE.fullmatch(path, path.rfind("/") + 1) is not None


@remembered
def build_paths(project: Project) -> list[str]:
    """The project's build files, presets and scripts, without those of a copy of another project."""
    found: list[str] = []
    for language, paths in project.paths_by_language().items():
        if language is Language.YAML:
            found += filter(_YAML_THAT_BUILDS.search, paths)
        elif language in (Language.CMAKE, Language.MAKE, *_SCRIPTS):
            found += paths
        elif language is not Language.CPP:
            found += (path for path in paths if _is_main_file(path) or path.endswith(_PRESETS))
    return sorted(path for path in found if not is_in_a_copy(project, path))


def is_in_a_copy(project: Project, path: str) -> bool:
    """Whether a file came with another project: its folder, or one above, has another owner's licence."""
    return path.startswith(_copies(project))


@remembered
def _copies(project: Project) -> tuple[str, ...]:
    marks = [path for path in project.paths() if f"/{path}".endswith((*_LICENCES, f"/{KOKKOS_MARKER}"))]
    own = {word for path in marks if "/" not in path for word in _owners(project, path)}
    kokkos = (path.removesuffix(KOKKOS_MARKER) for path in marks if path.endswith(f"/{KOKKOS_MARKER}"))
    licences = (path for path in marks if "/" in path and path.endswith(_LICENCES))
    return (
        *kokkos,
        *(f"{posixpath.dirname(path)}/" for path in licences if not _owners(project, path) <= own),
    )


def _owners(project: Project, path: str) -> set[bytes]:
    """The words of a licence's copyright lines. A licence that names nobody is told by its title."""
    text = b""
    with suppress(OSError):
        text = (project.read(path) or b"")[:_LICENCE_HEAD].lower()
    lines = re.findall(rb"(?m)^\W*copyright\b(.*\d{4}.*)", text) or text.lstrip().splitlines()[:1]
    return set(re.findall(rb"[a-z]{2,}", b" ".join(lines))) - _LEGAL_WORDS


@remembered
def _main_folders(project: Project) -> set[str]:
    return {posixpath.dirname(path) for path in build_paths(project) if _is_main_file(path)}


def build_folder(project: Project, path: str) -> str | None:
    """The nearest folder at or above a file from which a build starts."""
    return next((folder for folder in folders_above(path) if folder in _main_folders(project)), None)


def folder_served(project: Project, path: str) -> str:
    """A file in `cmake/` or `ci/` serves the build above it, and a script beside sources serves those."""
    folder = posixpath.dirname(path)
    if folder in _folders_with_sources(project) and language_by_name(path) in (Language.SHELL, Language.MAKE):
        return folder
    return build_folder(project, path) or ""


@remembered
def _folders_with_sources(project: Project) -> set[str]:
    return {path.rpartition("/")[0] for path in project.paths_by_language().get(Language.CPP, ())}


@remembered
def _paths_by_folder_served(project: Project) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in build_paths(project):
        found.setdefault(folder_served(project, path), []).append(path)
    return found


def files_serving(project: Project, folder: str, words: tuple[bytes, ...]) -> Iterator[Source]:
    """The build files and scripts that serve exactly this folder, and hold one of the words."""
    return project.search_in(words, _paths_by_folder_served(project).get(folder, ()))


@remembered
def uncommented(source: Source) -> bytes:
    """A build file or script, with blanks in place of its `#` comments."""
    return re.sub(rb"#(?<![^\s)]#).*", lambda comment: b" " * len(comment[0]), source.data)
