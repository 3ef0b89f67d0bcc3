"""Scores the wave rules on labelled public code: python -m benchmarks.score CLONES

CLONES holds a git clone of each repository in recall.tsv and precision.tsv, in a folder named OWNER+NAME.
The tables of results are by kind of fault, by rule and by check. A check is one wording of a rule's message.
"""

import argparse
import csv
import json
import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.installs import CHECKOUT, git
from migrator.languages import Language, language_by_name

WAVE_RULES = (
    "assumed-wave-size,constant-warp-size,float-cas-loop,host-wave-size,incomplete-wave-list,narrow-sync-mask,"
    "removed-wave-macro,truncated-lane-mask,unsafe-fp-atomics,wave-sized-layout"
)
FACTS = ("--gpu-targets", "gfx90a,gfx942,gfx1100,gfx1201", "--rocm-version", "7.2")
_LARGEST_DATA_FILE = 100_000  # bytes; larger files of no known language are not checked out

type Row = dict[str, str]
type Place = tuple[str, int]
type Table = defaultdict[str, Counter[str]]


class Reported(NamedTuple):
    place: Place
    rule: str
    fails: bool
    message: str

    @property
    def check(self) -> str:
        """The rule and the start of the message, without the code and the numbers that it quotes."""
        wording = re.sub(r"`[^`]*`|\S*\d\S*", "_", self.message)
        return f"{self.rule}: {' '.join(wording.split()[:9])}"


class Corpus(NamedTuple):
    clones: Path
    trees: Path
    command: str

    def clone(self, repository: str) -> Path:
        clone = self.clones / repository.replace("/", "+")
        if not clone.exists():
            raise SystemExit(f"Clone {repository} into {clone} first.")
        return clone.resolve()

    def tree(self, repository: str, commit: str) -> Path:
        """A checkout of the code and the build files. It is kept for the next run."""
        clone = self.clone(repository)
        commit = git(clone, "rev-parse", commit).decode().strip()
        tree = self.trees / f"{repository.replace('/', '+')}@{commit[:12]}"
        if not tree.exists():
            staged = tree.with_name(f"{tree.name}.staged")
            git(self.trees, "clone", "--quiet", "--shared", "--no-checkout", str(clone), staged.name)
            git(staged, "read-tree", commit)
            wanted = b"\0".join(_code_files(git(staged, "ls-tree", "-rlz", commit)))
            subprocess.run(["git", "checkout-index", "-z", "--stdin"], cwd=staged, input=wanted, check=True)
            staged.rename(tree)
        return tree

    def findings(self, tree: Path, paths: Iterable[str], flags: Sequence[str] = ()) -> list[Reported]:
        present = sorted(path for path in set(paths) if (tree / path).is_file())
        if not present:
            return []
        command = [self.command, "--output-format", "json", "--select", WAVE_RULES, *flags, *present]
        done = subprocess.run(command, cwd=tree, capture_output=True, text=True)
        if done.returncode not in (0, 1):
            print(f"{tree.name}: {done.stderr.strip()}", file=sys.stderr)
        return [
            Reported(
                (found["path"], found["line"]), found["rule"], found["level"] != "note", found["message"]
            )
            for found in json.loads(done.stdout or '{"findings": []}')["findings"]
        ]


def _code_files(listing: bytes) -> Iterable[bytes]:
    for entry in listing.split(b"\0")[:-1]:
        attributes, _, path = entry.partition(b"\t")
        size = attributes.split()[-1]
        language = language_by_name(path.decode(errors="replace"))
        if size.isdigit() and language and (language is not Language.TEXT or int(size) < _LARGEST_DATA_FILE):
            yield path


def _place(written: str) -> Place:
    path, _, line = written.rpartition(":")
    return path, int(line)


def faulty_places(corpus: Corpus, fault: Row) -> set[Place]:
    """The labelled lines, and the lines that the fix replaces."""
    fix = fault["fix"]
    patch = git(corpus.clone(fault["repository"]), "diff", "-U0", "--diff-filter=M", f"{fix}^", fix)
    places, path = set(map(_place, fault["faulty lines in the parent"].split())), ""
    for line in patch.decode(errors="replace").split("\n"):
        if line.startswith("--- a/"):
            path = line.removeprefix("--- a/").strip()
        elif hunk := re.match(r"@@ -(\d+)(?:,(\d+))?", line):
            first, count = int(hunk[1]), int(hunk[2] or 1)
            places.update((path, number) for number in range(first, first + count))
    return places


def score_recall(corpus: Corpus, faults: list[Row], with_facts: bool, verbose: bool) -> None:
    by_kind: Table = defaultdict(Counter)
    by_rule: Table = defaultdict(Counter)
    by_check: Table = defaultdict(Counter)
    for fault in faults:
        tree, places = corpus.tree(fault["repository"], f"{fault['fix']}^"), faulty_places(corpus, fault)
        paths = sorted({path for path, _ in places})
        flags = [*FACTS, "--amd-sources", ",".join(paths)] if with_facts else []
        hits = [found for found in corpus.findings(tree, paths, flags) if found.place in places]
        failing = [found for found in hits if found.fails]
        result = "fails the gate" if failing else "only a note" if hits else "missed"
        by_kind[fault["kind"]][result] += 1
        deciding = failing or hits
        for rule in {found.rule for found in deciding}:
            by_rule[rule][result] += 1
        checks = {found.check for found in deciding}
        for check in checks:
            by_check[check].update([result, "found by no other"] if len(checks) == 1 else [result])
        if verbose:
            print(fault["repository"], fault["fix"], result, *sorted(checks), sep="\t")
    by_kind["all"] = sum(by_kind.values(), Counter())
    print(f"\n## Recall, {'with the facts given' if with_facts else 'with no flags'}")
    _print_table("kind of fault", by_kind, ("fails the gate", "only a note", "missed"))
    _print_table("rule", by_rule, ("fails the gate", "only a note"))
    _print_table("check", by_check, ("fails the gate", "only a note", "found by no other"))


def score_precision(corpus: Corpus, labels: list[Row], verbose: bool) -> None:
    """Counts the errors and warnings in the labelled files, by their labels."""
    by_tree: defaultdict[tuple[str, str], dict[tuple[Place, str], str]] = defaultdict(dict)
    for row in labels:
        by_tree[row["repository"], row["commit"]][_place(row["place"]), row["rule"]] = row["label"]
    by_rule: Table = defaultdict(Counter)
    by_check: Table = defaultdict(Counter)
    for (repository, commit), labelled in by_tree.items():
        paths = [path for (path, _), _ in labelled]
        for found in corpus.findings(corpus.tree(repository, commit), paths):
            if found.fails:
                label = labelled.get((found.place, found.rule), "no label")
                by_rule[found.rule][label] += 1
                by_check[found.check][label] += 1
                if verbose:
                    print(repository, "{}:{}".format(*found.place), label, found.check, sep="\t")
    by_rule["all"] = sum(by_rule.values(), Counter())
    print("\n## Precision, with no flags")
    _print_table("rule", by_rule, ("real", "false", "no label"))
    _print_table("check", by_check, ("real", "false", "no label"))


def _print_table(heading: str, table: Table, columns: Sequence[str]) -> None:
    print(f"\n| {' | '.join((heading, *columns))} |\n{'| --- ' * (len(columns) + 1)}|")
    for name in sorted(table, key=lambda name: (name == "all", name)):
        print(f"| {name} | {' | '.join(str(table[name][column]) for column in columns)} |")


def _rows(table: str, wanted: str) -> list[Row]:
    with open(CHECKOUT / "benchmarks" / table, encoding="utf-8", newline="") as file:
        return [row for row in csv.DictReader(file, delimiter="\t") if wanted in "\t".join(row.values())]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clones", type=Path, help="it is only read")
    parser.add_argument("--trees", type=Path, default=CHECKOUT / "build/trees", help="keeps the checkouts")
    parser.add_argument(
        "--migrate", default=str(Path(sys.executable).with_name("migrate")), metavar="COMMAND"
    )
    parser.add_argument("--only", choices=("facts", "no-flags", "precision"), action="append")
    parser.add_argument("-k", default="", metavar="WORD", help="score only the rows that hold this word")
    parser.add_argument("--verbose", action="store_true", help="print the result of each row")
    options = parser.parse_args()
    options.trees.mkdir(parents=True, exist_ok=True)
    corpus = Corpus(options.clones, options.trees.resolve(), options.migrate)
    faults = [row for row in _rows("recall.tsv", options.k) if row["label"] == "fault"]
    for part in options.only or ("facts", "no-flags", "precision"):
        if part == "precision":
            score_precision(corpus, _rows("precision.tsv", options.k), options.verbose)
        else:
            score_recall(corpus, faults, part == "facts", options.verbose)


if __name__ == "__main__":
    main()
