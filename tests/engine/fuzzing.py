"""Damages the fixtures at random, and fixes them: python -m tests.engine.fuzzing SECONDS [FIRST_SEED]"""

import itertools
import random
import sys
import time
from contextlib import chdir
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from click.testing import CliRunner

from migrator.cli import main
from tests.cases import all_cases, contents, lay, snapshot

PIECES = [
    *(bytes([byte]) for byte in b"\"'`\\#$(){}[]<>|&;:=,!-*% \t\r\n\xe9\xff"),
    *b"\r\n \\\n $( ${ <<EOF\n EOF\n #[[ ]] [=[ /* */ // ''' \"\"\" ``` #if\t #else\n #endif\n".split(b" "),
    *b"if( endif() else() ifeq\t( endif\n define\t && || 0x 09 1e999 \xef\xbb\xbf \xf0\x9f\x98\x80".split(
        b" "
    ),
]


@cache
def seeds():
    return [contents(case["files"]) for case in all_cases()]


def damaged(generator):
    files = dict(generator.choice(seeds()))
    name = generator.choice(sorted(files.keys() - {".migrate.toml"}))  # bad settings are rightly an error
    data = files[name]
    for _ in range(generator.choice([1, 1, 2, 4, 12])):
        start = generator.randint(0, len(data))
        end = start + generator.choice([0, 0, 0, 1, 1, 5, 40, len(data) if generator.random() < 0.3 else 0])
        donor = generator.choice(list(generator.choice([files, generator.choice(seeds())]).values()))
        excerpt = donor[generator.randint(0, len(donor)) :][: generator.randint(1, 80)]
        data = data[:start] + generator.choice([b"", excerpt, *generator.choices(PIECES, k=3)]) + data[end:]
    return files | {name: data}


def fault_in(files):
    """What goes wrong with these files, if anything does."""
    with TemporaryDirectory() as scratch, chdir(lay(Path(scratch), files)):
        states = []
        for flags in (["--output-format=sarif"], ["--fix", "--unsafe-fixes"], ["--fix", "--unsafe-fixes"]):
            result = CliRunner().invoke(main, flags, catch_exceptions=False)
            if result.exit_code not in (0, 1):
                return result.output.splitlines()[-1]
            states.append(snapshot(Path(scratch)))
    return None if states[1] == states[2] else "a second --fix changed the files"


if __name__ == "__main__":
    deadline = time.monotonic() + float(sys.argv[1])
    for seed in itertools.count(int(sys.argv[2]) if sys.argv[2:] else 0):
        files = damaged(random.Random(seed))
        if fault := fault_in(files):
            print(f"{fault}\n  {files}", flush=True)
        if time.monotonic() > deadline:
            print(f"stopped after seed {seed}")
            break
