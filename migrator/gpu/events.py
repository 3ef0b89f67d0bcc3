"""What the evaluator records as it goes through a function. A wave rule is a query over these."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from migrator.data.builtins import Builtin
from migrator.gpu.compilation import Compilation
from migrator.gpu.values import EVERY_THREAD, THREADS, Binding, Origin, Shape, Threads, Value
from migrator.syntax.cpp.functions import Function
from migrator.syntax.cpp.snippets import Code
from migrator.syntax.cpp.types import Type


class Entered(NamedTuple):
    """A call that the evaluator has followed."""

    call: Code
    function: Function


class Context(NamedTuple):
    """The circumstances in which a piece of code runs."""

    threads: Threads = EVERY_THREAD  # those that may get here
    guards: tuple[Origin, ...] = ()  # the origins of the tests that picked them
    calls: tuple[Entered, ...] = ()  # outermost first
    loop: Code | None = None
    needs_constant: str = ""  # such as "an array bound"
    is_dependent: bool = False  # in one of two branches between which an unknown template argument chooses
    is_in_lambda: bool = False  # one that may be device code, whatever the function around it is

    @property
    def has_upper_lanes(self) -> bool:
        """Whether any of lanes 32 to 63 of a 64-lane wave gets here."""
        return not self.threads.isdisjoint(_UPPER_LANES)

    @property
    def leaders(self) -> tuple[int, int] | None:
        """If just one lane of each group of 32 or 64 gets here: the size of the groups, and that lane."""
        lane = min(self.threads, default=0)
        groups = (group for group in (32, 64) if self.threads == frozenset(THREADS[lane::group]))
        return next(((group, lane) for group in groups if lane < group), None)


_UPPER_LANES = frozenset(thread for thread in THREADS if thread % 64 >= 32)


@dataclass(slots=True)
class Event:
    code: Code
    context: Context

    @property
    def outermost(self) -> Code:
        """The code of the traced function itself that leads to the event."""
        return self.context.calls[0].call if self.context.calls else self.code


@dataclass(slots=True)
class Read(Event):
    """A name, a literal or a call gives a constant, or a value that was gathered from other lanes."""

    value: Value


@dataclass(slots=True)
class Operation(Event):
    """A binary operator meets a lane mask, a swap's result or something that depends on the thread."""

    op: str
    left: Value
    right: Value
    result: Value


@dataclass(slots=True)
class Conversion(Event):
    """A lane mask is converted to an integer type."""

    value: Value
    type: Type
    how: str  # such as "returned as"
    variable: Binding | None  # if it is kept in a local variable


@dataclass(slots=True)
class Index(Event):
    """An element is picked by something that depends on the thread."""

    array: Binding | None
    index: Value
    length: Value | None
    stored: Value | None = None  # None for a read


@dataclass(slots=True)
class Loop(Event):
    """A loop's counter starts at something that depends on the thread, and grows by a constant."""

    start: Value
    step: Value


@dataclass(slots=True)
class Call(Event):
    """A call of anything but a builtin, or a function's name as a value."""

    name: str
    arguments: list[Value]
    is_followed: bool = False


@dataclass(slots=True)
class Launch(Event):
    name: str
    template_arguments: list[Value]
    arguments: list[Value]
    block: Shape


@dataclass(slots=True)
class BuiltinCall(Event):
    builtin: Builtin
    mask: Value | None
    arguments: list[Value]  # after the mask


@dataclass(slots=True)
class Shuffle(BuiltinCall):
    operand: Value  # the source lane or the distance
    width: Value | None


@dataclass(slots=True)
class FailedAssertion(Event):
    """An `assert` or a `static_assert` that holds in no thread."""

    value: Value


@dataclass(slots=True)
class InlineAssembly(Event):
    text: bytes


@dataclass(slots=True)
class Trace:
    """The events of one function in one compiler pass, with those of the functions that it calls."""

    compilation: Compilation
    function: Function | None = None
    is_on_host: bool = False  # true for a host function, and for a declaration outside any function
    events: list[Event] = field(default_factory=list)
    steps: int = 0
    asks_the_width: bool = False
    # The result and the parameters of each call that was followed.
    results: dict[tuple[object, ...], tuple[Value, list[Binding]]] = field(default_factory=dict)

    @property
    def lanes(self) -> int:
        return self.compilation.run.lanes

    def of[Wanted: Event](self, kind: type[Wanted]) -> Iterator[Wanted]:
        return (event for event in self.events if isinstance(event, kind))
