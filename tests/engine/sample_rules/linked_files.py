"""A fix in two files: `LINK:path` becomes `done`, and that file, which may be new, gains a first line."""

import re

from migrator.findings import Edit, Finding, Fix, Level
from migrator.languages import Language

TRIGGERS = dict.fromkeys(Language, (b"LINK:",))


def check(source, project):
    for link in re.finditer(rb"LINK:(\S+)", source.data):
        edits = (Edit(source.path, *link.span(), "done"), Edit(link[1].decode(), 0, 0, "linked\n"))
        yield Finding(Level.WARNING, *link.span(), "A link.", Fix(edits, safe=True))
