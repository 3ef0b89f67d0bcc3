"""What the build's lists of sources say about a CUDA file."""

import re

from migrator.files.project import Project
from migrator.gpu.gpu_build import AMD_BUILD, build_files, folders_above, uncommented
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, encode
from migrator.syntax import cmake

TRANSLATES_CUDA = rb"(?i)hipify|LANGUAGE\s+HIP|-x ?hip\b|HIP_SOURCE_PROPERTY_FORMAT|hipcc.*\.cu\b"
_ONLY_WITH_CUDA = rb"(?:el)?if +(?:\w*CUDA_VERSION|torch\.version\.cuda|not +\w*(?i:rocm|hip)\w*(?:\(\))?) *:"


@remembered
def is_listed_for_cuda(project: Project, source: Source) -> bool:
    """Whether CMake or `setup.py` names the file, and does so only under conditions that ask for CUDA."""
    verdicts = []
    for folder in folders_above(source.path):
        written = re.escape(encode(source.path.removeprefix(f"{folder}/")))
        for lists in build_files(project, folder):
            if lists.language is Language.CMAKE or lists.name == "setup.py":
                places = re.finditer(rb"%s\b" % written, uncommented(lists))
                verdicts += [_asks_for_cuda(lists, place.start()) for place in places]
    return bool(verdicts) and all(verdicts)


def may_be_translated_by_name(project: Project, source: Source) -> bool:
    """Whether the AMD build names what hipify makes of the file, or takes sources by a wildcard."""
    stem = re.escape(encode(source.name.removesuffix(".cu").replace("cuda", "hip")))
    pattern = re.compile(rb"(?:\b%s(?:_hip)?\.(?!cu\b)|\*\.(?:cu|hip)\b|\}\.hip\b)" % stem)
    every = (lists for folder in folders_above(source.path) for lists in build_files(project, folder))
    places = ((lists, each.start()) for lists in every for each in pattern.finditer(uncommented(lists)))
    return is_claimed(project, source) or not all(_asks_for_cuda(*place) for place in places)


def is_named_in(project: Project, folder: str, source: Source) -> bool:
    return any(encode(source.name) in uncommented(lists) for lists in build_files(project, folder))


def _asks_for_cuda(lists: Source, offset: int) -> bool:
    if lists.language is Language.CMAKE:
        return _cmake_asks_for_cuda(lists, offset)
    depth = len(lists.indent(offset))
    for line in reversed(uncommented(lists)[: lists.line_start(offset)].splitlines()):
        statement = line.lstrip()
        if statement and len(line) - len(statement) < depth:
            depth = len(line) - len(statement)
            if re.match(_ONLY_WITH_CUDA, statement):
                return True
    return False


def _cmake_asks_for_cuda(lists: Source, offset: int) -> bool:
    block = cmake.branch_at(lists, offset)
    while block:
        tested = (block.previous or block).opener if block.opener.name == "else" else block.opener
        text = lists.data[tested.start : tested.end]
        cuda, amd = b"CUDA" in text.upper(), bool(re.search(AMD_BUILD, text))
        wanted = (block.opener.name == "else") == (b"NOT " in text)
        if tested.name.endswith("if") and cuda != amd and cuda == wanted:
            return True
        block = block.parent
    return False


def is_claimed(project: Project, source: Source) -> bool:
    """Whether a HIP back end in another folder builds this one's CUDA files, as `../cuda/*.cu`."""
    folder = source.path.rpartition("/")[0].rpartition("/")[2]
    if not folder or not source.name.endswith(".cu"):
        return False
    return any(encode(f"/{folder}/{name}") in _translated_paths(project) for name in ("*.cu", source.name))


@remembered
def _translated_paths(project: Project) -> set[bytes]:
    """As `/folder/name.cu`: those that the build files which give CUDA to a HIP compiler name."""
    found: set[bytes] = set()
    for lists in project.search((b"hip", b"HIP"), (Language.CMAKE, Language.MAKE)):
        text = uncommented(lists)
        paths = list(re.finditer(rb"/[^/\s]+/[^/\s]+\.cu\b", text)) if b".cu" in text else []
        if paths and re.search(TRANSLATES_CUDA, text):
            found.update(path[0] for path in paths if not _asks_for_cuda(lists, path.start()))
    return found
