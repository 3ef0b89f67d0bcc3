"""Turns a form of the catalog into the text of one project."""

import dataclasses
import re

from tests.generated.stand_in_kokkos import COMMITS, LEGACY_NAMES


def spellings(gpu):
    legacy = LEGACY_NAMES[gpu]
    mixed_case = legacy[:4].capitalize() + legacy[4:]
    return [legacy, legacy.lower(), mixed_case, f"AMD_{gpu.upper()}", gpu]


def gpu_blanks(first, second):
    """The project's two GPUs, in place of the two that the forms are written for."""
    written = spellings("gfx90a") + spellings("gfx908")
    return dict(zip(written, spellings(first) + spellings(second), strict=True))


def release_blanks(release):
    return {"<release>": release, "<minor>": release[:3], "<commit>": COMMITS[release]}


def filled(form, blanks, random):
    any_blank = re.compile("|".join(map(re.escape, blanks)))

    def fill(value):
        match value:
            case str():
                chosen = re.sub("«([^»]*)»", lambda found: random.choice(found[1].split("¦")), value)
                return any_blank.sub(lambda found: blanks[found[0]], chosen)
            case list():
                return [fill(item) for item in value]
            case dict():
                return {fill(key): fill(item) for key, item in value.items()}
        return value

    return dataclasses.replace(form, **fill(vars(form)))
