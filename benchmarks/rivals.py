"""Other tools, set to look for the legacy names and a few of the wave-size faults."""

import json
import shutil
from pathlib import Path

from benchmarks.measuring import Case

_NAMES = r"(?i)kokkos_arch_(vega|navi)|vega9\d|navi1\d"
_WAVE_WORDS = r"__ballot|__shfl|warpSize|__AMDGCN_WAVEFRONT_SIZE|atomicCAS"
_WAVE_PATTERNS = ("unsigned $MASK = __ballot($VOTE);", "atomicCAS($ADDRESS, $OLD, $NEW)")
# `migrate` reads these as C++. By default ast-grep would apply no rule to them.
_ALSO_CPP = ("*.h", "*.c", "*.cuh", "*.hip", "*.hxx", "*.inl", "*.cl", "*.C", "*.H")
_NAME_NODES = {"cpp": "identifier", "bash": "word", "python": "string", "yaml": "string_scalar"}


def ripgrep(tree: Path) -> Case:
    program = shutil.which("rg")
    if not program:
        raise SystemExit("Install ripgrep first.")
    return Case("ripgrep", [program, "-n", "--hidden", "-g", "!.git", f"{_WAVE_WORDS}|{_NAMES}", "."], tree)


def ast_grep(tree: Path, programs: Path, scratch: Path) -> Case:
    matchers = [(language, {"kind": kind, "regex": _NAMES}) for language, kind in _NAME_NODES.items()]
    matchers += [("cpp", {"pattern": pattern}) for pattern in _WAVE_PATTERNS]
    rules = "\n---\n".join(
        json.dumps({"id": f"rule-{number}", "language": language, "rule": matcher})
        for number, (language, matcher) in enumerate(matchers)
    )
    config = scratch / "sgconfig.yml"
    config.write_text(json.dumps({"ruleDirs": [], "languageGlobs": {"cpp": _ALSO_CPP}}))
    command = (programs / "ast-grep", "scan", "--config", config, "--inline-rules", rules, ".")
    return Case("ast-grep", command, tree, (0,))


def semgrep(tree: Path, programs: Path, scratch: Path) -> Case:
    matchers = [{"languages": ["generic"], "pattern-regex": _NAMES}]
    matchers += [{"languages": ["cpp"], "pattern": pattern} for pattern in _WAVE_PATTERNS]
    rules = [
        {"id": f"rule-{number}", "message": "found", "severity": "WARNING", **matcher}
        for number, matcher in enumerate(matchers)
    ]
    config = scratch / "semgrep.yml"
    config.write_text(json.dumps({"rules": rules}))
    offline = ("--metrics=off", "--disable-version-check")
    return Case(
        "semgrep", [programs / "semgrep", "scan", "--quiet", *offline, "--config", config], tree, (0,)
    )
