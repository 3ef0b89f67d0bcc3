"""Constants that give every AMD GPU the same width."""

import re
from collections.abc import Iterator

from migrator.findings import Finding, Level
from migrator.languages import Language
from migrator.project.amd_code import is_opencl, shows_amd
from migrator.project.gpu_build import build_says
from migrator.project.gpu_macros import TARGET_MACRO, WAVEFRONT_MACROS, Pass
from migrator.project.includes import includers, is_header
from migrator.source import decode, encode
from migrator.syntax.cpp_functions import function_at, statement_start
from migrator.syntax.preprocessor import code, directive_at, guards_at
from migrator.syntax.statements import in_line_comment

from .mixing import Mix
from .names import role_of
from .scope import definitions
from .unit import Unit, gpus_with
from .values import conditions
from .width_settings import Setting, lanes_set, setting_value, sub_group_sizes, width_settings

_NAMES_AMD = re.compile(r"HIP|ROCM|AMD|(?<![a-z])(?:hip|rocm|amd)|Hip|Rocm")
_NAMES_A_WIDTH = re.compile(r"(?i)wave|warp|gfx|dna|gcn\b|navi|vega|mi\d\d|(?:32|64)\b")
_SYCL_FOR_AMD = rb"amdgcn-amd|amd_gpu_gfx|hip:gfx|(?i:(?:acpp|sycl)\w*targets.*(?:hip|gfx))"
_USES_WAVE = re.compile(rb"(?i)shfl|ballot|lane_?id")
_REMEDY = "use `gfx_wave::size()` in device code and `gfx_wave::query_size()` on the host"
_IN_PYTHON = (
    rb"(?m)^[ \t]*(?:([\w.]+)(?:[ \t]*:[ \t]*int)?[ \t]*=|return)[ \t]*"
    rb"(?:(64) if (?!not)[^\n]*(?i:hip|rocm|amd)[^\n]* else 32|32 if not [^\n]*(?i:hip|rocm"
    rb"|amd)[^\n]* else (64))"
)


def fixed_widths(unit: Unit) -> Iterator[Finding]:
    if is_opencl(unit.file) and not shows_amd(unit.file):
        return  # its constants may well be for another vendor's sub-groups
    yield from _required_sizes(unit)
    if 32 not in unit.widths():
        return
    if unit.file.language is Language.PYTHON:
        yield from _in_python(unit)
    for setting in width_settings(unit.source):
        if level := _level(unit, setting):
            yield Finding(level, setting.start, setting.value[1], _message(setting.name, setting.role))


def _message(name: str, role: str) -> str:
    if role == "limit":
        fault = f"allows 64 lanes on every AMD GPU, which is more than a wave on {gpus_with(32)}"
        return f"`{name}` {fault}; {_REMEDY}"
    return (
        f"`{name}` is set for 64 lanes on every AMD GPU, so lane numbers, masks and reductions that use it "
        f"are wrong on {gpus_with(32)}; {_REMEDY}, or declare only gfx9 targets"
    )


def _level(unit: Unit, setting: Setting) -> Level | None:
    source = unit.source
    written = source.text(*setting.value)
    is_chosen_here = "?" in written and bool(_NAMES_AMD.search(written))
    if not re.search(r"6|3[fF]|0[xX]40", written) and not any(sub_group_sizes(source)):
        return None
    if setting.role == "mask" and "3" not in written:
        return None  # 64 ones, and a 64-bit type, are right at either width
    if not unit.reaches(setting.start, 32) or _follows_target(unit, setting):
        return None
    sixty_four = re.search(r"\?\s*64\s*:\s*32|!.*\?\s*32\s*:\s*64", written) if is_chosen_here else None
    if not sixty_four and lanes_set(unit.device(32), source, setting) != 64:
        return None
    tests = _run_time_tests(unit, setting)
    if any(_NAMES_A_WIDTH.search(test) for test in tests):
        return None
    for_amd = (
        is_chosen_here or any(_NAMES_AMD.search(test) for test in tests) or _is_amd_branch(unit, setting)
    )
    if setting.role == "limit":
        return Level.NOTE if for_amd else None
    if (tests and not for_amd) or _is_only_a_start(unit, setting):
        return None
    if directive_at(source, setting.start) and build_says(
        unit.project, unit.file.path, rb"(?:-D|\b)%s\b" % encode(setting.name)
    ):
        return Level.NOTE
    if for_amd:
        return Level.WARNING
    return (
        Level.WARNING if _is_used_with_waves(unit, setting) else Level.NOTE if shows_amd(unit.file) else None
    )


def _follows_target(unit: Unit, setting: Setting) -> bool:
    """Whether a branch picks it by target or by a switch of the project: other rules judge those."""
    for directive, _ in guards_at(unit.source, setting.start):
        names = re.findall(r"\w+", decode(code(unit.source)[directive.body_start : directive.end]))
        own = [
            name for name in names if name != setting.name and not re.search(r"(?i)_(?:h|hpp|cuh)_*\Z", name)
        ]
        if any(TARGET_MACRO.fullmatch(name) or name in WAVEFRONT_MACROS for name in names):
            return True
        if any(_NAMES_A_WIDTH.search(name.replace("AMDGCN", "")) for name in own):
            return True
    return setting.name in WAVEFRONT_MACROS


def _run_time_tests(unit: Unit, setting: Setting) -> list[str]:
    expr = setting_value(unit.device(32), unit.source, setting)
    if expr is None or expr.scope.function is None:
        return []
    cases = [each.parts[0].text for each in expr.ancestors() if each.kind == "case_statement"]
    return cases + [test.text for test, _ in conditions(expr)]


def _is_amd_branch(unit: Unit, setting: Setting) -> bool:
    """Whether NVIDIA's compiler does not read the setting, or gets another value from it."""
    return lanes_set(unit.compilation(Pass(None)), unit.source, setting) != 64


def _is_only_a_start(unit: Unit, setting: Setting) -> bool:
    """Whether it is a variable, a field or a default argument, which something else may then set."""
    source = unit.source
    before = source.text(statement_start(source, setting.start), setting.start)
    if directive_at(source, setting.start) or source.data.startswith(b"return", setting.start):
        return False
    function = function_at(source, setting.start)
    if function and setting.start < function.body:
        return True
    if re.search(r"\b(?:const|constexpr|using|typedef)\b", before) or not before.strip():
        return False
    return len(re.findall(rb"&\s*%s\b|\b%s\s*=(?!=)" % ((encode(setting.name),) * 2), code(source))) > 1


def _is_used_with_waves(unit: Unit, setting: Setting) -> bool:
    name = re.compile(rb"\b%s\b" % encode(setting.name))
    uses = len(name.findall(code(unit.source))) > 1
    if uses and (_USES_WAVE.search(code(unit.source)) or any(sub_group_sizes(unit.source))):
        return True
    users = includers(unit.project, unit.file) if is_header(unit.file.path) else ()
    return any(name.search(user.data) and _USES_WAVE.search(user.data) for user, _ in users)


def is_reported_where_set(mix: Mix) -> bool:
    """Whether the 64 comes from a constant that is named as the wave's width."""
    names = [each for each in mix.cause.walk() if each.name] if mix.cause and mix.assumed == 64 else []
    return any(
        role_of(each.name) in ("size", "mask", "shift")
        and ((variable := each.scope.variable(each)) is not None or definitions(each, each.name))
        and (variable is None or variable.declaration is not None)
        for each in names
    )


def _required_sizes(unit: Unit) -> Iterator[Finding]:
    """A named size of 64 is reported like any other width constant."""
    source = unit.source
    for size in sub_group_sizes(source):
        if not shows_amd(unit.file) and not build_says(unit.project, unit.file.path, _SYCL_FOR_AMD):
            return
        places = [(size.span(), 96 - int(size[1]))] if size[1] in (b"32", b"64") else []
        places += [
            ((each.start, each.value[1]), 64)
            for each in width_settings(source)
            if each.name == decode(size[1]) and lanes_set(unit.device(64), source, each) == 32
            if unit.device(64).reaches(source, each.start) and not _follows_target(unit, each)
        ]
        for span, lanes in places:
            if lanes in unit.widths() and unit.device(lanes).reaches(source, size.start()):
                message = (
                    f"a kernel requires sub-groups of {96 - lanes}, so it cannot be built or launched on "
                    f"{gpus_with(lanes)}; choose the size by target, or read it from the sub-group"
                )
                yield Finding(Level.WARNING, *span, message)


def _in_python(unit: Unit) -> Iterator[Finding]:
    file = unit.file
    for choice in re.finditer(_IN_PYTHON, file.data):
        above = re.findall(rb"def (\w+)", file.data[max(0, choice.start() - 1000) : choice.start()])
        name = decode(choice[1] or b"".join(above[-1:])).rpartition(".")[2]
        if role_of(name) == "size" and not in_line_comment(file, choice.end()):
            message = (
                f"`{name}` is 64 on every AMD GPU, so kernels that use it are wrong on {gpus_with(32)}; "
                "read `warpSize` from the device's properties"
            )
            yield Finding(Level.WARNING, *choice.span(choice.lastindex or 0), message)
