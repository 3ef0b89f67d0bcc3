import numpy as np
from numpy.testing import assert_array_equal

from .registry import check
from .threads import integers


@check()
def sums_in_shared_memory(program):
    values, out = integers(128), np.zeros(4, np.int32)
    program.launch("sums_in_shared_memory", 1, 128, values, out)
    assert_array_equal(out, values.reshape(4, 32).sum(axis=1))
