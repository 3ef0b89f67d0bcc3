import subprocess
import sys

import pytest

from migrator.data.amd_targets import amd_targets, parse_target
from migrator.facts.fact import Standing
from migrator.facts.gpu_targets import doubt_about_width, gpus_for, widths_for

KERNEL = {"src/k.hip": ""}


def names_for(project, path="src/k.hip"):
    gpus = gpus_for(project, project.source(path))
    return None if gpus.standing is Standing.ASSUMED else " ".join(each.name for each in gpus.value)


@pytest.mark.parametrize(
    ("spelling", "name", "widths"),
    [
        ("gfx90a:sramecc+:xnack-", "gfx90a", (64,)),
        ("gfx908+xnack", "gfx908", (64,)),
        ("GFX1250", "gfx1250", (32,)),
        ("gfx9-4-generic", "gfx9-4-generic", (64,)),
        ("amd_gpu_gfx11_generic", "gfx11-generic", (32,)),
        ("amdgcn-amd-amdhsa--gfx942", "gfx942", (64,)),
        ("hip:gfx1030", "gfx1030", (32,)),
        ("amdgcnspirv", "amdgcnspirv", (64, 32)),
        ("native", "native", (64, 32)),
        ("gfx936", "gfx936", (64,)),
        ("gfx1400", "gfx1400", (32,)),
    ],
)
def test_spellings(spelling, name, widths):
    assert parse_target(spelling)[:2] == (name, widths)


@pytest.mark.parametrize("text", ["gfx90", "gfx9", "gfx94x", "sm_80", "gfx908:xnack", "gfx90a:gfx1100", ""])
def test_what_is_no_target(text):
    assert parse_target(text) is None


@pytest.mark.parametrize("name", ["gfx803", "gfx950", "gfx9-4-generic", "gfx10-3-generic", "gfx1250"])
def test_the_table_agrees_with_the_compiler(name):
    target = amd_targets()[name]
    clang = [sys.executable, "-m", "ziglang", "clang", "--target=amdgcn-amd-amdhsa", f"-mcpu={name}"]
    flags = ["-nogpulib", "-x", "c", "-S", "-O1", "-o", "-", "-"]
    code = f"#if {target.family_macro} && {target.target_macro}\nint lanes(void) "
    code += "{ return 1000 + __builtin_amdgcn_wavefrontsize(); }\n#endif\n"
    assembly = subprocess.run([*clang, *flags], input=code, capture_output=True, text=True, check=True).stdout
    assert hex(1000 + target.widths[0]) in assembly


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("CMakeLists.txt", 'set(GPU_TARGETS "gfx942;amdgcnspirv" CACHE STRING "")', "gfx942 amdgcnspirv"),
        ("CMakeLists.txt", "set(APP_HIP_ARCHS\r\n  gfx90a:xnack+ # MI250\r\n  gfx1100)", "gfx90a gfx1100"),
        ("CMakeLists.txt", "set(GPU_TARGETS ${GPU_TARGETS} gfx1100)", "gfx1100"),
        ("CMakeLists.txt", "set_property(TARGET a PROPERTY HIP_ARCHITECTURES gfx908)", "gfx908"),
        ("CMakeLists.txt", "set(CMAKE_HIP_ARCHITECTURES native)", "native"),
        ("cmake/frontier.cmake", 'set(Kokkos_ARCH_VEGA90A TRUE CACHE BOOL "")', "gfx90a"),
        (
            "CMakePresets.json",
            '{"Kokkos_ARCH_AMD_GFX1100": true, "Kokkos_ARCH_AMD_GFX942": false}',
            "gfx1100",
        ),
        ("CMakePresets.json", '{"Kokkos_ARCH_AMD_GFX1030": {"type": "BOOL", "value": "ON"}}', "gfx1030"),
        ("CMakePresets.json", '{"GPU_TARGETS": {"type": "STRING", "value": "gfx950"}}', "gfx950"),
        ("Makefile", "FLAGS = --offload-arch=gfx90a,gfx11-generic", "gfx90a gfx11-generic"),
        ("Makefile", "CARD ?= gfx1201\nFLAGS = --offload-arch=$(CARD)", "gfx1201"),
        ("Makefile", "GPU_ARCH ?= $(shell find-gpu || echo gfx942)", "gfx942"),
        ("Makefile", "KOKKOS_ARCH = Zen3,Vega90A", "gfx90a"),
        ("Makefile", "FLAGS = -fsycl-targets=amd_gpu_gfx90a", "gfx90a"),
        ("ci/build.sh", 'cmake -DAMDGPU_TARGETS:STRING="gfx908;gfx90a" ..', "gfx908 gfx90a"),
        ("ci/build.sh", "make ARCH=${GPU_ARCH:-gfx1100}", "gfx1100"),
        ("ci/build.sh", "module load craype-accel-amd-gfx90a", "gfx90a"),
        ("spack.yaml", "specs:\n- app +rocm amdgpu_target=gfx90a,gfx942", "gfx90a gfx942"),
        (".gitlab-ci.yml", "matrix:\n  GPU_ARCH:\n    - gfx90a\n    - gfx1100\n", "gfx90a gfx1100"),
        ("setup.py", 'archs = os.getenv("PYTORCH_ROCM_ARCH", "gfx942")', "gfx942"),
        # These name a GPU, and do not build for it.
        ("CMakeLists.txt", "# set(GPU_TARGETS gfx1100)", None),
        ("CMakeLists.txt", 'if(GPU_TARGETS MATCHES "gfx1100")\nendif()', None),
        ("CMakeLists.txt", 'message(STATUS "Pass -DGPU_TARGETS=gfx1100")', None),
        ("CMakeLists.txt", "list(REMOVE_ITEM GPU_TARGETS gfx1100)", None),
        ("CMakeLists.txt", "set(WAVE32_GPU_TARGETS gfx1030 gfx1100)", None),
        ("CMakeLists.txt", 'set(GPU_TARGETS "" CACHE STRING "For example, gfx1100")', None),
        ("CMakeLists.txt", "set(CMAKE_CUDA_ARCHITECTURES native)", None),
        ("CMakeLists.txt", "add_library(a kernels/gfx1100/k.hip gfx1100.hip)", None),
        ("Makefile", "ifeq ($(GPU_ARCH),gfx1100)\nendif\nFLAGS = -march=native", None),
        ("ci/build.sh", '[ "$GPU_ARCH" = gfx1100 ] && echo "try --offload-arch=gfx1030"', None),
        ("README.md", "cmake -DGPU_TARGETS=gfx1100", None),
    ],
)
def test_what_a_project_says(project_of, name, text, expected):
    assert names_for(project_of({**KERNEL, name: text})) == expected


def test_the_nearest_build_that_names_a_gpu_counts(project_of):
    project = project_of(
        {
            **KERNEL,
            "CMakeLists.txt": "\nset(GPU_TARGETS gfx90a)",
            "demo/Makefile": "GPU_ARCH = gfx1100",
            "demo/k.hip": "",
            "extern/lib/LICENSE": "Copyright 2020 Others",
            "extern/lib/ci.sh": "GPU_ARCH=gfx1030",
        }
    )
    assert (names_for(project), names_for(project, "demo/k.hip")) == ("gfx90a", "gfx1100")
    assert gpus_for(project, project.source("src/k.hip")).place == "CMakeLists.txt:2"


@pytest.mark.parametrize(
    ("given", "widths"), [((), (64,)), (("gfx1100",), (32,)), (("gfx1100", "gfx90a"), (64, 32))]
)
def test_the_widths_in_play(project_of, given, widths):
    project = project_of(KERNEL, gpu_targets=given)
    kernel = project.source("src/k.hip")
    assert widths_for(project, kernel) == widths
    assert tuple(lanes for lanes in (64, 32) if not doubt_about_width(project, kernel, lanes)) == widths
