"""The tables of Kokkos and ROCm releases, options and GPUs. Each fact stands once, in a CSV file.

A module here loads a table and answers questions about it. Nothing here knows of a user's project.
"""

import csv
import os


def rows(table: str) -> list[dict[str, str]]:
    with open(os.path.join(os.path.dirname(__file__), f"{table}.csv"), encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def first_column(table: str) -> list[bytes]:
    """Its values, each once. Every run reads these for a rule's triggers, so no row is parsed."""
    with open(os.path.join(os.path.dirname(__file__), f"{table}.csv"), "rb") as file:
        return list(filter(None, dict.fromkeys(line.partition(b",")[0] for line in file.readlines()[1:])))
