"""Build files that define the wave size as 64 for every AMD GPU."""

import re
from collections.abc import Iterator

from migrator.files.project import Project
from migrator.findings import Finding, Level
from migrator.gpu.gpu_build import declared_gpus, has_amd_build, uncommented
from migrator.source import Source, decode

from .names import role_of
from .unit import gpus_with

_DEFINITION = rb'(?:-D|(?<=[\w"])[ \t]+"?)(\w+)=(32|64)\b'
# Another rule judges a file that picks by target.
_PICKS = rb"(?im)^[ \t]*(?:else[ \t]*)?if.*(?:gfx|arch|target|wave|warp|dna)"


def build_widths(source: Source, project: Project) -> Iterator[Finding]:
    text = uncommented(source)
    widths = [each for each in re.finditer(_DEFINITION, text) if role_of(decode(each[1])) == "size"]
    if not widths or re.search(_PICKS, text) or not has_amd_build(project, source.path):
        return
    declared = {gpu.lanes for gpu in declared_gpus(project, source.path)}
    is_by_vendor = any(width[2] == b"32" for width in widths)
    for width in widths if declared != {64} else ():
        if width[2] == b"64":
            message = (
                f"`{decode(width[1])}` is 64 for every AMD target, so kernels that use it are wrong on "
                f"{gpus_with(32)}. Use `gfx_wave::size()` in device code, or choose the value by target."
            )
            level = Level.WARNING if declared or is_by_vendor else Level.NOTE
            yield Finding(level, width.start(1), width.end(), message)
