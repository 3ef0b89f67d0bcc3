// With this file, a copy of the stand-in looks like Kokkos's own tree.
