"""Options that reach one run of CMake together, and how to add one beside another or take one away."""

import re

from migrator.findings import Edit
from migrator.kokkos.names import names, respell
from migrator.kokkos.uses import Form, Role, Use, use_of
from migrator.languages import Language
from migrator.memo import remembered
from migrator.source import Source
from migrator.syntax import bracketed, cmake, yaml
from migrator.syntax.dispatch import BRACKETED, command_at, in_comment
from migrator.syntax.statements import after, before


def group_of(use: Use) -> dict[str, Use]:
    """The architecture options that are set together with this one: the last setting of each name."""
    return _groups(use.source).get(_group_key(use), {})


@remembered
def _groups(source: Source) -> dict[object, dict[str, Use]]:
    groups: dict[object, dict[str, Use]] = {}
    for name in names(source):
        if name.text.startswith("Kokkos_ARCH_") and (use := use_of(source, name)).role is Role.SETS:
            groups.setdefault(_group_key(use), {})[name.text] = use
    return groups


def _group_key(use: Use) -> object:
    source, offset = use.source, use.name.start
    if in_comment(source, offset):
        return "comment", command_at(source, offset)
    if use.form is Form.COMMAND and source.language is Language.CMAKE:
        return cmake.branch_at(source, offset)
    if source.language is Language.YAML:
        entry = yaml.entry_at(source, offset)
        if entry.kind == "pair":
            return entry.parent
    return command_at(source, offset)


def surely_together(first: Use, second: Use) -> bool:
    """Whether two settings of one group are both made, and are no list of choices."""
    source = first.source
    if first.form is not Form.FLAG and source.language is not Language.DOC:
        is_mapping = source.language is not Language.PYTHON or first.form is Form.ENTRY
        if is_mapping and not in_comment(source, first.name.start):
            return first.form is second.form
    gap = source.data[first.span[1] : min(second.span[0], first.span[1] + 4000)]
    if re.search(rb"\b(?:or|and|if|else|for|to)\b|[|?`]|\$<|\s/\s", gap) or re.search(
        rb"\bfor \w+ in\b|\$\(if\b", before(source, first.name.start)
    ):
        return False
    start, end = command_at(source, first.name.start)
    has_more = re.compile(rb"\bcmake\b|-D\s*(?!Kokkos_ARCH_)\w").search(source.data, start, end)
    is_array = re.search(rb"=\(", source.data[start : first.span[0]][:200])
    return bool(has_more) or (not gap.strip(b" \t\r\n\\") and not is_array)


def _item(use: Use) -> tuple[int, int, str] | None:
    """The span of the setting as an item of its list, and what stands between two items."""
    source, (start, end) = use.source, use.span
    data, is_bracketed = source.data, source.language in BRACKETED
    new_line = (
        "\n" + source.text(source.line_start(start), start) if len(before(source, start)) < 200 else None
    )
    if use.form is Form.COMMAND and not is_bracketed:
        return (start, end, new_line) if new_line and not new_line.strip("\n\t #") else None
    if use.form is Form.ENTRY and source.language is Language.YAML:
        return start, end, new_line if new_line and not new_line.strip() else ", "
    if use.form is Form.ENTRY and data[start] in b"\"'" and data[start - 1] != ord("["):
        return start, end, new_line.replace("\n", ",\n") if new_line and not new_line.strip() else ", "
    if use.form is Form.COMMAND:
        start -= len("self.") if data.endswith(b"self.", 0, start) else 0
        return (start, end, ", ") if bracketed.in_list(source, start) else None
    if use.form is not Form.FLAG or b"," in data[start : use.name.start]:
        return None
    quote = data[start - 1 : start]
    if quote in (b'"', b"'") and data.startswith(quote, end):
        if is_bracketed:
            return (start - 1, end + 1, ", ") if bracketed.in_list(source, start) else None
        is_word = data[start - 2 : start - 1] in b" \t\n(" and source.language is not Language.YAML
        return (start - 1, end + 1, " ") if is_word else None
    if (
        source.language is Language.YAML
        and new_line
        and new_line.strip() == "-"
        and not after(source, end).strip()
    ):
        return start, end, new_line
    is_cmake_list = source.language is Language.CMAKE and b";" in (quote, data[end : end + 1])
    return start, end, ";" if is_cmake_list else " "


def add_twin(use: Use, name: str) -> Edit | None:
    """Repeat a setting under another name. None where the place takes only one."""
    item = _item(use)
    if item is None:
        return None
    start, end, separator = item
    text = (
        use.source.text(start, use.name.start)
        + respell(use.source, use.name, name).text
        + use.source.text(use.name.end, end)
    )
    if separator.startswith("\n") and after(use.source, end).strip().startswith(b"#"):
        end = use.source.line_end(end)
    return Edit(use.source.path, end, end, separator + text)


def remove(use: Use) -> Edit | None:
    """Take away a setting that follows another of its group. None where that is not plainly right."""
    item = _item(use)
    if item is None:
        return None
    start, end, separator = item
    source = use.source
    lead = source.data[max(0, start - 200) : start]
    gap = len(lead) - len(lead.rstrip(b" \t\r\n\\" + separator.encode()))
    joins_a_comment = in_comment(source, start - gap - 1) and not in_comment(source, start)
    return Edit(source.path, start - gap, end, "") if gap and not joins_a_comment else None
