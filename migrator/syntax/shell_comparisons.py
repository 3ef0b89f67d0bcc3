"""Comparisons in shell code, wherever it stands: `[ ]`, `[[ ]]`, `test` and `case`."""

import re
from collections.abc import Iterator
from functools import partial

from migrator.findings import Edit
from migrator.languages import Language
from migrator.source import Source, decode
from migrator.syntax import shell
from migrator.syntax.comparisons import Comparison, Kind, Renames, respelled
from migrator.syntax.statements import after, before, in_line_comment

_SUBJECT = (
    rb"""(?<![^\s\[(])(?P<subject>"?(?P<guard>[xX_]?)(?:\$\{\{ ?\w+\.(?P<key>[\w-]+) ?\}\}"""
    rb"""|\$\$?[{(]?(?P<name>\w+)(?:\^\^"""
    rb"""|:?-\w*(?=\}))?[})]?)"?)"""
)
_TEXT = rb"""(?P<text>(?:"[^"$\n]*"|'[^'\n]*'|[^\s"'$;&]|\$(?=\s)){1,200})"""
_FORMS = (
    rb"%b[ \t]+(?P<operator>==?|!=|=~)[ \t]+%b(?=[\s;]|\Z)" % (_SUBJECT, _TEXT),
    rb"""(?<=[ \t])(?P<text>["']?[\w,]+["']?)[ \t]+(?P<operator>==?|!=)[ \t]+%b(?=[\s;]|\Z)""" % _SUBJECT,
)


def comparisons(source: Source) -> Iterator[Comparison]:
    for form in _FORMS:
        for found in re.finditer(form, source.data):
            if not in_line_comment(source, found.start()) and (test := _test(source, found)):
                yield test
    yield from _arms(source)


def _subject(found: re.Match[bytes]) -> tuple[str, int]:
    return decode(found["key"] or found["name"]), found.end("guard")


def _unquoted(text: bytes) -> str:
    return re.sub(r"""["']""", "", decode(text))


def _test(source: Source, found: re.Match[bytes]) -> Comparison | None:
    left, right = before(source, found.start()), after(source, found.end())
    openers = list(re.finditer(rb"\[\[\s|\[\s|\btest\s", left))
    if not openers or (found["guard"] and re.search(rb"[*?]", found["text"])):
        return None
    opener, operator = openers[-1], found["operator"]
    closer = re.match(rb"\s+\]\]?|\s*(?=[;&|]|$)", right)
    is_alone = closer is not None and not left[opener.end() :].strip()
    kind: Kind = "equals"
    if opener[0].startswith(b"[["):
        kind = "regex" if operator == b"=~" else "glob"
        widen = partial(_either, found, source, kind, " && " if operator == b"!=" else " || ", not is_alone)
    elif is_alone and closer and source.language is Language.SHELL:
        span = found.start() - len(left) + opener.start(), found.end() + closer.end()
        widen = partial(_either_command, source, span, " && " if operator == b"!=" else " || ")
    else:
        # In YAML or a recipe, a leading brace would mean something else.
        widen = partial(_either, found, source, kind, " -a " if operator == b"!=" else " -o ", False)
    test = Comparison(
        source,
        *found.span("text"),
        *_subject(found),
        kind,
        (_unquoted(found["text"]).removeprefix(decode(found["guard"])),),
    )
    return test._replace(widen=widen) if is_alone or kind != "equals" else test


def _new_patterns(pattern: str, kind: Kind, renames: Renames) -> list[str]:
    if all(old in pattern for old in renames):
        return [respelled(pattern, renames)]
    return [f"*{new}*" if kind == "glob" else new for new in renames.values()]


def _either(
    found: re.Match[bytes], source: Source, kind: Kind, joiner: str, enclose: bool, renames: Renames
) -> Edit:
    start, end = found.span()
    head, tail = source.text(start, found.start("text")), source.text(found.end("text"), end)
    pattern = decode(found["text"])
    both = joiner.join(head + each + tail for each in [*_new_patterns(pattern, kind, renames), pattern])
    return Edit(source.path, start, end, f"( {both} )" if enclose else both)


def _either_command(source: Source, span: tuple[int, int], joiner: str, renames: Renames) -> Edit:
    old = source.text(*span)
    return Edit(source.path, *span, f"{{ {respelled(old, renames)}{joiner}{old}; }}")


def _arms(source: Source) -> Iterator[Comparison]:
    heads = (word.start() for word in re.finditer(rb"\bcase[ \t]", source.data))
    for first in shell.conditionals(source).opened_at(heads) if b"esac" in source.data else ():
        head = re.compile(rb"case[ \t]+%b[ \t]+in\b" % _SUBJECT).match(source.data, first.opener.start)
        if head is None or head["guard"]:
            continue
        for arm in first.chain():
            span = shell.arm_patterns(source, head.end() if arm is first else arm.opener.start + len(";;"))
            if span and b"$" not in (text := source.data[slice(*span)]):
                patterns = tuple(pattern.strip() for pattern in _unquoted(text).split("|"))
                widen = partial(_more_patterns, source, span)
                yield Comparison(source, *span, *_subject(head), "glob", patterns, widen)


def _more_patterns(source: Source, span: tuple[int, int], renames: Renames) -> Edit:
    written = [pattern.strip() for pattern in source.text(*span).split("|")]
    added = [
        _new_patterns(next((pattern for pattern in written if old in pattern), ""), "glob", {old: new})[0]
        for old, new in renames.items()
    ]
    return Edit(source.path, span[1], span[1], "".join(f"|{pattern}" for pattern in added))
