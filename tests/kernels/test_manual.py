"""The example that opens docs/kernels.md does what the page says."""

import re
from pathlib import Path

import numpy as np
import pytest

from tests.kernels.checks.threads import integers
from tests.kernels.toolchain import LIBRARY, RUN_TARGETS, WIDTHS, build

PAGE = Path(__file__).parents[2] / "docs" / "kernels.md"
VALUES = integers(300, 1, 100, dtype=np.float32)


def total_by(example, target):
    source = "#include <hip/hip_runtime.h>\n" + example.replace("third_party/", "")
    total = np.zeros(1, np.float32)
    build(source, target, [LIBRARY]).launch("sum", 3, 128, VALUES, len(VALUES), total)
    return total[0]


@pytest.mark.parametrize("target", RUN_TARGETS)
def test_example_is_wrong_on_64_lanes_before_and_right_after(target):
    before, after, *_ = re.findall(r"(?s)```cpp\n(.*?)```", PAGE.read_text(encoding="utf-8"))
    assert (total_by(before, target) == VALUES.sum()) == (WIDTHS[target] == 32)
    assert total_by(after, target) == VALUES.sum()
