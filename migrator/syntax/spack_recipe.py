"""Reads a Spack recipe with libcst. Nothing in it is run."""

import re
from itertools import pairwise
from typing import Any, NamedTuple

import libcst as cst
from libcst.metadata import ByteSpanPositionProvider, MetadataWrapper

from migrator.memo import remembered
from migrator.source import Source

type Span = tuple[int, int]
_STRINGS = (cst.SimpleString, cst.FormattedString, cst.ConcatenatedString)
_BOUNDS = frozendict({cst.GreaterThanEqual: True, cst.LessThan: False})


class Guard(NamedTuple):
    """Code that runs only where a spec holds, or only where it does not."""

    span: Span
    spec: str
    holds: bool = True


class Literal(NamedTuple):
    span: Span  # of the whole string, with any parts joined to it
    stands_alone: bool  # a conditional expression fits here without parentheses


class Dependency(NamedTuple):
    spec: str
    offset: int
    when: str = ""


class Assembly(NamedTuple):
    """An expression whose value is joined to the prefix of a name."""

    start: int
    end: int
    is_upper_cased: bool


class Method(NamedTuple):
    start: int  # with its decorators
    body: int  # `self.spec` exists from here on
    end: int


class Recipe(NamedTuple):
    versions: list[str]
    dependencies: list[Dependency]
    guards: list[Guard]
    literals: list[Literal]
    assemblies: list[Assembly]
    methods: list[Method]

    def guards_at(self, offset: int) -> list[Guard]:
        return [guard for guard in self.guards if guard.span[0] <= offset < guard.span[1]]

    def method_at(self, offset: int) -> Method | None:
        return next((method for method in self.methods if method.body <= offset < method.end), None)


class _Wrapper(MetadataWrapper):
    def visit_batched(self, visitors: Any, *hooks: Any, **named: Any) -> cst.CSTNode:
        """libcst walks the whole tree for no visitor at all, which is a third of the time."""
        return super().visit_batched(visitors, *hooks, **named) if visitors else self.module


@remembered
def read(source: Source, of_interest: str, prefix: str) -> Recipe | None:
    """None for a file that is not valid Python.

    Only the statements that match the pattern `of_interest` are read. Assemblies are those with this prefix.
    """
    # libcst counts bytes of its own UTF-8, so it gets ASCII of the file's length.
    text = re.sub(rb"[\x80-\xff]", b"_", source.data).decode()
    try:
        module = cst.parse_module(text)
    except cst.ParserSyntaxError:
        return None
    reader = _Reader(text, of_interest, prefix)
    _Wrapper(module, unsafe_skip_copy=True).visit(reader)
    return reader.recipe


def _text(node: cst.CSTNode | None) -> str:
    """A string's value. What an f-string fills in becomes a question mark."""
    if isinstance(node, cst.FormattedString):
        return "".join(
            part.value if isinstance(part, cst.FormattedStringText) else "?" for part in node.parts
        )
    if isinstance(node, cst.ConcatenatedString):
        return _text(node.left) + _text(node.right)
    return node.raw_value if isinstance(node, cst.SimpleString) else "?" if node else ""


def _called(node: cst.CSTNode) -> tuple[str, str]:
    """The name of a called function, and the text of its first argument."""
    if not isinstance(node, cst.Call):
        return "", ""
    name = node.func.attr if isinstance(node.func, cst.Attribute) else node.func
    return name.value if isinstance(name, cst.Name) else "", _text(node.args[0].value if node.args else None)


def _about(node: cst.BaseExpression) -> str:
    """`^mpi` for `spec["mpi"].x`, and nothing for the package's own spec."""
    inner = node.value if isinstance(node, cst.Attribute) else node
    index = inner.slice[0].slice if isinstance(inner, cst.Subscript) else None
    return f"^{_text(index.value)}" if isinstance(index, cst.Index) else ""


def _specs(test: cst.BaseExpression, holds: bool) -> list[tuple[str, bool]]:
    """What is known of the spec when a test has this result."""
    if isinstance(test, cst.UnaryOperation) and isinstance(test.operator, cst.Not):
        return _specs(test.expression, not holds)
    if isinstance(test, cst.BooleanOperation) and isinstance(test.operator, cst.And) == holds:
        return _specs(test.left, holds) + _specs(test.right, holds)
    if isinstance(test, cst.Call) and _called(test)[0] == "satisfies":
        return [(_about(test.func) + _called(test)[1], holds)]
    if isinstance(test, cst.Comparison) and len(test.comparisons) == 1:
        operator, right = test.comparisons[0].operator, test.comparisons[0].comparator
        if isinstance(operator, (cst.In, cst.NotIn)) and isinstance(test.left, _STRINGS):
            return [(_about(right) + _text(test.left), holds == isinstance(operator, cst.In))]
        if type(operator) in _BOUNDS and _called(right)[0] in ("Version", "ver"):
            return [(f"{_about(test.left)}@{_called(right)[1]}:", holds == _BOUNDS[type(operator)])]
    return []


class _Reader(cst.CSTVisitor):
    METADATA_DEPENDENCIES = (ByteSpanPositionProvider,)

    def __init__(self, text: str, of_interest: str, prefix: str) -> None:
        super().__init__()
        self._text = text
        self._of_interest = re.compile(of_interest)
        self._prefix = prefix
        self.recipe = Recipe([], [], [], [], [], [])
        self._path: list[cst.CSTNode] = []

    def on_visit(self, node: cst.CSTNode) -> bool:
        is_outermost_string = isinstance(node, _STRINGS) and not isinstance(self._path[-1], _STRINGS)
        if is_outermost_string:
            self._literal(node)
        self._path.append(node)
        if isinstance(node, cst.SimpleStatementLine):
            return self._of_interest.search(self._text, *self._span(node)) is not None
        return not isinstance(node, cst.BaseParenthesizableWhitespace) and super().on_visit(node)

    def on_leave(self, original_node: cst.CSTNode) -> None:
        self._path.pop()

    def _span(self, node: cst.CSTNode) -> Span:
        span = self.get_metadata(ByteSpanPositionProvider, node)
        return span.start, span.start + span.length

    def _guard(self, node: cst.CSTNode | None, specs: list[tuple[str, bool]]) -> None:
        if node:
            self.recipe.guards.extend(Guard(self._span(node), *spec) for spec in specs)

    def _literal(self, node: cst.CSTNode) -> None:
        parent = self._path[-1]
        stands_alone = isinstance(parent, (cst.Arg, cst.Element, cst.Assign, cst.Return))
        row = next((each for each in reversed(self._path[-3:]) if isinstance(each, cst.DictElement)), None)
        self.recipe.literals.append(Literal(self._span(node), stands_alone))
        # A row may carry the versions for which it holds: ("navi1100", "@4.1:").
        if row and row.key is not node and _text(node).startswith("@"):
            self._guard(row, [(_text(node), True)])

    def visit_If(self, node: cst.If) -> None:
        self._guard(node.body, _specs(node.test, True))
        self._guard(node.orelse, _specs(node.test, False))

    def visit_IfExp(self, node: cst.IfExp) -> None:
        self._guard(node.body, _specs(node.test, True))
        self._guard(node.orelse, _specs(node.test, False))

    def visit_With(self, node: cst.With) -> None:
        calls = [_called(item.item) for item in node.items]
        self._guard(node.body, [(spec, True) for name, spec in calls if name == "when"])
        self._guard(node.body, [(_when(item.item), True) for item in node.items if _when(item.item)])

    def visit_FunctionDef(self, node: cst.FunctionDef) -> None:
        calls = [_called(decorator.decorator) for decorator in node.decorators]
        self._guard(node.body, [(spec, True) for name, spec in calls if name == "when"])
        if [parameter.name.value for parameter in node.params.params[:1]] == ["self"]:
            start = self._span(node.decorators[0] if node.decorators else node)[0]
            self.recipe.methods.append(Method(start, *self._span(node.body)))

    def visit_Call(self, node: cst.Call) -> None:
        name, first = _called(node)
        if name == "version":
            self.recipe.versions.append(first)
        elif name == "depends_on":
            self.recipe.dependencies.append(Dependency(first, self._span(node)[0], _when(node)))
        elif name == "format" and isinstance(node.func, cst.Attribute) and node.args:
            is_for_the_option = re.fullmatch(rf"[^{{]*{self._prefix}\{{0?\}}.*", _text(node.func.value))
            if is_for_the_option:
                self._assembly(node.args[0].value)

    def visit_BinaryOperation(self, node: cst.BinaryOperation) -> None:
        if _text(node.left).endswith((self._prefix, f"{self._prefix}%s", f"{self._prefix}%s=ON")):
            self._assembly(node.right)

    def visit_FormattedString(self, node: cst.FormattedString) -> None:
        for text, filled in pairwise(node.parts):
            is_prefix = isinstance(text, cst.FormattedStringText) and text.value.endswith(self._prefix)
            if is_prefix and isinstance(filled, cst.FormattedStringExpression):
                self._assembly(filled.expression)

    def _assembly(self, fragment: cst.BaseExpression) -> None:
        if (
            isinstance(fragment, cst.Call)
            and _called(fragment)[0] == "upper"
            and isinstance(fragment.func, cst.Attribute)
        ):
            self.recipe.assemblies.append(Assembly(*self._span(fragment.func.value), is_upper_cased=True))
        elif isinstance(fragment, (cst.Name, cst.Attribute, cst.Subscript)):
            self.recipe.assemblies.append(Assembly(*self._span(fragment), is_upper_cased=False))


def _when(node: cst.CSTNode) -> str:
    arguments = node.args if isinstance(node, cst.Call) else ()
    named = [each for each in arguments if each.keyword and each.keyword.value == "when"]
    is_dependency = _called(node)[0] == "depends_on"
    second = [each for each in arguments[1:2] if is_dependency and not each.keyword]
    return next((_text(each.value) for each in named + second), "")
