"""What a rule returns: findings, and the byte splices that fix them."""

from enum import Enum
from typing import NamedTuple


class Level(Enum):
    ERROR = "error"  # the build is wrong today
    WARNING = "warning"  # deprecated, or wrong on some GPU
    NOTE = "note"  # nothing to do yet, or a guess


class Edit(NamedTuple):
    """Replace a span of a file. Where the file does not exist, an empty span at 0 creates it.

    Equal edits from several fixes are made once. A newline in `text` follows the file's line ends.
    """

    path: str
    start: int
    end: int
    text: str


class CommentSlot(NamedTuple):
    """A place where the language allows a comment, and the text that goes around one there."""

    offset: int
    opener: str
    closer: str = "\n"


class Comment(NamedTuple):
    """Comments for one slot that share a wording become one line, which lists their subjects."""

    path: str
    slot: CommentSlot
    wording: str  # "{}" stands for the subjects
    subject: str = ""


class Fix(NamedTuple):
    """Edits, perhaps in several files, that are applied whole or not at all."""

    edits: tuple[Edit, ...]
    safe: bool
    comments: tuple[Comment, ...] = ()
    advice: str = ""  # a line for the summary, once the fix is applied
    # The oldest Kokkos that has the new text. With `--to`, the project's lower bound rises with the fix.
    needs_kokkos: tuple[int, int, int] | None = None


class Finding(NamedTuple):
    level: Level
    start: int
    end: int
    message: str
    fix: Fix | None = None
    held: str = ""  # why a fix is held back, in a few words; the summary counts findings by it
    advice: str = ""  # a line for the summary
    doubt: str = ""  # for a note, the fact that it lacks; the terminal folds many notes with the same one

    def in_doubt(self, doubt: str) -> Finding:
        """The finding as a note that ends with the doubt. With an empty doubt, the finding as it is."""
        if not doubt:
            return self
        return self._replace(level=Level.NOTE, message=f"{self.message} {doubt}", doubt=doubt)
