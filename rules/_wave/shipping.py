"""Files that are compiled away from the project's tree, where a relative include would find nothing."""

from migrator.config.settings import Settings
from migrator.files.project import Project
from migrator.gpu.gpu_build import build_says
from migrator.gpu.includes import is_header
from migrator.languages import Language
from migrator.memo import remembered
from migrator.search import holds

from .installing import includes_kernel_set
from .unit import Unit

_INSTALLS_HEADERS = (
    rb"(?i)install\s*\([^()]*?(?:\b(?:directory|files)\b[^()]*?(?:include|\.h|\.cuh)|_header|file_set)"
)
_LAUNCHES = (b"<<<", b"LaunchKernel", b"LAUNCH_KERNEL")


@remembered
def why_out_of_reach(unit: Unit) -> str | None:
    project, file = unit.project, unit.file
    if includes_kernel_set(file):
        return None
    has_default_folder = project.settings.kernels_dir == Settings().kernels_dir
    if is_header(file.path) and has_default_folder and build_says(project, file.path, _INSTALLS_HEADERS):
        return "the build installs headers, so set `kernels-dir` to a folder that it installs too"
    if has_default_folder and project.exists("MANIFEST.in"):
        return "MANIFEST.in lists what is packaged, so set `kernels-dir` to a folder that it takes in"
    is_launched = any(holds(each.file.data, *_LAUNCHES) for each in unit.with_includers())
    if not is_launched and _compiles_at_run_time(project):
        return "no launch of it is seen, and hiprtc, which the project calls, would not find the include"
    return None


@remembered
def _compiles_at_run_time(project: Project) -> bool:
    return any(project.search((b"rtcCreateProgram",), (Language.CPP,)))
