"""Comparisons in Makefiles: `ifeq`, `filter` and `findstring`."""

import re
from collections.abc import Iterator
from functools import partial

from migrator.findings import Edit
from migrator.source import Source, decode
from migrator.syntax.comparisons import Comparison, Kind, Renames
from migrator.syntax.statements import in_line_comment

# A variable, perhaps inside calls that leave a keyword as it is or give it an alias.
_SUBJECT = (
    rb"(?P<calls>(?:\$\((?:strip |subst (?:[^,()\n]|\$\(\w+\))*,(?:[^,()\n]|\$\(\w+\))*,) ?){0,9})"
    rb"(?P<variable>\$[({](?P<name>\w+)[)}])\)*"
)
_TEXT = rb"(?P<text>[^$()\n]{0,400}?)"
_FORMS = (
    rb"ifn?eq\s*\(\s*(?P<quote>\"?)%b(?P=quote)\s*,\s*%b\s*\)" % (_SUBJECT, _TEXT),
    rb"ifn?eq\s*\(%b\s*,\s*\"?%b" % (_TEXT, _SUBJECT),
    rb"ifn?eq\s+[\"']%b[\"']\s+[\"']%b[\"']" % (_SUBJECT, _TEXT),
    rb"ifn?eq\s+[\"']%b[\"']\s+[\"']%b" % (_TEXT, _SUBJECT),
    rb"\$[({](?P<function>filter|findstring)\s+%b,\s*%b" % (_TEXT, _SUBJECT),
    rb"\$[({](?P<function>filter)\s+%b,\s*%b[)}]" % (_SUBJECT, _TEXT),
    rb"\$\(call \w*?(?P<function>has_string),\s*%b,\s*%b\)" % (_SUBJECT, _TEXT),
)
_KINDS: frozendict[bytes | None, Kind] = frozendict({None: "equals", b"filter": "glob"})


def comparisons(source: Source) -> Iterator[Comparison]:
    for form in _FORMS:
        for found in re.finditer(form, source.data):
            if in_line_comment(source, found.start()):
                continue
            function, text = found.groupdict().get("function"), decode(found["text"]).strip().strip('"')
            patterns = tuple(text.replace("%", "*").split()) if function == b"filter" else (text,)
            if function == b"has_string":
                patterns = (text, text.upper())
            aliases = re.findall(r"subst (\w+),(\w+),", decode(found["calls"]))
            yield Comparison(
                source,
                *found.span("text"),
                decode(found["name"]),
                found.start("variable"),
                _KINDS.get(function, "contains"),
                patterns,
                partial(_with_aliases, source, *found.span("variable")),
                tuple(reversed(aliases)),
            )


def _with_aliases(source: Source, start: int, end: int, renames: Renames) -> Edit:
    """Map the value back to the old spelling. Unlike a longer `filter`, this changes no other answer."""
    text = source.text(start, end)
    for old, new in renames.items():
        text = f"$(subst {new},{old},{text})"
    return Edit(source.path, start, end, text)
