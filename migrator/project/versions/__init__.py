"""Which Kokkos releases a line meets. `evidence` ranks what the other modules find."""
