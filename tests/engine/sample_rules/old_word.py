"""The word OLD, which should be NEW.

OLD is a warning with a safe fix, OLD_GUESS an error with an unsafe one, and OLD_HELD a note.
OLD_DOUBT is a note for want of a fact.
"""

import re

from migrator.findings import Comment, CommentSlot, Edit, Finding, Fix, Level
from migrator.languages import Language

TRIGGERS = dict.fromkeys(Language, (b"OLD",))


def check(source, project):
    stated = project.settings.kokkos_version_for(source.path)
    message = "OLD is deprecated" + (f" in {stated.value} ({stated.origin})." if stated else ".")
    for word in re.finditer(rb"\bOLD(_GUESS|_HELD|_NOTED|_DOUBT)?\b", source.data):
        edits = (Edit(source.path, *word.span(), "NEW"),)
        if word[1] == b"_HELD":
            yield Finding(Level.NOTE, *word.span(), message, held="it is too early", advice="Wait.")
        elif word[1] == b"_DOUBT":
            yield Finding(Level.ERROR, *word.span(), message).in_doubt("Is it built?")
        elif word[1] == b"_GUESS":
            yield Finding(Level.ERROR, *word.span(), message, Fix(edits, safe=False))
        else:
            slot = CommentSlot(source.line_start(word.start()), "# ")
            comments = (Comment(source.path, slot, "{} is deprecated", "old"),) if word[1] else ()
            yield Finding(Level.WARNING, *word.span(), message, Fix(edits, True, comments, "Rebuild."))
