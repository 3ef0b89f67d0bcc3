"""The evaluator's state inside one function, and its one step: the value of a node."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import replace

lazy from tree_sitter import Node

from migrator.gpu.evaluator.arithmetic import converted, either, truth_of
from migrator.gpu.events import Context, Conversion, FailedAssertion, Trace
from migrator.gpu.values import UNKNOWN, Binding, Mask, Origin, Shape, Threads, Value
from migrator.syntax.cpp.functions import Function
from migrator.syntax.cpp.snippets import Code, Snippet
from migrator.syntax.cpp.types import OPAQUE, Type

type Handler = Callable[[Frame, Node], Value]

_DEEPEST = 200  # what is nested deeper is unknown


class Frame:
    def __init__(self, handlers: Mapping[str, Handler], trace: Trace, snippet: Snippet) -> None:
        self.compilation = trace.compilation
        self.trace = trace
        self.snippet = snippet
        self.context = Context()
        self.function: Function | None = None  # None for a declaration outside any function
        self.block: Shape | None = None  # known only for a kernel that is traced from its launch
        self.result_type = OPAQUE
        self.results: list[Value] = []
        self.variables: dict[str, Binding] = {}
        self.skips = True  # whether statements that cannot matter are passed over
        self._handlers = handlers
        self._depth = 0
        self._changed: dict[Binding, Value] = {}  # the earlier values of what the current branch assigns

    @property
    def lanes(self) -> int:
        self.trace.asks_the_width = True
        return self.trace.lanes

    def inner(self, snippet: Snippet, trace: Trace | None = None) -> Frame:
        """A frame for other code that this code leads to."""
        frame = Frame(self._handlers, trace or self.trace, snippet)
        frame.block, frame._depth = self.block, self._depth + 3
        return frame

    def evaluate(self, node: Node | None) -> Value:
        if node is None or self._depth > _DEEPEST:
            return UNKNOWN
        self.trace.steps += 1
        self._depth += 1
        value = self._handlers.get(node.type, evaluate_parts)(self, node)
        self._depth -= 1
        return value

    def field(self, node: Node, name: str) -> Value:
        return self.evaluate(node.child_by_field_name(name))

    def code(self, node: Node) -> Code:
        return Code(self.snippet, node)

    def constant(self, node: Node | None, purpose: str) -> Value:
        """Evaluates what C++ needs at compile time."""
        outer = self.context.needs_constant
        self.context = self.context._replace(needs_constant=outer or purpose)
        value = self.evaluate(node)
        self.context = self.context._replace(needs_constant=outer)
        return value

    def convert(
        self, value: Value, type: Type, node: Node, how: str, variable: Binding | None = None
    ) -> Value:
        if isinstance(value, Mask) and type.is_integer:
            self.trace.events.append(Conversion(self.code(node), self.context, value, type, how, variable))
        return converted(value, type)

    def cast(self, value: Value, type: Type, node: Node) -> Value:
        return self.convert(value, type, node, "cast to") if type.bits else replace(value, type=type)

    def assign(self, variable: Binding, value: Value) -> None:
        self._changed.setdefault(variable, variable.value)
        variable.value = value

    def keep_only(self, threads: Threads) -> None:
        """The other threads do not get past this point."""
        self.context = self.context._replace(threads=self.context.threads & threads)

    def assume(self, assertion: Node, value: Value) -> None:
        holding = truth_of(value).may_hold
        if not holding:
            self.trace.events.append(FailedAssertion(self.code(assertion), self.context, value))
        self.keep_only(holding)

    def branch(
        self, node: Node | None, threads: Threads, guards: tuple[Origin, ...], is_certain: bool = False
    ) -> tuple[Value, Threads]:
        """Evaluates code that only these threads run. Returns its value, and the threads that get through."""
        outer, changed_before = self.context, self._changed
        threads &= outer.threads
        if not threads or node is None:
            return UNKNOWN, threads
        is_narrower = len(threads) < len(outer.threads)
        self.context = outer._replace(threads=threads, guards=guards if is_narrower else outer.guards)
        self._changed = {}
        value = self.evaluate(node)
        for variable, earlier in self._changed.items():
            changed_before.setdefault(variable, earlier)
            if not is_certain:
                variable.value = either(variable.value, earlier)
        through = self.context.threads
        self.context, self._changed = outer, changed_before
        return value, through

    @contextmanager
    def scope(self) -> Iterator[None]:
        outer = self.variables
        self.variables = dict(outer)
        yield
        self.variables = outer


def evaluate_parts(frame: Frame, node: Node) -> Value:
    """For a node with no meaning of its own, or one that the parser did not understand."""
    for part in node.named_children:
        if not frame.context.threads:
            break
        frame.evaluate(part)
    return UNKNOWN


def evaluate_last(frame: Frame, node: Node) -> Value:
    """For a node that has the value of its last part, as parentheses and the comma operator do."""
    value: Value = UNKNOWN
    for part in node.named_children:
        value = frame.evaluate(part)
    return value
