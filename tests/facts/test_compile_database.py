import json
import shlex
import sys
from pathlib import Path

import pytest

from migrator.facts.amd_sources import built_for_amd
from migrator.facts.compile_database import compile_database
from migrator.facts.gpu_targets import gpus_for
from migrator.facts.include_graph import amd_commands, included_paths
from migrator.languages import Language

CMAKE = Path(sys.executable).with_name("cmake")


@pytest.fixture(params=["command", "arguments"])
def built(request, project_of):
    """A project whose database has these commands, by file, in either form."""

    def make(files, commands):
        form = str if request.param == "command" else shlex.split
        entries = [
            {"directory": ".", "file": file, request.param: form(line)} for file, line in commands.items()
        ]
        return project_of({**files, "db.json": json.dumps(entries)}, compile_commands="db.json")

    return make


def for_amd(project):
    sources = map(project.source, project.paths_by_language()[Language.CPP])
    return {each.path for each in sources if built_for_amd(project, each).is_established}


@pytest.mark.parametrize(
    ("line", "is_for_amd", "targets"),
    [
        ("ccache /opt/rocm/bin/hipcc -c k.cu", True, ""),
        (
            "CC -x hip --offload-arch gfx90a:xnack+ --offload-arch=gfx942,gfx1250",
            True,
            "gfx90a gfx942 gfx1250",
        ),
        ("clang++ -xhip --offload-arch=native", True, "native"),
        ("clang -cc1 -x hip -target-cpu gfx1100", True, "gfx1100"),
        ("g++ -D__HIP_PLATFORM_AMD__ -march=native", True, ""),
        ("g++ -fopenmp -foffload=amdgcn-amdhsa=-march=gfx908", True, "gfx908"),
        ("icpx -fsycl -fsycl-targets=nvidia_gpu_sm_80,amd_gpu_gfx90a", True, "gfx90a"),
        ("nvcc -D__HIP_PLATFORM_NVIDIA__ -c k.cu", False, ""),
        ("hipcc -arch=sm_80 -c k.cu", False, ""),
        ("clang++ -x cuda --offload-arch=native", False, ""),
        ("g++ -march=native -I/opt/rocm/include", False, ""),
    ],
)
def test_compilers_and_targets(built, line, is_for_amd, targets):
    (command,) = compile_database(built({"k.cu": ""}, {"k.cu": line})).commands["k.cu"]
    assert (command.is_for_amd, " ".join(each.name for each in command.targets)) == (is_for_amd, targets)


def test_defines_and_folders(built):
    line = r"""hipcc -DA -D B=2 -DC=\"x\" "-DD=a b" -DE -UE """
    line += "-isystem /usr/include -I 'my inc' @more -o k.o -c k.cu"
    project = built({"k.cu": "", "more": "-DF=3\n-Iother"}, {"k.cu": line})
    (command,) = amd_commands(project, project.source("k.cu"))
    assert command.defines == {"A": "1", "B": "2", "C": '"x"', "D": "a b", "F": "3"}
    assert command.include_path[:2] == ("my inc", "other")


def test_headers_are_reached_by_the_commands_own_folders_and_defines(built):
    files = {
        "k.cu": '#include <w.h>\n#if WIDE\n#include "wide.h"\n#else\n#include "narrow.h"\n#endif',
        "nv.cu": "#include <w.h>",
        **dict.fromkeys(["a/w.h", "b/w.h", "wide.h", "narrow.h", "forced.h", "unused.hip"], ""),
    }
    commands = {"k.cu": "hipcc -Ib -DWIDE=1 -include forced.h --offload-arch=gfx1100", "nv.cu": "nvcc -Ia"}
    project = built(files, commands)
    assert for_amd(project) == {"k.cu", "b/w.h", "wide.h", "forced.h"}
    assert included_paths(project, "k.cu")[0][1] == "b/w.h"
    assert [each.name for each in gpus_for(project, project.source("b/w.h")).value] == ["gfx1100"]


def test_a_header_behind_a_link_in_the_build_folder(built):
    project = built({"k.cu": "#include <app/w.h>", "src/w.h": ""}, {"k.cu": "hipcc -Ibuild"})
    Path(project.root, "build").mkdir()
    Path(project.root, "build/app").symlink_to("../src")
    assert for_amd(project) == {"k.cu", "src/w.h"}


def test_a_database_that_cmake_wrote(box, project_of):
    lists = """
        cmake_minimum_required(VERSION 3.21)
        project(demo CXX)
        add_library(gpu a.cpp "b c.cpp")
        target_compile_options(gpu PRIVATE --offload-arch=gfx90a)
        target_precompile_headers(gpu PRIVATE first.h)
        set_target_properties(gpu PROPERTIES UNITY_BUILD ON)
        add_library(host host.cpp)
    """
    files = {"CMakeLists.txt": lists, **dict.fromkeys(["a.cpp", "b c.cpp", "first.h", "host.cpp"], "")}
    box.write(files).call(CMAKE, "-B", "../build", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", check=True)
    project = project_of({}, compile_commands="../build")
    assert for_amd(project) == {"a.cpp", "b c.cpp", "first.h"}


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (None, "no such file"),
        ('[{"directory": "/", ', "not valid JSON"),
        (b"\x7fELF\xff\0", "not valid JSON"),
        ('{"version": 6}', "no compile database"),
        ("[]", "no commands"),
        ('[{"directory": ".", "file": "k.cu"}]', "entry 1 needs"),
        ('[{"directory": ".", "file": "k.cu", "command": "cc"}, 7]', "entry 2 needs"),
        ('[{"directory": ".", "file": "k.cu", "arguments": ["cc", 7]}]', "list of strings"),
        ('[{"directory": "/builds/app", "file": "k.cu", "command": "hipcc"}]', "/builds/app/k.cu"),
    ],
)
def test_a_bad_database_is_one_clear_line_and_nothing_is_fixed(box, text, says):
    box.write({"k.cu": "", "a.sh": "OLD", **({"db.json": text} if text else {})})
    done = box.migrate("--fix", "--compile-commands", "db.json")
    (line,) = done.stderr.splitlines()
    assert (done.returncode, box.read("a.sh")) == (2, "OLD")
    assert line.startswith("migrate: db.json: ")
    assert says in line


@pytest.mark.parametrize(("compiler", "says"), [("nvcc", "No command in db.json"), ("hipcc", "no .hip file")])
def test_a_database_that_may_hide_the_kernels_is_remarked_on(box, compiler, says):
    entries = [{"directory": ".", "file": "k.cu", "command": compiler}]
    box.write({"k.cu": "", "k.hip": "", "db.json": json.dumps(entries)})
    assert says in box.migrate("--compile-commands", "db.json").stdout


def test_a_database_is_read_only_when_it_is_named(project_of):
    assert for_amd(project_of({"compile_commands.json": "broken", "k.hip": ""})) == {"k.hip"}
