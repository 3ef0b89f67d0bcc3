"""What the build files around a file say: whether it is built for AMD, and for which GPUs."""

import posixpath
import re
from typing import NamedTuple

from migrator.data.gpus import Gpu, gpus_by_keyword
from migrator.files.project import Project
from migrator.gpu.gpu_macros import gpu_named
from migrator.languages import Language
from migrator.memo import remembered
from migrator.search import holds
from migrator.source import Source, decode

_OTHER_BUILD_FILES = re.compile(
    r"setup\.py|meson\.build|CMake\w*Presets\.json|BUILD(?:\.bazel)?|configure\.ac|build\.(?:toml|rs)"
    r"|(?:(?:re)?build|compile|hipify)\w*\.(?:sh|py)"
)
AMD_BUILD = (
    rb"(?i:hipcc|hipify|hipsycl|rocm|amdclang|amdgpu|amdgcn|hip::|\bhip_add_|find_package\s*\(\s*hip\b)"
    rb"|offload-arch=(?:gfx|\$|native)|-x ?hip\b|(?:\b|_)HIP(?:\b|_)|\.hip\b|hip:gfx|amd_gpu_gfx|_AMD_GFX"
    rb"|(?i:_ARCH_(?:VEGA|NAVI|GFX))"  # so that renaming these changes no other finding
)
_SETS_TARGETS = re.compile(
    rb"(?i)(?:(?:offload-arch|amdgpu-target|-march|-mcpu|-targets)[= ]|\b\w{0,40}?(?:arch|target|gpu"
    rb"|gfx)\w{0,40}[\"'\]]*\s*(?:[:?+]?=|:))"
    rb"(?:\s*\[[^\[\]]*\])?(?:[^\n\\]|\\\r?\n)*"
    rb"|\b(?:set|list|set_property|set_target_properties)\s*\([^()]*?(?:arch|target|gpu)[^()]*"
)
_MESSAGE = re.compile(
    rb'(?i)(?:if\s*\((?!NOT)[^()]*\)\s*(?=message\s*\(\s*FATAL))?message\s*\((?:[^()"]|"[^"]*")*\)'
)
_FRAGMENT_FOLDER = r"(?:\A|/)(?:builds?|c?make(?:files)?|mk|config)\Z"
_TEST = re.compile(rb"(?mi)^[ \t]*(?:else[ \t]*)?(?:if|elif|ifn?eq|message|\$\((?:error|warning|info))\b.*")
_DEFAULT_TARGETS = rb"(?i)(?:gpu|hip|rocm)_?(?:target|arch)\w*(?:\s[^()]*\bCACHE\s+STRING|\s*\?=)|gpu\s*\?="


class Targets(NamedTuple):
    gpus: tuple[Gpu, ...]
    are_defaults: bool  # which whoever builds may replace

    def leave_room_for(self, gpu: Gpu) -> bool:
        """Whether the project may be built for a GPU that it does not name."""
        return not self.gpus or (self.are_defaults and any(each.lanes == gpu.lanes for each in self.gpus))


def folder_built_by(build_file: str) -> str:
    """Its own folder, except that `cmake/*` and fragments such as `builds/make.*` count for the one above."""
    folder, name = posixpath.split(build_file)
    is_fragment = name.startswith(("make.", "Make.")) or name.endswith((".mk", ".mak"))
    return re.sub(_FRAGMENT_FOLDER if is_fragment else r"(?:\A|/)cmake(?:/.*)?\Z", "", folder)


@remembered
def _build_files_by_folder(project: Project) -> dict[str, list[str]]:
    groups = project.paths_by_language()
    others = (Language.PYTHON, Language.JSON, Language.SHELL, Language.TEXT)
    named = (path for language in others for path in groups.get(language, ()))
    found: dict[str, list[str]] = {}
    for path in (
        *groups.get(Language.CMAKE, ()),
        *groups.get(Language.MAKE, ()),
        *(path for path in named if _OTHER_BUILD_FILES.fullmatch(path.rpartition("/")[2])),
    ):
        found.setdefault(folder_built_by(path), []).append(path)
    return found


@remembered
def build_files(project: Project, folder: str) -> list[Source]:
    return [
        source for path in _build_files_by_folder(project).get(folder, ()) if (source := project.source(path))
    ]


def folders_above(path: str) -> list[str]:
    """From the file's own folder up to the root."""
    parts = path.split("/")[:-1]
    return ["/".join(parts[:length]) for length in range(len(parts), -1, -1)]


@remembered
def uncommented(source: Source) -> bytes:
    return re.sub(rb"#.*", lambda comment: b" " * len(comment[0]), source.data)


def build_says(project: Project, path: str, pattern: bytes) -> bool:
    return any(says(each, pattern) for folder in folders_above(path) for each in build_files(project, folder))


@remembered
def folder_says(project: Project, folder: str, pattern: bytes) -> bool:
    """For a pattern about a GPU's vendor or compiler."""
    return any(says(each, pattern) for each in build_files(project, folder) if _names_a_vendor(each))


@remembered
def _names_a_vendor(source: Source) -> bool:
    text = source.data.lower()
    return holds(text, b"rocm", b"amd", b"cuda", b"nvcc", b"offload", b"_arch_") or bool(
        re.search(rb"hip(?<![cs]hip)", text)
    )


@remembered
def says(source: Source, pattern: bytes) -> bool:
    return bool(re.search(pattern, _deeds(source)))


@remembered
def _deeds(source: Source) -> bytes:
    """A build file that names ROCm only to refuse it does not build for it."""
    return (
        _MESSAGE.sub(b"", uncommented(source)) if source.language is Language.CMAKE else uncommented(source)
    )


def has_amd_build(project: Project, path: str) -> bool:
    return bool(project.settings.gpu_targets) or any(
        folder_says(project, each, AMD_BUILD) for each in folders_above(path)
    )


def declared_gpus(project: Project, path: str) -> tuple[Gpu, ...]:
    """The user's targets, or else those of the nearest build files that name any. Empty if none do."""
    if project.settings.gpu_targets:
        return tuple(gpu for target in project.settings.gpu_targets if (gpu := gpu_named(target)))
    return next((found for folder in folders_above(path) if (found := _declared_in(project, folder))), ())


def targets_of(project: Project, path: str) -> Targets:
    are_defaults = not project.settings.gpu_targets and build_says(project, path, _DEFAULT_TARGETS)
    return Targets(declared_gpus(project, path), are_defaults)


@remembered
def _declared_in(project: Project, folder: str) -> tuple[Gpu, ...]:
    found: list[Gpu | None] = []
    for source in build_files(project, folder):
        if not any(word in source.data for word in (b"gfx", b"GFX", b"VEGA", b"NAVI")):
            continue
        text = _TEST.sub(b"", uncommented(source))
        for setting in _SETS_TARGETS.findall(text):
            # A list of the targets that have one width, or one feature, is no list of what is built.
            if not re.match(rb"(?i)[^=]*?(?:wave|warp|dna|_64|_32)", setting.partition(b"gfx")[0]):
                found += [gpu_named(decode(target)) for target in re.findall(rb"gfx\d[\w-]*", setting)]
        options = re.findall(rb"Kokkos_ARCH_(\w+)(?::BOOL)?[\"':= ]+ON\b", text)
        keywords = re.findall(rb"\w+", b" ".join(re.findall(rb"KOKKOS_ARCH *[:?+]?=(.*)", text)))
        found += [gpus_by_keyword().get(decode(keyword).upper()) for keyword in (*options, *keywords)]
    return tuple(dict.fromkeys(gpu for gpu in found if gpu))
