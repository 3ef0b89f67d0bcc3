"""Builds a pair list for a small crystal, and compares its forces with a sum over all pairs."""

import itertools

import numpy as np
from numpy.testing import assert_allclose

from .registry import check

CLUSTERS = 6
ATOMS = 8 * CLUSTERS
C6, C12, CUTOFF = 1.0, 0.5, 1.9

PART = np.dtype([("interacts", "u4"), ("exclusion_index", "i4")])
ENTRY = np.dtype([("i_cluster", "i4"), ("j_clusters", "i4", 4), ("parts", PART, 2)])
LAW = np.dtype([("c6", "f4"), ("c12", "f4"), ("cutoff_squared", "f4")])


def _pair_list(allowed, near):
    """The list for the pairs i < j that are allowed. A part with no near pair is switched off."""
    entries, exclusions = [], []
    for i_cluster in range(CLUSTERS):
        for first in range(i_cluster, CLUSTERS, 4):
            j_clusters = list(range(first, min(first + 4, CLUSTERS)))
            parts = []
            for half in range(2):
                interacts, record = 0, [0] * 32
                for (slot, j_cluster), place in itertools.product(enumerate(j_clusters), range(32)):
                    j, i = divmod(32 * half + place, 8)
                    pair = 8 * i_cluster + i, 8 * j_cluster + j
                    record[place] |= int(allowed[pair]) << slot
                    interacts |= int(allowed[pair] and near[pair]) << slot
                parts.append((interacts, len(exclusions)))
                exclusions.append(record)
            entries.append((i_cluster, [*j_clusters, -1, -1, -1][:4], parts))
    # Reversed, so that the record after a part's own is not that of the next part.
    entries = np.array(entries, ENTRY)
    entries["parts"]["exclusion_index"] = len(exclusions) - entries["parts"]["exclusion_index"]
    return entries, np.array([[0] * 32, *exclusions[::-1], [0] * 32], np.uint32)


@check(twin_width=32)
def add_forces(program):
    random = np.random.default_rng(0)
    lattice = np.array(list(itertools.product(range(2 * CLUSTERS), range(2), range(2))))
    positions = (1.1 * lattice + random.uniform(-0.1, 0.1, (ATOMS, 3))).astype(np.float32)
    apart = (positions[:, None] - positions[None]).astype(np.float64)
    distance = np.linalg.norm(apart, axis=2) + np.eye(ATOMS)
    allowed = np.triu(random.random((ATOMS, ATOMS)) < 0.8, 1)
    entries, exclusions = _pair_list(allowed, distance < CUTOFF)
    assert (entries["parts"]["interacts"][:, 0] != entries["parts"]["interacts"][:, 1]).any()

    forces = np.zeros((ATOMS, 3), np.float32)
    law = np.array([(C6, C12, CUTOFF**2)], LAW)[0]
    program.launch("add_forces", len(entries), 64, entries, exclusions, positions, forces, law)

    scale = (12 * C12 / distance**14 - 6 * C6 / distance**8) * (allowed | allowed.T) * (distance < CUTOFF)
    assert_allclose(forces, (scale[..., None] * apart).sum(axis=1), rtol=1e-4, atol=1e-4)
