"""What a file does with each `Kokkos_ARCH_*` or `Kokkos_ENABLE_*` name, in any language but C++."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from migrator.kokkos.names import Name, names
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source, encode
from migrator.syntax import cmake
from migrator.syntax.dispatch import in_comment
from migrator.syntax.prose import is_prose
from migrator.syntax.statements import after, before


class Role(Enum):
    SETS = auto()
    TESTS = auto()  # CMake reads the variable
    DEFINES = auto()  # as a macro, for the compiler
    STORES = auto()  # code holds the name as data
    MENTIONS = auto()  # in prose, a comment or a message
    PRINTS = auto()  # CMake shows the variable's value
    UNSETS = auto()  # -UNAME removes it from the cache
    READS = auto()  # a script reads a variable of this name, which is not the option
    IGNORED = auto()  # a part of a longer name, or the project's own variable


class Form(Enum):
    FLAG = auto()  # -DNAME=ON
    COMMAND = auto()  # set(NAME ON)
    ENTRY = auto()  # "NAME": "ON"
    BARE = auto()


@remembered
def lists_both(source: Source, new_keyword: str) -> bool:
    """Whether a document describes the new name too, so that it gives the old one on purpose."""
    spellings = (f"Kokkos_ARCH_{new_keyword}", f"KOKKOS_ARCH_{new_keyword}")
    return source.language is Language.DOC and any(
        use.role is Role.MENTIONS for use in uses(source, *spellings)
    )


def speaks_of_the_rename(source: Source, offset: int, new_keyword: str) -> bool:
    """Whether a line of prose gives the old name on purpose. The tool's own comments do."""
    line = (before(source, offset) + after(source, offset)).lower()
    history = rb"(?<![\w-])(?:deprecated|legacy|renamed|formerly|obsolete|older kokkos|removed)\b"
    return re.search(rb"%s|(?:arch_|(?<!\w))%s" % (history, new_keyword.lower().encode()), line) is not None


class Use(NamedTuple):
    source: Source
    name: Name
    role: Role
    form: Form = Form.BARE
    span: tuple[int, int] = (0, 0)  # the whole flag, command or entry
    on: bool | None = None  # None where the value is no constant

    @property
    def may_be_on(self) -> bool:
        return self.role is Role.SETS and self.on is not False

    @property
    def is_off(self) -> bool:
        return self.role is Role.SETS and self.on is False

    def cite(self) -> str:
        return self.source.cite(self.name.start)


_VALUE = (
    rb"""(?P<value>"[^"]*"(?![\w-])|'[^']*'(?![\w-])|\\"\w*\\"|\$\{\{.*?\}\}|\$\([^()]*\)|\$?\{[^{}]*\}"""
    rb"""|[\w$@%]*)"""
)
_TRUTH = frozendict(
    {
        **dict.fromkeys(("on", "1", "true", "yes", "y"), True),
        **dict.fromkeys(("off", "0", "false", "no", "n", "null"), False),
    }
)
_SETTER = rb"""(?i)\b(\w*(?:set|option|define|define_from_variant)|set_\w+|\w+_set_\w+)\s*\(\s*["']?$"""
_WITHOUT_EFFECT = ("mark_as_advanced", "else", "endif", "endwhile")
_FOR_THE_COMPILER = (
    rb"(?:C|CXX|CPP|HIP|HIPCC)_?FLAGS|DEFINES|(?i:_definitions|compile_options)|(?:hipcc|\+\+|gcc)\s"
)


def uses(source: Source, *spellings: str) -> Iterator[Use]:
    """The uses of names that are spelled exactly so."""
    for spelling in spellings:
        yield from (use_of(source, name) for name in _by_spelling(source).get(spelling, ()))


@remembered
def _by_spelling(source: Source) -> dict[str, list[Name]]:
    groups: dict[str, list[Name]] = {}
    for name in names(source):
        groups.setdefault(name.text, []).append(name)
    return groups


@remembered
def use_of(source: Source, name: Name) -> Use:
    left, right = before(source, name.start), after(source, name.end)
    if re.search(rb"""-U(?:\s*["']?|["'],\s*["'])$""", left[-8:]):
        return Use(source, name, Role.IGNORED if is_prose(source, name.start) else Role.UNSETS)
    if right.startswith((b"$", b"*", b"{")):
        return Use(source, name, Role.IGNORED)
    is_read = left.endswith((b"$", b"${", b"$(", b"ENV{", b"@", b"env.", b"matrix."))
    if not is_read and (use := _as_flag(source, name, left, right) or _as_command(source, name, left, right)):
        return use
    if source.language is Language.CMAKE and not in_comment(source, name.start):
        return _in_cmake(source, name, left)
    if is_read:
        is_template = left.endswith(b"@") or source.name.endswith(".in")
        return Use(source, name, Role.PRINTS if is_template else Role.READS)
    if use := _as_entry(source, name, left, right):
        return use
    is_text = source.language is Language.DOC or is_prose(source, name.start)
    return Use(source, name, Role.MENTIONS if is_text else Role.STORES)


def _truth(value: bytes) -> bool | None:
    return _TRUTH.get(value.strip(b"\\\"'").decode("latin-1").lower())


def _as_flag(source: Source, name: Name, left: bytes, right: bytes) -> Use | None:
    flag = re.search(rb"""(?<![\w-])-D(?:\s*["']?|["'],\s*["'])$""", left[-80:])
    if flag is None:
        return None
    start = name.start - len(flag[0])
    setting = re.match(rb"""(?P<type>:\w+)?["']?=""" + _VALUE, right)
    end = name.end + (setting.end() if setting else 0)
    if name.text.isupper() and not (setting and (setting["type"] or setting["value"].isalpha())):
        command = cmake.command_at(source, start) if source.language is Language.CMAKE else None
        context = left + (encode(command.name) if command else b"")
        if not setting or re.search(_FOR_THE_COMPILER, context) or b"cmake" not in left.lower():
            return Use(source, name, Role.DEFINES, Form.FLAG, (start, end))
    if setting is None:
        return Use(source, name, Role.IGNORED) if right.startswith((b"<", b"%", b"[")) else None
    if flag[0][-1:] in b"\"'" and source.data.startswith(flag[0][-1:], end):
        end += 1
    return Use(source, name, Role.SETS, Form.FLAG, (start, end), _truth(setting["value"]))


def _as_command(source: Source, name: Name, left: bytes, right: bytes) -> Use | None:
    command = cmake.command_at(source, name.start) if source.language is Language.CMAKE else None
    if command and not in_comment(source, name.start):
        if not command.arguments or command.arguments[0].text != name.text:
            return None
        verb, span = encode(command.name), (command.start, command.end)
        arguments = [source.data[argument.start : argument.end] for argument in command.arguments[1:]]
        if not re.match(_SETTER, verb + b"("):
            return None
    else:
        call = re.search(_SETTER, left[-80:]) if left.rstrip(b"\"' \t").endswith(b"(") else None
        rest = re.match(rb"""["']?(?=[\s,)]|$)((?:"[^"]*"|[^()"]|\([^()]*\))*)\)?""", right)
        if not call or not rest:
            return None
        verb, span = call[1].lower(), (name.start - len(call[0]), name.end + rest.end())
        arguments = re.findall(rb""""[^"]*"|[^\s,"]+""", rest[1])
    if verb in (b"option", b"cmake_dependent_option"):
        arguments = arguments[1:]
    is_off = verb == b"unset" or (not arguments and command is not None)
    on = False if is_off else _truth(arguments[0]) if arguments else None
    return Use(source, name, Role.SETS, Form.COMMAND, span, on)


def _as_entry(source: Source, name: Name, left: bytes, right: bytes) -> Use | None:
    assigned = re.match(rb"""(?::[A-Z]+)?(?P<quote>["']?)\]?\s*[:=](?!=)\s*""" + _VALUE, right)
    if assigned is None:
        return None
    start, end = name.start - len(assigned["quote"]), name.end + assigned.end()
    value = assigned["value"]
    if table := re.compile(rb"\{[^{}]{0,200}\}").match(source.data, end - len(value)):
        typed = re.search(rb'"value"\s*:\s*("?\w*)', table[0])
        value, end = typed[1] if typed else b"", table.end()
    is_text = source.language is Language.DOC or in_comment(source, name.start)
    if _truth(value) is None and (is_text or not assigned["quote"]) and not value.startswith(b"$"):
        return None
    if not assigned["quote"] and (name.text.isupper() or _is_own_variable(source, name.text)):
        return None if is_text else Use(source, name, Role.IGNORED)
    return Use(source, name, Role.SETS, Form.ENTRY, (start, end), _truth(value))


@remembered
def _is_own_variable(source: Source, name: str) -> bool:
    return re.search(rb"(?:\$[{(]?|env\.|matrix\.|[=(,] ?)%s\b(?!=)" % name.encode(), source.data) is not None


def _in_cmake(source: Source, name: Name, left: bytes) -> Use:
    command = cmake.command_at(source, name.start)
    if command is None or left.endswith(b"ENV{") or command.name in _WITHOUT_EFFECT:
        return Use(source, name, Role.IGNORED)
    is_read = left.endswith((b"${", b"CACHE{", b"@"))
    argument = command.arguments[cmake.argument_index(command, name.start)] if command.arguments else None
    is_sentence = argument and argument.quoted and " " in argument.text and command.name in ("set", "option")
    if command.name == "message" or (is_sentence and not is_read):
        return Use(source, name, Role.PRINTS if is_read else Role.MENTIONS)
    if is_read or command.name in cmake.CONDITIONS:
        return Use(source, name, Role.TESTS)
    # CPM's OPTIONS, and the like of them, hold a name and its value in one string.
    if (
        argument
        and (pair := re.fullmatch(rf"{name.text} (\w+)", argument.text))
        and _truth(encode(pair[1])) is not None
    ):
        return Use(
            source, name, Role.SETS, Form.FLAG, (name.start, argument.end - 1), _truth(encode(pair[1]))
        )
    if command.name.endswith("_definitions") and name.text.isupper():
        value = re.compile(rb"(?:=\w*)?").match(source.data, name.end)
        return Use(source, name, Role.DEFINES, Form.FLAG, (name.start, value.end() if value else name.end))
    return Use(source, name, Role.STORES)
