"""Which findings are offered a rewrite."""

from collections.abc import Callable, Hashable

from migrator.facts.amd_sources import built_for_amd
from migrator.findings import Finding, Fix, Level
from migrator.gpu.gpu_file import GpuFile
from migrator.memo import remembered


class NotRewritten(Exception):
    """Its argument says why."""


def with_rewrite[Subject: Hashable](
    file: GpuFile, rule: str, finding: Finding, rewrite: Callable[[GpuFile, Subject], Fix], subject: Subject
) -> Finding:
    """Only code that is built for AMD is rewritten, and a note only if the user has selected its rule."""
    is_wanted = finding.level is not Level.NOTE or rule in (file.project.settings.select or ())
    if not is_wanted or built_for_amd(file.project, file.source).fact is None:
        return finding
    fix, reason = _attempt(file, rewrite, subject)
    if fix:
        return finding._replace(fix=fix)
    return finding._replace(message=f"{finding.message} It is not rewritten: {reason}.")


@remembered
def _attempt[Subject](
    file: GpuFile, rewrite: Callable[[GpuFile, Subject], Fix], subject: Subject
) -> tuple[Fix | None, str]:
    """The fix, or the reason why there is none. One function may have many findings."""
    try:
        return rewrite(file, subject), ""
    except NotRewritten as reason:
        return None, str(reason)
