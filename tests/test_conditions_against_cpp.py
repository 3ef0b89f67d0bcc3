"""Generated conditions are fixed, and real `cpp` then compares the new file with the old."""

import itertools
import random
import re
import subprocess

import pytest

from tests.cases import migrate

PREFIX = "KOKKOS_ARCH_"
LEGACY = ["VEGA", "NAVI", "VEGA", "NAVI", "VEGA906", "VEGA908", "VEGA90A", "NAVI1030", "NAVI1100"]
OTHERS = [PREFIX + "AMD_GFX90A", PREFIX + "AMD_GFX942", PREFIX + "AMD_GPU", "A", "B"]
GPUS = {"906": "VEGA", "908": "VEGA", "90A": "VEGA", "1030": "NAVI", "1100": "NAVI"}
COUNT = 150


def legacy_macros(number):
    return [GPUS[number], GPUS[number] + number]


def new_macros(number):
    return [f"AMD_GFX{number}", "AMD_GPU"]


def leaf(choose):
    name = PREFIX + choose.choice(LEGACY) if choose.random() < 0.7 else choose.choice(OTHERS)
    return choose.choice(["defined({})", "defined {}", "defined ( {} )"]).format(name)


def expression(choose, depth):
    kind = choose.random()
    if depth == 0 or kind < 0.2:
        return choose.choice(["", "", "!"]) + leaf(choose)
    if kind < 0.4:
        return choose.choice(["({})", "!({})", "not ({})"]).format(expression(choose, depth - 1))
    if kind < 0.45:
        return "({} ? {} : {})".format(*(expression(choose, depth - 1) for _ in range(3)))
    operator = choose.choice([" || ", " || ", " && ", " or ", " || \\\n  ", " /* and */ && "])
    return operator.join(expression(choose, depth - 1) for _ in range(choose.randint(2, 3)))


def branches_taken(path, macros, free):
    flags = [f"-D{PREFIX}{name}=" for name in macros] + [f"-D{name}" for name in free]
    return set(subprocess.check_output(["cpp", "-P", "-x", "c++", *flags, path], text=True).split())


def fixed_pair(tmp_path, seed, version):
    choose = random.Random(seed)
    cases = [f"#if {expression(choose, 3)}\ncase{number}\n#endif\n" for number in range(COUNT)]
    old, new = tmp_path / "old.txt", tmp_path / "project" / "new.cpp"
    new.parent.mkdir()
    new.write_text("".join(cases))
    # A condition that cannot be rewritten holds all the tests of its macros, so those few are left out.
    report = migrate(new.parent, "--kokkos-version", version, "--output-format", "json").stdout
    refused = {int(line) for line in re.findall(r"a rewrite of new.cpp:(\d+)", report)}
    first_lines = itertools.accumulate((case.count("\n") for case in cases), initial=1)
    kept = [case for case, line in zip(cases, first_lines, strict=False) if line not in refused]
    assert len(kept) > COUNT * 0.95
    for path in (old, new):
        path.write_text("".join(kept))
    assert migrate(new.parent, "--fix", "--kokkos-version", version).exit_code == 0
    assert new.read_text().count("deprecated") > COUNT / 2
    return old, new


FREE = [combination for size in range(3) for combination in itertools.combinations("AB", size)]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("version", ["4.0", "4.3"])
def test_each_gpu_takes_the_same_branches(tmp_path, seed, version):
    old, new = fixed_pair(tmp_path, seed, version)
    builds = [[], *(legacy_macros(number) + new_macros(number) for number in GPUS)]
    builds += [legacy_macros(number) for number in GPUS] if version == "4.0" else []
    for macros, free in itertools.product(builds, FREE):
        assert branches_taken(new, macros, free) == branches_taken(old, macros, free), (macros, free)


@pytest.mark.parametrize("seed", range(3, 5))
def test_a_newer_gpu_keeps_its_branches_where_it_has_tests_of_its_own(tmp_path, seed):
    old, new = fixed_pair(tmp_path, seed, "4.3")
    for free in FREE:
        assert branches_taken(new, new_macros("942"), free) == branches_taken(old, new_macros("942"), free)
