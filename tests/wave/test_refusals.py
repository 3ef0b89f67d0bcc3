"""Each reason not to rewrite is given, and then no file changes."""

import json

import pytest

from tests.cases import contents, lay, migrate, snapshot

HIP = "#include <hip/hip_runtime.h>\n"
SWAP = "__shfl_xor_sync(0xffffffff, v, 1)"
FUNCTION = f"__device__ int swap(int v) {{ return {SWAP}; }}\n"
ADD = """__device__ void add(float* cell, float v) {
  float seen = *cell, expected;
  do {
    expected = seen;
    seen = __int_as_float(atomicCAS((int*)cell, __float_as_int(expected), __float_as_int(expected + v)));
    %s
  } while (seen != expected);
}
"""
LIST = "#if defined(__gfx90a__)\n#define LANES 64\n%s#else\n#define LANES 32\n#endif\n"


def on_whole_wave(statements):
    return f"__global__ void k(int* p, int v) {{ p[threadIdx.x % warpSize] = {SWAP}; {statements} }}\n"


REFUSALS = [
    ("cannot include the kernel set", {"k.c": HIP + FUNCTION}),
    ("not marked `__device__`", {"k.hip": f"__host__ {FUNCTION}"}),
    ("`#if` branches", {"k.hip": FUNCTION.replace("return", "\n#if A\nv++;\n#endif\nreturn")}),
    ("could not be parsed", {"k.hip": FUNCTION.replace("; }", "; FOR_ALL(i) { use(i) } }")}),
    ("older than 17", {"k.hip": FUNCTION, "Makefile": "k: k.hip\n\thipcc -std=c++14 k.hip\n"}),
    ("`kernels-dir`", {"k.hip": FUNCTION, "MANIFEST.in": "include k.hip\n"}),
    ("`kernels-dir`", {"k.hip": FUNCTION, "host.cpp": "void f() { hiprtcCreateProgram(p, text); }\n"}),
    (
        "`kernels-dir`",
        {"include/k.h": HIP + FUNCTION, "CMakeLists.txt": "install(DIRECTORY include/ TYPE INCLUDE)"},
    ),
    ("16-bit float", {"k.hip": f"__device__ __half2 swap(__half2 v) {{ return {SWAP}; }}\n"}),
    ("in the macro", {"k.hip": f"#define SWAP(v) {SWAP}\n__device__ int f(int v) {{ return SWAP(v); }}\n"}),
    ("not in the body", {"k.hip": "constexpr int lanes = __AMDGCN_WAVEFRONT_SIZE;\n"}),
    ("more than an add", {"k.hip": ADD % "log(seen);"}),
    ("more than an add", {"k.hip": ADD % "*cell = seen;"}),
    (
        "more than an add",
        {"k.hip": ADD.replace("void", "float").replace(";\n}", ";\nreturn seen + v;\n}") % ""},
    ),
    ("picks more than the wave size", {"k.hip": LIST % "#define TILE 8\n"}),
    ("not clear what `warpSize`", {"k.hip": "__global__ void k() { static float cells[warpSize]; }\n"}),
    ("not clear what `v / 32`", {"k.hip": on_whole_wave("p[0] = v / 32;")}),
    ("not clear what `1 << v`", {"k.hip": on_whole_wave("p[0] = __popcll(__ballot(v) & (1 << v));")}),
    ("not clear what `p[0] = __ballot(v)`", {"k.hip": on_whole_wave("p[0] = __ballot(v);")}),
    ("not clear what `__clz(", {"k.hip": on_whole_wave("p[0] = __clz(__ballot(v));")}),
    ("not clear what `__match_any(v)`", {"k.hip": on_whole_wave("p[0] = __popcll(__match_any(v));")}),
    ("not clear what `0xff`", {"k.hip": on_whole_wave("p[0] = __shfl_sync(0xff, v, 0);")}),
    (
        "not clear what `return __ballot(v);`",
        {"k.hip": "__device__ unsigned poll(int v) { return __ballot(v); }\n"},
    ),
    (
        "not clear what `fold(v)`",
        {
            "k.hip": "__device__ int fold(int v) { return v + __shfl_xor(v, 1, 32); }\n"
            + on_whole_wave("*p = fold(v);")
        },
    ),
]


@pytest.mark.parametrize(("reason", "files"), REFUSALS, ids=[reason for reason, _ in REFUSALS])
def test_the_reason_is_given_and_nothing_changes(reason, files, tmp_path):
    before = snapshot(lay(tmp_path, contents(files)))
    findings = json.loads(migrate(tmp_path, "--output-format", "json").stdout)["findings"]
    assert reason in findings[0]["message"].partition("It is not rewritten: ")[2]
    assert migrate(tmp_path, "--fix", "--unsafe-fixes").exit_code == 1
    assert snapshot(tmp_path) == before


def test_a_file_that_is_not_known_to_be_built_for_amd_is_rewritten_only_once_it_is_named(tmp_path):
    before = snapshot(lay(tmp_path, contents({"k.cu": FUNCTION})))
    migrate(tmp_path, "--fix", "--unsafe-fixes", "--select", "narrow-sync-mask")
    assert snapshot(tmp_path) == before
    migrate(tmp_path, "--fix", "--unsafe-fixes", "--amd-sources", "k.cu")
    assert snapshot(tmp_path).keys() - before.keys() == {"third_party/gfx_kernels/gfx_wave/wave.hpp"}


def test_a_note_is_rewritten_only_if_its_rule_is_selected(tmp_path):
    compares_bits = (ADD % "").replace("seen != expected", "__float_as_int(seen) != __float_as_int(expected)")
    before = snapshot(lay(tmp_path, contents({"k.hip": compares_bits})))
    migrate(tmp_path, "--fix", "--unsafe-fixes")
    assert snapshot(tmp_path) == before
    migrate(tmp_path, "--fix", "--unsafe-fixes", "--select", "float-cas-loop")
    assert b"gfx_wave::atomic_add(cell, v);" in snapshot(tmp_path)["k.hip"]
