"""Which Kokkos releases a line of the project may be built with. `evidence.py` is the entry point."""
