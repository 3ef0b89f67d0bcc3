"""Make's conditionals and `$(if)` values, with their tests of GPU targets."""

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

from migrator.data.gpus import Gpu, gpus
from migrator.findings import Edit
from migrator.gpu.gpu_build import uncommented
from migrator.memo import remembered
from migrator.source import Source, decode
from migrator.syntax import make

from .target_lists import Arm, Entry, spelled_like

_REST = rb"((?:[^\n\\]|\\\r?\n?)*)"
_CONDITIONAL = re.compile(rb"(?m)^[ \t]*(else\b[ \t]*)?(ifn?eq|ifn?def|endif|(?(1)|(?!)))\b" + _REST)
_ASSIGNMENT = re.compile(rb"(?m)^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*[:?+]?=" + _REST)
_CHOICE = re.compile(rb"(\w+[ \t]*[:?]?=[ \t]*)\$\(if[ \t]+(.+),[ \t]*(\d+)[ \t]*,[ \t]*(\d+)[ \t]*\)")
_REFERENCE = re.compile(r"\$[({]([^(){}$]*)[)}]")
_TARGET = re.compile(rb"gfx\d[\w%]*")
_MAX_NESTING = 8


def chains(source: Source) -> Iterator[list[Arm]]:
    text = uncommented(source)
    open_chains: list[list[re.Match[bytes]]] = []
    for line in _CONDITIONAL.finditer(text):
        if not line[1] and line[2] != b"endif":
            open_chains.append([line])
        elif open_chains and line[1]:
            open_chains[-1].append(line)
        elif open_chains:
            lines = open_chains.pop()
            stops = [each.start() for each in (*lines[1:], line)]
            yield [_arm(source, each, stop) for each, stop in zip(lines, stops, strict=True)]
    for choice in _CHOICE.finditer(text):
        yield _choice_arms(source, choice)


def _choice_arms(source: Source, choice: re.Match[bytes]) -> list[Arm]:
    def holds(gpu: Gpu) -> bool | None:
        found = _expanded(source, decode(choice[2]), gpu)
        return None if found is None else bool(found)

    entries = _entries(source, choice.span(2), holds, None)
    name = decode(choice[1])
    return [
        Arm(choice.span(), holds, entries, choice.span(3), name),
        Arm(choice.span(), lambda _: True, [], choice.span(4), name),
    ]


def _arm(source: Source, line: re.Match[bytes], stop: int) -> Arm:
    test, body = (line.start(2), line.start(3) + len(line[3].rstrip())), (line.end(), stop)
    if not line[2].endswith(b"eq"):
        return Arm(test, lambda _: None if line[2] else True, [], body)

    def holds(gpu: Gpu) -> bool | None:
        written = re.sub(
            r"""\A\s*(?:\((.*)\)|["'](.*?)["']\s+["'](.*)["'])\s*\Z""", _joined, decode(line[3]), flags=re.S
        )
        left, _, right = (_expanded(source, written, gpu) or "").partition(",")
        return (left.strip() == right.strip()) == (line[2] == b"ifeq") if _ else None

    return Arm(test, holds, _entries(source, test, holds, test), body)


def _joined(sides: re.Match[str]) -> str:
    return sides[1] if sides[1] is not None else f"{sides[2]},{sides[3]}"


@remembered
def _lists(source: Source) -> dict[str, list[re.Match[bytes]]]:
    """The variables that hold several targets, or a pattern: any other is taken to be the chosen target."""
    found: dict[str, list[re.Match[bytes]]] = {}
    for assignment in _ASSIGNMENT.finditer(uncommented(source)):
        found.setdefault(decode(assignment[1]), []).extend(
            _TARGET.finditer(assignment.string, *assignment.span(2))
        )
    is_a_list = re.compile(r"(?i)wave|warp|dna|gcn|32|64")
    return {name: targets for name, targets in found.items() if targets and is_a_list.search(name)}


def _expanded(source: Source, text: str, gpu: Gpu) -> str | None:
    def reference(found: re.Match[str]) -> str:
        name, _, rest = found[1].strip().partition(" ")
        first, _, second = rest.partition(",")
        passing = [
            word
            for word in second.split()
            if any(fnmatchcase(word, each.replace("%", "*")) for each in first.split())
        ]
        results = {
            "filter": " ".join(passing),
            "filter-out": " ".join(word for word in second.split() if word not in passing),
            "findstring": first.strip() if first.strip() in second else "",
            "or": next((each.strip() for each in rest.split(",") if each.strip()), ""),
            "strip": rest.strip(),
        }
        if rest:
            return results.get(name, "$")
        return " ".join(decode(each[0]) for each in _lists(source).get(name, ())) or gpu.target

    text = text.replace("\\\n", " ")
    for _ in range(_MAX_NESTING):
        text = _REFERENCE.sub(reference, text)
    return None if "$" in text else text.strip()


def _entries(
    source: Source,
    span: tuple[int, int],
    holds: Callable[[Gpu], bool | None],
    directive: tuple[int, int] | None,
) -> list[Entry]:
    written = source.text(*span)
    variables = re.findall(r"\$[({](\w+)[)}]", written)
    targets = [
        *(each for name in variables for each in _lists(source).get(name, ())),
        *_TARGET.finditer(source.data, *span),
    ]
    chosen = [name for name in variables if name not in _lists(source)]
    if not targets or len(set(chosen)) != 1:
        return []
    for_others = holds(gpus()[0]._replace(target="none"))

    def matches(gpu: Gpu) -> bool:
        return holds(gpu) != for_others

    def extended(added: list[Gpu]) -> Edit | None:
        if "filter" in written and "findstring" not in written:
            end = targets[-1].end()
            return Edit(
                source.path, end, end, "".join(f" {name}" for name in spelled_like(matches, added, "%"))
            )
        names = " ".join(spelled_like(matches, [*filter(matches, gpus()), *added], "%"))
        filtered = f"$(filter {names},$({chosen[0]}))"
        if directive:
            return Edit(source.path, *directive, f"{'ifeq' if for_others else 'ifneq'} ({filtered},)")
        return None if for_others else Edit(source.path, *span, filtered)

    return [Entry(matches, extended, False, make.statement_at(source, span[0]).slot)]
