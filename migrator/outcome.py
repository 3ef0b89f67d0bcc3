"""What a run found and did. The reports are made from this alone."""

import os
from enum import Enum, auto
from typing import NamedTuple

from migrator.baseline import Key
from migrator.config.settings import Move
from migrator.facts.overview import ShownFact
from migrator.files.project import Project
from migrator.findings import Level
from migrator.linter import Diagnostic
lazy from migrator.fix.splices import Rewrite


class Mode(Enum):
    CHECK = auto()
    FIX = auto()
    DIFF = auto()
    WRITE_BASELINE = auto()


class Reported(NamedTuple):
    project: Project
    diagnostic: Diagnostic


class Outcome:
    def __init__(self, mode: Mode) -> None:
        self.mode = mode
        self.files = 0
        self.left: list[Reported] = []
        self.fixed: list[Diagnostic] = []
        self.rewrites: dict[tuple[str, str], Rewrite] = {}  # by root and path
        self.extra_files: list[str] = []  # rewritten, though outside the paths given
        self.accepted = 0  # by the baseline
        self.stale: list[Key] = []
        self.failures: list[str] = []
        self.remarks: list[str] = []
        self.move = Move()
        self.previewed = 0  # at least this many more findings would come with `--to kokkos`
        self.facts: list[ShownFact] = []

    def fails_the_gate(self) -> bool:
        return any(diagnostic.finding.level is not Level.NOTE for _, diagnostic in self.left)


def shown_path(root: str, path: str) -> str:
    """From the working folder."""
    return os.path.relpath(os.path.join(root, path))
