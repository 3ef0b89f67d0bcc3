"""The tables of Kokkos and ROCm releases, options and GPUs. Each fact stands once, in a CSV file.

A module here loads a table and answers questions about it. Nothing here knows of a user's project.
"""

import csv
import os


def rows(table: str) -> list[dict[str, str]]:
    with open(os.path.join(os.path.dirname(__file__), f"{table}.csv"), encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
