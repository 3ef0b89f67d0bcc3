"""Collects the edits to one function, by the nodes of its syntax tree."""

lazy from tree_sitter import Node

from migrator.findings import Edit
from migrator.syntax.cpp.snippets import Code, Snippet

from .offering import NotRewritten


class Editor:
    def __init__(self, snippet: Snippet) -> None:
        self.snippet = snippet
        self.edits: dict[Edit, None] = {}
        self._understood: list[Node] = []

    def span(self, node: Node) -> tuple[int, int]:
        """In the file. Raises NotRewritten for a part of a macro, which has no text of its own there."""
        code = Code(self.snippet, node)
        site = code.site
        before, after = self.snippet.token_at(node.start_byte - 1)[0], self.snippet.token_at(node.end_byte)[0]
        if any(
            token.use and token.use.site.start < site.end and site.start < token.use.site.end
            for token in (before, after)
        ):
            raise NotRewritten(f"part of it is in the macro {code.quoted}")
        return site.start, site.end

    def text(self, node: Node) -> str:
        return Code(self.snippet, node).site.source.text(*self.span(node))

    def replace(self, node: Node, text: str) -> None:
        self.splice(*self.span(node), text)
        self.accept(node)

    def splice(self, start: int, end: int, text: str) -> None:
        self.edits[Edit(self.snippet.start[0].path, start, end, text)] = None

    def enclose(self, node: Node, before: str, after: str) -> None:
        start, end = self.span(node)
        self.splice(start, start, before)
        self.splice(end, end, after)

    def accept(self, node: Node) -> None:
        """Marks code as accounted for, whether it changes or not."""
        self._understood.append(node)

    def is_accepted(self, node: Node) -> bool:
        return any(
            each.start_byte <= node.start_byte and node.end_byte <= each.end_byte for each in self._understood
        )

    def refusal(self, node: Node) -> NotRewritten:
        code = Code(self.snippet, node)
        return NotRewritten(f"it is not clear what {code.quoted} at {code.site.cite} must become")
