"""gfx_wave/sycl.hpp on Intel's CPU device, judged by the same checks as the HIP kernels: `make test-sycl`.

The file's name keeps it out of a plain `pytest`.
"""

import re
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.kernels.checks import CHECKS, atomic_add, pair_list
from tests.kernels.checks.threads import groups, integers
from tests.kernels.fixtures import FIXTURES, STRICT
from tests.kernels.sycl import SyclProgram

each_width = pytest.mark.parametrize("width", [32, 64])


@cache
def load(name, width):
    return SyclProgram(FIXTURES / "sycl" / f"{name}.cpp", width, STRICT)


def kernels_in(name):
    return re.findall(r"(?m)^KERNEL\((\w+)", (FIXTURES / "sycl" / f"{name}.cpp").read_text())


def each_check_of(name):
    checks = [check for check in CHECKS if check.kernel in kernels_in(name)]
    return pytest.mark.parametrize("check", checks, ids=lambda check: check.kernel)


def test_every_kernel_has_a_check():
    unchecked = set(kernels_in("kernels")) - {check.kernel for check in CHECKS}
    assert unchecked == {"short_sub_groups", "float_tickets", "double_tickets"}


@each_width
@each_check_of("kernels")
def test_kernel_is_right(check, width):
    check.run(load("kernels", width))


@pytest.mark.parametrize("width", [4, 8, 16, 32, 64])
def test_one_pair_list_serves_every_size_of_sub_group(width):
    pair_list.add_forces(load("pair_list", width))


@each_width
@each_check_of("naive")
def test_naive_twin_is_right_at_its_own_width_only(check, width):
    twin = load("naive", width)
    if width == check.twin_width:
        check.run(twin)
    else:
        with pytest.raises(AssertionError):
            check.run(twin)


def check_sub_groups(program, block):
    values, out = integers(2 * block, high=0), np.zeros((2 * block, 5), np.int32)
    program.launch("short_sub_groups", 2, block, values, out)
    for wave in groups(2, block, program.width):
        own = values[wave]
        expected = [
            [
                own.sum(),
                own.max(),
                own[lane // 8 * 8 :][:8].sum(),
                own[lane + 3 * (lane + 3 < len(own))],
                len(own),
            ]
            for lane in range(len(own))
        ]
        assert_array_equal(out[wave], expected)


@each_width
@pytest.mark.parametrize("block", [1, 21, 65, 85, 127, 128])
def test_last_sub_group_may_be_short(block, width):
    check_sub_groups(load("kernels", width), block)


@each_width
def test_butterfly_is_right_in_full_sub_groups_only(width):
    check_sub_groups(load("naive", width), 128)
    with pytest.raises(AssertionError):
        check_sub_groups(load("naive", width), 85)


@each_width
@pytest.mark.parametrize("kernel", ["float_tickets", "double_tickets"])
def test_atomic_add(kernel, width):
    atomic_add.no_update_is_lost(load("kernels", width), kernel, np.arange(2048) % 3)
    atomic_add.ends_on_nan(load("kernels", width), kernel)
