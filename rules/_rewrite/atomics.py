"""Replaces a hand-written float atomic add, or an unsafe one, by the kernel set's."""

lazy from tree_sitter import Node

from migrator.data.builtins import Kind, builtins
from migrator.findings import Edit, Fix
from migrator.gpu.gpu_file import GpuFile
from migrator.gpu.heads import body, signature
from migrator.syntax.cpp.expansion import Location
from migrator.syntax.cpp.functions import words_of
from migrator.syntax.cpp.snippets import descendants, text_at

from .offering import NotRewritten
from .placing import function_around, with_kernel_set

# All that a loop needs in order to add. Any other node means that it does more.
_PLAIN_NODES = frozenset(
    """compound_statement expression_statement do_statement while_statement break_statement return_statement
    declaration init_declarator pointer_declarator abstract_pointer_declarator type_qualifier type_descriptor
    primitive_type sized_type_specifier placeholder_type_specifier auto identifier true condition_clause
    parenthesized_expression binary_expression cast_expression pointer_expression argument_list
    template_function template_argument_list""".split()  # noqa: SIM905
)


def rewrite_unsafe_add(file: GpuFile, call: Location) -> Fix:
    function_around(file, call)
    name = words_of(call.source.data[call.start : call.end])[0]
    edit = Edit(call.source.path, call.start, call.start + len(name), "gfx_wave::atomic_add")
    return with_kernel_set(file, [edit], "Also right on managed and pinned memory.")


def rewrite_swap_loop(file: GpuFile, loop: Location) -> Fix:
    """Only for a function `add(float* address, float value)` that is nothing but the loop."""
    function = function_around(file, loop)
    snippet = body(file.device(64), function)
    block = snippet.root.children[0]
    parameters = [words_of(each.text or b"") for each in signature(file.device(64), function)[2]]
    are_floats = len(parameters) == 2 and all({"float", "double"} & set(each) for each in parameters)
    # The kernel set itself calls `atomicAdd`.
    if (
        not are_floats
        or function.name == "atomicAdd"
        or snippet.has_macros
        or not _only_adds(block, parameters[1][-1])
    ):
        raise NotRewritten("the function is more than an add of one value to one address")
    first, last = block.named_children[0], block.named_children[-1]
    call = f"gfx_wave::atomic_add({parameters[0][-1]}, {parameters[1][-1]});"
    text = f"return {call}" if last.type == "return_statement" else call
    edit = Edit(file.source.path, function.body + first.start_byte, function.body + last.end_byte, text)
    return with_kernel_set(file, [edit], "This compares bits, so it also ends on NaN.")


def _only_adds(block: Node, value: str) -> bool:
    """True if the only use of `value` is the only sum, and at most the old value is returned."""
    nodes = descendants(block)
    sums = [
        each
        for each in nodes
        if each.type == "binary_expression" and each.children[1].type not in ("==", "!=")
    ]
    uses = [each for each in nodes if each.type == "identifier" and text_at(each) == value]
    returns = [each for each in nodes if each.type == "return_statement"]
    return (
        all(map(_is_plain, nodes))
        and len(sums) == 1
        and [each.parent for each in uses] == sums
        and all(
            each == block.named_children[-1] and _gives_the_old_value(each, sums[0], nodes)
            for each in returns
        )
    )


def _is_plain(node: Node) -> bool:
    if node.type == "call_expression":
        callee = text_at(node.children[0])
        builtin = builtins().get(callee)
        is_a_cast = callee.startswith("reinterpret_cast") or (
            builtin and builtin.kind in (Kind.AS_FLOAT, Kind.AS_INTEGER)
        )
        return bool(is_a_cast or (builtin and builtin.kind is Kind.SWAP and builtin.replacement))
    if node.type == "if_statement":
        return words_of(node.children[-1].text or b"") == ["break"]
    if node.type == "assignment_expression":
        return node.children[0].type == "identifier" and node.children[1].type == "="
    return node.type in _PLAIN_NODES


def _gives_the_old_value(statement: Node, addition: Node, nodes: list[Node]) -> bool:
    """True unless the variable that is returned holds the sum, or no variable is."""
    returned = set(words_of(statement.text or b"")) - builtins().keys() - {"return"}
    holder = addition
    while holder.parent and holder.type not in ("init_declarator", "assignment_expression"):
        holder = holder.parent
    holds_the_sum = b"atomicCAS" not in (holder.text or b"") and text_at(holder.children[0]) in returned
    assigned = {text_at(each.children[0]) for each in nodes if each.type == "assignment_expression"}
    return len(returned) == 1 and returned <= assigned and not holds_the_sum
