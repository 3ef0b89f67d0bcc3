"""Whether a file of GPU code is built for AMD. Its path proves nothing: many under `cuda/` are."""

import re

from migrator.files.project import Project
from migrator.gpu.compilation import Compilation
from migrator.gpu.gpu_build import (
    AMD_BUILD,
    build_says,
    folder_says,
    folders_above,
    has_amd_build,
    says,
)
from migrator.gpu.includes import includers, includes, is_header
from migrator.gpu.source_lists import (
    TRANSLATES_CUDA,
    is_claimed,
    is_listed_for_cuda,
    is_named_in,
    may_be_translated_by_name,
)
from migrator.gpu.symbols import Symbols
from migrator.languages import Language
from migrator.memo import remembered
from migrator.search import search_for
from migrator.source import Source
from migrator.syntax.preprocessor import branch_at, code

_AMD_WORDS = (
    *(b"hip", b"HIP", b"ROCM", b"rocm", b"rocprim", b"amdgcn", b"AMDGCN", b"__gfx", b"__GFX", b"gfx"),
    *(b"_AMD_G", b"_ARCH_VEGA", b"_ARCH_NAVI", b"unsafeAtomicAdd"),
)
# Tried only where one of those words starts.
_AMD_SIGN = re.compile(
    rb"(?<![a-z])hip(?:/|[A-Z]\w)|(?<=is_)hip|(?<=version\.)hip|(?<![A-Z])HIP(?:_(?!CUDA)|CC|SYCL|\b)"
    rb"|ROCM|roc(?:prim|m)|amdgcn|AMDGCN|__gfx\d|__GFX\d|_AMD_G|_ARCH_(?:VEGA|NAVI)|unsafeAtomicAdd"
    rb"""|(?<=["'])gfx\d"""
)
_NVIDIA_ONLY = re.compile(
    rb'asm[^;"]{0,40}"[^;]{0,200}?(?:\.(?:sync|aligned|global|shared|[usbf](?:16|32|64))\b|%%?laneid)'
    rb"|nvcuda::|include\s*[<\"](?:cutlass/|cute/|mma\.h|cuda/(?:ptx|barrier|pipeline)|cuda_(?:pipeline"
    rb"|awbarrier))"
)
_TORCH_EXTENSION = rb"CUDAExtension"  # PyTorch translates it, where the build provides for ROCm
_HIP_ENDINGS = ("hip", "hip.cpp", "hip.cxx", "hip.cc", "hip.cu", "hip.h", "hip.hpp")
_SET_ASIDE = re.compile(
    r"(?i)(?:\A|/)(?:(?:third|3rd)[_-]?party|extern(?:al)?s?|vendor(?:ed)?|old(?:_\w+)?|attic|archive)/"
)
_DECLARES_CUDA_ALONE = rb'backends *= *\[ *"cuda" *\]'  # in a build.toml
_CUDA_BUILD = rb"(?i)nvcc|feature *= *\"cuda\"|(?:enable_language|project|find_package)\s*\([^)]*\bCUDA"


@remembered
def shows_amd(source: Source) -> bool:
    """By its own extension, includes, calls or branches."""
    if ".hip." in f"{source.name}.":
        return True
    signs = [at for at in search_for(*_AMD_WORDS).starts_in(source.data) if _AMD_SIGN.match(source.data, at)]
    if not signs or source.language is not Language.CPP:
        return bool(signs)
    is_in_code = any(not code(source)[at : at + 1].isspace() for at in signs)
    return is_in_code or bool(re.search(rb'(?m)^\s*#\s*include\s*"hip/', source.data))


def is_opencl(source: Source) -> bool:
    """It is compiled at run time, for whichever GPU is there."""
    return source.name.endswith((".cl", ".clh"))


def may_be_for_amd(symbols: Symbols, source: Source) -> bool:
    """`source` is the file on disk, which for kernels in strings is not the one that `symbols` reads."""
    project = symbols.project
    if shows_amd(source) or is_opencl(source) or has_amd_build(project, source.path):
        return True
    if source.language is not Language.CPP:
        return _has_amd_python(project)
    return (
        _includes_hip(symbols.headers())
        or is_claimed(project, source)
        or (is_header(source.path) and _has_amd_includer(project, source))
    )


def _includes_hip(headers: list[Source]) -> bool:
    return any(b"hip/hip_runtime" in header.data for header in headers)


@remembered
def _has_amd_python(project: Project) -> bool:
    return any(project.search((b"is_hip", b"version.hip", b"hiprtc", b"ROCM_HOME"), (Language.PYTHON,)))


def _has_amd_includer(project: Project, header: Source) -> bool:
    seen, found = {header.path}, [header]
    for source in found:
        if shows_amd(source):
            return True
        for includer, _ in includers(project, source):
            if includer.path not in seen:
                seen.add(includer.path)
                found.append(includer)
    return False


def is_left_out(compilation: Compilation, source: Source) -> bool:
    """Whether the AMD build of a project that has one never compiles this file."""
    project = compilation.symbols.project
    if not project.settings.gpu_targets and build_says(project, source.path, _DECLARES_CUDA_ALONE):
        return True
    seen: set[str] = set()
    # Depth first and lazy: one file that is built settles it, and a header may have thousands of includers.
    pending = [iter([source])]
    while pending:
        each = next(pending[-1], None)
        if each is None:
            pending.pop()
        elif each.path not in seen:
            seen.add(each.path)
            if _is_for_nvidia(compilation, each):
                continue
            if _needs_an_includer(each) and any(includers(project, each)):
                places = includers(project, each)
                pending.append(user for user, at in places if compilation.reaches(user, at) is not False)
            elif not _is_stray(project, each):
                return False
    return True


def _needs_an_includer(source: Source) -> bool:
    """A header that shows AMD is taken to be built for it, unless it is another project's."""
    return is_header(source.path) and (not shows_amd(source) or bool(_SET_ASIDE.search(source.path)))


def _is_for_nvidia(compilation: Compilation, source: Source) -> bool:
    project = compilation.symbols.project
    if source.language is not Language.CPP:
        backends, is_cudas, _ = source.path.rpartition("/cuda/")
        has_other = is_cudas and any(project.exists(f"{backends}/{name}") for name in ("rocm", "hip"))
        return bool(has_other) and not shows_amd(source)
    if shows_amd(source):
        is_listed = source.name.endswith(".cu") and is_listed_for_cuda(project, source)
        return is_listed and (_has_twin(project, source) or not may_be_translated_by_name(project, source))
    headers = (
        each
        for at, each in includes(project, source)
        if not shows_amd(each) and compilation.reaches(source, at)
    )
    if any(_needs_nvidia(compilation, each) for each in (source, *headers)):
        return True
    return _has_twin(project, source) or (source.name.endswith(".cu") and not _is_translated(project, source))


def _has_twin(project: Project, source: Source) -> bool:
    twin = source.path.replace("cuda", "hip").replace("CUDA", "HIP").replace("Cuda", "HIP")
    stem = twin.rpartition(".")[0]
    twins = {twin, *(f"{stem}.{ending}" for ending in _HIP_ENDINGS)} - {source.path}
    port = project.source(f"{source.path[:-3]}.cpp") if source.name.endswith(".cu") else None
    is_ported = port and b"hip/hip_runtime" in port.data and b"__global__" in port.data
    return bool(is_ported) or any(project.exists(path) for path in twins)


def _needs_nvidia(compilation: Compilation, source: Source) -> bool:
    return any(compilation.reaches(source, at) for at in _nvidia_signs(source))


@remembered
def _nvidia_signs(source: Source) -> list[int]:
    """Inline PTX, and libraries that have no port."""
    if not any(
        word in source.data for word in (b"asm", b"nvcuda", b"cutlass/", b"cute/", b"mma.h", b"<cuda")
    ):
        return []
    signs = (sign.start() for sign in _NVIDIA_ONLY.finditer(source.data))
    return [at for at in signs if not code(source)[at : at + 1].isspace()]


def _is_translated(project: Project, source: Source) -> bool:
    """Whether the build hands this CUDA file to a HIP compiler."""
    if is_listed_for_cuda(project, source):
        return False
    if is_claimed(project, source):
        return True
    folder = _nearest_gpu_build(project, source)
    if folder is not None and folder_says(project, folder, TRANSLATES_CUDA):
        return True
    if "/nvidia/" in f"/{source.path}" and not project.settings.gpu_targets:
        return False
    if folder is None:
        return True
    both = folder_says(project, folder, AMD_BUILD) and (
        folder_says(project, folder, _TORCH_EXTENSION) or not _has_hip_sources(project)
    )
    return both or _is_wanted_for_amd(project, source, folder)


def _is_stray(project: Project, header: Source) -> bool:
    """For a header that nothing includes: whether it is set aside, or in a build for CUDA alone."""
    if not _needs_an_includer(header):
        return False
    if _SET_ASIDE.search(header.path):
        return True
    folder = _nearest_gpu_build(project, header)
    if not folder or any(folder_says(project, folder, sign) for sign in (AMD_BUILD, TRANSLATES_CUDA)):
        return False
    return not _is_wanted_for_amd(project, header, folder)


def _nearest_gpu_build(project: Project, source: Source) -> str | None:
    signs = (TRANSLATES_CUDA, _TORCH_EXTENSION, _CUDA_BUILD)
    folders = folders_above(source.path)
    return next((each for each in folders if any(folder_says(project, each, sign) for sign in signs)), None)


def _is_wanted_for_amd(project: Project, source: Source, folder: str) -> bool:
    """Although the nearest build, in `folder`, shows no way to translate it."""
    if project.settings.gpu_targets:
        return True
    if is_named_in(project, folder, source) and not folder_says(project, folder, AMD_BUILD):
        return False
    # A stand-in for CUDA's own header counts only inside the same build.
    inside = f"{folder}/".lstrip("/")
    headers = Symbols(project, source).headers()
    own = [each for each in headers if each.path.startswith(inside) or not each.name.startswith("cuda")]
    return _includes_hip(own)


def is_leftover(project: Project, source: Source) -> bool:
    """Whether its AMD branches came with borrowed code: the project builds for CUDA, and nowhere for AMD."""
    is_ported = any(not branch_at(source, at) for at in source.offsets_of("hip/hip_runtime"))
    if is_ported or is_opencl(source) or _nearest_gpu_build(project, source) is None:
        return False
    is_translated = has_amd_build(project, source.path) or build_says(project, source.path, _TORCH_EXTENSION)
    return not is_translated and not _builds_for_amd_anywhere(project)


@remembered
def _builds_for_amd_anywhere(project: Project) -> bool:
    scripts = (Language.CMAKE, Language.MAKE, Language.SHELL, Language.YAML, Language.DOCKER, Language.PYTHON)
    found = project.search((*_AMD_WORDS, b"ROCm", b"amdg", b"AMDG"), scripts)
    return _has_hip_sources(project) or any(shows_amd(each) or says(each, AMD_BUILD) for each in found)


@remembered
def _has_hip_sources(project: Project) -> bool:
    return any(".hip." in f"{path}." for path in project.paths_by_language().get(Language.CPP, ()))
