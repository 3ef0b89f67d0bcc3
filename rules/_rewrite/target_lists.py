"""Adds GPUs to a list of targets, where the list picks a wave size and nothing else."""

from collections.abc import Sequence
from typing import NamedTuple

from migrator.data.amd_targets import GpuTarget
from migrator.data.gpus import gpus
from migrator.findings import Edit, Fix
from migrator.gpu.compiler_passes import is_target_macro
from migrator.gpu.gpu_file import GpuFile
from migrator.languages import Language
from migrator.source import Source
from migrator.syntax.conditions import condition
from migrator.syntax.preprocessor import branch_at, code, directive_at

from .offering import NotRewritten

_NOT_PLAIN = "the list has a form that cannot be extended, or picks more than the wave size"


class Extension(NamedTuple):
    start: int  # of the list
    end: int
    missed: tuple[GpuTarget, ...]


def extend_list(file: GpuFile, extension: Extension) -> Fix:
    source, (start, end, missed) = file.source, extension
    if not all(target.family_macro for target in missed):
        raise NotRewritten(_NOT_PLAIN)  # no macro tells which GPU will run SPIR-V
    if source.language is Language.CPP:
        return Fix((_in_preprocessor(source, start, missed),), safe=False)
    return Fix((_in_build_file(source, start, end, missed),), safe=False)


def _in_preprocessor(source: Source, offset: int, missed: Sequence[GpuTarget]) -> Edit:
    directive, branch = directive_at(source, offset), branch_at(source, offset)
    if directive is None or branch is None:
        raise NotRewritten(_NOT_PLAIN)
    bodies = [code(source)[each.opener.end : each.end].strip() for each in branch.chain()]
    if len(bodies) > 2 or any(b"\n" in body for body in bodies):
        raise NotRewritten(_NOT_PLAIN)
    whole = condition(source, directive)
    last = [term for term in whole.walk() if is_target_macro(term.name)][-1]
    tests = " || ".join(f"defined({name})" for name in (last.name, *_macros_like(last.name, missed)))
    if directive.keyword.endswith("def"):
        keyword = directive.keyword.removesuffix("def")
        text = f"{keyword[:-1]} !({tests})" if keyword.endswith("n") else f"{keyword} {tests}"
        return Edit(source.path, directive.keyword_end - len(directive.keyword), directive.end, text)
    is_an_alternative = last is whole or any(
        term.kind == "||" and last in term.operands for term in whole.walk()
    )
    return Edit(source.path, last.start, last.end, tests if is_an_alternative else f"({tests})")


def _macros_like(listed: str, missed: Sequence[GpuTarget]) -> list[str]:
    """The compiler has a macro for each family, which covers later GPUs too. Kokkos has one for each GPU."""
    if listed.startswith("__"):
        return list(dict.fromkeys(target.family_macro for target in missed))
    prefix = listed.rpartition("_ARCH_")[0]
    keywords = [gpu.keyword for gpu in gpus() if gpu.keyword and gpu.target in (each.name for each in missed)]
    if not keywords or "_AMD_GFX" not in listed:
        raise NotRewritten(_NOT_PLAIN)
    return [f"{prefix}_ARCH_{keyword}" for keyword in keywords]


def _in_build_file(source: Source, start: int, end: int, missed: Sequence[GpuTarget]) -> Edit:
    """CMake's `MATCHES "gfx10"` and Make's `$(filter gfx10%,...)` take more patterns."""
    test = source.text(start, end)
    families = dict.fromkeys(f"gfx{target.family_macro.strip('_GFX')}" for target in missed)
    first = test.find("gfx")
    before = test[:first].rstrip()
    if (
        source.language is Language.CMAKE
        and before.rstrip("^").endswith('MATCHES "')
        and "(" not in test[first:]
    ):
        at, added = (
            test.index('"', first),
            "".join(f"|{before[-1].strip('"')}{family}" for family in families),
        )
    elif source.language is Language.MAKE and before.endswith("$(filter") and "," in test[first:]:
        at, added = test.index(",", first), "".join(f" {family}%" for family in families)
    else:
        raise NotRewritten(_NOT_PLAIN)
    return Edit(source.path, start + len(test[:at].encode()), start + len(test[:at].encode()), added)
