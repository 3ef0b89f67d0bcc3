"""The check that stands between a rewritten condition and the user."""

import pytest

from migrator.data.releases import Version, between
from migrator.kokkos.rename.condition_check import Difference, differences

VEGA, NAVI, ANY = (f"defined(KOKKOS_ARCH_{name})".encode() for name in ("VEGA", "NAVI", "AMD_GPU"))
NAVI_LIST = b"defined(KOKKOS_ARCH_AMD_GFX1030) || defined(KOKKOS_ARCH_AMD_GFX1100)"


@pytest.mark.parametrize(
    ("old", "new", "oldest"),
    [
        (VEGA, ANY, Version(4, 3)),
        (NAVI, b"defined(KOKKOS_ARCH_AMD_GFX1030)", Version(4, 3)),
        (NAVI, NAVI_LIST, Version(4, 1)),
        (NAVI + b" && X", NAVI_LIST + b" && X", Version(4, 3)),
        (NAVI + b" &&", NAVI_LIST + b" &&", Version(4, 3)),
    ],
)
def test_a_wrong_rewrite_is_refused(old, new, oldest):
    assert differences(old, new, between(oldest)) is None


@pytest.mark.parametrize(
    ("old", "new", "releases", "expected"),
    [
        (NAVI, NAVI_LIST, between(Version(4, 3), Version(4, 4, 1)), (Difference.REVIVED,)),
        (NAVI, NAVI_LIST, between(Version(5), Version(5, 2, 2)), (Difference.NAVI,)),
        (VEGA + b"||" + NAVI, ANY, between(Version(4, 3)), tuple(Difference)),
        (NAVI, NAVI_LIST, between(Version(5, 3)), (Difference.REVIVED,)),
        (
            b"defined KOKKOS_ARCH_VEGA908",
            b"defined KOKKOS_ARCH_AMD_GFX908",
            between(Version(5), Version(5, 2, 2)),
            (),
        ),
    ],
)
def test_each_allowed_difference_is_named(old, new, releases, expected):
    assert differences(old, new, releases) == expected
