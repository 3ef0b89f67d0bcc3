import pytest

from migrator.facts.amd_sources import Doubt, built_for_amd

HIP = "#include <hip/hip_runtime.h>\n"
BRANCH = "#ifdef USE_ROCM\nint wide;\n#endif\n"
CUDA = "__global__ void k();\n"
LISTS = "CMakeLists.txt"
BOTH = "project(a CXX CUDA HIP)\n"

# The file that is asked about is the last one.
CASES = {
    "HIP with no build": (True, {"k.cpp": HIP}),
    "a branch with no build": (True, {"k.h": BRANCH}),
    "CUDA with no build": (Doubt.NO_AMD_TEXT, {"k.cu": CUDA}),
    "HIP only in a comment": (Doubt.NO_AMD_TEXT, {"k.cu": "// hipMalloc\nint chipSet;"}),
    "listed": (True, {LISTS: "add_library(a src/k.hip)", "src/k.hip": ""}),
    "not listed": (Doubt.NOT_REACHED, {LISTS: "add_library(a src/k.hip)", "sketches/k.hip": ""}),
    "listed in a comment": (Doubt.NOT_REACHED, {LISTS: "add_library(a b.hip) # k.hip", "k.hip": ""}),
    "a namesake in another build": (
        Doubt.NOT_REACHED,
        {"a/Makefile": "app: main.hip", "b/Makefile": "app: new.hip", "b/main.hip": ""},
    ),
    "by a wildcard": (True, {LISTS: "file(GLOB all ${ROOT}/src/*.hip)", "src/k.hip": ""}),
    "by its object": (True, {"Makefile": "app: main.o k.o", "src/k.hip": ""}),
    "by a loop": (True, {LISTS: "foreach(n j k)\nadd_executable(${n} ${n}.hip)\nendforeach()", "k.hip": ""}),
    "not by that loop": (
        Doubt.NOT_REACHED,
        {LISTS: "foreach(n i j)\nadd_executable(${n} ${n}.hip)\nendforeach()", "k.hip": ""},
    ),
    "compiled at run time": (True, {LISTS: "add_library(a b.cpp)", "jit.py": "load('k.hip')", "k.hip": ""}),
    "a build that lists nothing": (True, {"Makefile": "include rules", "k.hip": ""}),
    "HIP by the project's header": (True, {"common.h": HIP, "k.cpp": '#include "common.h"'}),
    "but not in a comment": (Doubt.NO_AMD_TEXT, {"common.h": HIP, "k.cu": '// #include "common.h"'}),
    "a header of HIP code": (True, {"k.hip": '#include "sum.h"', "lib/sum.h": CUDA}),
    "a header for NVIDIA": (
        Doubt.NO_AMD_TEXT,
        {"k.hip": '#ifndef __HIPCC__\n#include "ptx.h"\n#endif\n// #include "ptx.h"', "ptx.h": CUDA},
    ),
    "a namesake of a system header": (Doubt.NO_AMD_TEXT, {"k.hip": "#include <math.h>", "nv/math.h": CUDA}),
    "beside a stand-in for CUDA": (
        Doubt.NO_AMD_TEXT,
        {"shim/cuda_runtime.h": HIP, "nv/k.cu": "#include <cuda_runtime.h>"},
    ),
    "a header that nothing includes": (Doubt.NOT_REACHED, {LISTS: "add_library(a k.hip)", "old.h": HIP}),
    "an installed header": (
        True,
        {
            LISTS: "add_library(a k.hip)\ninstall(DIRECTORY include/ DESTINATION include)",
            "include/a/b.h": HIP,
        },
    ),
    "borrowed branches": (Doubt.NOT_REACHED, {LISTS: "project(a CUDA)\nadd_library(a k.cu)", "k.cu": BRANCH}),
    "borrowed branches in one package of several": (
        Doubt.NOT_REACHED,
        {"ci.sh": "hipcc -v", "a/build.toml": 'backend = "cuda"\nsrc = ["k.cu"]', "a/k.cu": BRANCH},
    ),
    "branches in a build for both": (True, {LISTS: BOTH + "add_library(a k.cu)", "k.cu": BRANCH}),
    "branches, listed for CUDA alone": (
        Doubt.NOT_REACHED,
        {LISTS: BOTH + "if(WITH_HIP)\nelse()\nadd_library(a k.cu)\nendif()", "k.cu": BRANCH},
    ),
    "the same in Make": (
        Doubt.NOT_REACHED,
        {"Makefile": "CC = hipcc\nifneq ($(USE_HIP),1)\nCC = nvcc\nSRC = k.cu\nendif", "k.cu": BRANCH},
    ),
    "CUDA that may be translated": (Doubt.NO_AMD_TEXT, {LISTS: BOTH + "add_library(a k.cu)", "k.cu": CUDA}),
    "CUDA that a HIP compiler gets": (
        True,
        {
            LISTS: BOTH,
            "hip/CMakeLists.txt": 'file(GLOB all "../cuda/*.cu")\nset_property(SOURCE ${all} LANGUAGE HIP)',
            "cuda/k.cu": CUDA,
        },
    ),
    "but not from another folder": (
        Doubt.NO_AMD_TEXT,
        {LISTS: BOTH + "if(WITH_HIP)\nfile(GLOB all gpu/*.cu)\nendif()", "gpu/hopper/k.cu": CUDA},
    ),
    "a project with no other compiler": (True, {"Makefile": "app: k.cpp\n\thipcc $<", "k.cpp": CUDA}),
    "a copy of another project": (
        Doubt.COPY,
        {"LICENSE": "Copyright 2024 Us", "lib/LICENSE": "Copyright 2020 Others", "lib/k.hip": ""},
    ),
    "a part with the same licence": (
        True,
        {"LICENSE": "Copyright 2024 Us", "lib/LICENSE": "Copyright (c) 2020 Us", "lib/k.hip": ""},
    ),
    "Python for ROCm": (True, {"ops.py": "wide = torch.version.hip"}),
    "Python for CUDA": (Doubt.NO_AMD_TEXT, {"ops.py": "wide = False"}),
}


def verdict(project, path):
    build = built_for_amd(project, project.source(path))
    return build.doubt or build.fact.value


@pytest.mark.parametrize("name", CASES)
def test_what_the_project_shows(project_of, name):
    expected, files = CASES[name]
    assert verdict(project_of(files), list(files)[-1]) == expected


def test_naming_gpus_changes_no_verdict(project_of):
    assert verdict(project_of({"k.cu": CUDA}, gpu_targets=("gfx90a",)), "k.cu") == Doubt.NO_AMD_TEXT


def test_the_setting_settles_every_file(project_of):
    files = {
        "csrc/k.cu": '#include "sum.h"',
        "include/sum.h": "",
        "csrc/hopper/k.cu": "",
        "csrc/hopper/k.hip": "",
        "other/k.cu": "",
        "other/k.hip": "",
    }
    project = project_of(files, amd_sources=("csrc", "!csrc/hopper"))
    assert [verdict(project, path) for path in files] == [True, True, False, False, False, True]
