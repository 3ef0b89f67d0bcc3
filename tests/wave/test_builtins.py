"""Each row of the table of builtins leads to a finding."""

import json

import pytest

from migrator.data.builtins import MASKS, SHUFFLES, WIDTHS, Kind, builtins
from tests.cases import migrate

LEADER = "if (threadIdx.x % 32 == 0) *p = v;"
SWAP_LOOP = "float was; do { was = *f; } while (TO_FLOAT(SWAP((int*)f, 0, TO_INTEGER(was + 1))) != was);"
ADD_TO = (
    "} __global__ void add(float* f) { ADD(f, 1.f); } void go(float* f) { ALLOCATE(&f, 4); add<<<1, 1>>>(f);"
)
USUAL = {
    "TO_FLOAT": "__int_as_float",
    "TO_INTEGER": "__float_as_int",
    "SWAP": "atomicCAS",
    "ADD": "unsafeAtomicAdd",
    "ALLOCATE": "hipMallocManaged",
}

# NAME( stands for a call of the builtin, with a full mask if it takes one.
FAULTS = {
    **dict.fromkeys(WIDTHS, "*p = 1 << (threadIdx.x % WIDTH);"),
    **dict.fromkeys(SHUFFLES, "*p = NAME(v, 32);"),
    **dict.fromkeys(MASKS, "*p = __popc(NAME(v));"),
    **dict.fromkeys((Kind.COUNT, Kind.FIND_BIT, Kind.REVERSE_BITS), "*p = NAME(__ballot(v));"),
    Kind.LANE: "*p = 1 << NAME();",
    Kind.THREAD: "*p = 1 << (NAME(0) % warpSize);",
    Kind.REDUCTION: f"v = NAME(v); {LEADER}",
    Kind.COLLECTIVE: f"v = hipcub::NAME<int>(room).Sum(v); {LEADER}",
    Kind.TILE: "auto tile = cg::NAME<64>(block);",
    Kind.WAVE_PRODUCT: "int tile = threadIdx.x / 32; NAME(c, a, b, c);",
    Kind.DPP: "*p = NAME(v, 0x142, 0xf, 0xf, false);",
    Kind.REQUIRED_WIDTH: "run([=]() [[sycl::NAME(64)]] { work(); });",
    Kind.WIDE_ASSEMBLY: 'asm("NAME" : "+v"(v));',
    Kind.AS_INTEGER: SWAP_LOOP.replace("TO_INTEGER", "NAME"),
    Kind.AS_FLOAT: SWAP_LOOP.replace("TO_FLOAT", "NAME"),
    Kind.SWAP: SWAP_LOOP.replace("SWAP", "NAME"),
    Kind.UNSAFE_ADD: ADD_TO.replace("ADD", "NAME"),
    Kind.FINE_GRAINED: ADD_TO.replace("ALLOCATE", "NAME"),
}


def rules_that_fail(root, statements):
    for blank, name in USUAL.items():
        statements = statements.replace(blank, name)
    (root / "k.hip").write_text(f"__global__ void k(int* p, float* f, int v) {{ {statements} }}\n")
    report = migrate(
        root, "--gpu-targets", "gfx90a,gfx1100", "--rocm-version", "6.2:6.4", "--output-format", "json"
    )
    return [
        finding["rule"] for finding in json.loads(report.stdout)["findings"] if finding["level"] != "note"
    ]


def written(row, name):
    is_a_variable = "::" not in row.name and not row.name.startswith("__builtin")
    text = FAULTS[row.kind].replace("WIDTH", "NAME" if is_a_variable else "NAME()")
    return text.replace("NAME(", "NAME(~0ull, " if row.takes_mask else "NAME(").replace("NAME", name)


def rows(*kinds):
    return [row for row in builtins().values() if row.kind in kinds]


BIT_FUNCTIONS = rows(Kind.COUNT, Kind.FIND_BIT, Kind.REVERSE_BITS)
OTHERS = [row for row in rows(*FAULTS) if row not in BIT_FUNCTIONS]


@pytest.mark.parametrize("row", OTHERS, ids=lambda row: row.name)
def test_a_fault_shows_with_the_builtin_and_not_with_an_unknown_name(row, tmp_path):
    assert rules_that_fail(tmp_path, written(row, row.name))
    assert not rules_that_fail(tmp_path, written(row, "other"))


@pytest.mark.parametrize("row", BIT_FUNCTIONS, ids=lambda row: row.name)
def test_a_bit_function_cuts_a_mask_unless_it_takes_64_bits(row, tmp_path):
    is_wide = row.name.endswith("ll") or row.name.startswith("gfx_wave::")
    assert rules_that_fail(tmp_path, written(row, row.name)) == ([] if is_wide else ["truncated-lane-mask"])


@pytest.mark.parametrize("row", rows(*Kind), ids=lambda row: row.name)
def test_only_a_sync_function_needs_a_mask_of_64_bits(row, tmp_path):
    is_sync = row.name.startswith("__") and "sync" in row.name
    assert ("narrow-sync-mask" in rules_that_fail(tmp_path, f"{row.name}(~0u, v, 1);")) == is_sync


@pytest.mark.parametrize("row", rows(Kind.MATRIX), ids=lambda row: row.name)
def test_a_matrix_instruction_keeps_a_file_to_its_width(row, tmp_path):
    is_narrow = "wmma" in row.name
    fault = "*p = __popc(__ballot(v));" if is_narrow else "*p = __shfl_xor(v, 32);"
    assert rules_that_fail(tmp_path, fault)
    assert not rules_that_fail(tmp_path, f"{row.name}_f32(v); {fault}")
