"""What a function's head says, once its macros are expanded: where it runs, and what it takes."""

import re

lazy from tree_sitter import Node

from migrator.gpu.compilation import Compilation
from migrator.memo import remembered
from migrator.syntax.cpp.functions import Function, without_template_arguments, words_of
from migrator.syntax.cpp.snippets import Snippet
from migrator.syntax.cpp.symbols import text_of
from migrator.syntax.cpp.types import standard_type

_TEMPLATE_HEAD = re.compile(rb"template\s*<(?:[^<>]|<(?:[^<>]|<[^<>]*>)*>)*>")
_ONLY_ON_DEVICE = re.compile(rb"hreadIdx|__syncthreads|__shfl|__ballot")
_KERNEL_MARKS = frozenset(("__global__", "__kernel", "kernel"))
_PLAIN_SPECIFIERS = frozenset(
    ("static", "inline", "extern", "virtual", "explicit", "friend", "const", "template", "typename", "struct")
) | {"__host__", "__forceinline__", "__inline__", "public", "private", "protected"}


@remembered
def specifiers(compilation: Compilation, function: Function) -> bytes:
    """All that stands before the function's name, but for its template parameters and its class."""
    tokens = compilation.tokens(function.source, function.start, function.name_start)
    text = "".join(token.text for token in tokens).encode("latin-1")
    return re.sub(rb"(?:\w+\s*(?:<[^<>]*>\s*)?::\s*)+\Z", b"", _TEMPLATE_HEAD.sub(b" ", text))


def is_kernel(compilation: Compilation, function: Function) -> bool:
    return not _KERNEL_MARKS.isdisjoint(words_of(specifiers(compilation, function)))


def is_device_only(compilation: Compilation, function: Function) -> bool:
    words = words_of(specifiers(compilation, function))
    return is_kernel(compilation, function) or ("__device__" in words and "__host__" not in words)


@remembered
def is_host_only(compilation: Compilation, function: Function) -> bool:
    """True if the head has a type and nothing else: an unknown macro may stand for `__device__`."""
    text = without_template_arguments(specifiers(compilation, function))
    words = words_of(re.sub(rb"\w+\s*::|\[\[.*?\]\]", b" ", text))
    others = [word for word in words if word not in _PLAIN_SPECIFIERS]
    if "__host__" in words:
        return "__device__" not in words
    if (
        not function.name
        or "__device__" in words
        or "constexpr" in words
        or function.source.name.endswith(".cl")
    ):
        return False
    if _ONLY_ON_DEVICE.search(text_of(function).partition(b"[=")[0]):
        return False
    is_standard = [standard_type(word) is not None for word in others]
    return all(is_standard) or (len(others) == 1 and not others[0].isupper())


@remembered
def signature(compilation: Compilation, function: Function) -> tuple[Snippet, list[Node], list[Node]]:
    """The snippet, the template parameters and the parameters."""
    source = function.source
    heads = list(_TEMPLATE_HEAD.finditer(source.data, function.start, function.name_start))
    template = compilation.tokens(source, *heads[-1].span()) if heads else []
    first, *_ = listed = compilation.tokens(source, *function.parameters)
    snippet = Snippet([*template, first._replace(text=" void _("), *listed], after=");")
    lists = {"template_parameter_list": [], "parameter_list": []}  # type: dict[str, list[Node]]
    pending = [snippet.root]
    while pending:
        node = pending.pop()
        if node.type in lists:
            lists[node.type] = [each for each in node.named_children if each.text != b"void"]
        else:
            pending += node.named_children
    return snippet, lists["template_parameter_list"], lists["parameter_list"]


@remembered
def body(compilation: Compilation, function: Function) -> Snippet:
    return Snippet(compilation.tokens(function.source, function.body, function.end))
