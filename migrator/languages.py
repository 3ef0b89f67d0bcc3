"""Which language a file is written in, by its name and, failing that, its first lines."""

import re
from enum import IntEnum, auto
from functools import cache


class Language(IntEnum):
    CPP = auto()  # also C, HIP, CUDA, OpenCL and header templates
    CMAKE = auto()
    JSON = auto()
    MAKE = auto()
    SHELL = auto()
    PYTHON = auto()
    YAML = auto()
    JENKINS = auto()
    DOCKER = auto()
    DOC = auto()
    TEXT = auto()


NOT_CPP = tuple(language for language in Language if language is not Language.CPP)

_EXTENSIONS = frozendict(
    {
        Language.CPP: "c cc cpp cxx c++ h hh hpp hxx h++ ipp tpp tcc txx inl inc_hpp ixx cppm "
        "cu cuh hip cl clh",
        Language.CMAKE: "cmake ctest",
        Language.JSON: "json jsonc ipynb",
        Language.MAKE: "mk make mak makefile",
        Language.SHELL: "sh bash zsh ksh csh tcsh slurm sbatch pbs lsf bsub qsub env profile bashrc ebuild",
        Language.PYTHON: "py eb pyx pxi",
        Language.YAML: "yml yaml",
        Language.JENKINS: "groovy jenkinsfile jenkins",
        Language.DOCKER: "dockerfile containerfile",
        Language.DOC: "md markdown mdx rst txt adoc html htm tex org dox rmd qmd",
    }
)
_BY_EXTENSION = frozendict(
    {suffix: language for language, text in _EXTENSIONS.items() for suffix in text.split()}
)
_BY_STEM = frozendict(
    {
        "cmakelists": Language.CMAKE,
        "makefile": Language.MAKE,
        "gnumakefile": Language.MAKE,
        "make": Language.MAKE,
        "dockerfile": Language.DOCKER,
        "containerfile": Language.DOCKER,
        "jenkinsfile": Language.JENKINS,
        "readme": Language.DOC,
        "install": Language.DOC,
    }
)
_STEMS = tuple(_BY_STEM)
_PLATFORMS = ("hip", "cu", "cl")
# Most files of a tree have an extension that nothing else in the name can overrule.
_SETTLED = frozendict(
    {
        f".{spelling}": language
        for extension, language in _BY_EXTENSION.items()
        for spelling in (extension, extension.upper())
        if language in (Language.CPP, Language.PYTHON, Language.SHELL) and extension not in _PLATFORMS
    }
)
_TEMPLATE_SUFFIXES = (".in", ".template", ".tmpl", ".j2", ".example")
# Records of the past, output of a build, and formats that hold no text.
_LEFT_ALONE_EXTENSIONS = frozenset(
    (  # noqa: SIM905
        "patch diff rej orig log sarif out output err ninja pyc o a so dylib dll exe bin "
        "png jpg jpeg gif ico pdf eps gz tgz bz2 xz zst zip tar whl nc h5 hdf5 npy npz"
    ).split()
)
_HISTORY = ("changelog", "changes", "change_log", "history", "news", "release_notes", "release-notes")
_GENERATED = ("cmakecache.txt", "compile_commands.json", "cmake_install.cmake")
_LEFT_ALONE_PATH = re.compile(r"/(?:(?:cmakefiles|changelogs?|release[_-]notes)/|kokkoscore_config\.\w+\Z)")


def language_by_name(path: str) -> Language | None:
    """None for a file that is left alone, and TEXT where the name does not tell."""
    return _SETTLED.get(path[path.rfind(".") :]) or _by_name(path[path.rfind("/") + 1 :].lower())


@cache
def _by_name(name: str) -> Language | None:
    if name.endswith(_TEMPLATE_SUFFIXES) and not name.startswith(_GENERATED):
        name = name.rpartition(".")[0]
    elif name.startswith(_GENERATED) and not name.endswith(_TEMPLATE_SUFFIXES):
        return None
    _, dot, extension = name.rpartition(".")
    language = _BY_EXTENSION.get(extension) if dot else None
    # `Makefile.hip` builds for HIP, and is not written in it.
    is_variant = extension in _PLATFORMS and name.startswith(_STEMS)
    if language is not None and language is not Language.DOC and not is_variant:
        if language is Language.CMAKE and name.endswith((".h.cmake", ".hpp.cmake")):
            return Language.CPP
        return language
    if (dot and extension in _LEFT_ALONE_EXTENSIONS) or name.startswith(_HISTORY):
        return None
    if name.startswith(_STEMS) and (language is not Language.DOC or name.startswith("cmakelists")):
        stem = name.partition(".")[0] if is_variant else re.split(r"[._-]", name)[0]
        return _BY_STEM.get(stem, language or Language.TEXT)
    return language or Language.TEXT


def is_patch(path: str, data: bytes = b"") -> bool:
    return path.endswith((".patch", ".diff")) or data.startswith((b"diff --git ", b"--- a/"))


def is_prose_file(path: str, language: Language) -> bool:
    """Whether a file is a document. A `.txt` file may well be data, such as a list of requirements."""
    is_data = path.endswith(".txt") and not re.search(r"(?i)(?:^|/)(?:doc|readme|install|build|notes)", path)
    return language is Language.DOC and not is_data


def is_report(head: bytes) -> bool:
    """Whether a file is this tool's own output, which quotes every legacy name."""
    return re.match(_REPORT, head) is not None


def language_by_content(path: str, data: bytes, by_name: Language) -> Language | None:
    """The last word on a file that was read. None for one that is left alone."""
    if _LEFT_ALONE_PATH.search(f"/{path.lower()}"):
        return None
    head = data[:2048].removeprefix(b"\xef\xbb\xbf")
    if is_patch(path, head) or head.startswith(b"# CMAKE generated file") or is_report(head):
        return None
    if head.startswith(b"#!"):
        first_line = head.partition(b"\n")[0]
        for word, language in _INTERPRETERS:
            if word in first_line and by_name not in (Language.CPP, Language.DOCKER):
                return language
    if by_name is not Language.TEXT or path.lower().endswith(_OTHER_LANGUAGES):
        return by_name
    # Fortran and other languages go through the C preprocessor too.
    if b"KOKKOS_ARCH_" in data and re.search(_TESTS_A_MACRO, data):
        return Language.CPP
    signs = _SIGNS if may_be_any_language(path) else ()
    return next((language for pattern, language in signs if re.search(pattern, head)), by_name)


def may_be_any_language(path: str) -> bool:
    """For a file that is TEXT by its name. Otherwise it is in a language that has no reader."""
    return not path.lower().endswith(_KNOWN_TEXT)


# These may hold a script in a string, where a comment would become part of it.
_OTHER_LANGUAGES = (
    ".toml",
    ".xml",
    ".ini",
    ".cfg",
    ".lua",
    ".nix",
    ".jl",
    ".rs",
    ".js",
    ".rb",
    ".pl",
    ".tcl",
)
_KNOWN_TEXT = (*_OTHER_LANGUAGES, ".f", ".f90", ".f95", ".f03", ".f08", ".for", ".csv", ".dat", ".svg")
_TESTS_A_MACRO = rb"(?m)^#[ \t]*(?:el)?if(?:n?def | .*defined)[ (]*KOKKOS_ARCH_"
_REPORT = (
    rb"(?:.*:\d+:\d+: )?(?:error|warning|note)\[[a-z-]+\]: |::(?:error|warning|notice) title=migrate "
    rb'|\{\s*"findings":|\{[^{]*sarif-|\[\s*\{[^{]*"check_name":'
)
_INTERPRETERS = (
    (b"python", Language.PYTHON),
    (b"groovy", Language.JENKINS),
    (b"cmake", Language.CMAKE),
    (b"make", Language.MAKE),
    (b"sh", Language.SHELL),
)
_SIGNS = (
    (rb"(?m)^pipeline\s*\{", Language.JENKINS),
    (rb"(?ms)^FROM \S.*^(?:RUN|ARG|ENV) ", Language.DOCKER),
    (rb"(?m)^#[ \t]*(?:include[ \t]*[<\"]|ifn?def \w+\s*$|if !?defined|cmakedefine|pragma )", Language.CPP),
    (rb"(?mi)^[ \t]*(?:set|option)[ \t]*\([ \t]*\w+[ \t]", Language.CMAKE),
    (rb"(?m)^(?:\w+[ \t]*[:?]=|ifn?eq[ \t]*\(|[A-Z_]+[ \t]+\+?=)", Language.MAKE),
    (
        rb"(?m)^[ \t]*(?:#(?:SBATCH|PBS|BSUB) |export \w|module (?:load|purge) |cmake (?:\\|-)|\w+=\S)",
        Language.SHELL,
    ),
)
