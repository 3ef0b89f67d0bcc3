"""The tree-sitter parsers, each loaded on first need."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

Grammar = Literal["cpp", "bash", "yaml"]


def parse(grammar: Grammar, data: bytes) -> "Node":
    return _parser(grammar).parse(data).root_node


@cache
def _parser(grammar: Grammar) -> "Parser":
    from tree_sitter import Language, Parser

    return Parser(Language(import_module(f"tree_sitter_{grammar}").language()))
