"""What a name means where the evaluator meets it: a variable, a constant, a type or a builtin."""

from copy import replace
from typing import NamedTuple

lazy from tree_sitter import Node

from migrator.data.builtins import WIDTHS, Builtin, Kind, builtins
from migrator.gpu.compilation import Compilation
from migrator.gpu.evaluator.arithmetic import either
from migrator.gpu.evaluator.frame import Frame
from migrator.gpu.events import Call, Read, Trace
from migrator.gpu.heads import is_host_only
from migrator.gpu.values import UNKNOWN, Binding, Combined, Const, Origin, Tag, Unknown, Value
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax.cpp.functions import without_template_arguments, words_of
from migrator.syntax.cpp.snippets import Snippet, text_at
from migrator.syntax.cpp.symbols import Declaration, Symbol, is_class_template_parameter, is_member
from migrator.syntax.cpp.types import INT, OPAQUE, UNSIGNED64, standard_type

_MOST_DECLARATIONS = 8  # a name with more is unknown
_QUALIFIERS = frozenset(("const", "volatile", "static", "inline", "constexpr", "typename", "template"))
_TEMPLATE_PARAMETER = Unknown(OPAQUE, (), Tag.TEMPLATE_PARAMETER)
COLLECTIVE = Unknown(OPAQUE, (), Tag.COLLECTIVE)


class QualifiedName(NamedTuple):
    """`a::scope::last<template_arguments>`."""

    last: str
    scope: str = ""
    template_arguments: Node | None = None

    @property
    def builtin(self) -> Builtin | None:
        bare = builtins().get(self.last)
        if not self.scope:
            return bare
        if bare and bare.kind in WIDTHS:
            bare = None  # a class may have a `warpSize` of its own
        return builtins().get(f"{self.scope}::{self.last}") or bare


def name_of(frame: Frame, node: Node) -> QualifiedName:
    """Also evaluates the template arguments of its scopes, which must be constants."""
    scope = ""
    while node.type in ("qualified_identifier", "dependent_name", "dependent_type"):
        outer = node.child_by_field_name("scope")
        if outer and outer.type == "template_type":
            template_arguments(frame, outer.child_by_field_name("arguments"))
            outer = outer.child_by_field_name("name")
        scope, node = text_at(outer) or scope, node.named_children[-1]
    if node.type.startswith("template_"):
        return QualifiedName(
            text_at(node.child_by_field_name("name")), scope, node.child_by_field_name("arguments")
        )
    return QualifiedName(text_at(node), scope)


def template_arguments(frame: Frame, listed: Node | None) -> list[Value]:
    return [frame.constant(each, "a template argument") for each in listed.named_children] if listed else []


def variable_named(frame: Frame, name: QualifiedName) -> Binding | None:
    if not name.scope and name.last in frame.variables:
        return frame.variables[name.last]
    unit = frame.compilation.unit
    if not unit.may_define(name.last) and not name.builtin:
        return None
    source, offset = frame.snippet.start
    is_dependent = bool(name.scope) and name.scope in frame.variables
    if is_dependent or is_class_template_parameter(source, name.scope or name.last, offset):
        return Binding(name.last, OPAQUE, _TEMPLATE_PARAMETER)
    # A host function may be a method, where a field hides the builtin of its name.
    may_be_a_field = bool(name.builtin and frame.function and is_host_only(frame.compilation, frame.function))
    known, key = _globals(frame.compilation), (name.last, name.scope, source, may_be_a_field)
    if key not in known:
        candidates = unit.fields(name.last) if may_be_a_field else unit.definitions(name.last)
        likeliest = [each for each in candidates if is_member(each, name.scope)] if name.scope else []
        likeliest = likeliest or [each for each in candidates if each.source is source]
        variable = declared_by(frame, likeliest) or declared_by(frame, candidates)
        is_a_field = variable is not None and not variable.is_constant and not variable.is_type
        known[key] = None if is_a_field and name.builtin and not may_be_a_field else variable
    return known[key]


@remembered
def _globals(compilation: Compilation) -> dict[tuple[str, str, Source, bool], Binding | None]:
    return {}


def declared_by(frame: Frame, definitions: list[Symbol]) -> Binding | None:
    """What the declarations that this pass reads agree on."""
    declarations = [each for each in definitions if isinstance(each, Declaration)]
    if len(declarations) > _MOST_DECLARATIONS:
        return Binding(declarations[0].name, OPAQUE, UNKNOWN)
    found = (_declared(frame, each).get(each.name) for each in frame.compilation.readable(declarations))
    variables = [variable for variable in found if variable]
    if len(variables) <= 1:
        return next(iter(variables), None)
    first, *others = variables
    if any(other.type != first.type for other in others):
        return Binding(first.name, OPAQUE, UNKNOWN)
    value = first.value
    for other in others:
        value = either(value, other.value)
    return Binding(first.name, first.type, value, is_type=first.is_type, is_constant=first.is_constant)


@remembered
def _variables_by_declaration(compilation: Compilation) -> dict[Declaration, dict[str, Binding]]:
    return {}


def _declared(frame: Frame, declaration: Declaration) -> dict[str, Binding]:
    known = _variables_by_declaration(frame.compilation)
    if declaration not in known:
        known[declaration] = {}  # which is what a declaration finds if it leads back to itself
        tokens = frame.compilation.tokens(declaration.source, declaration.start, declaration.end)
        outer = frame.inner(Snippet(tokens), Trace(frame.compilation))
        outer.evaluate(outer.snippet.root)
        frame.compilation.asks_the_gpu |= outer.trace.asks_the_width
        for variable in outer.variables.values():
            # If this is no constant, the error is here, and not at each use.
            if variable.value.builtin:
                variable.value = replace(variable.value, origins=())
        known[declaration] = outer.variables
    return known[declaration]


def read_name(frame: Frame, node: Node) -> Value:
    # Most names are local variables of which nothing is known.
    local = frame.variables.get(text_at(node))
    if local and local.deferred:
        initialize, local.deferred = local.deferred, None
        initialize()
    if local and isinstance(local.value, Unknown):
        local.is_read = True
        return local.value
    name = name_of(frame, node)
    variable, builtin = variable_named(frame, name), name.builtin
    if name.template_arguments:
        # `lane < warpSize && n > (m)` can be parsed as a template.
        if name.last in frame.variables:
            return UNKNOWN
        arguments = template_arguments(frame, name.template_arguments)
        if builtin and builtin.kind is Kind.COLLECTIVE and len(arguments) == 1:
            return COLLECTIVE
    if variable:
        variable.is_read = True
        value = variable.value
    elif builtin and builtin.kind in WIDTHS:
        value = width(frame, node, builtin)
    elif name.last.isupper() and (switch := frame.compilation.switch(name.last)) is not None:
        return Const(INT, (), switch)
    else:
        if frame.compilation.unit.may_define(name.last):
            frame.trace.events.append(Call(frame.code(node), frame.context, name.last, []))
        return UNKNOWN
    is_telling = isinstance(value, Const) and (value.builtin or name.last not in frame.variables)
    if is_telling or isinstance(value, Combined):
        frame.trace.events.append(Read(frame.code(node), frame.context, value))
    return value


def width(frame: Frame, node: Node, builtin: Builtin) -> Const:
    return Const(INT, (Origin(frame.code(node), frame.lanes, builtin.name, builtin),), frame.lanes)


def read_type(frame: Frame, node: Node) -> Value:
    """An unknown value of this type. A template argument that is parsed as a type may be a constant."""
    if node.type in ("type_descriptor", "dependent_type"):
        value = frame.evaluate(node.child_by_field_name("type") or node.named_children[-1])
        is_pointer = b"*" in without_template_arguments(node.text or b"")
        return Unknown(value.type._replace(is_pointer=True), ()) if is_pointer else value
    text = text_at(node)
    if "<" not in text and (type := standard_type(text)):
        return Unknown(type, ())
    if text == "gfx_wave::mask64_t":
        return Unknown(UNSIGNED64, ())
    return read_name(frame, node)


def type_of_words(frame: Frame, text: bytes) -> Value:
    """For a function's result, whose type stands among specifiers and macros that no grammar knows."""
    words = [word for word in words_of(without_template_arguments(text)) if word not in _QUALIFIERS]
    if b"*" in text or b"enable_if" in text or not words:
        return UNKNOWN
    if type := standard_type(" ".join(words)):
        return Unknown(type, ())
    aliases = (variable_named(frame, QualifiedName(word)) for word in reversed(words))
    return next((alias.value for alias in aliases if alias and alias.is_type), UNKNOWN)
