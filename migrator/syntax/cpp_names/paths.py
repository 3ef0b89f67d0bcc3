"""A name with all that leads up to it, such as `Grid<int>::type` or `mesh->blocks[i].size`."""

from typing import NamedTuple

from migrator.source import Source
from migrator.syntax.cpp_names.tokens import Tokens, tokens

_JOINTS = ("::", ".", "->")
_LONGEST_PATH = 50
# These may stand right before an expression or a type, and are no part of it.
KEYWORDS = frozenset(
    """
    and case co_return const constexpr delete do else explicit extern for friend goto if inline mutable
    namespace new not operator or private protected public return sizeof static switch template throw typedef
    typename using virtual volatile while
    """.split()  # noqa: SIM905
)


class PathPart(NamedTuple):
    name: str  # empty for an expression in parentheses
    start: int
    end: int  # after its brackets
    joint: str = ""  # the `::`, `.` or `->` before it
    template_arguments: int | None = None  # the offset of the `<`
    calls: int = 0  # how many `(...)`, `[...]` or `{...}` follow


type NamePath = tuple[PathPart, ...]


def path_ending_at(source: Source, end: int) -> NamePath:
    """The parts of the path whose last token lies just before `end`. Empty if no name ends there."""
    text = tokens(source)
    parts: list[PathPart] = []
    while len(parts) < _LONGEST_PATH and (part := _part_ending_at(text, end)):
        joint = text.before(part.start)
        if joint.text == "template":
            joint = text.before(joint.start)
        if not part.name or joint.text not in _JOINTS:
            parts.append(part)
            break
        parts.append(part._replace(joint=joint.text))
        end = joint.start
        if joint.text == "::" and _is_global_scope(text, end):
            break
    return tuple(reversed(parts))


def _is_global_scope(text: Tokens, joint: int) -> bool:
    """True for the `::` in `if (a) ::f()` and in `int ::x`, which joins nothing."""
    previous = text.before(joint)
    is_set_apart = previous.end < joint and text.after(joint + 2).start == joint + 2
    if previous.text == ")":
        return text.before(text.group_start(previous.end) or 0).text != "decltype"
    return previous.text == "}" or (is_set_apart and b"\n" not in text.text[previous.end : joint])


def _part_ending_at(text: Tokens, end: int) -> PathPart | None:
    token = text.before(end)
    last = first = token.end
    calls, angle = 0, None
    while token.text in (")", "]", "}") and (opener := text.group_start(token.end)) is not None:
        calls, first, token = calls + 1, opener, text.before(opener)
    if token.text == ">" and (angle := text.group_start(token.end)) is not None:
        token = text.before(angle)
    if token.text.isidentifier() and token.text not in KEYWORDS:
        return PathPart(token.text, token.start, last, "", angle, calls)
    return PathPart("", first, last, calls=calls) if calls else None


def is_plain(path: NamePath) -> bool:
    """Whether the path is only words with `::` between them, as a namespace's name is."""
    return all(
        part.name and part.joint in ("", "::") and not part.calls and part.template_arguments is None
        for part in path
    )
