"""The places where a C++ file declares a given name, and where each gives the name's type or value."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property

from migrator.memo import remembered
from migrator.source import Source, decode, encode
from migrator.syntax.cpp_names.paths import KEYWORDS, NamePath, path_ending_at
from migrator.syntax.cpp_names.scopes import Braces, BracesKind, braces_at
from migrator.syntax.cpp_names.tokens import CppToken, Tokens, tokens
from migrator.syntax.preprocessor import Directive, directives

_AROUND_A_TYPE = ("const", "volatile", "&", "&&", "*", "__restrict__", "__restrict")
_AFTER_A_DECLARED_NAME = (";", ",", "=", "(", ")", "{", "[", ":")
_BEFORE_A_TYPE = (*";{}#(,:>", "", *(KEYWORDS - {"return", "else", "case", "throw", "and", "or", "not"}))
_WORD = re.compile(rb"\w+")
_BODY_OR_END = re.compile(rb"[;{]")
# A name that follows one of these is used there, and not declared.
_BEFORE_A_USE = frozenset((".", "->", "(", "[", "=", "==", "<", "+", "-", "/", "!", "?", ";", "}", "return"))
_LONGEST_LIST = 100


class Declares(Enum):
    ALIAS = auto()  # of a type or a namespace; also a using-declaration
    MACRO = auto()
    NAMESPACE = auto()
    CLASS = auto()
    TEMPLATE_PARAMETER = auto()
    OBJECT = auto()  # a variable, a parameter, a function or an enumerator


class NameDeclaration:
    def __init__(self, source: Source, kind: Declares, start: int, meaning: NamePath = ()) -> None:
        self.source = source
        self.kind = kind
        self.start = start  # of the name
        # What an alias stands for, an object's type, or the initializer of an `auto` variable.
        self.meaning = meaning

    @cached_property
    def braces(self) -> Braces | None:
        """Those of its scope. An enumerator belongs to the scope around its `enum`."""
        braces = braces_at(self.source, self.start)
        return braces.parent if braces and braces.kind is BracesKind.ENUM else braces

    @property
    def is_using_declaration(self) -> bool:
        return bool(self.meaning) and self.meaning[-1].start == self.start

    @cached_property
    def is_parameter(self) -> bool:
        """Of a template or a function, or the variable of a loop."""
        if self.kind is not Declares.OBJECT:
            return self.kind is Declares.TEMPLATE_PARAMETER
        text = tokens(self.source)
        head = text.text[text.statement_start(self.start) : self.start]
        return head.count(b"(") > head.count(b")")

    @cached_property
    def is_local(self) -> bool:
        if self.kind is Declares.MACRO:
            return False
        return self.is_parameter or (self.braces is not None and self.braces.kind is BracesKind.BLOCK)

    @cached_property
    def scope(self) -> range:
        """The offsets in its file at which the name needs no qualifier."""
        if self.is_parameter:
            return range(self.start, self._end_of_body())
        if self.braces and self.braces.kind is BracesKind.CLASS:
            return range(self.braces.start, self.braces.end)
        return range(self.start, self.braces.end if self.braces and self.is_local else len(self.source.data))

    def _end_of_body(self) -> int:
        """Where the function, class or loop ends that this is a parameter of."""
        text, position = tokens(self.source), self.start
        while (found := _BODY_OR_END.search(text.text, position)) and found[0] == b"{":
            body = braces_at(self.source, found.start())
            position = min(body.end + 1, len(text.text)) if body else found.end()
            if text.after(position).text not in (",", "{", ")"):  # those go on with a list of initializers
                return position
        return found.start() if found else position


@remembered
def declarations(source: Source, name: str) -> list[NameDeclaration]:
    if encode(name) not in source.data:
        return []
    text = tokens(source)
    words = (CppToken(name, start, start + len(name)) for start in text.offsets_of(name))
    found = (_declaration(source, text, word) for word in words)
    return sorted([*_macros(source, name), *filter(None, found)], key=lambda each: each.start)


@remembered
def _macro_definitions(source: Source) -> dict[str, list[Directive]]:
    found: dict[str, list[Directive]] = {}
    for directive in directives(source) if b"define" in source.data else ():
        if directive.keyword == "define" and (name := _WORD.match(source.data, directive.body_start)):
            found.setdefault(decode(name[0]), []).append(directive)
    return found


def _macros(source: Source, name: str) -> Iterator[NameDeclaration]:
    for directive in _macro_definitions(source).get(name, ()):
        takes_arguments = source.data.startswith(b"(", directive.body_start + len(name))
        body = () if takes_arguments else path_ending_at(source, directive.end)
        yield NameDeclaration(source, Declares.MACRO, directive.body_start, body)


def _declaration(source: Source, text: Tokens, word: CppToken) -> NameDeclaration | None:
    previous = text.before(word.start)
    if previous.text in _BEFORE_A_USE:
        return None
    following = text.after(word.end)

    def declared(kind: Declares, meaning: NamePath = ()) -> NameDeclaration:
        return NameDeclaration(source, kind, word.start, meaning)

    if previous.text == "::":
        path = path_ending_at(source, word.end) if following.text == ";" else ()
        return declared(Declares.ALIAS, path) if path and is_using_declaration(source, path) else None
    if previous.text in ("using", "namespace") and following.text == "=":
        return declared(Declares.ALIAS, _type_ending_at(source, text.text.find(b";", word.end)))
    if previous.text == "namespace":
        return declared(Declares.NAMESPACE) if following.text in ("{", "::") else None
    if previous.text in ("class", "typename") and following.text in (",", ">", "="):
        return declared(Declares.TEMPLATE_PARAMETER)
    if previous.text in ("class", "struct", "union"):
        return declared(Declares.CLASS) if following.text in ("{", ":", "<", "final") else None
    if previous.text in ("{", ",") and following.text in ("=", ",", "}"):
        braces = braces_at(source, word.start)
        if braces and braces.kind is BracesKind.ENUM:
            return declared(Declares.OBJECT)
    type_ = _declared_type(source, text, word) if following.text in _AFTER_A_DECLARED_NAME else ()
    if not type_:
        return None
    if b"typedef" in text.text[text.statement_start(word.start) : word.start]:
        return declared(Declares.ALIAS, type_)
    return declared(Declares.OBJECT, _initializer(source, following) if type_[0].name == "auto" else type_)


def is_using_declaration(source: Source, path: NamePath) -> bool:
    """True for the path in `using Base::name;`."""
    text = tokens(source)
    previous = text.before(path[0].start)
    while previous.text in ("::", "typename"):
        previous = text.before(previous.start)
    return previous.text == "using" and text.after(path[-1].end).text == ";"


def _type_ending_at(source: Source, end: int) -> NamePath:
    text = tokens(source)
    token = text.before(max(end, 0))
    while token.text in _AROUND_A_TYPE:
        token = text.before(token.start)
    return path_ending_at(source, token.end)


def _declared_type(source: Source, text: Tokens, word: CppToken) -> NamePath:
    """Empty where the word is used, and not declared."""
    start = word.start
    for _ in range(_LONGEST_LIST):
        # In `T a, b(1), c;` the type stands before the first name.
        comma = text.before(start)
        earlier = path_ending_at(source, comma.start) if comma.text == "," else ()
        if len(earlier) != 1:
            break
        start = earlier[0].start
    path = _type_ending_at(source, start)
    is_a_value = any(part.joint in (".", "->") or (part.calls and part.name != "decltype") for part in path)
    if not path or is_a_value:
        return ()
    leading = text.before(path[0].start)
    is_at_a_start = leading.text in _BEFORE_A_TYPE or leading.text == "::"
    is_after_a_specifier = leading.text.isidentifier() and leading.text not in KEYWORDS
    return path if is_at_a_start or is_after_a_specifier else ()


def _initializer(source: Source, equals: CppToken) -> NamePath:
    text = tokens(source)
    path = path_ending_at(source, max(0, text.text.find(b";", equals.end))) if equals.text == "=" else ()
    return path if path and path[0].start == text.after(equals.end).start else ()


def class_body(declaration: NameDeclaration) -> Braces | None:
    brace = tokens(declaration.source).text.find(b"{", declaration.start)
    return braces_at(declaration.source, brace) if brace >= 0 else None


def base_classes(declaration: NameDeclaration) -> list[NamePath]:
    """In reverse order."""
    source, body = declaration.source, class_body(declaration)
    text, found = tokens(source), []
    end = body.start if body else 0
    while (path := path_ending_at(source, end)) and path[0].start > declaration.start:
        found.append(path)
        token = text.before(path[0].start)
        while token.text in ("public", "protected", "private", "virtual", "::"):
            token = text.before(token.start)
        end = token.start
    return [path for path in found if path[0].name != "final"]
