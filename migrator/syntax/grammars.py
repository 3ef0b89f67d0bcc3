"""The tree-sitter parsers, each loaded on first need."""

from functools import cache
from importlib import import_module
from typing import Literal

lazy from tree_sitter import Language, Node, Parser

Grammar = Literal["cpp", "bash", "yaml"]


def parse(grammar: Grammar, data: bytes) -> Node:
    return _parser(grammar).parse(data).root_node


@cache
def _parser(grammar: Grammar) -> Parser:
    return Parser(Language(import_module(f"tree_sitter_{grammar}").language()))
