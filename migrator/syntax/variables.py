"""Variables of shell, Make, CMake, Dockerfiles and CI: where they get a value, and where they are read."""

import re
from typing import NamedTuple

from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, decode, encode
from migrator.syntax import cmake, yaml
from migrator.syntax.dispatch import in_comment
from migrator.syntax.statements import after, before

# Groups: the name in `${{ matrix.x }}`; the name and default in `${X:-1}`; the name in `$(X)` or `$X`.
EXPANSION = r"\$\{\{\s*(?:\w+\.)*([\w-]+)\s*\}\}|\$\{(\w+)(?::?[-=]([^{}]*))?\}|\$\(?(\w+)\)?"

_VALUE_OF_AN_INPUT = ("default", "value", "options")
_NO_READERS = ("message", "set", "option", "unset", "mark_as_advanced", "else", "endif")
_CMAKE_NON_VALUES = ("CACHE", "PARENT_SCOPE")


class Reference(NamedTuple):
    start: int  # the whole expansion
    end: int
    is_changed: bool = False  # as by `${X%a}`; a default or upper-casing does not count


class Assignment(NamedTuple):
    start: int
    end: int
    values: list[str]
    is_default: bool = False  # a value from outside wins


def holder_of(source: Source, start: int, end: int) -> str | None:
    """The variable that gets this text as its value, or as a whole item of its value."""
    left, right = before(source, start), after(source, end)
    if not re.search(rb"""(?:^|[\s,;=("'\[]|\w:?-)$""", left[-3:]) or not re.match(
        rb"""$|[\s,;)}"'`\]<\\&]""", right
    ):
        return None
    if default := re.search(rb"""\$\{(\w+):?[-=][\w,"']*$""", left):
        return decode(default[1])
    if left.endswith(b"-"):
        return None
    if source.language is Language.MAKE and (name := _make_variable(source, start)):
        return name
    word = rb"""(?:-D ?|(?<![\w.-]))(\w+)(?::\w+)?\+?=(?:\\?"[^"=]*|'[^'=]*|\([^()=]*|[\w,${}()-]*)$"""
    if b"=" in left and (assigned := re.search(word, left[-200:])):
        return decode(assigned[1])
    if source.language is Language.CMAKE and not in_comment(source, start):
        return _cmake_holder(source, start)
    if loop := re.search(rb"\b(?:for (\w+) in|(?:ENV|setenv) (\w+)|(?i:set) ?\( ?(\w+))\s[^;=]*$", left):
        return decode(loop[1] or loop[2] or loop[3])
    if source.language is Language.YAML and (key := _yaml_holder(source, start)):
        return key
    spaced = rb"""(?<![\w.-])(\w+)(?:["']\]?\s*[:=]|\s*[:?+]*=)\s*["'\[]?[\w,"' ]*$"""
    assigned = re.search(spaced, left[-200:])
    return decode(assigned[1]) if assigned else None


def _make_variable(source: Source, offset: int) -> str | None:
    line = rb"[\s#]*(?:(?:export|override)\s+)*(\w+)\s*[:?+]*=[\w\s,\"'${}-]*(?:\(\w+\)[\w\s,$\"'-]*)*$"
    left = re.sub(rb"\$\(if (?:[^(),]|\(\w+\))*,", b"", before(source, offset))
    assigned = re.match(line, left) if left.count(b"(") < 20 else None
    return decode(assigned[1]) if assigned else None


def _cmake_holder(source: Source, offset: int) -> str | None:
    command = cmake.command_at(source, offset)
    if command is None:
        return None
    words, index = (
        [argument.text for argument in command.arguments[:50]],
        cmake.argument_index(command, offset),
    )
    if command.name in ("set", "foreach") and index > 0 and not set(words[:index]) & set(_CMAKE_NON_VALUES):
        return words[0].removeprefix("ENV{").removesuffix("}")
    if command.name == "list" and index > 1 and words[0] in ("APPEND", "PREPEND"):
        return words[1]
    if command.name == "string" and index == 1 and words[0] == "TOUPPER" and len(words) == 3:
        return words[2]
    return None


def _yaml_holder(source: Source, offset: int) -> str | None:
    entry = yaml.entry_at(source, offset)
    text = re.sub(EXPANSION, "", source.text(entry.start, min(entry.end, entry.start + 400)))
    if entry.kind != "scalar" or not re.fullmatch(r"""["']?[\w,; ]*["']?""", text):
        return None
    keys = entry.key_path()
    return next((key for key in keys[:2] if key not in _VALUE_OF_AN_INPUT), None)


def occurrences(source: Source, name: str) -> list[tuple[int, int]]:
    """Each place that has the name as a whole word."""
    size = len(encode(name))
    whole = (
        start
        for start in source.offsets_of(name)
        if not re.match(rb"\w", source.data[start + size : start + size + 1])
    )
    # A name may follow the `-D` of a flag.
    return [
        (at, at + size)
        for at in whole
        if not re.search(rb"(?:(?<!-)D|[^\WD])\Z", source.data[max(0, at - 2) : at])
    ]


@remembered
def references(source: Source, name: str) -> list[Reference]:
    found = (_reference(source, *span) for span in occurrences(source, name))
    return [reference for reference in found if reference and not in_comment(source, reference.start)]


def _reference(source: Source, start: int, end: int) -> Reference | None:
    left, right = before(source, start)[-80:], after(source, end)
    if opener := re.search(rb"(\$\{\{\s*)?\b(?:matrix|env|inputs|vars|params|parameters)\.(?:\w+\.)*$", left):
        closer = re.match(rb"\s*\}\}?", right)
        if opener[1] and closer:
            return Reference(start - len(opener[0]), end + closer.end())
        return Reference(start, end, is_changed=True)
    if opener := re.search(rb"\$+(?:ENV|CACHE)?[{(][!#]?$", left):
        closer = re.match(rb"(?:\^\^|\[[@*]\]|:?[-=?][^{}]*)?[})]", right)
        return Reference(start - len(opener[0]), end + (closer.end() if closer else 0), closer is None)
    if left.endswith(b"$") or (left.endswith(b"@") and right.startswith(b"@")):
        return Reference(start - 1 - left.endswith(b"$$"), end + left.endswith(b"@"))
    if re.search(rb"""(?:environ|getenv)[\w.]*[\[(]\s*["']$""", left):
        return None if re.match(rb"""["']\]\s*=[^=]""", right) else Reference(start, end, is_changed=True)
    command = cmake.command_at(source, start) if source.language is Language.CMAKE else None
    if command and command.arguments and command.name not in _NO_READERS:
        index = cmake.argument_index(command, start)
        is_written = command.name == "foreach" and index == 0
        is_written |= (
            command.arguments[0].text in ("APPEND", "TOUPPER", "CACHE") and not is_written and index in (1, 2)
        )
        is_whole = command.arguments[index][:2] == (start, end)
        if is_whole and not is_written:
            return Reference(start, end)
    return None


@remembered
def assignments(source: Source, name: str) -> list[Assignment]:
    found = (_assignment(source, name, *span) for span in occurrences(source, name))
    return [assignment for assignment in found if assignment and not in_comment(source, assignment.start)]


def _assignment(source: Source, name: str, start: int, end: int) -> Assignment | None:
    left, right = before(source, start), decode(after(source, end))
    command = cmake.command_at(source, start) if source.language is Language.CMAKE else None
    if command and command.name == "set" and cmake.argument_index(command, start) == 0:
        words = [argument.text for argument in command.arguments]
        return Assignment(start, command.end, words[1:2], "CACHE" in words)
    if source.language is Language.YAML and (entry := yaml.entry_at(source, start)).start in (
        start,
        start - 1,
    ):
        if entry.kind != "pair" or "inputs" in entry.key_path():
            return None
        return Assignment(start, entry.end, yaml.values(source, entry.child("value") or entry))
    if left.endswith((b"$", b"${", b"$(")):
        return None
    word = rf"""(?:"[^"]*"|'[^']*'|(?:{EXPANSION}|[^\s;&|,"'()$])+)"""
    if left.endswith(b"for "):
        value = re.match(r" in ([^;]*)", right)
    elif left.endswith((b"ENV ", b"setenv ")) and right.startswith(" "):
        value = re.match(rf" +({word})", right)
    else:
        value = re.match(rf"=\(([^()]*)\)|=({word})|[ \t]*[:?]*=(?!=)[ \t]*({word})", right)
    if value is None:
        return None
    text = next(group for group in value.groups() if group is not None).strip("\"'")
    is_default = "?=" in value[0] or left.endswith(b"ARG ") or name in re.findall(r"\$[{(]?(\w+)", text)
    values = [text] if "{{" in text else [item.strip("\"'") for item in text.split()]
    return Assignment(start, end + len(value[0]), values, bool(is_default))
