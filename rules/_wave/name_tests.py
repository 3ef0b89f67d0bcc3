"""The ways in which C++ and Python compare a device's name with a target, and how each takes in more."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from migrator.data.gpus import Gpu
from migrator.findings import Edit
from migrator.languages import Language
from migrator.source import Source

from .target_lists import Entry, spelled_like

_NAME = r"""(?<![\w.:])(?:[\w.:]|->|\((?:[^()"']|\(\)|["'][:-]["'])*\)|\[[^\[\]]*\])+?"""
_WHOLE_NAME = _NAME.removesuffix("?")
_TARGET = r"""["']gfx\w+["']"""
_TARGETS = rf"(?:{_TARGET}|[(\[{{](?:\s*{_TARGET}\s*,?)+\s*[)\]}}])"
_EQUALS = r"\s*(?:==|(?P<no>!=))\s*"
_DIFFERS = r"\s*(?:!=|(?P<no>==))\s*"
_C_CALL = rf"\({_WHOLE_NAME},\s*{_TARGET}(?:,\s*(?P<length>\d+))?\)"
# Each with whether it asks only for the start of the name.
_FORMS = (
    (rf"{_NAME}\.starts_?with\({_TARGETS}\)", True),
    (rf"[\w:]*(?i:starts_?with|strstr){_C_CALL}(?:{_DIFFERS}(?:nullptr|NULL))?", True),
    (rf"{_TARGET} (?P<no>not )?in {_WHOLE_NAME}", True),
    (rf"{_NAME}\.r?find\({_TARGET}(?:, 0)?\)(?:\s*== 0|{_DIFFERS}[\w:]*npos)", True),
    (rf"[\w:]*strn?cmp{_C_CALL}{_EQUALS}0", False),
    (rf"![\w:]*strn?cmp{_C_CALL}", False),
    (rf"{_NAME}(?:\.substr\(0,\s*|\[0?:)(?P<length>\d+)[)\]]{_EQUALS}{_TARGET}", False),
    (rf"{_NAME}{_EQUALS}{_TARGET}", False),
    (rf"{_TARGET}{_EQUALS}{_WHOLE_NAME}", False),
    (rf"{_NAME} (?P<no>not )?in {_TARGETS}", False),
)
_IN_A_TUPLE = re.compile(rf"(?:{_TARGET}\s*,|\(\(|\(\[| in [(\[{{])\s*\Z")
# Any other call may have an effect, and so cannot be repeated.
_ONLY_READS = re.compile(r"(?i)get|name|arch|str|lower|split|data|with|find|\Ain\Z")


class NameTest(NamedTuple):
    start: int
    end: int
    targets: tuple[str, ...]
    length: int | None  # of the part that is compared; 0 for as much as the target has
    is_negated: bool

    def matches(self, gpu: Gpu) -> bool:
        if self.length == 0:
            return gpu.target.startswith(self.targets)
        return any(gpu.target[: self.length] == target[: self.length] for target in self.targets)

    def entry(self, file: Source) -> Entry:
        return Entry(self.matches, partial(_extended, file, self))


def name_tests(file: Source, start: int, end: int) -> Iterator[NameTest]:
    text = file.data[start:end].decode("latin-1")  # so that its positions count bytes
    for form, is_prefix in _FORMS:
        for found in list(re.finditer(form, text)):
            parts = found.groupdict()
            length = int(parts["length"]) if parts.get("length") else 0 if is_prefix else None
            targets = tuple(re.findall(r"""(?<=["'])gfx\w+""", found[0]))
            yield NameTest(start + found.start(), start + found.end(), targets, length, bool(parts.get("no")))
            text = text[: found.start()] + "#" * len(found[0]) + text[found.end() :]


def _extended(file: Source, test: NameTest, added: list[Gpu]) -> Edit | None:
    written, names = file.text(test.start, test.end), spelled_like(test.matches, added, "")
    last = list(re.finditer(_TARGET, written))[-1]
    spellings = [last[0], *(last[0].replace(last[0][1:-1], name) for name in names)]
    before, after = written[: last.start()], written[last.end() :]
    if file.language is Language.PYTHON and _IN_A_TUPLE.search(before):
        return Edit(file.path, test.start, test.end, before + ", ".join(spellings) + after)
    has_effect = not all(map(_ONLY_READS.search, re.findall(r"(\w+)\s*\(", written)))
    if has_effect or (test.length and any(len(name) != test.length for name in names)):
        return None
    joint = (" or ", " and ") if file.language is Language.PYTHON else (" || ", " && ")
    tests = joint[test.is_negated].join(before + spelling + after for spelling in spellings)
    return Edit(file.path, test.start, test.end, f"({tests})")
