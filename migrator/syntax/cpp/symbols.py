"""What a C++ file defines for other code to use: macros, functions, and the names of its declarations."""

import re
from typing import NamedTuple

from migrator.memo import remembered
from migrator.source import Source, decode
from migrator.syntax.cpp.functions import (
    Function,
    closing,
    declaration_around,
    functions,
    spans_outside_functions,
    statements,
    words_of,
)
from migrator.syntax.preprocessor import code, directives

_NAME = re.compile(rb"\b[A-Za-z_]\w*")
_MACRO_HEAD = re.compile(rb"(\w+)(?:\(([^)]*)\))?[\s\\]*")
# The last word that each of these captures is a name that is declared.
_DECLARED = (
    re.compile(rb"define[ \t]+(\w+)"),
    re.compile(rb"const(?:expr)?(\s[^;(){}=,]{1,120})[={]"),
    re.compile(rb"using\s+(\w+)\s*="),
    re.compile(rb"typedef(\s[^;{}]{1,200});"),
)
_ENUMERATORS = re.compile(rb"enum\b[^;{}()]{0,100}\{([^{}]*)")
_GIVEN_A_VALUE = re.compile(rb"(\w++)\s*=")
_AFTER_A_DECLARED_NAME = re.compile(rb"\s*(?:=(?!=)|[{;,\[])")
_CLASS_TEMPLATE = re.compile(rb"template\s*<([^;{}]*?)>\s*(?:struct|class)\s[^;{}]*\{")
_TEMPLATE_PARAMETER = re.compile(rb"(?:\A|,)[^,=]*?(\w+)\s*(?==|,|\Z)")


class Macro(NamedTuple):
    """A `#define`, or an `#undef`, which has no body."""

    source: Source
    name: str
    start: int  # of the name
    parameters: tuple[str, ...] | None  # None for a macro that takes none
    body: tuple[int, int] | None

    @property
    def text(self) -> bytes:
        return code(self.source)[slice(*self.body)] if self.body else b""


class Declaration(NamedTuple):
    """A statement outside any function that may declare a constant, a field or a type."""

    source: Source
    name: str
    start: int
    end: int


type Symbol = Macro | Function | Declaration


def likely_names(data: bytes) -> set[str]:
    """The macros, constants and aliases that a file may define. To be fast, this does not skip comments."""
    texts = {text for pattern in _DECLARED for text in pattern.findall(data)}
    names = {decode(name) for text in texts for name in text.split()[-1:]}
    enumerators = b",".join(_ENUMERATORS.findall(data))
    return names.union(map(decode, _GIVEN_A_VALUE.findall(enumerators)))


@remembered
def macros(source: Source) -> dict[str, list[Macro]]:
    """By name, from every branch."""
    found: dict[str, list[Macro]] = {}
    for directive in directives(source):
        head = _MACRO_HEAD.match(code(source), directive.body_start, directive.end)
        if head and directive.keyword in ("define", "undef"):
            name = decode(head[1])
            parameters = (
                None if head[2] is None else tuple(words_of(head[2].replace(b"...", b" __VA_ARGS__")))
            )
            body = (head.end(), directive.end) if directive.keyword == "define" else None
            found.setdefault(name, []).append(Macro(source, name, head.start(), parameters, body))
    return found


@remembered
def functions_by_name(source: Source) -> dict[str, list[Function]]:
    found: dict[str, list[Function]] = {}
    for function in functions(source):
        found.setdefault(function.name, []).append(function)
    return found


@remembered
def names_outside_functions(source: Source) -> dict[str, list[int]]:
    """Where each name stands in the code that belongs to no function and no directive."""
    found: dict[str, list[int]] = {}
    for span in spans_outside_functions(source):
        for name in _NAME.finditer(statements(source), *span):
            found.setdefault(name[0].decode(), []).append(name.start())
    return found


@remembered
def declarations(source: Source, name: str) -> list[Declaration]:
    """The statements in which the name stands as a declared one does. Only a parser can tell for sure."""
    offsets = names_outside_functions(source).get(name, ())
    declaring = (
        each for each in offsets if _AFTER_A_DECLARED_NAME.match(statements(source), each + len(name))
    )
    spans = dict.fromkeys(declaration_around(source, offset) for offset in declaring)
    return [Declaration(source, name, *span) for span in spans]


def is_class_template_parameter(source: Source, name: str, offset: int) -> bool:
    """Whether a class template around this place has such a parameter."""
    heads = (start for start in _class_templates(source).get(name, ()) if start <= offset)
    return any(offset < _end_of_class(source, start) for start in heads)


def is_member(definition: Symbol, class_name: str) -> bool:
    source, text = definition.source, statements(definition.source)
    heads = names_outside_functions(source).get(class_name, ())
    bodies = (
        text.find(b"{", head)
        for head in heads
        if text[max(0, head - 20) : head].split()[-1:] in ([b"struct"], [b"class"])
    )
    return any(0 <= body < definition.start < _end_of_class(source, body) for body in bodies)


@remembered
def _class_templates(source: Source) -> dict[str, list[int]]:
    """The offset of each one's body, by the names of its parameters."""
    found: dict[str, list[int]] = {}
    for head in _CLASS_TEMPLATE.finditer(statements(source)):
        for name in _TEMPLATE_PARAMETER.findall(head[1]):
            found.setdefault(decode(name), []).append(head.end() - 1)
    return found


@remembered
def _end_of_class(source: Source, body: int) -> int:
    return closing(statements(source), body)


def text_of(definition: Symbol) -> bytes:
    """What the name stands for, with the directives inside it."""
    if isinstance(definition, Macro):
        return definition.text
    return code(definition.source)[definition.start : definition.end]
