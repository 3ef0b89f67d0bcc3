"""The three conditions under which a wave finding fails the gate. Otherwise it is a note.

1. The file is built for AMD.
2. The fault shows on a GPU and a ROCm that the project builds for.
3. It follows from values. A rule that rests on a name makes a note itself.
"""

from migrator.data.releases import Version
from migrator.facts.amd_sources import built_for_amd
from migrator.facts.fact import Standing
from migrator.facts.gpu_targets import doubt_about_width, gpus_for, widths_for
from migrator.facts.listed_sources import nvidia_build_of
from migrator.facts.rocm import doubt_about_release
from migrator.findings import Finding
from migrator.gpu.gpu_file import GpuFile
from migrator.gpu.guesses import width_in_path

ON_WIDTH = frozendict({64: "on a 64-lane GPU (MI50 to MI350)", 32: "on a 32-lane GPU (Radeon)"})


def widths_to_check(file: GpuFile) -> tuple[int, ...]:
    """Unless the user has named the GPUs, a fault on the other width is still worth a note."""
    widths = widths_for(file.project, file.source)
    return widths if _are_gpus_given(file) else tuple(dict.fromkeys((*widths, 64, 32)))


def is_ruled_out(file: GpuFile) -> bool:
    """True if the file is known not to be built for AMD. That is costly to ask, so a hint comes first."""
    project, settings = file.project, file.project.settings
    has_hint = settings.amd_sources or settings.compile_commands or nvidia_build_of(project, file.source.path)
    return bool(has_hint) and built_for_amd(project, file.source).is_ruled_out


def is_named_by_the_user(file: GpuFile) -> bool:
    fact = built_for_amd(file.project, file.source).fact
    return fact is not None and fact.standing is Standing.GIVEN


def gated(
    file: GpuFile,
    finding: Finding,
    lanes: int = 0,
    since: Version | None = None,
    built: GpuFile | None = None,
) -> Finding:
    """The finding for a fault that shows on this width, and from this ROCm on.

    `built` is the file whose compilation shows the fault, if the finding is about one of its headers.
    """
    project, source = file.project, (built or file).source
    doubt = built_for_amd(project, source).doubt
    if lanes and not doubt:
        doubt = doubt_about_width(project, source, lanes)
    if lanes and not doubt and width_in_path(source.path) not in (0, lanes) and not _are_gpus_given(file):
        doubt = "Its path names a GPU with the other wave size: if it is built for both, pass --gpu-targets."
    if since and not doubt:
        doubt = doubt_about_release(project, file.source, finding.start, since)
    return finding.in_doubt(doubt)


def _are_gpus_given(file: GpuFile) -> bool:
    return gpus_for(file.project, file.source).standing is Standing.GIVEN
