"""A build uses `Makefile.kokkos`, which needs an opt-in from Kokkos 4.6, and is gone in Kokkos 5.

## What it finds
An `include` of Kokkos's Makefile where every release in range lacks it, or stops without
`KOKKOS_USE_DEPRECATED_MAKEFILES=1`. Also a call of `generate_makefile.bash`, which went with it. The message
gives the `cmake` command for the same settings: those of a plain `make`, with no arguments.

## Why it matters
`make` stops. From Kokkos 5, CMake is the only way to build Kokkos and to link it.

## Example
```make
KOKKOS_DEVICES = HIP
KOKKOS_ARCH = AMD_GFX90A
include $(KOKKOS_PATH)/Makefile.kokkos
```
```sh
cmake -S $KOKKOS_PATH -B build -DCMAKE_CXX_COMPILER=hipcc -DKokkos_ENABLE_HIP=ON -DKokkos_ARCH_AMD_GFX90A=ON
```

## Fix safety
For 4.6 and 4.7, the unsafe fix adds the opt-in. That only puts the move to CMake off, so it is yours to
choose. For Kokkos 5 there is no fix.
"""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import cache, partial

from migrator.files.project import Project
from migrator.findings import Edit, Finding, Fix, Level
from migrator.languages import Language
from migrator.source import Source, decode, encode
lazy from migrator.data import rows
lazy from migrator.data.gpus import renamed
lazy from migrator.data.options import ARCH, FIRST_WITH_MAKEFILE_OPT_IN, FIRST_WITHOUT_MAKEFILE, options
lazy from migrator.data.releases import Version
lazy from migrator.data.requirements import requirements_of
lazy from migrator.facts.text_uses import is_in_a_pattern
lazy from migrator.facts.versions.evidence import established_at
lazy from migrator.facts.versions.own_kokkos import own_kokkos
lazy from migrator.facts.versions.ranges import Basis, KokkosRange
lazy from migrator.files.everywhere import search_everywhere
lazy from migrator.kokkos.build_sites import MAKEFILE, deciding_range, has_own_file, makefile_includes
lazy from migrator.syntax.dispatch import command_at, guard_texts, in_comment
lazy from migrator.syntax.make_values import MakeValues
lazy from migrator.syntax.prose import is_only_shown

from ._triggers import GENERATOR, in_build_code

TRIGGERS = in_build_code(GENERATOR) | {Language.MAKE: (b"Makefile.kokkos", GENERATOR)}

# Gives the value of one of the Makefile's variables, or None if it is not known.
type _Values = Callable[[str], str | None]

_OPT_IN = "KOKKOS_USE_DEPRECATED_MAKEFILES"
_COMPILERS = frozendict(HIP="hipcc", SYCL="icpx")
# The generator's name for each variable that is not `--with-` and the variable's own name.
_GENERATOR_FLAGS = frozendict(KOKKOS_ARCH="--arch", CXX="--compiler", KOKKOS_CXX_STANDARD="--cxxstandard")


def check(source: Source, project: Project) -> Iterator[Finding]:
    for start, end in makefile_includes(project, source) if source.language is Language.MAKE else ():
        found = _kokkos_at(project, source, start)
        if found and found.releases[0] >= FIRST_WITH_MAKEFILE_OPT_IN:
            yield from _judge_include(project, source, start, end, found)
    for call in re.finditer(rb"(?<=/)(?:gnu_)?generate_makefile\.bash", source.data):
        if is_only_shown(source, call.start()) or is_in_a_pattern(source, call.start()):
            continue
        found = _kokkos_at(project, source, call.start())
        if (
            found
            and found.releases[0] >= FIRST_WITHOUT_MAKEFILE
            and not has_own_file(project, decode(call[0]))
        ):
            values = partial(_given_to_generator, source.text(*command_at(source, call.start())))
            yield Finding(Level.ERROR, *call.span(), _gone(decode(call[0]), found, values))


def _kokkos_at(project: Project, source: Source, offset: int) -> KokkosRange | None:
    """None where the release is not established, or where the build first looks whether the file exists."""
    asks_first = any(re.search(rb"(?i)makefile|kokkos_ver", guard) for guard in guard_texts(source, offset))
    return None if asks_first else deciding_range(established_at(project, source, offset))


def _judge_include(
    project: Project, source: Source, start: int, end: int, found: KokkosRange
) -> Iterator[Finding]:
    values = MakeValues(source, start, partial(_included, project, source)).value_of
    if found.releases[0] >= FIRST_WITHOUT_MAKEFILE:
        yield Finding(Level.ERROR, start, end, _gone(MAKEFILE, found, values))
        return
    to_cmake = f"build Kokkos with `{_cmake_command(values, found.releases[0])[0]}`"
    is_moving = found.basis is Basis.TARGET
    if _has_opted_in(project):
        if is_moving:
            message = (
                f"Kokkos {FIRST_WITH_MAKEFILE_OPT_IN.series} deprecated `{MAKEFILE}`, and "
                f"{FIRST_WITHOUT_MAKEFILE.series} removed it. Move to CMake: {to_cmake}."
            )
            yield Finding(Level.WARNING, start, end, message)
    elif is_moving or not (found.is_foreign or _has_a_copy_that_runs(project)):
        message = (
            f"Since Kokkos {FIRST_WITH_MAKEFILE_OPT_IN.series}, `{MAKEFILE}` stops without `{_OPT_IN}=1`; "
            f"{found.evidence}. Set that, or move to CMake: {to_cmake}."
        )
        line = source.line_start(start)
        fix = Fix((Edit(source.path, line, line, f"{source.indent(start)}{_OPT_IN} = 1\n"),), safe=False)
        yield Finding(Level.ERROR, start, end, message, fix)


def _included(project: Project, source: Source, path: str) -> Source | None:
    inside = posixpath.normpath(posixpath.join(posixpath.dirname(source.path), path))
    return None if inside.startswith(("/", "..")) or path.endswith(MAKEFILE) else project.source(inside)


def _has_opted_in(project: Project) -> bool:
    """The variable may come from a script, a CI file, or a command that a document gives."""
    sources = search_everywhere(project, (encode(_OPT_IN),)).sources
    return any(not in_comment(source, offset) for source in sources for offset in source.offsets_of(_OPT_IN))


def _has_a_copy_that_runs(project: Project) -> bool:
    """A vendored Makefile is often edited."""
    copies = (project.source(f"{evidence.path}/{MAKEFILE}") for evidence in own_kokkos(project))
    return any(copy and not re.search(rb"(?m)^\s*\$\(error Makefile support", copy.data) for copy in copies)


def _given_to_generator(command: str, variable: str) -> str | None:
    own_flag = "--with-" + variable.removeprefix("KOKKOS_").lower().replace("_", "-")
    words = re.findall(rf"""{_GENERATOR_FLAGS.get(variable, own_flag)}=["']?([^\s"']*)""", command)
    if variable == "KOKKOS_DEVICES":
        words += re.findall(
            r"--with-(cuda|hip|sycl|openmptarget|openmp|threads|pthread|serial|hpx)(?![\w-])", command
        )
    return None if any("$" in word for word in words) else ",".join(words)


def _gone(name: str, found: KokkosRange, values: _Values) -> str:
    command, left_out = _cmake_command(values, found.releases[0])
    lacks = f", and has no option for {', '.join(left_out)}" if left_out else ""
    return (
        f"Kokkos {found.releases[0].series} has no `{name}`{lacks}; {found.evidence}. Move to CMake: "
        f"install Kokkos with `{command}`, then link `Kokkos::kokkos` from `find_package(Kokkos)`."
    )


def _cmake_command(values: _Values, release: Version) -> tuple[str, list[str]]:
    """The command for a Make build's settings, and those of them that this release has no option for."""
    devices, architectures = _words(values("KOKKOS_DEVICES")), values("KOKKOS_ARCH")
    settings = [] if devices else ["Kokkos_ENABLE_<BACKEND>=ON"]
    settings += ["Kokkos_ARCH_<NAME>=ON"] if architectures is None else []
    left_out = []
    for variable in dict.fromkeys(variable for variable, _ in _make_settings()):
        # Make ignores the options of a back end that is off, and CMake refuses them.
        backend = re.fullmatch(r"KOKKOS_(\w+)_OPTIONS", variable)
        for word in _words(values(variable)) if not backend or backend[1] in devices else ():
            meant = _settings_for(variable, word)
            known = [setting for setting in meant or () if _exists(setting, release)]
            settings += known
            if meant is None or (meant and not known):
                left_out.append(f"`{word}`")
    general = [f"CMAKE_CXX_STANDARD={_standard(values, release)}"]
    if compiler := _compiler(values, devices):
        general.insert(0, f"CMAKE_CXX_COMPILER={compiler}")
    flags = " ".join(f"-D{setting}" for setting in dict.fromkeys((*general, *settings)))
    return f"cmake -S $KOKKOS_PATH -B build {flags}", left_out


def _words(value: str | None) -> list[str]:
    return [word for word in re.findall(r"[\w-]+", (value or "").upper()) if word not in ("NO", "NONE")]


@cache
def _make_settings() -> dict[tuple[str, str], list[str]]:
    return {(row["variable"], row["word"]): row["cmake"].split() for row in rows("make_settings")}


def _settings_for(variable: str, word: str) -> list[str] | None:
    """What CMake takes for one word of a variable. Empty if it needs nothing, and None if it is unknown."""
    if (variable, word) in _make_settings():
        return _make_settings()[variable, word]
    if variable == "KOKKOS_DEVICES":
        return [f"Kokkos_ENABLE_{word}=ON"]
    if variable == "KOKKOS_ARCH":
        keyword = re.sub(r"\AINTEL_?", "INTEL_", renamed(word) or word).replace("-", "_")
        option = options().get(f"{ARCH}{keyword}".upper())
        return [f"{option.successor or option.name}=ON"] if option else None
    return None


def _exists(setting: str, release: Version) -> bool:
    option = options().get(setting.partition("=")[0].upper())
    return option is not None and option.exists_in(release)


def _standard(values: _Values, release: Version) -> int:
    """The Makefile's own, if it is new enough."""
    written = re.findall(r"\b2\d\b", values("KOKKOS_CXX_STANDARD") or "")
    return max([requirements_of(release).cxx_standard, *map(int, written)])


def _compiler(values: _Values, devices: list[str]) -> str:
    """Empty where CMake's own choice will do. Kokkos finds its `nvcc_wrapper` by itself."""
    written = posixpath.basename(values("CXX") or "")
    if re.fullmatch(r"[\w+.-]+", written) and written != "nvcc_wrapper":
        return written
    return next((_COMPILERS[device] for device in devices if device in _COMPILERS), "")
