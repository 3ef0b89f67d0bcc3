"""Constants that give every AMD GPU the same width."""

import re
from collections.abc import Iterator

from migrator.findings import Finding, Level
from migrator.gpu.amd_code import is_opencl, shows_amd
from migrator.gpu.cpp_functions import function_at, statement_start
from migrator.gpu.cpp_words import vocabulary
from migrator.gpu.gpu_build import build_says
from migrator.gpu.gpu_macros import Pass
from migrator.languages import Language
from migrator.search import holds
from migrator.source import Source, encode
from migrator.syntax.preprocessor import code, directive_at

from .hints import QUOTED_TARGET
from .lookup import definitions
from .mix import Mix
from .names import NAMES_A_WIDTH, role_of
from .python_widths import python_widths
from .sub_groups import required_sizes
from .unit import Unit, gpus_with
from .values import conditions
from .width_settings import Setting, follows_target, lanes_set, setting_value, sub_group_sizes, width_settings

_NAMES_AMD = re.compile(r"HIP|ROCM|AMD|(?<![a-z])(?:hip|rocm|amd)|Hip|Rocm")
_USES_WAVE = re.compile(rb"(?i)shfl|ballot|lane_?id|threadIdx|dim3|<<<|tiled_partition|reqd_sub_group")
_MATRIX_CORES = (b"mfma", b"MFMA", b"Mfma", b"dlops", b"_w64(")  # these exist only for 64 lanes
_REMEDY = "Use `gfx_wave::size()` in device code and `gfx_wave::query_size()` on the host"


def fixed_widths(unit: Unit) -> Iterator[Finding]:
    if is_opencl(unit.file) and not shows_amd(unit.file):
        return  # its constants may well be for another vendor's sub-groups
    yield from required_sizes(unit)
    if 32 not in unit.widths():
        return
    if unit.file.language is Language.PYTHON:
        yield from python_widths(unit)
    for setting in width_settings(unit.source):
        if level := _level(unit, setting):
            yield Finding(level, setting.start, setting.value[1], _message(setting.name, setting.role))


def _message(name: str, role: str) -> str:
    if role == "limit":
        fault = f"allows 64 lanes on every AMD GPU, which is more than a wave on {gpus_with(32)}"
        return f"`{name}` {fault}. {_REMEDY}."
    return (
        f"`{name}` is set for 64 lanes on every AMD GPU, so lane numbers, masks and reductions that use it "
        f"are wrong on {gpus_with(32)}. {_REMEDY}, or declare only gfx9 targets."
    )


def _level(unit: Unit, setting: Setting) -> Level | None:
    source = unit.source
    written = source.text(*setting.value)
    is_chosen_here = "?" in written and bool(_NAMES_AMD.search(written))
    if not re.search(r"6|3[fF]|0[xX]40", written) and not any(sub_group_sizes(source)):
        return None
    if "?" in written and NAMES_A_WIDTH.search(re.sub(r"\b\d+", "", written.partition("?")[0])):
        return None  # it asks
    if setting.role == "mask" and "3" not in written:
        return None  # 64 ones, and a 64-bit type, are right at either width
    if not unit.reaches(setting.start, 32) or follows_target(source, setting):
        return None
    sixty_four = re.search(r"\?\s*64\s*:\s*32|!.*\?\s*32\s*:\s*64", written) if is_chosen_here else None
    if not sixty_four and lanes_set(unit.device(32), source, setting) != 64:
        return None
    function = function_at(source, setting.start)
    if function and QUOTED_TARGET.search(source.data, function.body, setting.start):
        return None  # a list of targets picks it
    tests = _run_time_tests(unit, setting)
    if any(NAMES_A_WIDTH.search(test) for test in tests):
        return None
    for_amd = (
        is_chosen_here or any(_NAMES_AMD.search(test) for test in tests) or _is_amd_branch(unit, setting)
    )
    if setting.role == "limit":
        return Level.NOTE if for_amd else None
    if (tests and not for_amd and not _is_constant(unit, setting)) or _is_only_a_start(unit, setting):
        return None
    if directive_at(source, setting.start) and build_says(
        unit.project, unit.file.path, rb"(?:-D|\b)%s\b" % encode(setting.name)
    ):
        return Level.NOTE
    if not for_amd and holds(code(source), *_MATRIX_CORES):
        return None
    if for_amd or _is_used_with_waves(unit, setting):
        return Level.WARNING
    return Level.NOTE if shows_amd(unit.file) else None


def _run_time_tests(unit: Unit, setting: Setting) -> list[str]:
    expr = setting_value(unit.device(32), unit.source, setting)
    if expr is None or expr.scope.function is None:
        return []
    cases = [each.parts[0].text for each in expr.ancestors() if each.kind == "case_statement"]
    return cases + [test.written for test, _ in conditions(expr)]


def _is_amd_branch(unit: Unit, setting: Setting) -> bool:
    """Whether NVIDIA's compiler does not read the setting, or gets another value from it."""
    return lanes_set(unit.compilation(Pass(None)), unit.source, setting) != 64


def _statement_before(source: Source, offset: int) -> str:
    return source.text(statement_start(source, offset), offset)


def _is_constant(unit: Unit, setting: Setting) -> bool:
    before = _statement_before(unit.source, setting.start)
    return bool(re.search(r"\b(?:const|constexpr|using|typedef)\b", before))


def _is_only_a_start(unit: Unit, setting: Setting) -> bool:
    """Whether it is a variable, a field or a default argument, which something else may then set."""
    source = unit.source
    if directive_at(source, setting.start) or source.data.startswith(b"return", setting.start):
        return False
    function = function_at(source, setting.start)
    if function and setting.start < function.body:
        return True
    before = _statement_before(source, setting.start)
    if _is_constant(unit, setting) or re.search(r"(?:\A|\)|\belse)\s*\Z", before):
        return False
    return len(re.findall(rb"&\s*%s\b|\b%s\s*=(?!=)" % ((encode(setting.name),) * 2), code(source))) > 1


def _is_used_with_waves(unit: Unit, setting: Setting) -> bool:
    """Whether code for 32 lanes reads it, in a file that deals in threads or lanes."""
    for user in unit.with_includers():
        source = user.source
        if encode(setting.name) in source.data and _USES_WAVE.search(code(source)):
            uses = (at for at in vocabulary(source).places(setting.name) if user.reaches(at, 32))
            if any(user is not unit or at != setting.start for at in uses if not _is_asserted(source, at)):
                return True
    return False


def _is_asserted(source: Source, offset: int) -> bool:
    return _statement_before(source, offset).startswith("static_assert")


def is_reported_where_set(mix: Mix) -> bool:
    """Whether the 64 comes from a constant that is named as the wave's width."""
    names = [each for each in mix.cause.walk() if each.name] if mix.cause and mix.assumed == 64 else []
    return any(
        role_of(each.name) in ("size", "mask", "shift")
        and ((variable := each.scope.variable(each)) is not None or definitions(each, each.name))
        and (variable is None or variable.declaration is not None)
        for each in names
    )
