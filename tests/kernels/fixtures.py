"""The test programs in fixtures/kernels, each compiled once for a target."""

from functools import cache
from pathlib import Path

from tests.kernels.toolchain import LIBRARY, build

FIXTURES = Path(__file__).parents[2] / "fixtures" / "kernels"
STRICT = ("-Wall", "-Wextra", "-Wshadow", "-Werror")


@cache
def load(name, target, *flags):
    return build(FIXTURES / f"{name}.hip", target, [LIBRARY], [*STRICT, *flags])
