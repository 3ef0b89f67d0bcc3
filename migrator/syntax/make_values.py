"""The values that a Makefile's variables have when `make` is run with no arguments."""

import re
from collections.abc import Callable

from migrator.source import Source, decode
from migrator.syntax import make
from migrator.syntax.statements import Statement

# Finds an included file by the path that is written for it.
type Loader = Callable[[str], Source | None]

_LINE = re.compile(
    rb"(?m)^[ \t]*(?:(?:(?:export|override)[ \t]+)*(?P<name>\w+)[ \t]*(?P<operator>[:?+!]*=)|-?include[ \t])"
    rb"(?P<text>(?:[^\n#\\]|\\\r?\n|\\)*)"
)
_INNERMOST = re.compile(r"\$(?:\(([^()$]*)\)|\{([^{}$]*)\})")
_HIDDEN_COMMA = "\0"  # a comma that a variable brings in does not part the arguments of a function
_MOST_STEPS = 200  # a variable may refer to itself
_LONGEST = 4000  # characters; a value may double with each assignment
_DEEPEST_INCLUDE = 4


class MakeValues:
    """A variable that the file does not set is empty. A value is None if it takes more than reading."""

    def __init__(self, source: Source, offset: int, load: Loader) -> None:
        self._written: dict[str, str | None] = {}
        self._load = load
        self._read(source, offset, _DEEPEST_INCLUDE)

    def value_of(self, name: str) -> str | None:
        value = self._expanded(f"$({name})")
        return value and value.replace(_HIDDEN_COMMA, ",")

    def _read(self, source: Source, end: int, depth: int) -> None:
        tests: dict[int, bool | None] = {}
        for line in _LINE.finditer(source.data, 0, end):
            taken = []
            for opener, wanted in make.conditionals(source).guards_at(line.start()):
                if opener.start not in tests:
                    tests[opener.start] = self._holds(source, opener)
                taken.append(None if tests[opener.start] is None else tests[opener.start] == wanted)
            if False in taken:
                continue
            text = " ".join(decode(line["text"]).replace("\\", " ").split())
            if line["name"]:
                self._assign(decode(line["name"]), decode(line["operator"]), None if None in taken else text)
            elif depth and None not in taken and (included := self._load(self._expanded(text) or text)):
                self._read(included, len(included.data), depth - 1)

    def _assign(self, name: str, operator: str, text: str | None) -> None:
        earlier = self._written.get(name, "")
        if operator == "?=" and name in self._written:
            return
        if text is None or operator == "!=" or (operator == "+=" and earlier is None):
            self._written[name] = None
        elif operator == "+=":
            self._written[name] = f"{earlier} {text}".strip()
        else:
            refers_to_itself = re.search(rf"\$[({{]{name}[)}}]", text)
            self._written[name] = self._expanded(text) if refers_to_itself else text

    def _holds(self, source: Source, opener: Statement) -> bool | None:
        text = source.text(opener.start, opener.end).partition("#")[0].strip()
        test = re.fullmatch(r"(?s)(?:else\s+)?if(n?)(eq|def)\s*(.*)", text)
        operands = self._expanded(test[3]) if test else None
        if test is None or operands is None:
            return None
        if test[2] == "def":
            return (self._written.get(operands, "") != "") != bool(test[1])
        pair = re.fullmatch(r"""\((.*?),(.*)\)|["'](.*?)["']\s+["'](.*)["']""", operands)
        if pair is None:
            return None
        left, right = (side.strip().replace(_HIDDEN_COMMA, ",") for side in pair.groups() if side is not None)
        return (left == right) != bool(test[1])

    def _expanded(self, text: str) -> str | None:
        for _ in range(_MOST_STEPS):
            reference = _INNERMOST.search(text)
            if reference is None:
                # `@NAME@` is filled in when a template becomes a Makefile.
                return None if re.search(r"\$|@\w+@", text) else text
            value = self._result(reference[1] or reference[2] or "")
            if value is None or len(text) + len(value) > _LONGEST:
                return None
            text = text[: reference.start()] + value + text[reference.end() :]
        return None

    def _result(self, inside: str) -> str | None:
        """What stands for `$(inside)`."""
        function, _, arguments = inside.partition(" ")
        first, _, second = arguments.partition(",")
        match function:
            case "strip":
                return arguments.strip()
            case "findstring":
                return first if first in second else ""
            case "filter" if "%" not in first:
                return " ".join(word for word in second.split() if word in first.split())
        value = self._written.get(inside, "") if re.fullmatch(r"\w+", inside) else None
        return value if value is None or "$" in value else value.replace(",", _HIDDEN_COMMA)
