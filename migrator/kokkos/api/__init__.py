"""Finds the uses of Kokkos's changed API, which `data/kokkos_api.csv` lists, and tells how each stands.

There is one module for each kind of row, and others for what they share: the lookup of C++ names in the
project, and the releases that a use meets. The rules turn their answers into findings.
"""
