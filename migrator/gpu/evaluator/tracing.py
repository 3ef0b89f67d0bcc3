"""The evaluator's entry points. Each gives a trace."""

from copy import replace

from migrator.data.releases import Version
from migrator.gpu import heads
from migrator.gpu.compilation import Compilation
from migrator.gpu.evaluator.calls import CALLS, bind, overload, run_body
from migrator.gpu.evaluator.control_flow import STATEMENTS
from migrator.gpu.evaluator.declarations import DECLARATIONS
from migrator.gpu.evaluator.expressions import EXPRESSIONS
from migrator.gpu.evaluator.frame import Frame
from migrator.gpu.events import Context, Entered, Launch, Trace
from migrator.gpu.units import TranslationUnit
from migrator.gpu.values import UNKNOWN, Value
from migrator.memo import remembered
from migrator.source import Source, encode
from migrator.syntax.cpp.expansion import Location
from migrator.syntax.cpp.functions import Function
from migrator.syntax.cpp.snippets import Snippet

_HANDLERS = dict(EXPRESSIONS | DECLARATIONS | STATEMENTS | CALLS)


def _frame(compilation: Compilation, snippet: Snippet) -> Frame:
    return Frame(_HANDLERS, Trace(compilation), snippet)


@remembered
def trace_function(compilation: Compilation, function: Function) -> Trace:
    """With unknown arguments, so that what it shows holds for every caller."""
    traced = _width_free_traces(compilation.unit)
    key = (function, compilation.run.is_device, compilation.run.rocm)
    if key in traced:
        return replace(traced[key], compilation=compilation)
    trace = _traced(compilation, function, skips=True)
    if not trace.asks_the_width and not compilation.asks_the_gpu:
        traced[key] = trace
    return trace


def trace_every_statement(compilation: Compilation, function: Function) -> Trace:
    """For a rewrite, which must also know of the statements that show no fault."""
    return _traced(compilation, function, skips=False)


def _traced(compilation: Compilation, function: Function, skips: bool) -> Trace:
    frame = _frame(compilation, heads.body(compilation, function))
    frame.skips = skips
    frame.trace.function = function
    frame.trace.is_on_host = heads.is_host_only(compilation, function)
    bind(frame, function, [])
    if not frame.variables and b"constexpr" in heads.specifiers(compilation, function):
        frame.context = Context(needs_constant="a `constexpr` function")
    run_body(frame, function)
    return frame.trace


@remembered
def _width_free_traces(unit: TranslationUnit) -> dict[tuple[Function, bool, Version], Trace]:
    """A function that never asks which GPU it is on has the same events on all of them."""
    return {}


def trace_launch(compilation: Compilation, launch: Launch) -> Trace:
    """The kernel, with the arguments and the block of this launch. Empty if the kernel is not at hand."""
    frame = _frame(compilation, launch.code.snippet)
    if kernel := overload(frame, launch.name, launch.arguments):
        calls = (*launch.context.calls, Entered(launch.code, kernel))
        frame.block, frame.context = launch.block, Context(launch.block.threads, calls=calls)
        parameters = bind(frame, kernel, launch.template_arguments, len(launch.arguments))
        for parameter, argument in zip(parameters, launch.arguments, strict=False):
            parameter.value = frame.convert(argument, parameter.type, launch.code.node, "passed as")
        run_body(frame, kernel)
    return frame.trace


def trace_outside(compilation: Compilation, place: Location, purpose: str = "") -> Trace:
    """Code outside any function's body. With a purpose, all of it must be constant."""
    frame = _frame(compilation, Snippet(compilation.tokens(*place), after=";"))
    frame.trace.is_on_host = not purpose
    frame.constant(frame.snippet.root, purpose)
    return frame.trace


def value_of_name(compilation: Compilation, name: str, source: Source) -> Value:
    """What a macro or a constant stands for at the end of a file."""
    end = len(source.data)
    frame = _frame(
        compilation, Snippet(compilation.expanded(encode(name), source, end, end), "const auto _ = ", ";")
    )
    frame.evaluate(frame.snippet.root)
    return frame.variables["_"].value if "_" in frame.variables else UNKNOWN
