"""Each finding with its source line, and carets under what it is about."""

from unicodedata import combining, east_asian_width

from migrator.report.entries import Entry, Report
from migrator.report.text import painted, printable
from migrator.source import Source

_REACH = 100  # bytes of a long line that are shown on each side
_FIXES = frozendict(
    {"safe": "safe fix: --fix applies it", "unsafe": "unsafe fix: --fix --unsafe-fixes applies it"}
)


def render(report: Report) -> str:
    return "".join(_block(entry, report.colour) for entry in report.entries)


def _block(entry: Entry, colour: bool) -> str:
    before, marked, after = _excerpt(entry)
    number = str(entry.start.line)
    gap = " " * len(number)
    carets = painted("^" * (_width(marked) or 1), entry.level, colour)

    def margin(text: str) -> str:
        return painted(text, "margin", colour)

    lines = [
        f"{painted(f'{entry.level}[{entry.rule}]', entry.level, colour)}: {printable(entry.message)}",
        f"{margin(f'{gap}-->')} {printable(entry.path)}:{number}:{entry.start.column}",
        margin(f"{gap} |"),
        f"{margin(f'{number} |')} {printable(before + marked + after)}",
        f"{margin(f'{gap} |')} {' ' * _width(before)}{carets}",
        *([f"{margin(f'{gap} =')} {_FIXES[entry.fix]}"] if entry.fix else []),
    ]
    return "\n".join(lines) + "\n\n"


def _excerpt(entry: Entry) -> tuple[str, str, str]:
    """The line's text before, in and after the finding."""
    _, source, finding = entry.diagnostic
    first, last = source.line_start(finding.start), source.line_end(finding.start)
    start = max(first, min(finding.start, last))
    end = min(finding.end, last, _whole(source, start + 2 * _REACH))
    left, right = max(first, _whole(source, start - _REACH)), min(last, _whole(source, end + _REACH))
    before = ("..." if left > first else "") + source.text(left, start)
    after = source.text(end, right) + ("..." if right < last else "")
    return (
        before.replace("\t", "    "),
        source.text(start, end).replace("\t", "    "),
        after.replace("\t", "    "),
    )


def _whole(source: Source, offset: int) -> int:
    """An offset nearby that cuts no UTF-8 character in two."""
    for _ in range(3):
        if 0 <= offset < len(source.data) and source.data[offset] & 0xC0 == 0x80:
            offset += 1
    return offset


def _width(text: str) -> int:
    text = printable(text)
    if text.isascii():
        return len(text)
    return sum(0 if combining(each) else 2 if east_asian_width(each) in "WF" else 1 for each in text)
