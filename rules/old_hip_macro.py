"""Code tests, or a build defines, a HIP platform macro that ROCm 6.0 removed.

## What it finds
An `#if` that depends on `__HIP_PLATFORM_HCC__` or `__HIP_PLATFORM_NVCC__`, and a build or header that defines
one of them without its successor. A test is quiet if it also takes the new macro or `__HIPCC__`, if only an
older ROCm reaches it, or if the project defines the old macro itself. A definition is quiet if the build gets
the new macro elsewhere, such as from `hipconfig` or from CMake's `hip::host`.

## Why it matters
The test is silently false, so the code for that vendor's GPUs is left out. A host compiler that gets only the
old macro stops at an `#error` in HIP's headers.

## Example
```cpp
#ifdef __HIP_PLATFORM_HCC__    // false since ROCm 6.0
#ifdef __HIP_PLATFORM_AMD__
```

## Fix safety
Renaming a test wakes a dead branch, which may no longer compile, so it is unsafe. With `--to`, it is safe if
all your pins are older than 6.0, since the branch is still alive there. A flag gets the new macro beside the
old one. That is safe unless your own code tests the new macro, or the flag is alone in its variable.
"""

import re
from collections.abc import Iterator
from functools import partial

from migrator.files.project import Project
from migrator.findings import Comment, Edit, Finding, Fix, Level
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, encode
lazy from migrator.data.rocm_releases import RemovedKind, RocmRemoval, removals_of_kind
lazy from migrator.facts.amd_sources import built_for_amd
lazy from migrator.facts.build_folders import build_paths, folder_served, uncommented
lazy from migrator.facts.fact import Standing
lazy from migrator.facts.rocm import rocm_for, rocm_pins
lazy from migrator.facts.rocm_names import (
    doubt_about_name,
    is_switched_off,
    obstacle_to_editing,
    stands_with,
)
lazy from migrator.facts.text_uses import is_in_a_pattern
lazy from migrator.facts.versions.cmake_files import project_folder
lazy from migrator.files.everywhere import search_everywhere
lazy from migrator.syntax import bracketed, cmake, preprocessor
lazy from migrator.syntax.dispatch import in_comment, statement_at
lazy from migrator.syntax.prose import is_only_shown
lazy from migrator.syntax.statements import after, before

from ._triggers import everywhere

# A later search for these words skips the files in which the first one, for triggers, did not find them.
TRIGGERS = everywhere(b"__HIP_PLATFORM_HCC__", b"__HIP_PLATFORM_NVCC__")

# What each vendor's compiler defines, by the vendor's platform macro.
_COMPILER_MACROS = frozendict(
    __HIP_PLATFORM_AMD__=("__HIPCC__", "__HIP__", "__clang__"),
    __HIP_PLATFORM_NVIDIA__=("__HIPCC__", "__CUDACC__", "__NVCC__"),
)
_HIPCONFIG = (b"--cpp_config", b"hipconfig -C")
# These give a host compiler the new macro. The last is PyTorch's builder.
_PROVIDERS = (*_HIPCONFIG, b"hip::host", b"hip::device", b"cpp_extension")
# An option such as `-Xcompiler` takes one word, and so does an item of a YAML list.
_TAKES_ONE_WORD = rb"""(?:-X\w+|--compiler-options|\A\s*-)[\s"',=]+-D\Z"""
_ALONE_IN_A_VARIABLE = rb"(?:\w\s*[:?]*=|(?i:set)\s*\(\s*\w+\s)\s*-D\w+(?:=\w*)?\s*(?:\)|#|CACHE\b|\Z)"


def check(source: Source, project: Project) -> Iterator[Finding]:
    is_cpp = source.language is Language.CPP
    if source.language in (Language.DOC, Language.TEXT, Language.JSON):
        return
    for macro in removals_of_kind(RemovedKind.PLATFORM):
        for offset in _places(source, macro.name):
            if is_cpp and _is_a_dead_test(project, source, offset, macro):
                finding = _test_finding(project, source, offset, macro)
            elif _is_a_lone_definition(project, source, offset, macro):
                finding = _definition_finding(project, source, offset, macro)
            else:
                continue
            if is_cpp and built_for_amd(project, source).is_ruled_out:
                return
            doubt = doubt_about_name(project, source, offset, macro.removed_in)
            yield finding.in_doubt(doubt)._replace(fix=None) if doubt else finding


def _places(source: Source, name: str) -> list[int]:
    is_cpp = source.language is Language.CPP
    text = preprocessor.code(source) if is_cpp else source.data
    words = re.finditer(rb"%b(?!\w)" % encode(name), text)
    starts = (word.start() for word in words)
    whole = (start for start in starts if re.search(rb"(?:\A|\W|[-/]D)\Z", text[max(0, start - 2) : start]))
    return [start for start in whole if is_cpp or not in_comment(source, start)]


def _is_a_dead_test(project: Project, source: Source, offset: int, macro: RocmRemoval) -> bool:
    directive = preprocessor.directive_at(source, offset)
    branch = preprocessor.branch_at(source, offset)
    if directive is None or branch is None or directive.keyword not in preprocessor.CONDITIONALS:
        return False
    if is_switched_off(project, source, offset, macro.removed_in, _macros_on_platform(macro)):
        return False
    code, successor = preprocessor.code(source), encode(macro.successor)
    others = (other.opener for other in branch.chain() if other is not branch)
    if any(successor in code[other.start : other.end] for other in others):
        return False
    # Such a branch only sets the macros up.
    sets_up = re.compile(rb"#[ \t]*(?:define|undef)[ \t]+__HIP_PLATFORM_")
    return not sets_up.search(code, directive.end, branch.end) and not _is_defined(project, source, macro)


def _macros_on_platform(macro: RocmRemoval) -> dict[str, int]:
    """The macros of a build for this macro's vendor. The old macro itself stays unknown."""
    others = (other for other in removals_of_kind(RemovedKind.PLATFORM) if other is not macro)
    undefined = [name for other in others for name in (other.name, other.successor)]
    undefined += (name for names in _COMPILER_MACROS.values() for name in names)
    defined = (macro.successor, *_COMPILER_MACROS[macro.successor])
    return dict.fromkeys(undefined, 0) | dict.fromkeys(defined, 1)


@remembered
def _is_defined(project: Project, source: Source, macro: RocmRemoval) -> bool:
    """Whether the file's build keeps the old macro alive. `hipconfig --cpp_config` still prints it."""
    definers = (*_files_defining(project, macro.name, True), *_build_files_with(project, _HIPCONFIG))
    return any(_serves(project, definer, source) for definer in definers)


@remembered
def _files_defining(project: Project, name: str, in_cpp: bool) -> list[Source]:
    sources = search_everywhere(project, (encode(name),), in_cpp).sources
    return [
        source for source in sources if source.language is not Language.DOC and _has_definition(source, name)
    ]


@remembered
def _has_definition(source: Source, name: str) -> bool:
    return any(_defines(source, offset) for offset in _places(source, name))


@remembered
def _build_files_with(project: Project, words: tuple[bytes, ...]) -> list[Source]:
    sources = project.search_in(words, build_paths(project))
    return [source for source in sources if any(word in uncommented(source) for word in words)]


def _serves(project: Project, build_file: Source, source: Source) -> bool:
    """Whether a definition in one file may reach another. A header may be included anywhere."""
    if build_file.language is Language.CPP:
        return True
    if build_file.language is Language.CMAKE:
        folder = project_folder(project, build_file.path.rpartition("/")[0])
    else:
        folder = folder_served(project, build_file.path)
    return not folder or source.path.startswith(f"{folder}/")


def _defines(source: Source, offset: int) -> bool:
    if source.language is Language.CPP:
        directive = preprocessor.directive_at(source, offset)
        return directive is not None and directive.keyword == "define" and directive.body_start == offset
    if is_in_a_pattern(source, offset) or is_only_shown(source, offset):
        return False
    command = cmake.command_at(source, offset) if source.language is Language.CMAKE else None
    if command and (command.name in cmake.CONDITIONS or command.name == "remove_definitions"):
        return False
    left = before(source, offset)
    context = source.data[command.start : offset] if command else left
    return bool(re.search(rb"[-/]D ?\Z", left) or re.search(rb"(?i)defin(?:itions|es|e_macros)", context))


def _test_finding(project: Project, source: Source, offset: int, macro: RocmRemoval) -> Finding:
    rocm = rocm_for(project, source, offset)
    level = Level.WARNING if rocm.standing is Standing.ASSUMED else Level.ERROR
    message = (
        f"ROCm {macro.removed_in.series} and later do not define `{macro.name}`, so this test silently "
        f"gives the wrong answer. Test `{macro.successor}`"
    )
    end = offset + len(macro.name)
    if macro.successor_since and rocm.value.oldest < macro.successor_since:
        return Finding(level, offset, end, f"{message} as well.")
    is_safe = _is_alive_today(project, macro) and not obstacle_to_editing(project, source, macro.name)
    spans = [offset, *_in_closing_comments(source, offset, macro.name)]
    edits = tuple(Edit(source.path, start, start + len(macro.name), macro.successor) for start in spans)
    fix = Fix(edits, is_safe, _comments(source, offset, "Replaces", macro))
    return Finding(level, offset, end, f"{message}.", fix)


def _is_alive_today(project: Project, macro: RocmRemoval) -> bool:
    """Whether the project has so far built only with releases that define the macro."""
    pins = [] if project.settings.rocm_version else rocm_pins(project)
    return bool(pins) and not any(pin.releases.reaches(macro.removed_in) for pin in pins)


def _in_closing_comments(source: Source, offset: int, name: str) -> Iterator[int]:
    """Where a comment after `#else` or `#endif` repeats the name."""
    branch = preprocessor.branch_at(source, offset)
    closers = [each.opener for each in branch.chain() if each.is_else] if branch else []
    if branch and branch.first.closer:
        closers.append(branch.first.closer)
    for closer in closers:
        if (start := source.data.find(encode(name), closer.end, source.line_end(closer.end))) >= 0:
            yield start


def _is_a_lone_definition(project: Project, source: Source, offset: int, macro: RocmRemoval) -> bool:
    if not _defines(source, offset) or stands_with(source, offset, macro.successor):
        return False
    if is_switched_off(project, source, offset, macro.removed_in):
        return False
    return not _gets_the_successor(project, source, macro)


@remembered
def _gets_the_successor(project: Project, source: Source, macro: RocmRemoval) -> bool:
    if _has_definition(source, macro.successor) or any(word in source.data for word in _PROVIDERS):
        return True
    is_served = partial(_serves, project, source=source)
    return any(map(is_served, _build_files_with(project, _PROVIDERS))) or any(
        map(is_served, _files_defining(project, macro.successor, False))
    )


def _definition_finding(project: Project, source: Source, offset: int, macro: RocmRemoval) -> Finding:
    message = (
        f"ROCm {macro.removed_in.series} and later ignore `{macro.name}`, and their headers stop a host "
        f"compiler that does not get `{macro.successor}`. Define that macro too."
    )
    level = Level.ERROR if project.settings.to.rocm else Level.WARNING
    finding = Finding(level, offset, offset + len(macro.name), message)
    edit = _twin(source, offset, macro)
    if edit is None:
        return finding
    obstacle = obstacle_to_editing(project, source, macro.name) or _test_of(project, macro.successor)
    if re.search(_ALONE_IN_A_VARIABLE, before(source, offset) + after(source, offset)):
        obstacle = "the variable holds one word today, and its readers may rely on that"
    fix = Fix((edit,), not obstacle, _comments(source, offset, "Keeps", macro))
    return finding._replace(
        message=f"{message} The fix is unsafe: {obstacle}." if obstacle else message, fix=fix
    )


@remembered
def _test_of(project: Project, name: str) -> str:
    for source in search_everywhere(project, (encode(name),), True).sources:
        if source.language is Language.CPP and (places := _places(source, name)):
            return f"{source.cite(places[0])} tests `{name}`"
    return ""


def _twin(source: Source, offset: int, macro: RocmRemoval) -> Edit | None:
    """Repeats the definition with the new name. None where the place may take only one item."""
    item = _item(source, offset, macro.name)
    if item is None:
        return None
    start, end, separator = item
    twin = source.text(start, end).replace(macro.name, macro.successor)
    return Edit(source.path, start, start, twin + separator)


def _item(source: Source, offset: int, name: str) -> tuple[int, int, str] | None:
    """The span of a definition as an item of its list, and what stands between two items."""
    if re.search(_TAKES_ONE_WORD, before(source, offset)):
        return None
    command = cmake.command_at(source, offset) if source.language is Language.CMAKE else None
    if command and command.name.endswith(("_definitions", "_options")):
        argument = command.arguments[cmake.argument_index(command, offset)]
        if re.fullmatch(rf"(?:\$<[\w$<>:,]+:)?(?:-D)?{name}(?:=\w*)?>?", argument.text):
            return argument.start, argument.end, " "
    flag = re.compile(rb"""-D\w+(?:=\w*)?(?=[\s"')]|\Z)""").match(source.data, offset - len("-D"))
    if flag is None or source.language is Language.CPP:
        return None
    start, end = flag.span()
    left, right = before(source, start), after(source, end)
    if left.endswith((b'"', b"'")) and right.startswith(left[-1:]):
        is_listed = source.language is Language.PYTHON and bracketed.in_list(source, start)
        return (start - 1, end + 1, ", ") if is_listed else None
    is_in_make_variable = source.language is Language.MAKE and re.fullmatch(rb"[\w ]+[:?+]*=", left)
    is_a_word = not left or left.endswith((b" ", b"\t", b'"', b"'"))
    return (start, end, " ") if is_a_word or is_in_make_variable else None


def _comments(source: Source, offset: int, verb: str, macro: RocmRemoval) -> tuple[Comment, ...]:
    slot = statement_at(source, offset).slot
    wording = f"{verb} the deprecated {{}}, removed in ROCm {macro.removed_in.series}."
    return (Comment(source.path, slot, wording, macro.name),) if slot else ()
