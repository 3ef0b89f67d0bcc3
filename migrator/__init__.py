"""A linter and migration tool for Kokkos and HIP projects on AMD GPUs."""

__version__ = "0.1.0"
