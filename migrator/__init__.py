"""A linter and migration tool for Kokkos and HIP projects on AMD GPUs.

The modules of this folder are the engine, which names no rule. docs/contributing.md has the layout.
"""

__version__ = "0.1.0"
