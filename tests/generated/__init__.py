"""Small generated projects, built before and after `migrate --fix` to see that no build changes.

    python -m tests.generated 5000                  # seeds 0 to 4999
    python -m tests.generated --seed 17 --lay-out DIR

forms/ has the pieces of a project, and catalog.py explains their keys. generator.py combines them, and
hosts.py writes each build into a script, a CI file or a document. judge.py runs the real cmake, make, bash
and cpp against the Kokkos in stand_in/. forgiven.py lists the only differences that may remain.

Nothing here may ask the tool what Kokkos does or what a project means: the tool is what is judged.
"""
