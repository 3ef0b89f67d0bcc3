"""What the rules for Kokkos's names and options share."""
