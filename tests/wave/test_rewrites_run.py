"""Compiles and runs a program before and after each kind of rewrite."""

import shutil
import subprocess
from typing import NamedTuple

import numpy as np
import pytest

from tests.cases import FIXTURES, migrate, shell
from tests.kernels.fixtures import STRICT
from tests.kernels.interpreter import Hang
from tests.kernels.toolchain import RUN_TARGETS, STAND_IN, WIDTHS, CompileError, build, check_host

THREADS = 128
INPUTS = np.random.default_rng(5).integers(0, 1000, THREADS, dtype=np.int32)
WIDE = {target for target in RUN_TARGETS if WIDTHS[target] == 64}
NARROW = set(RUN_TARGETS) - WIDE
EVERY = WIDE | NARROW


def first_slot(total):
    return [total] + [0] * (THREADS - 1)


def by_groups(width, of_group):
    return [
        result for group in INPUTS.reshape(-1, width) for result in np.broadcast_to(of_group(group), width)
    ]


def total(_):
    return first_slot(INPUTS.sum())


def odd_count(_):
    return first_slot((INPUTS % 2).sum())


def odd_ends(group):
    odd = np.flatnonzero(group % 2)
    return 100 * odd[0] + odd[-1]


def odd_ranks(group):
    return np.cumsum(group % 2) - group % 2 + 1000 * (group % 2)


def first_odd(group):
    return group[group % 2 == 1][0] * (group % 2)


def neighbours(_):
    return INPUTS[np.arange(THREADS) ^ 1].tolist()


def lane_numbers(width):
    return (np.arange(THREADS) % width).tolist()


class Proof(NamedTuple):
    program: str
    expected: object  # the output, from the wave's width
    wrong_on: set
    refused_on: set = frozenset()


PROOFS = [
    Proof("ballot_count", odd_count, WIDE),
    Proof("mask_ends", lambda _: by_groups(32, odd_ends), WIDE),
    Proof("lane_bits", lambda width: by_groups(width, odd_ranks), WIDE),
    Proof("each_voter", lambda _: by_groups(32, lambda group: group @ (group % 2)), WIDE),
    Proof("literal_mask", neighbours, set(), EVERY),
    Proof("mask_in_groups", lambda _: by_groups(32, first_odd), set(), EVERY),
    Proof("ranks_in_groups", lambda _: by_groups(32, odd_ranks), WIDE),
    Proof("short_mask", odd_count, WIDE),
    Proof("groups_of_32", lambda _: by_groups(32, np.sum), set(), EVERY),
    Proof("reduction_from_16", total, WIDE),
    Proof("other_operator", lambda _: first_slot(np.bitwise_xor.reduce(INPUTS)), WIDE),
    Proof("scan", lambda width: by_groups(width, np.cumsum), WIDE),
    Proof("stride", total, WIDE),
    Proof("broadcast", lambda _: by_groups(32, lambda group: group[0]), WIDE),
    Proof("array_bound", lambda width: np.resize(INPUTS[:width], THREADS).tolist(), set(), EVERY),
    Proof("lane_number", lane_numbers, set(), EVERY),
    Proof("static_constant", lane_numbers, set(), EVERY),
    Proof("stale_list", odd_count, {"gfx942"}),
]
OTHERWISE_PROVED = ["told_by_build", "compares_floats", "managed_total"]


def copied(name, root):
    """Two folders down, so that the include has to find its own way."""
    (original,) = FIXTURES.glob(f"*/programs/{name}")
    (root / "src/gpu").mkdir(parents=True, exist_ok=True)
    return shutil.copy(original, root / "src/gpu" / name)


def rewrite(root):
    assert migrate(root, "--gpu-targets", ",".join(RUN_TARGETS), "--fix", "--unsafe-fixes").exit_code == 0


def verdict(path, target, expected, flags=()):
    try:
        program = build(path, target, flags=flags)
    except CompileError:
        return "refused"
    out = np.zeros(THREADS, np.int32)
    program.launch("run", 1, THREADS, INPUTS, out)
    return "right" if out.tolist() == expected(WIDTHS[target]) else "wrong"


def test_every_program_has_a_proof():
    programs = sorted(path.stem for path in FIXTURES.glob("*/programs/*.hip"))
    assert programs == sorted([proof.program for proof in PROOFS] + OTHERWISE_PROVED)


@pytest.mark.parametrize("proof", PROOFS, ids=lambda proof: proof.program)
def test_wrong_before_and_right_after(proof, tmp_path):
    path = copied(f"{proof.program}.hip", tmp_path)
    before = {target: verdict(path, target, proof.expected) for target in RUN_TARGETS}
    faults = dict.fromkeys(proof.wrong_on, "wrong") | dict.fromkeys(proof.refused_on, "refused")
    assert faults
    assert before == dict.fromkeys(RUN_TARGETS, "right") | faults

    rewrite(tmp_path)
    check_host(path, "gfx942", [STAND_IN], STRICT)
    assert {verdict(path, target, proof.expected, STRICT) for target in RUN_TARGETS} == {"right"}


@pytest.mark.parametrize(
    ("build_file", "command", "missed"),
    [
        ("width.cmake", "cmake -DARCH={} -P src/gpu/width.cmake", "gfx1100"),
        ("width.mk", "make -f src/gpu/width.mk ARCH={}", "gfx942"),
    ],
)
def test_completed_build_file_gives_each_target_its_width(build_file, command, missed, tmp_path):
    path = copied("told_by_build.hip", tmp_path)
    copied(build_file, tmp_path)

    def wrong_targets():
        flags = {target: [f"-DWAVE_SIZE={shell(tmp_path, command.format(target))}"] for target in RUN_TARGETS}
        return [
            target for target in RUN_TARGETS if verdict(path, target, odd_count, flags[target]) != "right"
        ]

    assert wrong_targets() == [missed]
    rewrite(tmp_path)
    assert wrong_targets() == []


def float_total(program, values):
    out = np.zeros(1, np.float32)
    trace = program.launch("run", 1, len(values), values.astype(np.float32), out, max_steps=200_000)
    return out[0], trace


@pytest.mark.parametrize("target", RUN_TARGETS)
def test_swap_loop_hangs_on_nan_before_and_ends_after(target, tmp_path):
    path = copied("compares_floats.hip", tmp_path)
    with_nan = np.array([1, np.nan, 2, 3])
    with pytest.raises(Hang):
        float_total(build(path, target), with_nan)

    rewrite(tmp_path)
    program = build(path, target, flags=STRICT)
    assert np.isnan(float_total(program, with_nan)[0])
    assert float_total(program, INPUTS)[0] == INPUTS.sum()


@pytest.mark.parametrize("target", ["gfx90a", "gfx1100"])
def test_unsafe_add_no_longer_reaches_the_hardware_instruction(target, tmp_path):
    """The interpreter knows no memory grain, so the choice of instruction is what can be shown."""
    path = copied("managed_total.hip", tmp_path)

    def uses_hardware_add():
        result, trace = float_total(build(path, target, flags=["-munsafe-fp-atomics"]), INPUTS)
        assert result == INPUTS.sum()
        return any("atomic_add" in opcode for opcode in trace.opcodes)

    assert uses_hardware_add()
    rewrite(tmp_path)
    assert not uses_hardware_add()


# CUDA has dropped the wave functions that take no mask, and these programs keep one that is right.
_KEEP_A_HIP_CALL = ("other_operator", "reduction_from_16", "scan", "stale_list", "told_by_build")


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_rewritten_programs_compile_under_nvcc(tmp_path):
    names = [
        name
        for name in (*(proof.program for proof in PROOFS), *OTHERWISE_PROVED)
        if name not in _KEEP_A_HIP_CALL
    ]
    for name in names:
        copied(f"{name}.hip", tmp_path)
    rewrite(tmp_path)
    renamed = (f'#define run {name}\n#include "src/gpu/{name}.hip"\n#undef run\n' for name in names)
    (tmp_path / "all.cu").write_text("".join(renamed))
    command = ["nvcc", "-std=c++17", "-arch=sm_80", "-Werror", "all-warnings", "-c", "all.cu"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_double_add_compiles_for_a_gpu_without_the_instruction(tmp_path):
    if "sm_52" not in shell(tmp_path, "nvcc --list-gpu-code"):
        pytest.skip("this nvcc has dropped such GPUs")
    assert migrate(tmp_path, "--install-kernels", ".").exit_code == 0
    kernel = "__global__ void add(double* total) { gfx_wave::atomic_add(total, 1.0); }"
    (tmp_path / "add.cu").write_text(f'#include "gfx_wave/wave.hpp"\n{kernel}\n')
    assert "atom.global.cas.b64" in shell(tmp_path, "nvcc -std=c++17 -arch=sm_52 -ptx add.cu -o /dev/stdout")
