"""Plans the rename of Kokkos's VEGA and NAVI names, for the rules that report them.

A rename is safe on three conditions. `facts/versions` shows that every Kokkos in use has the new name. The
code here accounts for every other use of the old word. `fix/comments.py` keeps comments out of the wrong
places.
"""
