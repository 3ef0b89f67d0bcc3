"""Runs generated kernels in the interpreter, before and after the rewrite, at both widths."""

import os
import re
from pathlib import Path

import numpy as np
import pytest

from migrator.data.builtins import builtins
from tests.cases import migrate
from tests.kernels.fixtures import STRICT
from tests.kernels.toolchain import build
from tests.wave.generator import kernels

KERNELS = list(kernels(seed=int(os.environ.get("WAVE_TESTS_SEED", "1"))))
NARROW, WIDE = "gfx1100", "gfx942"
LENIENT = ["-include", str(Path(__file__).with_name("lenient.h"))]
INPUTS = np.random.default_rng(3).integers(0, 1000, 128, dtype=np.int32)


def output(source, target, flags):
    out = np.zeros_like(INPUTS)
    build(source, target, flags=flags).launch("run", 1, len(INPUTS), INPUTS, out)
    return out.tolist()


@pytest.mark.parametrize("kernel", KERNELS, ids=range(len(KERNELS)))
def test_the_rewrite_keeps_the_result_on_32_lanes_and_is_right_on_64(kernel, tmp_path):
    # A `warpSize` that must be constant is the one fault that cannot be made to compile.
    before = kernel.faulty.replace("constexpr", "const")
    on_32 = output(before, NARROW, LENIENT)
    on_64 = on_32 if kernel.in_groups else output(kernel.widened, WIDE, LENIENT)
    path = tmp_path / "kernel.hip"
    path.write_text(kernel.faulty)

    result = migrate(tmp_path, "--fix", "--unsafe-fixes")
    assert result.exit_code == 0, result.output
    assert output(path, NARROW, STRICT) == on_32
    assert output(path, WIDE, STRICT) == on_64


def test_the_kernels_use_every_builtin_that_is_rewritten():
    used = set(re.findall(r"\w+", "".join(kernel.faulty for kernel in KERNELS)))
    rewritten = {row.name for row in builtins().values() if row.replacement}
    # test_rewrites_run.py runs the two atomics.
    assert rewritten - used == {"atomicCAS", "unsafeAtomicAdd"}
