"""The only ways in which a build may differ after the default fix. docs/migrating.md names each of them.

1. A legacy name that the release lacks is repaired: NAVI1100 from 4.5, and all of them from 5.3.
2. A C++ branch that was dead in a Make build, or on 5.3, lives again.
3. gfx1100 counts as NAVI again.
4. Newer GPUs match a test for both families, where no code handles them.

The first three mean one thing: the project now does what it did before on a Kokkos that had kept its legacy
names. So the judge builds the old project on such a Kokkos, and a probe may have that value and no other.
For the fourth, the form says which probe may change and to what.
"""

from tests.generated.stand_in_kokkos import LEGACY_NAMES, NEWER_GPUS, legacy_macros

KEPT_KEYWORDS = {name: gpu for gpu, name in LEGACY_NAMES.items()}


def with_kept_macros(macros, gpu):
    return macros | legacy_macros(gpu)


def is_forgiven(project, probe, value, with_kept_names):
    """May the probe have this new value? `with_kept_names` has the old project's probes on that Kokkos."""
    if value == with_kept_names.get(probe):
        return True
    # With every legacy name kept, "none" is a newer GPU that the release does not have yet.
    gpus = {gpu for name, gpu in with_kept_names.items() if name.split()[0] == "gpu"}
    is_newer_gpu = not gpus.isdisjoint({*NEWER_GPUS, "none"})
    return is_newer_gpu and value is not None and value == project.newer_gpus_may_get.get(probe.split()[0])
