"""No error or warning depends on a variable's name, on spaces, or on how a number is written."""

import json
import re
from random import Random

import pytest

from migrator.data.builtins import builtins
from migrator.registry import all_rules
from tests.cases import all_cases, contents, lay, migrate

WAVE_RULES = [name for name in all_rules() if re.search("wave|warp|mask|cas-loop|atomics", name)]
CASES = [case for case in all_cases() if case["folder"] in WAVE_RULES and "setup" not in case]
BUILTIN_WORDS = {name.rpartition("::")[2] for name in builtins()}
CPP = (".hip", ".cu", ".cuh", ".cpp", ".hpp", ".h", ".cl")

_TOKEN = re.compile(
    r"""//.*|"(?:[^"\\\n]|\\.)*"|#\s*(?:include|pragma).*|#\s*define\s+\w+\(?|#\s*\w+"""
    r"|\d[\w'.]*|\w+|<<<|>>>|\[\[|\]\]|\.\.\.|::|->|##|&&|\|\||\+\+|--|(?:<<|>>|[-+*/%&|^<>=!])=?|\S"
)
_DECLARED = re.compile(r"\b(?:int|unsigned|float|double|bool|auto|long|\w+_t)[\s*&]+(\w+)\s*[=;,)\[{]")
_MACRO = re.compile(r"#\s*define\s+(\w+)[ \t]+[\w(~]")
_TESTED = re.compile(r"#\s*(?:el)?if.*")
_INTEGER = re.compile(r"(0[xX][\da-fA-F]+|[1-9]\d*)([uUlL]*)")


def renamed(texts, random):
    """A switch that an `#if` tests is left alone, since a build may set it by that name."""
    whole = "\n".join(texts.values())
    tested = set(re.findall(r"\w+", "".join(_TESTED.findall(whole))))
    names = sorted({*_DECLARED.findall(whole), *_MACRO.findall(whole)} - tested - BUILTIN_WORDS - {"x", "y"})
    new = {name: "".join(random.choices("qzjkv", k=7)) for name in names if name not in ("long", "int")}
    return {path: _TOKEN.sub(lambda token: _with_names(token[0], new), text) for path, text in texts.items()}


def _with_names(token, new):
    if token.startswith("#") and "define" in token:
        return re.sub(r"\w+", lambda word: new.get(word[0], word[0]), token)
    return new.get(token, token)


def respaced(texts, random):
    return {
        path: _TOKEN.sub(lambda token: token[0] + " " * random.randrange(3), text)
        for path, text in texts.items()
    }


def respelled(texts, random):
    def spelling(token):
        literal = _INTEGER.fullmatch(token[0])
        if not literal:
            return token[0]
        number = int(literal[1], 0)
        # A large decimal number would have another type.
        forms = ["0x{:x}", "0X{:04X}", "0{:o}", "0b{:b}"] + ["{}"] * (number < 2**31)
        return random.choice(forms).format(number) + literal[2].swapcase()

    return {path: _TOKEN.sub(spelling, text) for path, text in texts.items()}


def failures(case, root, files):
    report = migrate(lay(root, contents(files)), *case.get("args", []), "--output-format", "json").stdout
    findings = json.loads(report)["findings"]
    return sorted((f["path"], f["line"], f["rule"], f["level"]) for f in findings if f["level"] != "note")


@pytest.mark.parametrize("case", CASES, ids=[f"{case['folder']}: {case['name']}" for case in CASES])
def test_another_spelling_gives_the_same_errors_and_warnings(case, tmp_path):
    files = {path: data.decode() for path, data in contents(case["files"]).items()}
    sources = {path: text for path, text in files.items() if path.endswith(CPP)}
    expected = failures(case, tmp_path / "plain", files)
    for change in (renamed, respaced, respelled):
        changed = files | change(sources, Random(case["name"]))
        assert failures(case, tmp_path / change.__name__, changed) == expected, changed
