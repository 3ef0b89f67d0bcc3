"""What the headers promise to a compiler: where they may be included, and which mistakes do not compile."""

import os
import shlex
import shutil
import subprocess

import pytest

from tests.kernels.fixtures import FIXTURES, STRICT
from tests.kernels.interpreter import Program
from tests.kernels.toolchain import LIBRARY, STAND_IN, CompileError, check_host, compile_device

UMBRELLA = "gfx_wave/wave.hpp"
INCLUDE = f'#include "{UMBRELLA}"\n'
KERNEL = "__attribute__((global)) void"
HEADERS = sorted(f"gfx_wave/{path.name}" for path in LIBRARY.glob("gfx_wave/*.hpp") if path.stem != "sycl")


def both_passes(source, target, include_dirs=(LIBRARY,), flags=STRICT):
    check_host(source, target, include_dirs, flags)
    return compile_device(source, target, include_dirs, flags)


def run_on_host(tmp_path, source, *flags):
    (tmp_path / "main.cpp").write_text(source)
    compiler = shlex.split(os.environ.get("CXX", "c++"))
    options = ["-std=c++11", "-pedantic", *STRICT, f"-I{LIBRARY}", *flags]
    subprocess.run([*compiler, *options, "main.cpp", "-o", "main"], cwd=tmp_path, check=True)
    return subprocess.run([tmp_path / "main"], capture_output=True, text=True, check=True).stdout


def test_installed_copy_needs_no_include_path_and_no_hip_headers(tmp_path):
    shutil.copytree(LIBRARY / "gfx_wave", tmp_path / "vendor" / "gfx_wave")
    source = tmp_path / "sum.hip"
    source.write_text(
        f'#include "vendor/{UMBRELLA}"\n{KERNEL} sum(int* p) {{ *p = gfx_wave::block_reduce(*p); }}'
    )
    assert "s_barrier" in both_passes(source, "gfx942", include_dirs=())


def test_umbrella_includes_every_header():
    included = compile_device(INCLUDE, "gfx942", [LIBRARY], ["-E", "-Wno-unused-command-line-argument"])
    assert [name for name in HEADERS if name not in included] == []


@pytest.mark.parametrize("path", sorted(LIBRARY.glob("gfx_wave/*.hpp")), ids=lambda path: path.name)
def test_includes_of_the_set_come_first_and_unconditionally(path):
    """So that the headers can be joined into one file by putting each in place of its first include."""
    code = [line for line in path.read_text().splitlines() if line and not line.startswith("//")]
    after_guard = code[2:]
    includes = [line for line in after_guard if line.startswith('#include "')]
    assert after_guard[: len(includes)] == includes


@pytest.mark.parametrize("header", HEADERS)
def test_header_stands_alone_and_twice(header):
    assert "gfx1100" in compile_device(f'#include "{header}"\n' * 2, "gfx1100", [LIBRARY], STRICT)


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.hip")), ids=lambda path: path.stem)
def test_program_compiles_in_the_host_pass(path):
    check_host(path, "gfx1100", [LIBRARY, STAND_IN], STRICT)


@pytest.mark.parametrize(("target", "width"), [("gfx942", 64), ("gfx9-4-generic", 64), ("gfx11-generic", 32)])
def test_size_is_a_constant_in_device_code(target, width):
    source = f"""{INCLUDE}
    template <int Lanes> __attribute__((device)) int twice() {{ return 2 * Lanes; }}
    {KERNEL} fill(int* out) {{
      __attribute__((shared)) int slots[gfx_wave::size()];
      if constexpr (gfx_wave::size() == {width}) *out = 1000 + sizeof slots + twice<gfx_wave::size()>();
    }}"""
    assert f"{1000 + 6 * width:#x}" in both_passes(source, target)


@pytest.mark.parametrize(
    "mistake",
    [
        "int lanes() { return gfx_wave::size(); }",
        "void buffer() { int slots[gfx_wave::size()]; }",
        "template <int> void tile(); void choose() { tile<gfx_wave::size()>(); }",
        "int choose() { if constexpr (gfx_wave::size() == 64) return 1; return 0; }",
        "constexpr int lanes = gfx_wave::size();",
        "int lanes = gfx_wave::size();",
        "struct tile { int lanes = gfx_wave::size(); }; int lanes() { return tile().lanes; }",
        "struct tile { float cells[gfx_wave::size()]; };",
        "void launch() { kernel<<<1, gfx_wave::size()>>>(); }",
        "__host__ __device__ int either() { return gfx_wave::size(); } int lanes() { return either(); }",
    ],
)
def test_host_code_cannot_call_size(mistake):
    source = f"#include <hip/hip_runtime.h>\n{INCLUDE}__global__ void kernel();\n{mistake}"
    with pytest.raises(
        CompileError, match=r"must_call_query_size|No constant here|matching function .* 'tile'"
    ):
        check_host(source, "gfx942", [LIBRARY, STAND_IN], generate_code=True)


def test_host_call_of_size_is_told_what_to_call():
    with pytest.raises(CompileError, match=r"host code must call query_size\(\), or use max_size"):
        compile_device(f"{INCLUDE}void buffer() {{ int slots[gfx_wave::size()]; }}", "gfx942", [LIBRARY])


def test_host_device_lambda_may_use_the_set_on_the_device():
    source = f"""#include <hip/hip_runtime.h>\n{INCLUDE}
    template <class Body> __global__ void for_each(Body body) {{ body(); }}
    void launch(float* p) {{
      for_each<<<1, gfx_wave::query_size()>>>([=] __host__ __device__() {{
        gfx_wave::atomic_add(p, gfx_wave::reduce(p[gfx_wave::lane_id()]) / gfx_wave::size());
      }});
    }}"""
    assert "global_atomic_add_f32" in both_passes(source, "gfx942", [LIBRARY, STAND_IN])


def lambda_that_branches(branch):
    return f"""#include <hip/hip_runtime.h>\n{INCLUDE}
    template <class Body> __global__ void for_each(Body body) {{ body(); }}
    template <class Value> void launch(Value* wide, Value* narrow) {{
      for_each<<<1, 1>>>([=] __host__ __device__() {{ {branch} *wide = 64; else *narrow = 32; }});
    }}
    template void launch(int*, int*);"""


@pytest.mark.parametrize(
    "branch",
    [
        "if constexpr (gfx_wave::size() == 64)",
        "constexpr int lanes = gfx_wave::size(); if constexpr (lanes == 64)",
    ],
)
def test_size_cannot_decide_what_a_host_device_lambda_captures(branch):
    """The host pass would capture `wide`, and the kernel for 32 lanes would take that for `narrow`."""
    with pytest.raises(CompileError, match="No constant here: use a plain `if`"):
        check_host(lambda_that_branches(branch), "gfx1100", [LIBRARY, STAND_IN])


@pytest.mark.parametrize("target", ["gfx942", "gfx1100"])
def test_plain_if_on_size_captures_both_pointers(target):
    source = lambda_that_branches("if (gfx_wave::size() == 64)")
    kernel = Program(both_passes(source, target, [LIBRARY, STAND_IN])).kernel("for_each")
    assert kernel.arguments[0].size == 16


@pytest.mark.parametrize(
    ("call", "target", "complaint"),
    [
        ("ballot_sync(0xffffffff, *p)", "gfx942", "narrower than the wave"),
        ("shuffle_sync(0xffffffff, *p, 0)", "gfx942", "narrower than the wave"),
        ("reduce<6>(*p)", "gfx942", "power of two"),
        ("inclusive_scan<64>(*p)", "gfx1100", "wider than the target's wave"),
        ("atomic_add(p, 1)", "gfx942", "bits_of<int>"),
    ],
)
def test_misuse_does_not_compile(call, target, complaint):
    with pytest.raises(CompileError, match=complaint):
        compile_device(f"{INCLUDE}{KERNEL} misuse(int* p) {{ *p = gfx_wave::{call}; }}", target, [LIBRARY])


def test_64_lane_mode_of_a_32_lane_target_does_not_compile():
    with pytest.raises(CompileError, match="unknown wave width"):
        compile_device(INCLUDE, "gfx1100", [LIBRARY], ["-mwavefrontsize64"])


def test_names_of_the_user_do_not_collide():
    macros = "".join(f"#define {name} @\n" for name in ("min", "max", "T", "N", "WARP_SIZE", "warpSize"))
    source = f"""{macros}{INCLUDE}
    namespace user {{
    struct pair {{ int a, b; }};
    struct add {{ __attribute__((device)) pair operator()(pair, pair y) const {{ return y; }} }};
    template <class... Any> __attribute__((device)) void reduce(pair, add, Any...) = delete;
    __attribute__((device)) void shuffle_xor(pair, int, int) = delete;
    __attribute__((device)) void copy_bytes(int*, pair*, unsigned long) = delete;
    __attribute__((device)) void reduce(pair, add) = delete;
    __attribute__((device)) void read_lane(pair, int) = delete;
    }}
    int size, mask_t, detail, wave;
    {KERNEL} sum(user::pair* p) {{ *p = gfx_wave::block_reduce(*p, user::add{{}}); }}"""
    assert "s_barrier" in both_passes(source, "gfx942", flags=())


def test_plain_host_compiler_sees_the_bounds_and_the_layout(tmp_path):
    source = f"""{INCLUDE}#include <cstdio>
    int main() {{
      std::printf("%d %d %zu %zu", gfx_wave::min_size, gfx_wave::max_size, sizeof(gfx_wave::mask64_t),
                  sizeof(gfx_wave::pair_list::entry));
    }}"""
    assert run_on_host(tmp_path, source) == "32 64 8 36"


def test_host_asks_the_runtime_for_the_width(tmp_path):
    source = f"""{INCLUDE}#include <cstdio>
    hipError_t hipGetDevice(int* device) {{ *device = 1; return hipSuccess; }}
    hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t, int device) {{
      *value = device == 1 ? 32 : 64;
      return device < 2 ? hipSuccess : hipErrorInvalidDevice;
    }}
    int main() {{
      std::printf("%d %d %d", gfx_wave::query_size(0), gfx_wave::query_size(), gfx_wave::query_size(2));
    }}"""
    assert run_on_host(tmp_path, source, "-D__HIP_PLATFORM_AMD__", f"-I{STAND_IN}") == "64 32 0"
