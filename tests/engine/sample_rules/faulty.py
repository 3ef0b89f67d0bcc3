"""A rule that goes wrong in the way that the file asks for."""

import os
import signal
import time

from migrator.errors import MigrateError
from migrator.findings import Edit, Finding, Fix, Level
from migrator.languages import Language

TRIGGERS = dict.fromkeys(Language, (b"FAULT ",))


def check(source, project):
    fault = source.data.partition(b"FAULT ")[2].split()[0]
    if fault == b"refuse":
        raise MigrateError("this cannot be read")
    if fault == b"crash":
        raise KeyError("oops")
    if fault == b"recurse":
        yield from check(source, project)
    if fault == b"interrupt":
        os.kill(os.getpid(), signal.SIGINT)
    if fault == b"linger":
        time.sleep(1.1)
    if fault == b"meddle":
        with open(f"{project.root}/edited.sh", "ab") as file:
            file.write(b"# saved meanwhile\n")
    if fault == b"grow":
        yield Finding(Level.WARNING, 0, 1, "Never enough.", Fix((Edit(source.path, 0, 0, "x"),), safe=True))
