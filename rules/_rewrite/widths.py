"""Replaces a name of the wave size that is gone, or is no constant any more, by `gfx_wave::size()`."""

from migrator.data.builtins import builtins
from migrator.findings import Edit, Fix
from migrator.gpu.gpu_file import GpuFile
from migrator.syntax.cpp.expansion import Location
from migrator.syntax.cpp.functions import statement_start, statements, words_of

from .offering import NotRewritten
from .placing import function_around, with_kernel_set


def rewrite_width(file: GpuFile, place: Location) -> Fix:
    function_around(file, place)
    source, start, end = place
    name, first = source.text(start, end), statement_start(source, start)
    builtin, before = builtins().get(name), words_of(statements(source)[first:start])
    # The host initializes a static variable, and it must not ask for the size.
    is_static = "static" in before and "__shared__" not in before
    if not (builtin and builtin.replacement) or (is_static and before[:2] != ["static", "constexpr"]):
        raise NotRewritten(f"it is not clear what `{name}` at {place.cite} must become")
    edits = [Edit(source.path, start, end, f"gfx_wave::{builtin.replacement}()")]
    if is_static:
        edits.append(Edit(source.path, first, source.data.index(b"constexpr", first), ""))
    return with_kernel_set(file, edits, "A constant for each GPU: 32 or 64.")
