"""How a project uses Kokkos's names, and where a value flows on its way to Kokkos.

Code that several Kokkos rules share lives here. Code that only one rule needs stays in that rule.
"""
